package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/project"
	"gradestream/internal/text"
)

// NamedLeftOut is how many of the files that are left out a submission's message or notes name.
const NamedLeftOut = 5

// maxNotebookSize allows for the pictures that a notebook keeps beside its code.
const maxNotebookSize = 64 << 20

// handIn is a hand-in while it becomes a submission.
type handIn struct {
	*intake.HandIn
	submission grading.Submission
	// named is the language that the user gave for it, if any.
	named *language.Definition
	// unwrapped has a note for each source that came as a notebook or the like, by its path.
	unwrapped map[string]string
	// main, if set, is the path of the file that starts its exercise.
	main string
	// optional are the paths that may serve other exercises, and so are not mentioned if this one leaves them out.
	optional []string
	// files are its files, with notebooks and the like under the names of their sources.
	files []intake.File
	// used are the paths that count. support are those that do not, and need no mention.
	used, support []string
	// reasons say, by path, why a file does not count, where that is not evident.
	reasons  map[string]string
	concerns []concern
	decoder  intake.Decoder
}

func (h *handIn) note(about concern, notes ...string) {
	if len(notes) > 0 {
		h.submission.Notes, h.concerns = append(h.submission.Notes, notes...), append(h.concerns, about)
	}
}

// giveUp makes the hand-in UNGRADED.
func (h *handIn) giveUp(about concern, why string) {
	h.submission.Program, h.submission.Ungraded, h.concerns = nil, "nothing to grade: "+why, []concern{about}
	if about == concernUndecided {
		h.submission.Ungraded = why
	}
}

// foreignSource is the path of a file in a language that is not run, or "". A shell script comes last, since it often only builds the rest.
func (h *handIn) foreignSource() (name string) {
	for _, file := range h.files {
		if h.reasons[file.Path] == whyForeign(file.Path) && (name == "" || path.Ext(name) == ".sh") {
			name = file.Path
		}
	}
	return name
}

func whyForeign(name string) string {
	return fmt.Sprintf("source code in %s, which is not run here (--language-file adds a language)", project.ForeignLanguage(name))
}

// sourceNameOf gives the name of the source code that a file such as sum.py.txt or sum.ipynb holds, or "".
func sourceNameOf(file intake.File, languages language.Set) string {
	name := intake.Stem(file.Path)
	switch {
	case file.Unusable != "":
		return ""
	case file.Ext() == ".ipynb":
		name += ".py"
	case file.Ext() != ".txt":
		return ""
	}
	if !slices.ContainsFunc(languages, func(lang *language.Definition) bool { return lang.Uses(name) }) {
		return ""
	}
	return name
}

// unwrapSources puts such sources in their files' places, unless the hand-in has the source itself too.
// It returns a note for each, by its new path.
func (h *handIn) unwrapSources(languages language.Set) (notes map[string]string) {
	h.files, notes = withDistinctPaths(h.Files), map[string]string{}
	for i, file := range h.files {
		name := sourceNameOf(file, languages)
		if name == "" || slices.ContainsFunc(h.files, func(other intake.File) bool { return other.Path == name }) {
			if languages.OfFile(file.Path) == nil && project.ForeignLanguage(file.Path) != "" {
				h.reasons[file.Path] = whyForeign(file.Path)
			}
			continue
		}
		if file.Ext() == ".txt" {
			h.files[i].Path, notes[name] = name, fmt.Sprintf("%s was read as %s.", file.Path, name)
		} else if book, err := project.ReadNotebook(text.Source(file.Head(maxNotebookSize))); err != nil {
			h.files[i].Unusable = err.Error()
		} else {
			h.unwrapNotebook(i, name, book, notes)
		}
	}
	return notes
}

// unwrapNotebook puts a notebook's code in the place of file i, and adds the files that it writes unless they were handed in.
func (h *handIn) unwrapNotebook(i int, name string, book project.Notebook, notes map[string]string) {
	from := h.files[i].Path
	for _, written := range book.Written {
		target := path.Join(path.Dir(from), written.Path)
		if target == name {
			name = intake.Stem(name) + "_cells.py"
		}
		if !slices.ContainsFunc(h.files, func(other intake.File) bool { return other.Path == target }) {
			h.files, notes[target] = append(h.files, intake.InMemory(target, written.Content)), fmt.Sprintf("%s is what %s writes.", target, from)
		}
	}
	h.files[i], notes[name] = intake.InMemory(name, book.Source), fmt.Sprintf("The code cells of %s were run as %s.", from, name)
}

// withDistinctPaths moves a file whose path is taken, as when hw.zip lies beside hw/, into a folder of its own.
func withDistinctPaths(files []intake.File) []intake.File {
	files = slices.Clone(files)
	taken := map[string]bool{}
	for i := range files {
		for files[i].Unusable == "" && taken[files[i].Path] {
			files[i].Path = "copy/" + files[i].Path
		}
		taken[files[i].Path] = taken[files[i].Path] || files[i].Unusable == ""
	}
	return files
}

// LeftOut is a file that is not graded.
type LeftOut struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Expected is set for a file that belongs to a project but never to its program, such as a Makefile or a unit test.
	Expected bool `json:"-"`
}

// leftOut lists the files that play no part in the verdict.
func (p *Plan) leftOut(h *handIn) (files []LeftOut) {
	for _, file := range h.files {
		if (file.Unusable != "" || !slices.Contains(h.used, file.Path)) && !slices.Contains(h.optional, file.Path) {
			isExpected := file.Unusable == "" && (slices.Contains(h.support, file.Path) || project.IsProjectFile(file.Path))
			files = append(files, LeftOut{Path: file.Path, Reason: p.whyLeftOut(h, file), Expected: isExpected})
		}
	}
	return files
}

func (p *Plan) whyLeftOut(h *handIn, file intake.File) string {
	isAnswer, program := slices.Contains(answerExtensions, file.Ext()), h.submission.Program
	switch {
	case file.Unusable != "":
		return file.Unusable
	case h.reasons[file.Path] != "":
		return h.reasons[file.Path]
	case slices.Contains(h.support, file.Path):
		return "a test, a setup script or a copy"
	case program != nil && program.Start() != "" && p.isSourceOrHeader(h, file):
		return "not used by " + program.Start()
	case program != nil:
		return "not part of a program in " + program.Language
	case h.named != nil:
		return "not source code in " + h.named.Name
	case isCompiled(file):
		return "a compiled program, and only source code is run"
	case isAnswer && !p.takesAsAnswer(h, file):
		return "no source code; to grade it as an answer, give it by its own name"
	case isAnswer && p.NoAnswers:
		return "no source code, and an answer file needs --data"
	case isAnswer && p.Manifest.Problems[h.submission.Problem].NeedsProgram() != "":
		return "no source code, which " + p.Manifest.Problems[h.submission.Problem].NeedsProgram() + " needs"
	case p.Manifest.Problems[h.submission.Problem].SubmitAnswer && !isAnswer && len(h.used) > 0:
		return "no answer (.out, .ans, .txt), and only answers count in this problem"
	case isAnswer:
		return "not named after a dataset (NAME.out for NAME.in)"
	}
	return "neither source code in a known language nor an answer (.out, .ans, .txt)"
}

func whyUngraded(leftOut []LeftOut) string {
	if len(leftOut) == 0 {
		return "no file was handed in"
	}
	var reasons []string
	for _, file := range leftOut[:min(len(leftOut), NamedLeftOut)] {
		reasons = append(reasons, file.Path+" is "+file.Reason)
	}
	if len(leftOut) > NamedLeftOut {
		reasons = append(reasons, fmt.Sprintf("and %d more", len(leftOut)-NamedLeftOut))
	}
	return strings.Join(reasons, "; ")
}

func leftOutNotes(leftOut []LeftOut) (notes []string) {
	leftOut = slices.DeleteFunc(slices.Clone(leftOut), func(file LeftOut) bool { return file.Expected })
	for _, file := range leftOut[:min(len(leftOut), NamedLeftOut)] {
		notes = append(notes, fmt.Sprintf("%s is left out: %s.", file.Path, file.Reason))
	}
	if more := len(leftOut) - NamedLeftOut; more > 0 {
		notes = append(notes, fmt.Sprintf("%s left out.", text.Plural(more, "more file")))
	}
	return notes
}
