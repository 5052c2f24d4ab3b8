package folder

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem/contents"
	"gradestream/internal/text"
)

// draft is a test whose data has yet to be stored. A file that it lacks is nil.
type draft struct {
	grading.Test
	name          string
	input, answer *intake.File
	// extra are the files of its working folder.
	extra []intake.File
	// rawInput keeps the input byte for byte, however the output is matched.
	rawInput bool
}

func inMemory(origin, content string) *intake.File {
	file := intake.InMemory(origin, []byte(content))
	return &file
}

// add stores a test. One without an answer waits for the solution's, unless any output is right.
func (r *reader) add(d *draft) (err error) {
	test := &d.Test
	if d.answer == nil && !test.AnyOutput {
		r.loaded.Unanswered = append(r.loaded.Unanswered, len(r.loaded.Datasets))
	}
	empty := inMemory(d.name, "")
	input, answer := *cmp.Or(d.input, empty), *cmp.Or(d.answer, empty)
	match := cmp.Or(r.Match, r.loaded.MatchFor(test))
	if match == grading.MatchExact || d.rawInput {
		test.Input, err = r.KeepRaw(input)
	} else {
		// Where white space counts, the answer may depend on how the input ends.
		test.Input, err = r.KeepData(input, !r.loaded.CountsSpace(test))
	}
	if err != nil {
		return err
	}
	if match == grading.MatchExact {
		test.Answer, err = r.KeepRaw(answer)
	} else {
		test.Answer, test.AnswerCleaned, err = r.KeepAnswer(answer)
	}
	if err != nil {
		return err
	}
	if match == grading.MatchRegex {
		if err := checkRegex(answer); err != nil {
			return err
		}
	}
	for _, file := range d.extra {
		kept, err := r.KeepAsIs(file)
		if err != nil {
			return err
		}
		test.Files = append(test.Files, kept)
	}
	r.loaded.Datasets = append(r.loaded.Datasets, grading.Dataset{Name: d.name, Cases: 1, AnswerSize: test.Answer.Size, Test: test})
	return nil
}

func checkRegex(answer intake.File) error {
	pattern, err := contents.ReadSmall(answer)
	if err != nil {
		return err
	}
	if _, err := grading.CompilePattern(pattern); err != nil {
		return fmt.Errorf("%s: %w; the syntax is RE2's, without look-around or back-references", answer.Origin, err)
	}
	return nil
}

func (r *reader) checkNames() error {
	seen := map[string]bool{}
	for _, dataset := range r.loaded.Datasets {
		if seen[dataset.Name] {
			return fmt.Errorf("%s: two tests are named %s; rename one", r.origin(), dataset.Name)
		}
		seen[dataset.Name] = true
	}
	return nil
}

// readFileTests reads the tests that the layouts find.
func (r *reader) readFileTests() error {
	files := r.free()
	extra, err := r.survey(files)
	if err != nil {
		return err
	}
	tests := r.listed
	if tests == nil {
		tests = pair(files)
	}
	// Commands come first, since a file that one of them names is no stray.
	drafts, argsOf := make([]*draft, len(tests)), r.GroupArgs(files, &r.loaded.Problem)
	for i, test := range tests {
		if !test.canRun() {
			continue
		}
		drafts[i], err = r.readCommands(test, argsOf, extra)
		if err != nil {
			return err
		}
	}
	for _, inline := range r.settings.tests {
		r.takeNamed(inline.Run)
	}
	// Beside .in files, or tests of another kind alone, a name like input.txt may be chance.
	mayBeChance := slices.ContainsFunc(tests, (*testFiles).hasDotIn) ||
		!slices.ContainsFunc(tests, (*testFiles).isWhole) && len(r.settings.tests)+len(r.unitTestFiles()) > 0
	var ignored []part
	for i, test := range tests {
		isTest, err := r.isTest(test, mayBeChance)
		if err != nil {
			return err
		}
		if !isTest {
			continue
		}
		if err := r.addFileTest(test, drafts[i]); err != nil {
			return err
		}
		ignored = append(ignored, test.all(roleIgnored)...)
	}
	r.warnOfIgnored(ignored)
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		r.Warnf(extra[name][0], "no test is named %s, so %s.files is not used", name, path.Base(name))
	}
	return nil
}

// survey refuses files that would lose tests or settings, and gives the files of each NAME.files folder.
func (r *reader) survey(files []intake.File) (map[string][]intake.File, error) {
	extra, seen := map[string][]intake.File{}, map[string]intake.File{}
	for _, file := range files {
		if test, inside, ok := strings.Cut(file.Path, extraFolder); ok {
			file.Path = inside
			extra[test] = append(extra[test], file)
			continue
		}
		key := intake.Stem(file.Path) + file.Ext()
		twin, hasTwin := seen[key]
		switch {
		case hasTwin && slices.Contains([]string{".in", ".ans", ".out"}, file.Ext()):
			return nil, fmt.Errorf("%s: it has the name of %s", file.Origin, twin.Origin)
		case file.Unusable != "" && file.Ext() == "":
			// It may have been a whole group of tests.
			return nil, fmt.Errorf("%s: %s", file.Origin, file.Unusable)
		case path.Base(file.Path) == SettingsFile && file.Path != SettingsFile:
			return nil, fmt.Errorf("%s: only an exercise has settings of its own; list its folder under exercises in the %s above it, or grade it alone", file.Origin, SettingsFile)
		}
		seen[key] = file
	}
	return extra, nil
}

// isTest tells a test from stray files, of which it warns.
func (r *reader) isTest(test *testFiles, mayBeChance bool) (bool, error) {
	if test.isWhole() {
		return true, nil
	}
	strays := slices.DeleteFunc(slices.Clone(test.parts), func(p part) bool { return r.taken[r.inTree(p.Path)] })
	switch {
	case !test.canRun():
		for _, stray := range strays {
			if stray.role != roleIgnored {
				r.Warnf(stray.File, "it has no .in file, and is not used")
			}
		}
		return false, nil
	case len(strays) == 0:
		return false, nil
	case r.loaded.Solution != nil || test.has(roleExit):
		return true, nil
	case mayBeChance && !test.hasDotIn():
		r.Warnf(strays[0].File, "it has no answer, and is not used; if programs read it, list it under with in %s", SettingsFile)
		return false, nil
	}
	first, base := slices.MinFunc(strays, func(a, b part) int { return cmp.Compare(a.role, b.role) }), path.Base(test.name)
	expected := fmt.Sprintf("%s.ans or %s.out beside it", base, base)
	if !first.byExtension || first.stem != first.key {
		expected = "a file that has output or out where this has input or in"
	}
	return false, fmt.Errorf("%s: it has no answer: expected %s, or a solution to make it (not with --data)", first.Origin, expected)
}

// readCommands reads how a test's program is started, and what its working folder holds.
func (r *reader) readCommands(test *testFiles, argsOf contents.ArgsFunc, extra map[string][]intake.File) (d *draft, err error) {
	d = &draft{name: test.name}
	d.Match, d.Points = r.settings.match, test.points
	d.ValidatorArgs, d.Args, err = argsOf(test.name)
	if err != nil {
		return nil, err
	}
	var named []string
	for _, p := range test.parts {
		if !slices.Contains([]role{roleArgs, roleExit, roleRun, roleSetup}, p.role) {
			continue
		}
		if twins := test.all(p.role); len(twins) > 1 {
			return nil, ambiguous(test, twins)
		}
		words, err := d.readPart(p)
		if err != nil {
			return nil, err
		}
		named = append(named, words...)
	}
	if d.Run != "" && test.has(roleArgs) {
		return nil, fmt.Errorf("%s: the test has a .run file too; put the arguments into that command", test.all(roleArgs)[0].Origin)
	}
	for _, name := range []string{test.name, test.parts[0].stem} {
		d.extra = append(d.extra, extra[name]...)
		delete(extra, name)
	}
	d.extra = r.withNamed(d.extra, named)
	return d, nil
}

// readPart takes in one small file of a test, and gives its words that may name files.
func (d *draft) readPart(p part) (named []string, err error) {
	data, err := contents.ReadSmall(p.File)
	if err != nil {
		return nil, err
	}
	content := strings.TrimSpace(string(data))
	switch p.role {
	case roleArgs:
		d.Args, err = splitWords(content)
		for _, arg := range d.Args {
			_, value, _ := strings.Cut(arg, "=")
			named = append(named, escapeGlob(arg), escapeGlob(value))
		}
	case roleExit:
		d.Exit, err = parseExit(content)
	case roleSetup:
		d.Setup, named = content, commandWords(content)
	default:
		d.Run, named = content, commandWords(content)
		if content == "" {
			return nil, fmt.Errorf("%s: expected a command, found nothing", p.Origin)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Origin, err)
	}
	return named, nil
}

func parseExit(number string) (int, error) {
	code, err := strconv.ParseUint(number, 10, 8)
	if err != nil {
		return 0, fmt.Errorf("expected an exit code from 0 to 255, found %.40q", number)
	}
	return int(code), nil
}

func ambiguous(test *testFiles, twins []part) error {
	return fmt.Errorf("%s: test %s also has %s, and nothing says which counts; remove or rename one", twins[0].Origin, test.name, twins[1].Path)
}

func (r *reader) addFileTest(test *testFiles, d *draft) (err error) {
	inputs := test.all(roleInput)
	if len(inputs) > 1 && r.taken[r.inTree(inputs[0].Path)] {
		// A command reads the first as a file.
		inputs = inputs[1:]
	}
	d.input, err = r.choose(test, inputs)
	if err != nil {
		return err
	}
	d.answer, err = r.choose(test, test.all(roleAnswer))
	if err != nil {
		return err
	}
	if d.answer == nil && r.loaded.Solution == nil {
		d.AnyOutput = true
		r.Warnf(test.all(roleExit)[0].File, "the test has no answer, so only its exit code counts")
	}
	return r.add(d)
}

// choose takes one of the files that have the same role. If they differ, only .in, .ans and .out can decide.
func (r *reader) choose(test *testFiles, parts []part) (*intake.File, error) {
	if len(parts) == 0 {
		return nil, nil
	}
	first := parts[0]
	for _, other := range parts[1:] {
		switch {
		case haveSameText(first.File, other.File):
		case first.stem == other.stem && slices.Contains([]string{".in", ".ans", ".out"}, first.Ext()):
			r.Warnf(other.File, "it differs from %s, which is used", path.Base(first.Path))
		default:
			return nil, ambiguous(test, []part{first, other})
		}
	}
	return &first.File, nil
}

func haveSameText(a, b intake.File) bool {
	first, second := digestOf(a), digestOf(b)
	return first != nil && slices.Equal(first, second)
}

// digestOf is nil for a file that cannot be read.
func digestOf(file intake.File) []byte {
	digest := sha256.New()
	err := file.Read(func(r io.Reader) error {
		_, err := io.Copy(digest, io.LimitReader(text.Data(r, true), contents.MaxFileSize))
		return err
	})
	if err != nil {
		return nil
	}
	return digest.Sum(nil)
}

func (r *reader) warnOfIgnored(parts []part) {
	var extensions []string
	for _, p := range parts {
		extensions = append(extensions, "*"+strings.TrimPrefix(p.Path, p.stem))
	}
	slices.Sort(extensions)
	if len(extensions) > 0 {
		r.Warn(fmt.Sprintf("%s: the files %s are not used: only a test's output and exit code are checked",
			r.origin(), strings.Join(slices.Compact(extensions), ", ")))
	}
}

// readInlineTests reads the tests that the settings spell out.
func (r *reader) readInlineTests() error {
	for _, inline := range r.settings.tests {
		d := inline.draft
		d.Match = cmp.Or(d.Match, r.settings.match)
		d.extra = r.withNamed(nil, commandWords(d.Run))
		if d.answer == nil && r.loaded.Solution == nil {
			if d.Run == "" && !inline.hasExit {
				return inline.errorf("test %s checks nothing; give it an output or an exit, or name a solution", d.name)
			}
			d.AnyOutput = true
		}
		if err := r.add(&d); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) unitTestFiles() []intake.File {
	return slices.DeleteFunc(r.free(), func(file intake.File) bool {
		return !contents.IsUnitTestFile(path.Base(file.Path)) || strings.Contains(file.Path, extraFolder)
	})
}

func (r *reader) readUnitTests() error {
	if _, found := r.classroomFile(); found {
		return nil // Its commands run them.
	}
	files := r.unitTestFiles()
	if len(files) == 0 {
		return nil
	}
	// Tests that stand in for earlier ones bring their own copy.
	r.loaded.Assignment.With = slices.DeleteFunc(r.loaded.Assignment.With, func(kept grading.SourceFile) bool {
		return slices.ContainsFunc(files, func(file intake.File) bool { return file.Path == kept.Path })
	})
	datasets, err := r.ReadUnitTests(files, &r.loaded.Problem)
	r.loaded.Datasets = append(r.loaded.Datasets, datasets...)
	if err != nil {
		return err
	}
	return r.joinHelpers(files, datasets)
}
