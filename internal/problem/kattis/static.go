package kattis

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem"
	"gradestream/internal/problem/contents"
)

// staticTest is the test that a group's settings define for the static validator.
type staticTest struct {
	Score word           `yaml:"static_validation_score"`
	Args  contents.Words `yaml:"static_validator_args"`

	group string
	file  intake.File
	// worth is nil for one that only passes or fails.
	worth *float64
}

// staticName has brackets, which no test's file may.
func staticName(group string) string { return group + "/(static)" }

func (t *staticTest) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: line %d: %s", t.file.Origin, t.Score.line, fmt.Sprintf(format, args...))
}

// readStaticTests adds the static validator, and a test for each group that asks for it.
func (r *reader) readStaticTests(loaded *problem.Problem) (err error) {
	program := r.programIn("static_validator")
	for _, file := range r.Under("data") {
		if name := path.Base(file.Path); name == "test_group.yaml" || name == "testdata.yaml" {
			if err := r.readStaticTest(file, len(program) > 0); err != nil {
				return err
			}
		}
	}
	if len(r.static) == 0 {
		if len(program) > 0 {
			r.Warnf(program[0], "the static validator judges nothing, since no test_group.yaml has a static_validation_score")
		}
		return nil
	}
	empty, err := r.KeepRaw(intake.InMemory("", nil))
	if err != nil {
		return err
	}
	for _, static := range r.static {
		test := &grading.Test{Input: empty, Answer: empty, Static: &grading.StaticTest{Args: static.Args.List}}
		loaded.Datasets = append(loaded.Datasets, grading.Dataset{Name: staticName(static.group), Cases: 1, Test: test})
	}
	slices.SortFunc(loaded.Datasets, func(a, b grading.Dataset) int { return contents.CompareNames(a.Name, b.Name) })
	loaded.StaticValidator, err = r.newValidator([]validatorSource{{files: program}})
	return err
}

func (r *reader) readStaticTest(file intake.File, hasValidator bool) error {
	test := staticTest{group: path.Dir(file.Path), file: file}
	top, below, _ := strings.Cut(test.group, "/")
	if top != "." && top != "sample" && top != "secret" {
		return nil
	}
	if err := contents.ReadYAML(r.WithConstants([]intake.File{file})[0], &test); err != nil {
		return err
	}
	switch {
	case test.Score.line == 0 && test.Args.Line != 0:
		return fmt.Errorf("%s: line %d: static_validator_args needs a static_validation_score beside it; add one, or remove the line", file.Origin, test.Args.Line)
	case test.Score.line == 0:
		return nil
	case !hasValidator:
		return test.errorf("static_validation_score needs a program in static_validator/; add one, or remove the line")
	case r.settings.says("submit-answer"):
		return test.errorf("a submit-answer problem has no source for a static validator; remove static_validation_score")
	case r.settings.isLegacy() && r.settings.isScoring():
		return test.errorf("the legacy format cannot score a static validator; set problem_format_version: 2025-09, or remove static_validation_score")
	case test.group != "sample" && (top != "secret" || strings.Contains(below, "/")):
		return test.errorf("static_validation_score belongs to sample, secret or a group directly in secret; move it there")
	case slices.ContainsFunc(r.static, func(other staticTest) bool { return other.group == test.group }):
		return test.errorf("test_group.yaml has a static_validation_score too; remove one")
	}
	if test.Score.text != "pass-fail" {
		worth, err := strconv.ParseUint(test.Score.text, 10, 32)
		if err != nil {
			return test.errorf("expected pass-fail or a whole number as static_validation_score, found %.40q", test.Score.text)
		}
		if !r.settings.isScoring() {
			return test.errorf("the problem's type is not scoring; write static_validation_score: pass-fail")
		}
		test.worth = new(float64(worth))
	}
	r.static = append(r.static, test)
	return nil
}

// scoreStaticTests gives each static test its worth, which in a sum is taken from the group's other tests.
func (r *reader) scoreStaticTests(loaded *problem.Problem) error {
	if loaded.Scoring == nil {
		return nil
	}
	groups := slices.Collect(loaded.Scoring.Root.Groups())
	for _, test := range r.static {
		at := slices.IndexFunc(groups, func(group *grading.Group) bool { return group.Name == test.group })
		if at < 0 {
			return test.errorf("%s has no other test, so static_validation_score has no group to count in; add a test", test.group)
		}
		// Samples never score.
		if test.group == "sample" {
			continue
		}
		if err := test.join(groups[at]); err != nil {
			return err
		}
	}
	return nil
}

func (t *staticTest) join(group *grading.Group) error {
	own := grading.Member{Test: staticName(t.group), Worth: t.worth}
	others := slices.DeleteFunc(group.Members, func(member grading.Member) bool { return member.Test == own.Test })
	switch isWhole := group.Aggregation == grading.AllOrNothing; {
	case isWhole && t.worth != nil:
		return t.errorf("%s passes or fails as a whole; write static_validation_score: pass-fail, or set score_aggregation", t.group)
	case isWhole:
		own.Worth = group.Max
	case t.worth == nil:
		return t.errorf("static_validation_score is pass-fail, and the score_aggregation of %s is not; give it a number", t.group)
	case group.Max != nil && group.Aggregation == grading.Sum:
		rest := *group.Max - *t.worth
		for i, member := range others {
			if member.Group != nil {
				rest -= *member.Group.Max
			} else {
				others[i].Worth = new((*group.Max - *t.worth) / float64(len(others)))
			}
		}
		if rest < -scoreSlack {
			return t.errorf("with this static_validation_score, %s is worth more than its max_score of %g; lower it by %g", t.group, *group.Max, -rest)
		}
	}
	group.Members = append([]grading.Member{own}, others...)
	return nil
}
