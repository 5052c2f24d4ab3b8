package problem

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"gradestream/internal/blob"
	"gradestream/internal/check"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/text"
)

const maxTestSize = 1 << 30

// groupSettings is testdata.yaml, test_group.yaml, or a test's own NAME.yaml.
type groupSettings struct {
	ValidatorFlags words `yaml:"output_validator_flags"`
	ValidatorArgs  words `yaml:"output_validator_args"`
	Args           words `yaml:"args"`
}

func isSettingsBelow(file intake.File) bool { return path.Base(file.Path) == settingsFile }

// readOwnTests reads the package's tests, or those that stand in for them.
func (p *pack) readOwnTests(loaded *Loaded) (err error) {
	files := p.under("data")
	switch {
	case p.isPlain():
		files = p.under("")
	case len(files) == 0:
		// DOMjudge's first format kept its tests beside the settings.
		files = slices.DeleteFunc(p.under(""), func(f intake.File) bool { return strings.Contains(f.Path, "/") })
	default:
		files = p.dropOtherGroups(files)
	}
	loaded.Datasets, err = p.readTests(files, &loaded.Problem)
	if err != nil || len(p.Data) == 0 {
		return err
	}
	return p.replaceTests(&loaded.Problem)
}

// dropOtherGroups keeps sample and secret, where a package has them, and the settings above them.
func (p *pack) dropOtherGroups(files []intake.File) []intake.File {
	isJudged := func(f intake.File) bool {
		return strings.HasPrefix(f.Path, "sample/") || strings.HasPrefix(f.Path, "secret/")
	}
	if !slices.ContainsFunc(files, isJudged) {
		return files
	}
	warned := map[string]bool{}
	return slices.DeleteFunc(files, func(file intake.File) bool {
		group, _, isInside := strings.Cut(file.Path, "/")
		if isJudged(file) || !isInside && file.Ext() != ".in" && file.Ext() != ".ans" {
			return false
		}
		forValidators := strings.Contains(group, "valid") || group == "bad"
		if file.Ext() == ".in" && !forValidators && !warned[group] {
			warned[group] = true
			p.warn(file, "tests outside data/sample and data/secret are not used")
		}
		return true
	})
}

// replaceTests takes the tests from the loader's data. One that brings no arguments keeps the old ones.
func (l *Loader) replaceTests(problem *grading.Problem) error {
	var datasets []grading.Dataset
	for _, name := range l.Data {
		p, err := l.openPack(name)
		if err != nil {
			return err
		}
		files := p.under("")
		if !p.isPlain() {
			files = p.under("data")
		}
		more, err := p.readTests(p.dropOtherGroups(files), problem)
		if err != nil {
			return err
		}
		for _, dataset := range more {
			named := func(other grading.Dataset) bool { return other.Name == dataset.Name }
			if slices.ContainsFunc(datasets, named) {
				return fmt.Errorf("%s: another --data has a test named %s too", name, dataset.Name)
			}
			old := problem.Datasets[len(problem.Datasets)-1].Test
			if at := slices.IndexFunc(problem.Datasets, named); at >= 0 {
				old = problem.Datasets[at].Test
				if dataset.Test.Args == nil {
					dataset.Test.Args = old.Args
				}
			}
			if dataset.Test.ValidatorArgs == nil {
				dataset.Test.ValidatorArgs = old.ValidatorArgs
			}
			datasets = append(datasets, dataset)
		}
	}
	problem.Datasets = datasets
	return nil
}

// testFolder is a folder of tests while it is read.
type testFolder struct {
	*pack
	problem *grading.Problem
	// named has the files by path, with their extensions in lower case.
	named map[string]intake.File
	// extra has the files of each test's NAME.files folder.
	extra  map[string][]intake.File
	groups map[string]*groupSettings
}

func (p *pack) readTests(files []intake.File, problem *grading.Problem) ([]grading.Dataset, error) {
	t := &testFolder{pack: p, problem: problem, named: map[string]intake.File{}, extra: map[string][]intake.File{}, groups: map[string]*groupSettings{}}
	var names []string
	for _, file := range files {
		if test, inside, ok := strings.Cut(file.Path, ".files/"); ok {
			file.Path = inside
			t.extra[test] = append(t.extra[test], file)
			continue
		}
		key := intake.Stem(file.Path) + file.Ext()
		if twin, taken := t.named[key]; taken && slices.Contains([]string{".in", ".ans", ".out"}, file.Ext()) {
			return nil, fmt.Errorf("%s: it has the name of %s", file.Origin, twin.Origin)
		}
		t.named[key] = file
		if file.Ext() == ".in" {
			names = append(names, intake.Stem(file.Path))
		} else if file.Unusable != "" && file.Ext() == "" {
			// It may have been a whole group of tests.
			return nil, fmt.Errorf("%s: %s", file.Origin, file.Unusable)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: expected tests, as NAME.in with NAME.ans or NAME.out; found no .in file", p.Origin)
	}
	for _, file := range files {
		if _, hasInput := t.named[intake.Stem(file.Path)+".in"]; file.Ext() == ".ans" && !hasInput && !strings.Contains(file.Path, ".files/") {
			p.warn(file, "it has no .in file, and is not used")
		}
	}
	slices.SortFunc(names, func(a, b string) int { return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/")) })
	datasets := make([]grading.Dataset, len(names))
	for i, name := range names {
		test, err := t.readTest(name)
		if err != nil {
			return nil, err
		}
		datasets[i] = grading.Dataset{Name: name, Cases: 1, AnswerSize: test.Answer.Size, Test: test}
	}
	return datasets, nil
}

func (t *testFolder) readTest(name string) (test *grading.Test, err error) {
	test = &grading.Test{}
	test.ValidatorArgs, test.Args, err = t.argsOf(name)
	if err != nil {
		return nil, err
	}
	input := t.named[name+".in"]
	answer, found := t.named[name+".ans"]
	if !found {
		answer, found = t.named[name+".out"]
	}
	switch {
	case !found && t.problem.Interactive():
		answer = intake.InMemory(name, nil)
	case !found:
		base := path.Base(name)
		return nil, fmt.Errorf("%s: it has no answer: expected %s.ans or %s.out beside it", input.Origin, base, base)
	}
	// Where white space counts, the answer may depend on how the input ends.
	endLine := !slices.Contains(t.problem.ValidatorArgsFor(test), "space_change_sensitive")
	test.Input, err = t.keepData(input, endLine)
	if err != nil {
		return nil, err
	}
	test.Answer, err = t.keepData(answer, false)
	if err != nil {
		return nil, err
	}
	if len(t.extra[name]) > 0 {
		test.Files, err = t.keepSources(t.extra[name])
	}
	return test, err
}

// argsOf takes each list of arguments from the nearest settings that have it.
func (t *testFolder) argsOf(name string) (validator, program []string, err error) {
	sources := []string{name + ".yaml"}
	for folder := name; folder != "."; {
		folder = path.Dir(folder)
		sources = append(sources, path.Join(folder, "test_group.yaml"), path.Join(folder, "testdata.yaml"))
	}
	var forValidator, forProgram words
	for _, source := range sources {
		group, err := t.group(source)
		if err != nil {
			return nil, nil, err
		}
		for _, given := range []words{group.ValidatorArgs, group.ValidatorFlags} {
			if forValidator.line == 0 && given.line != 0 {
				if err := checkValidatorArgs(t.problem, t.named[source], given); err != nil {
					return nil, nil, err
				}
				forValidator = given
			}
		}
		if forProgram.line == 0 {
			forProgram = group.Args
		}
	}
	return forValidator.list, forProgram.list, nil
}

func (t *testFolder) group(source string) (group *groupSettings, err error) {
	if t.groups[source] == nil {
		t.groups[source] = &groupSettings{}
		if file, found := t.named[source]; found {
			err = readYAML(t.withConstants([]intake.File{file})[0], t.groups[source])
		}
	}
	return t.groups[source], err
}

// checkValidatorArgs leaves a package's own validator to judge its arguments.
func checkValidatorArgs(problem *grading.Problem, file intake.File, args words) error {
	if _, err := check.ParseFlags(args.list); err != nil && problem.Validator == nil {
		return fmt.Errorf("%s: line %d: %w", file.Origin, args.line, err)
	}
	return nil
}

// keepData stores a file of the package in its clean form, once for all batches.
func (p *pack) keepData(file intake.File, endLine bool) (ref blob.Ref, err error) {
	err = file.Read(func(r io.Reader) error {
		ref, err = p.Spool.AddFrom(io.LimitReader(text.Data(r, endLine), maxTestSize+1))
		if err == nil && ref.Size > maxTestSize {
			return fmt.Errorf("larger than the limit of %s", text.Size(maxTestSize))
		}
		return err
	})
	ref.Shared = true
	return ref, err
}
