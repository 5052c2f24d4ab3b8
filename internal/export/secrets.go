package export

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/text"
)

const (
	// minSecretLine is the length from which a line is unlikely to stand in two texts by chance.
	minSecretLine = 12
	// maxSecretFile is more than any source has.
	maxSecretFile = 4 << 20

	withheld = "(a line of the teacher's files is left out)"
)

// secrets are a problem's own files, which a compiler or a program may quote.
type secrets struct {
	// names are their base names.
	names map[string]bool
	lines []string
}

func readSecrets(problem *grading.Problem, read blob.ReadFunc) (*secrets, error) {
	files := slices.Clone(problem.Assignment.With)
	for _, included := range problem.Included {
		files = append(files, included...)
	}
	s := &secrets{names: map[string]bool{}}
	for _, file := range files {
		s.names[path.Base(file.Path)] = true
		if file.Content.Size > maxSecretFile {
			continue
		}
		content, err := read(file.Content)
		if err != nil {
			return nil, err
		}
		if text.IsBinary(content) {
			continue
		}
		for line := range strings.Lines(string(content)) {
			if trimmed := strings.TrimSpace(line); len(trimmed) >= minSecretLine {
				s.lines = append(s.lines, trimmed)
			}
		}
	}
	slices.Sort(s.lines)
	s.lines = slices.Compact(s.lines)
	return s, nil
}

// censor takes the teacher's files out of what is said to one student.
type censor struct {
	*secrets
	// own holds the base names of the student's files, and known the text that they have anyway.
	own   map[string]bool
	known string
}

func newCensor(s *secrets, submission *grading.Submission, read blob.ReadFunc) (*censor, error) {
	c := &censor{secrets: s, own: map[string]bool{}}
	if submission.Kind != grading.ProgramPart || len(s.names) == 0 {
		return c, nil
	}
	for _, file := range slices.Concat(submission.Program.OwnFiles(), submission.Program.Files) {
		// The teacher's file of the same name took its place.
		c.own[path.Base(file.Path)] = !s.names[path.Base(file.Path)] && !file.Teachers
	}
	for _, file := range submission.Program.OwnFiles() {
		content, err := read(file.Content)
		if err != nil {
			return nil, err
		}
		c.known += string(content)
	}
	return c, nil
}

// scrub replaces each line that quotes one of the teacher's, unless the student has it or sees it in public.
// frame, if set, ends the line of a traceback that comes before a visible test's own statement.
func (c *censor) scrub(said, public, frame string) string {
	quoted := slices.DeleteFunc(slices.Clone(c.lines), func(secret string) bool {
		return !strings.Contains(said, secret[:minSecretLine]) || strings.Contains(c.known, secret) || strings.Contains(public, secret)
	})
	var kept []string
	previous := ""
	for line := range strings.SplitSeq(said, "\n") {
		isShown := frame != "" && strings.HasSuffix(previous, frame) || !slices.ContainsFunc(quoted, func(secret string) bool { return quotes(line, secret) })
		switch {
		case isShown:
			kept = append(kept, line)
		case len(kept) == 0 || kept[len(kept)-1] != withheld:
			kept = append(kept, withheld)
		}
		previous = line
	}
	return strings.Join(kept, "\n")
}

// quotes also knows a line that was cut short inside the secret.
func quotes(line, secret string) bool {
	at := strings.LastIndex(line, secret[:minSecretLine])
	rest, _, isCut := strings.Cut(line[max(at, 0):], "…")
	return strings.Contains(line, secret) || at >= 0 && isCut && strings.HasPrefix(secret, rest)
}

var (
	// location starts a compiler's message, or a part of one, with the file that it is about.
	location = regexp.MustCompile(`^(?:In file included from |\s+from |\s*File "|\s*-->\s|\S*ld: )?([^\s:"(|][^:"(|]*\.\w+)(?::|"|\(\d)`)
	// missingName is how linkers and compilers ask for something that the student was to write.
	missingName = regexp.MustCompile("undefined reference to [`'‘]([\\w:]+)|symbol: +(?:method|class|variable) (\\w+)|: undefined: ([\\w.]+)")
)

// isAboutOwnCode reports whether a line of a compiler's is located in the student's files.
func (c *censor) isAboutOwnCode(line string) bool {
	parts := location.FindStringSubmatch(line)
	return len(c.names) == 0 || parts != nil && c.own[path.Base(parts[1])]
}

// compilerText keeps the messages on the student's own code. Of the others it gives only the names that they miss.
func (c *censor) compilerText(said string) string {
	if len(c.names) == 0 {
		return said
	}
	var kept, missing []string
	isOwn, isCut := false, false
	for line := range strings.SplitSeq(strings.TrimSpace(said), "\n") {
		if location.MatchString(line) {
			isOwn = c.isAboutOwnCode(line)
		}
		if isOwn {
			kept = append(kept, line)
			continue
		}
		isCut = true
		if parts := missingName.FindStringSubmatch(line); parts != nil && !slices.Contains(missing, cmp.Or(parts[1:]...)) {
			missing = append(missing, cmp.Or(parts[1:]...))
		}
	}
	if missing != nil {
		kept = append(kept, "The teacher's code needs, and did not find: "+strings.Join(missing, ", "))
	}
	if isCut {
		kept = append(kept, "(what is not about your own files is left out; check that your names and types are those of the assignment)")
	}
	return c.scrub(strings.Join(kept, "\n"), "", "")
}

// notes drops those that quote a test's command, or a warning on the teacher's code.
func (c *censor) notes(notes []string) (kept []string) {
	for _, note := range notes {
		warning, isWarning := strings.CutPrefix(note, grading.WarningNote)
		if !strings.HasPrefix(note, grading.SetupNote) && (!isWarning || c.isAboutOwnCode(warning)) {
			kept = append(kept, c.scrub(note, "", ""))
		}
	}
	return kept
}
