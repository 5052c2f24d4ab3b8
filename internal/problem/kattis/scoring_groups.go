package kattis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem/contents"
)

// groupRules is the scoring in test_group.yaml. Nothing of it is inherited.
type groupRules struct {
	Max         number         `yaml:"max_score"`
	Aggregation word           `yaml:"score_aggregation"`
	RequirePass contents.Words `yaml:"require_pass"`
	// Draft has the same, as the format's drafts spelt it.
	Draft struct {
		Max         number         `yaml:"score"`
		Aggregation word           `yaml:"aggregation"`
		RequirePass contents.Words `yaml:"require_pass"`
	} `yaml:"scoring"`

	Others map[string]yaml.Node `yaml:",inline"`
}

// scoredFolder is secret, or a folder in it, with its rules.
type scoredFolder struct {
	child
	groupRules
	file     intake.File
	hasRules bool
}

func (r *reader) readScoredFolder(one child) (folder *scoredFolder, err error) {
	folder = &scoredFolder{child: one}
	folder.file, folder.hasRules, err = readGroupFile(r, one.name, &folder.groupRules)
	if err != nil {
		return nil, err
	}
	r.warnOfOtherKeys(folder.file, folder.Others)
	folder.Max, folder.Aggregation = cmp.Or(folder.Max, folder.Draft.Max), cmp.Or(folder.Aggregation, folder.Draft.Aggregation)
	if folder.RequirePass.Line == 0 {
		folder.RequirePass = folder.Draft.RequirePass
	}
	if err := folder.Aggregation.mustBe("pass-fail", "sum", "min"); err != nil {
		return nil, fmt.Errorf("%s: %w", folder.file.Origin, err)
	}
	if folder.Max.value < 0 {
		return nil, folder.errorf(folder.Max.line, "a score cannot be below 0")
	}
	return folder, nil
}

func (f *scoredFolder) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s: line %d: %s", cmp.Or(f.file.Origin, "data/"+f.name), max(line, 1), fmt.Sprintf(format, args...))
}

// groupScoring reads the rules of the 2025-09 format, in which a submission's score is that of secret, whatever its verdicts.
func (r *reader) groupScoring(tests []string) (*grading.Scoring, error) {
	scoring := &grading.Scoring{Capped: true, Root: grading.Group{Aggregation: grading.Sum, Verdict: grading.AlwaysAccept}}
	var earlier []string
	for _, one := range childrenOf("", tests) {
		switch one.name {
		case "sample":
			samples := &grading.Group{Name: one.name, Aggregation: grading.Sum, Verdict: grading.WorstError}
			addTests(samples, one.tests, new(0.0))
			scoring.Root.Members, earlier = append(scoring.Root.Members, grading.Member{Group: samples, Ignored: true}), append(earlier, one.name)
		case "secret":
			secret, err := r.readSecret(one, earlier)
			if err != nil {
				return nil, err
			}
			scoring.Root.Members, scoring.Root.Max = append(scoring.Root.Members, grading.Member{Group: secret}), secret.Max
		default:
			return nil, fmt.Errorf("%s: a scoring problem has its tests in data/sample and data/secret, and %s is in neither", r.Origin, one.name)
		}
	}
	return scoring, nil
}

func addTests(group *grading.Group, tests []string, worth *float64) {
	for _, test := range tests {
		group.Members = append(group.Members, grading.Member{Test: test, Worth: worth})
	}
}

func (r *reader) readSecret(one child, earlier []string) (*grading.Group, error) {
	const usualMax = 100
	secret, err := r.readScoredFolder(one)
	if err != nil {
		return nil, err
	}
	if secret.Max.line == 0 {
		secret.Max.value = usualMax
	}
	var folders []*scoredFolder
	children := childrenOf(one.name, one.tests)
	for _, inner := range children {
		if inner.tests == nil {
			continue
		}
		folder, err := r.readScoredFolder(inner)
		if err != nil {
			return nil, err
		}
		folders = append(folders, folder)
	}
	group, err := secret.asGroup(grading.Sum, earlier)
	// Folders without settings only keep the tests tidy.
	if err != nil || !slices.ContainsFunc(folders, func(f *scoredFolder) bool { return f.hasRules }) {
		return group, err
	}
	if len(folders) < len(children) {
		return nil, fmt.Errorf("%s: data/secret holds both groups and tests, and a score comes from one or the other", r.Origin)
	}
	r.shareTheRest(secret, folders)
	group.Members = nil
	for _, folder := range folders {
		inner, err := folder.asGroup(grading.AllOrNothing, earlier)
		if err != nil {
			return nil, err
		}
		group.Members, earlier = append(group.Members, grading.Member{Group: inner}), append(earlier, folder.name)
	}
	return group, checkTotal(secret, group)
}

// shareTheRest gives the groups that state no score even parts of what is left, as the format's drafts did.
func (r *reader) shareTheRest(secret *scoredFolder, folders []*scoredFolder) {
	rest := secret.Max.value
	var open []*scoredFolder
	for _, folder := range folders {
		if folder.Max.line == 0 {
			open = append(open, folder)
		} else if finite(rest) != nil && secret.Aggregation.text != "min" {
			rest = max(rest-folder.Max.value, 0)
		}
	}
	if secret.Aggregation.text != "min" {
		rest /= float64(max(len(open), 1))
	}
	for _, folder := range open {
		folder.Max.value = rest
		if finite(rest) != nil && secret.Aggregation.text != "pass-fail" {
			r.Warn(fmt.Sprintf("%s: %s has no max_score, and is given %.4g of the %g points", r.Origin, folder.name, rest, secret.Max.value))
		}
	}
}

// asGroup gives a folder as a group of all the tests below it. It may require the groups that are named in earlier.
func (f *scoredFolder) asGroup(usual grading.Aggregation, earlier []string) (*grading.Group, error) {
	group := &grading.Group{
		Name: f.name, Aggregation: cmp.Or(grading.Aggregation(f.Aggregation.text), usual), Verdict: grading.WorstError, Max: finite(f.Max.value),
	}
	for _, written := range f.RequirePass.List {
		name := strings.TrimSuffix(strings.TrimPrefix(written, "data/"), "/")
		if !slices.Contains(earlier, name) {
			name = "secret/" + name
		}
		if slices.Contains(earlier, name) {
			group.Requires = append(group.Requires, name)
		} else if written != "sample" {
			return nil, f.errorf(f.RequirePass.Line, "%s is no group with tests that comes before %s", written, f.name)
		}
	}
	worth := group.Max
	switch {
	case worth == nil && group.Aggregation == grading.AllOrNothing:
		return nil, f.errorf(f.Max.line, "%s passes or fails as a whole, and so needs a max_score", f.name)
	case worth != nil && group.Aggregation == grading.Sum:
		worth = new(*worth / float64(len(f.tests)))
	}
	addTests(group, f.tests, worth)
	return group, nil
}

// scoreSlack allows for rounding where scores are added up.
const scoreSlack = 1e-6

// checkTotal refuses groups that could earn more than secret may.
func checkTotal(secret *scoredFolder, group *grading.Group) error {
	if group.Max == nil || group.Aggregation != grading.Sum {
		return nil
	}
	total := 0.0
	for _, member := range group.Members {
		if member.Group.Max == nil {
			return secret.errorf(secret.Max.line, "%s is unbounded, and so must secret be", member.Group.Name)
		}
		total += *member.Group.Max
	}
	if total > *group.Max+scoreSlack {
		return secret.errorf(secret.Max.line, "the groups are worth %g together, which is more than the max_score of %g", total, *group.Max)
	}
	return nil
}
