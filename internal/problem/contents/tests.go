package contents

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
)

// groupSettings is testdata.yaml, test_group.yaml, or a test's own NAME.yaml.
type groupSettings struct {
	ValidatorFlags Words `yaml:"output_validator_flags"`
	ValidatorArgs  Words `yaml:"output_validator_args"`
	Args           Words `yaml:"args"`
}

// DropOtherGroups keeps sample and secret, where a package has them, and the settings above them.
func (c *Contents) DropOtherGroups(files []intake.File) []intake.File {
	isJudged := func(f intake.File) bool {
		return strings.HasPrefix(f.Path, "sample/") || strings.HasPrefix(f.Path, "secret/")
	}
	if !slices.ContainsFunc(files, isJudged) {
		return files
	}
	warned := map[string]bool{}
	return slices.DeleteFunc(files, func(file intake.File) bool {
		group, _, isInside := strings.Cut(file.Path, "/")
		if isJudged(file) || !isInside && file.Ext() != ".in" {
			return false
		}
		forValidators := strings.Contains(group, "valid") || group == "bad"
		if file.Ext() == ".in" && !forValidators && !warned[group] {
			warned[group] = true
			c.Warnf(file, "tests outside data/sample and data/secret are not used")
		}
		return true
	})
}

// testFolder is a folder of tests while it is read.
type testFolder struct {
	*Contents
	problem *grading.Problem
	// named has the files by path, with their extensions in lower case.
	named map[string]intake.File
	// extra has the files of each test's NAME.files folder.
	extra  map[string][]intake.File
	groups map[string]*groupSettings
}

// ReadTests pairs the inputs among files with their answers, for a problem whose validator is known.
func (c *Contents) ReadTests(files []intake.File, problem *grading.Problem) ([]grading.Dataset, error) {
	t := &testFolder{Contents: c, problem: problem, named: map[string]intake.File{}, extra: map[string][]intake.File{}, groups: map[string]*groupSettings{}}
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
		return nil, fmt.Errorf("%s: expected tests, as NAME.in with NAME.ans or NAME.out; found no .in file", c.Origin)
	}
	for _, file := range files {
		_, hasInput := t.named[intake.Stem(file.Path)+".in"]
		if isAnswer := file.Ext() == ".ans" || file.Ext() == ".out"; isAnswer && !hasInput && !strings.Contains(file.Path, ".files/") {
			c.Warnf(file, "it has no .in file, and is not used")
		}
	}
	slices.SortFunc(names, CompareNames)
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

// CompareNames gives the order of tests, in which those of a folder stay together.
func CompareNames(a, b string) int {
	return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/"))
}

func (t *testFolder) readTest(name string) (test *grading.Test, err error) {
	test = &grading.Test{}
	args, err := t.argsOf(name)
	if err != nil {
		return nil, err
	}
	test.ValidatorArgs, test.Args, test.OnlyValidator = args.validator, args.program, args.onlyValidator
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
	endLine := !t.problem.CountsSpace(test)
	test.Input, err = t.KeepData(input, endLine)
	if err != nil {
		return nil, err
	}
	test.Answer, test.AnswerCleaned, err = t.KeepAnswer(answer)
	if err != nil {
		return nil, err
	}
	for _, file := range t.extra[name] {
		kept, err := t.KeepAsIs(file)
		if err != nil {
			return nil, err
		}
		test.Files = append(test.Files, kept)
	}
	return test, nil
}

// ArgsFunc gives the arguments that a test has for the validator and for the program.
type ArgsFunc func(test string) (validator, program []string, err error)

// GroupArgs reads tests' arguments from the package format's settings among files.
func (c *Contents) GroupArgs(files []intake.File, problem *grading.Problem) ArgsFunc {
	t := &testFolder{Contents: c, problem: problem, named: map[string]intake.File{}, groups: map[string]*groupSettings{}}
	for _, file := range files {
		t.named[intake.Stem(file.Path)+file.Ext()] = file
	}
	return func(test string) (validator, program []string, err error) {
		args, err := t.argsOf(test)
		return args.validator, args.program, err
	}
}

// testArgs are what the settings above a test say of it.
type testArgs struct {
	validator, program []string
	onlyValidator      int
}

// argsOf takes each list of arguments from the nearest settings that have it.
func (t *testFolder) argsOf(name string) (args testArgs, err error) {
	sources := []string{name + ".yaml"}
	for folder := name; folder != "."; {
		folder = path.Dir(folder)
		sources = append(sources, path.Join(folder, "test_group.yaml"), path.Join(folder, "testdata.yaml"))
	}
	var forValidator, forProgram Words
	for _, source := range sources {
		group, err := t.group(source)
		if err != nil {
			return args, err
		}
		for _, given := range []Words{group.ValidatorArgs, group.ValidatorFlags} {
			if forValidator.Line == 0 && given.Line != 0 {
				forValidator, args.onlyValidator, err = t.chooseValidator(t.named[source], given)
				if err != nil {
					return args, err
				}
			}
		}
		if forProgram.Line == 0 {
			forProgram = group.Args
		}
	}
	args.validator, args.program = forValidator.List, forProgram.List
	return args, nil
}

// chooseValidator finds the validator that flags name, counted from 1. It is 0 where all of the problem's validators judge.
func (t *testFolder) chooseValidator(file intake.File, given Words) (flags Words, only int, err error) {
	names := t.ValidatorNames
	find := func(name string) int {
		return slices.IndexFunc(names, func(known string) bool { return known == name || intake.Stem(known) == name }) + 1
	}
	if len(names) > 1 && given.Name == "" && len(given.List) == 1 && find(given.List[0]) > 0 {
		given.Name, given.List = given.List[0], []string{}
	}
	switch {
	case given.Name == "":
	case t.problem.Validator == nil && !strings.HasPrefix(given.Name, "default"):
		return given, 0, fmt.Errorf("%s: line %d: it names the validator %.40q, and the problem uses the default one; remove the name, or say validation: custom in %s",
			file.Origin, given.Line, given.Name, SettingsFile)
	case len(names) > 0 && find(given.Name) == 0:
		return given, 0, fmt.Errorf("%s: line %d: expected the name of a validator (%s), found %.40q", file.Origin, given.Line, strings.Join(names, ", "), given.Name)
	case len(names) > 1:
		only = find(given.Name)
	}
	return given, only, CheckValidatorArgs(t.problem, file, given)
}

func (t *testFolder) group(source string) (group *groupSettings, err error) {
	if t.groups[source] == nil {
		t.groups[source] = &groupSettings{}
		if file, found := t.named[source]; found {
			err = ReadYAML(t.WithConstants([]intake.File{file})[0], t.groups[source])
		}
	}
	return t.groups[source], err
}

// CheckValidatorArgs leaves a package's own validator to judge its arguments.
func CheckValidatorArgs(problem *grading.Problem, file intake.File, args Words) error {
	if _, err := grading.ParseComparison(args.List); err != nil && problem.Validator == nil {
		return fmt.Errorf("%s: line %d: %w", file.Origin, args.Line, err)
	}
	return nil
}
