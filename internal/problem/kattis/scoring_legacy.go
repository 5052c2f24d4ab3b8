package kattis

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem/contents"
)

// legacyGroup is the scoring in testdata.yaml. A folder inherits each key by itself.
type legacyGroup struct {
	OnReject    word        `yaml:"on_reject"`
	Grading     word        `yaml:"grading"`
	GraderFlags graderFlags `yaml:"grader_flags"`
	AcceptScore number      `yaml:"accept_score"`
	RejectScore number      `yaml:"reject_score"`
	Range       scoreRange  `yaml:"range"`

	Others map[string]yaml.Node `yaml:",inline"`
}

// oldGrading is the key grading of problem.yaml, where the oldest packages keep their rules.
type oldGrading struct {
	Objective     word       `yaml:"objective"`
	CustomScoring bool       `yaml:"custom_scoring"`
	OnReject      word       `yaml:"on_reject"`
	AcceptScore   number     `yaml:"accept_score"`
	RejectScore   number     `yaml:"reject_score"`
	Range         scoreRange `yaml:"range"`
}

// graderFlags replace the inherited ones whole, even with none.
type graderFlags struct{ contents.Words }

func (g *graderFlags) UnmarshalYAML(node *yaml.Node) error {
	g.Words = contents.Words{}
	return g.Words.UnmarshalYAML(node)
}

type scoreRange struct{ low, high *float64 }

func (s *scoreRange) UnmarshalYAML(node *yaml.Node) error {
	var ends contents.Words
	if err := ends.UnmarshalYAML(node); err != nil {
		return err
	}
	if len(ends.List) != 2 {
		return fmt.Errorf("line %d: expected a range of two numbers, as in 0 100", node.Line)
	}
	low, lowErr := parseBound(ends.List[0], node.Line)
	high, highErr := parseBound(ends.List[1], node.Line)
	if err := cmp.Or(lowErr, highErr); err != nil {
		return err
	}
	if low > high {
		return fmt.Errorf("line %d: the range ends below its start", node.Line)
	}
	s.low, s.high = finite(low), finite(high)
	return nil
}

func (r *reader) legacyScoring(tests []string) (*grading.Scoring, error) {
	old := &r.settings.Grading
	rules := legacyGroup{AcceptScore: number{value: 1}, RejectScore: old.RejectScore, Range: old.Range}
	if old.AcceptScore.line != 0 {
		rules.AcceptScore = old.AcceptScore
	}
	if slices.Contains([]string{"grade", "worst_error", "continue"}, old.OnReject.text) {
		rules.OnReject.text = "continue"
	}
	err := cmp.Or(old.Objective.mustBe("max", "min"), old.OnReject.mustBe("first_error", "worst_error", "grade", "break", "continue"), rules.check())
	if err != nil {
		file, _ := r.File(contents.SettingsFile)
		return nil, fmt.Errorf("%s: %w", file.Origin, err)
	}
	scoring := &grading.Scoring{Minimize: old.Objective.text == "min"}
	root, err := r.readLegacyGroup(scoring, "", tests, rules)
	if err != nil {
		return nil, err
	}
	scoring.Root = *root
	return scoring, nil
}

func (g *legacyGroup) check() error {
	for _, given := range []number{g.AcceptScore, g.RejectScore} {
		if finite(given.value) == nil {
			return fmt.Errorf("line %d: a test's score cannot be infinite", given.line)
		}
	}
	return cmp.Or(g.OnReject.mustBe("break", "continue"), g.Grading.mustBe("default", "custom"))
}

func (r *reader) readLegacyGroup(scoring *grading.Scoring, folder string, tests []string, rules legacyGroup) (*grading.Group, error) {
	rules.Others = nil
	file, _, err := readGroupFile(r, folder, &rules)
	if err != nil {
		return nil, err
	}
	r.warnOfOtherKeys(file, rules.Others)
	group := &grading.Group{
		Name: folder, Aggregation: grading.Sum, Verdict: grading.WorstError, StopAtReject: rules.OnReject.text != "continue",
		RejectScore: rules.RejectScore.value, Min: rules.Range.low, Max: rules.Range.high,
	}
	err = rules.check()
	if err == nil && rules.Grading.text == "custom" {
		group.Aggregation, group.GraderArgs = grading.ByGrader, rules.GraderFlags.List
		err = r.readGrader(scoring, rules.Grading.line)
	} else if err == nil {
		r.applyGraderFlags(file, rules.GraderFlags.Words, group)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Origin, err)
	}
	for _, one := range childrenOf(folder, tests) {
		member := grading.Member{Test: one.name}
		switch {
		case one.tests != nil:
			member = grading.Member{Ignored: one.name == "sample" && group.Aggregation != grading.ByGrader && slices.Contains(rules.GraderFlags.List, "ignore_sample")}
			member.Group, err = r.readLegacyGroup(scoring, one.name, one.tests, rules)
			if err != nil {
				return nil, err
			}
		case !r.settings.says("score") && !r.settings.Grading.CustomScoring:
			member.Worth = &rules.AcceptScore.value
		}
		group.Members = append(group.Members, member)
	}
	return group, nil
}

// applyGraderFlags follows the format's default grader: of two flags of a kind, the later holds.
func (r *reader) applyGraderFlags(file intake.File, flags contents.Words, group *grading.Group) {
	for _, flag := range flags.List {
		switch flag {
		case "sum", "avg", "min", "max":
			group.Aggregation = grading.Aggregation(flag)
		case "worst_error", "first_error", "always_accept":
			group.Verdict = grading.VerdictRule(flag)
		case "no_errors":
			group.Verdict = grading.WorstError
		case "accept_if_any_accepted":
			group.AcceptIfAny = true
		case "ignore_sample":
		default:
			if file.Origin != "" {
				r.Warnf(file, "%q is no flag of the default grader, and is ignored", flag)
			}
		}
	}
}

func (r *reader) readGrader(scoring *grading.Scoring, line int) (err error) {
	if scoring.Grader != nil {
		return nil
	}
	files := r.Under("graders")
	if programs := topLevel(files); len(programs) == 1 {
		files = programs[0].Files
	}
	if len(files) == 0 {
		return fmt.Errorf("line %d: grading is custom, and graders/ holds no program", line)
	}
	scoring.Grader, err = r.readValidatorProgram(r.WithConstants(files))
	return err
}
