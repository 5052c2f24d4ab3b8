package contents

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/text"
	"gradestream/internal/unittest"
)

// maxUnitSource bounds what is searched of one file for tests.
const maxUnitSource = 4 << 20

// IsUnitTestFile reports whether a file's name says that it holds unit tests.
func IsUnitTestFile(name string) bool { return unittest.LanguageOf(name) != "" }

// ReadUnitTests gives a test for each function in some files of unit tests, and adds those
// files, with what runs them, to the problem's Assignment.With.
func (c *Contents) ReadUnitTests(files []intake.File, problem *grading.Problem) ([]grading.Dataset, error) {
	if len(files) == 0 {
		return nil, nil
	}
	sources := &unitSources{origins: map[string]string{}}
	if err := sources.read(files, c.Under(""), problem.Assignment.With); err != nil {
		return nil, err
	}
	suite, err := unittest.Find(sources.tests, sources.others)
	if refusal, ok := errors.AsType[*unittest.Remark](err); ok {
		return nil, errors.New(refusal.At(sources.origins[refusal.File]))
	}
	for _, warning := range suite.Warnings {
		c.Warn(warning.At(sources.origins[warning.File]))
	}
	joined := sources.tests
	for _, file := range sources.others {
		if slices.Contains(suite.Needs, file.Path) {
			joined = append(joined, file)
		} else if unittest.HasJavaTests(file) {
			c.Warn(sources.origins[file.Path] + ": its tests are left out; name it *Test.java, or list it under with")
		}
	}
	if len(problem.Assignment.With) == 0 {
		c.warnOfHelpers(joined, sources)
	}
	suite.NameHelpers(pathsOf(problem.Assignment.With))
	if err := c.join(slices.Concat(joined, suite.Harness), &problem.Assignment); err != nil {
		return nil, err
	}
	problem.Languages = []string{suite.Language}
	problem.Assignment.AllowFiles, problem.Assignment.AllowProcesses = true, true
	return c.unitDatasets(suite)
}

// unitSources are the teacher's sources in the language of the tests.
type unitSources struct {
	tests, others []language.File
	origins       map[string]string
}

func (u *unitSources) read(tests, all []intake.File, with []grading.SourceFile) error {
	for i, file := range slices.Concat(tests, all) {
		isTest := i < len(tests)
		if _, isRead := u.origins[file.Path]; isRead || !isTest && (file.Ext() != tests[0].Ext() || file.Unusable != "") {
			continue
		}
		source := language.File{Path: file.Path}
		err := file.Read(func(r io.Reader) (err error) {
			source.Content, err = io.ReadAll(io.LimitReader(text.Data(r, false), maxUnitSource+1))
			if isTest && len(source.Content) > maxUnitSource {
				return errors.New("larger than the limit of " + text.Size(maxUnitSource) + " for a file of unit tests")
			}
			return err
		})
		if err != nil {
			return err
		}
		u.origins[file.Path] = cmp.Or(file.Origin, file.Path)
		if isTest || holdsPath(with, file.Path) && unittest.HasJavaTests(source) {
			u.tests = append(u.tests, source)
		} else {
			u.others = append(u.others, source)
		}
	}
	return nil
}

func pathsOf(files []grading.SourceFile) (paths []string) {
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}

func holdsPath(files []grading.SourceFile, name string) bool {
	return slices.ContainsFunc(files, func(file grading.SourceFile) bool { return file.Path == name })
}

func (c *Contents) join(files []language.File, assignment *grading.Assignment) error {
	for _, file := range files {
		if holdsPath(assignment.With, file.Path) {
			continue
		}
		content, err := c.KeepData(intake.InMemory(file.Path, file.Content), false)
		if err != nil {
			return err
		}
		assignment.With = append(assignment.With, grading.SourceFile{Path: file.Path, Content: content})
	}
	return nil
}

func (c *Contents) unitDatasets(suite *unittest.Suite) ([]grading.Dataset, error) {
	nothing, err := c.KeepData(intake.InMemory("", nil), false)
	if err != nil {
		return nil, err
	}
	datasets := make([]grading.Dataset, len(suite.Tests))
	for i, found := range suite.Tests {
		test := &grading.Test{Input: nothing, Answer: nothing, Args: found.Args, Points: found.Points}
		test.Unit = &grading.UnitTest{Framework: found.Framework, File: found.File, Name: found.Name}
		// Maven's folders say nothing of a test.
		group := intake.Stem(found.File)
		if _, inPackage, isMaven := strings.Cut(group, "/java/"); isMaven {
			group = inPackage
		}
		datasets[i] = grading.Dataset{Name: group + "/" + found.Title, Cases: 1, Test: test}
	}
	return datasets, nil
}
