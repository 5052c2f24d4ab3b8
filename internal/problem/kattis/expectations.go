package kattis

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem"
	"gradestream/internal/problem/contents"
)

const solutionsFile = "submissions/submissions.yaml"

// expectation is an entry of submissions.yaml, or the part of one about some tests.
type expectation struct {
	Language        string         `yaml:"language"`
	Entrypoint      string         `yaml:"entrypoint"`
	Permitted       contents.Words `yaml:"permitted"`
	Required        contents.Words `yaml:"required"`
	Score           promisedScore  `yaml:"score"`
	Message         string         `yaml:"message"`
	UseForTimeLimit word           `yaml:"use_for_time_limit"`

	Others map[string]yaml.Node `yaml:",inline"`
}

// uncheckedKeys are those of an expectation that promise nothing.
var uncheckedKeys = []string{"authors", "model_solution"}

// promisedScore is a number, or a list of the lowest and the highest.
type promisedScore struct{ within *grading.ScoreRange }

func (p *promisedScore) UnmarshalYAML(node *yaml.Node) error {
	var ends contents.Words
	if err := ends.UnmarshalYAML(node); err != nil {
		return err
	}
	if len(ends.List) != 1 && len(ends.List) != 2 {
		return fmt.Errorf("line %d: expected a score, or a range as in [20, 40]", node.Line)
	}
	low, lowErr := parseBound(ends.List[0], node.Line)
	high, highErr := parseBound(ends.List[len(ends.List)-1], node.Line)
	// A manifest cannot hold infinity.
	p.within = &grading.ScoreRange{Min: min(max(low, -math.MaxFloat64), math.MaxFloat64), Max: min(max(high, -math.MaxFloat64), math.MaxFloat64)}
	return cmp.Or(lowErr, highErr)
}

// expectations is submissions.yaml.
type expectations struct {
	file      intake.File
	byPattern map[string]expectation
	used      map[string]bool
}

func (r *reader) readExpectations() (*expectations, error) {
	file, found := r.File(solutionsFile)
	e := &expectations{file: file, used: map[string]bool{}}
	if !found {
		return e, nil
	}
	return e, contents.ReadYAML(file, &e.byPattern)
}

// reportUnused only warns of the format's own folders, for which a contest's packages often share one text.
func (e *expectations) reportUnused(loaded *problem.Problem) {
	for _, pattern := range slices.Sorted(maps.Keys(e.byPattern)) {
		level := grading.Fault
		if _, isFolder := folderRules[strings.TrimSuffix(pattern, "/*")]; isFolder {
			level = grading.Warning
		}
		if !e.used[pattern] {
			report(loaded, level, "%s: %s matches no submission", solutionsFile, pattern)
		}
	}
}

// apply adds what the file says of a submission.
func (e *expectations) apply(s *solution, folder string) error {
	for _, pattern := range slices.Sorted(maps.Keys(e.byPattern)) {
		isInside := slices.ContainsFunc(s.Files, func(f intake.File) bool { return !s.Direct && matchesGlob(pattern, s.Name+"/"+f.Path) })
		if !matchesGlob(pattern, s.Name) && !isInside {
			continue
		}
		e.used[pattern] = true
		said := e.byPattern[pattern]
		s.Language, s.Entrypoint = cmp.Or(said.Language, s.Language), cmp.Or(said.Entrypoint, s.Entrypoint)
		// The folder's own name changes its rule; any other pattern adds one.
		rule := 0
		if pattern != folder {
			rule = s.addRule(nil)
		}
		if err := errors.Join(s.expect(&said, rule, []string{""}), s.expectOfTests(pattern, &said)); err != nil {
			return fmt.Errorf("%s: %w", e.file.Origin, err)
		}
		s.Promise.StopAt = nil
	}
	return nil
}

func (s *solution) addRule(datasets []int) (index int) {
	s.Promise.Rules, s.uses = append(s.Promise.Rules, grading.Rule{Datasets: datasets}), append(s.uses, "")
	return len(s.uses) - 1
}

// expect fills a rule in. A score is promised of each of groups.
func (s *solution) expect(said *expectation, index int, groups []string) error {
	p, rule := &s.Promise, &s.Promise.Rules[index]
	if said.Message != "" {
		p.Messages = append(p.Messages, grading.MessageRule{Datasets: rule.Datasets, Text: said.Message})
	}
	switch {
	case said.Score.within == nil:
	case s.loaded.Scoring == nil:
		s.cannotCheck("%s promises %s a score, and the problem has none", solutionsFile, s.Name)
	case groups == nil:
		s.cannotCheck("%s promises %s a score on tests that are no group", solutionsFile, s.Name)
	default:
		for _, group := range groups {
			p.Groups = append(p.Groups, grading.GroupRule{Group: group, Score: said.Score.within})
		}
	}
	use := said.UseForTimeLimit
	use.text = strings.ToLower(use.text)
	s.uses[index] = use.text
	if err := errors.Join(said.fill(rule), use.mustBe("true", "false", "lower", "upper")); err != nil {
		return err
	}
	// The format defines these two as rules.
	switch use.text {
	case "lower":
		added := s.addRule(rule.Datasets)
		p.Rules[added].Permitted = verdicts{grading.AC, grading.WA, grading.RTE}
	case "upper":
		added := s.addRule(rule.Datasets)
		p.Rules[added].Required = verdicts{grading.TLE}
	}
	return nil
}

func (s *solution) expectOfTests(pattern string, said *expectation) error {
	for _, key := range slices.Sorted(maps.Keys(said.Others)) {
		node := said.Others[key]
		if slices.Contains(uncheckedKeys, key) {
			continue
		}
		datasets := s.testsWhere(func(name string) bool { return matchesGlob(key, name) })
		if node.Kind != yaml.MappingNode {
			s.cannotCheck("%s: line %d: the key %s of %s is not known", solutionsFile, node.Line, key, pattern)
			continue
		}
		var inner expectation
		if err := node.Decode(&inner); err != nil {
			return err
		}
		for _, unknown := range slices.Sorted(maps.Keys(inner.Others)) {
			s.cannotCheck("%s: line %d: the key %s of %s is not known", solutionsFile, inner.Others[unknown].Line, unknown, key)
		}
		if datasets == nil {
			s.cannotCheck("%s: %s of %s matches no test", solutionsFile, key, pattern)
			continue
		}
		if err := s.expect(&inner, s.addRule(datasets), s.groupsMatching(key)); err != nil {
			return err
		}
	}
	return nil
}

// testsWhere lists the indexes of the tests whose names pass.
func (s *solution) testsWhere(passes func(name string) bool) (indexes []int) {
	for i := range s.loaded.Datasets {
		if passes(s.loaded.Datasets[i].Name) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// groupsMatching lists the groups that a pattern names, without those inside them.
func (s *solution) groupsMatching(pattern string) (names []string) {
	if s.loaded.Scoring == nil {
		return nil
	}
	for group := range s.loaded.Scoring.Root.Groups() {
		parent := path.Dir(group.Name)
		if group.Name != "" && matchesGlob(pattern, group.Name) && (parent == "." || !matchesGlob(pattern, parent)) {
			names = append(names, group.Name)
		}
	}
	return names
}

func (e *expectation) fill(rule *grading.Rule) error {
	parse := func(said contents.Words, into *verdicts) error {
		if said.Line == 0 {
			return nil
		}
		*into = make(verdicts, len(said.List))
		for i, code := range said.List {
			var err error
			(*into)[i], err = grading.ParseVerdict(code)
			if err != nil {
				return fmt.Errorf("line %d: expected AC, WA, TLE or RTE, found %q", said.Line, code)
			}
		}
		return nil
	}
	return errors.Join(parse(e.Permitted, &rule.Permitted), parse(e.Required, &rule.Required))
}

// matchesGlob reports whether a pattern with * and {a,b} matches a name or a folder above it.
func matchesGlob(pattern, name string) bool {
	expression := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSuffix(pattern, "/")), `\*`, `[^/]*`)
	if strings.Contains(pattern, "{") {
		expression = strings.NewReplacer(`\{`, "(?:", `\}`, ")", ",", "|").Replace(expression)
	}
	matched, _ := regexp.MatchString("^(?:"+expression+")(?:/|$)", path.Clean(name))
	return matched
}
