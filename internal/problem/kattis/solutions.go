package kattis

import (
	"errors"
	"fmt"
	"io"
	"maps"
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

// solution is a reference solution while its promise is gathered.
type solution struct {
	problem.ReferenceSolution
	// unknownFolder is set if its folder promises nothing.
	unknownFolder bool
}

type verdicts = []grading.Verdict

// folderRules are the promises of the newer format.
var folderRules = map[string]grading.Rule{
	"accepted":            {Permitted: verdicts{grading.AC}},
	"rejected":            {Required: verdicts{grading.WA, grading.TLE, grading.RTE}},
	"wrong_answer":        {Permitted: verdicts{grading.AC, grading.WA}, Required: verdicts{grading.WA}},
	"time_limit_exceeded": {Permitted: verdicts{grading.AC, grading.TLE}, Required: verdicts{grading.TLE}},
	"run_time_error":      {Permitted: verdicts{grading.AC, grading.RTE}, Required: verdicts{grading.RTE}},
	"brute_force":         {Permitted: verdicts{grading.AC, grading.TLE, grading.RTE}, Required: verdicts{grading.TLE, grading.RTE}},
}

// legacyRules replace them in the older format, which lets a milder failure come first.
var legacyRules = map[string]grading.Rule{
	"time_limit_exceeded": {Permitted: verdicts{grading.AC, grading.WA, grading.TLE}, Required: verdicts{grading.TLE}},
	"run_time_error":      {Required: verdicts{grading.RTE}},
}

// folderAliases are names that packages use though the format does not.
var folderAliases = map[string]string{
	"runtime_error": "run_time_error", "memory_limit_exceeded": "run_time_error", "no_output": "wrong_answer", "correct": "accepted",
}

// expectation is an entry of submissions.yaml, or the part of one about some tests.
type expectation struct {
	Language        string               `yaml:"language"`
	Permitted       contents.Words       `yaml:"permitted"`
	Required        contents.Words       `yaml:"required"`
	UseForTimeLimit string               `yaml:"use_for_time_limit"`
	Others          map[string]yaml.Node `yaml:",inline"`
}

// uncheckedKeys are those of an expectation that name no tests.
var uncheckedKeys = []string{"authors", "model_solution", "entrypoint", "score", "message"}

func (r *reader) readSolutions(loaded *problem.Problem) error {
	var expectations map[string]expectation
	file, found := r.File(solutionsFile)
	if found {
		if err := contents.ReadYAML(file, &expectations); err != nil {
			return err
		}
	}
	for _, folder := range topLevel(r.Under("submissions")) {
		if folder.Direct {
			continue
		}
		for _, handIn := range topLevel(r.WithConstants(folder.Files)) {
			handIn.Name = folder.Name + "/" + handIn.Name
			solution := r.promiseOfFolder(handIn, folder.Name)
			if err := solution.expect(expectations, folder.Name, &loaded.Problem); err != nil {
				return fmt.Errorf("%s: %w", file.Origin, err)
			}
			loaded.Solutions = append(loaded.Solutions, solution.ReferenceSolution)
		}
	}
	return nil
}

func (r *reader) promiseOfFolder(handIn intake.HandIn, folder string) solution {
	solution := solution{ReferenceSolution: problem.ReferenceSolution{HandIn: handIn}}
	if meant, ok := folderAliases[folder]; ok {
		solution.Note, folder = fmt.Sprintf("submissions/%s is read as %s", folder, meant), meant
	}
	rule, known := folderRules[folder]
	if !known {
		solution.unknownFolder = true
		solution.Note = fmt.Sprintf("submissions/%s promises nothing that can be checked", folder)
	}
	if older, ok := legacyRules[folder]; ok && r.settings.isLegacy() {
		rule = older
	}
	if tagged := expectedResults(handIn.Files); tagged != nil {
		rule = grading.Rule{Permitted: append(verdicts{grading.AC}, tagged...), Required: tagged}
	} else if r.settings.isLegacy() {
		// That format's judges stop at the failure that decides, so its packages promise nothing about later tests.
		solution.Promise.StopAt = rule.Required
	}
	solution.Promise.Rules, solution.Accepted = []grading.Rule{rule}, folder == "accepted"
	return solution
}

var (
	expectedTag = regexp.MustCompile(`@EXPECTED_RESULTS@:[ \t]*([A-Za-z_, -]+)`)
	tagVerdicts = map[string]grading.Verdict{
		"CORRECT": grading.AC, "ACCEPTED": grading.AC, "WRONG_ANSWER": grading.WA, "NO_OUTPUT": grading.WA, "OUTPUT_LIMIT": grading.OLE,
		"TIMELIMIT": grading.TLE, "TIME_LIMIT_EXCEEDED": grading.TLE, "RUN_ERROR": grading.RTE, "RUN_TIME_ERROR": grading.RTE,
	}
)

// expectedResults reads the comment by which DOMjudge lets a source name its own verdicts.
func expectedResults(files []intake.File) (listed verdicts) {
	for _, file := range files {
		var tag [][]byte
		// An unreadable file is reported when it is graded.
		_ = file.Read(func(r io.Reader) error {
			source, err := io.ReadAll(io.LimitReader(r, contents.MaxSettingsSize))
			tag = expectedTag.FindSubmatch(source)
			return err
		})
		if tag == nil {
			continue
		}
		for word := range strings.SplitSeq(strings.ToUpper(string(tag[1])), ",") {
			if verdict, ok := tagVerdicts[strings.ReplaceAll(strings.Trim(word, " -"), "-", "_")]; ok {
				listed = append(listed, verdict)
			}
		}
	}
	return listed
}

// expect adds what submissions.yaml says of the submission.
func (s *solution) expect(expectations map[string]expectation, folder string, problem *grading.Problem) error {
	for _, pattern := range slices.Sorted(maps.Keys(expectations)) {
		if !matchesGlob(pattern, s.Name) {
			continue
		}
		said := expectations[pattern]
		if said.Language != "" {
			s.Language = said.Language
		}
		s.Accepted = s.Accepted && said.UseForTimeLimit != "false"
		// The folder's own name changes its rule; any other pattern adds one.
		if pattern != folder {
			s.Promise.Rules = append(s.Promise.Rules, grading.Rule{})
		}
		rule := &s.Promise.Rules[0]
		if pattern != folder {
			rule = &s.Promise.Rules[len(s.Promise.Rules)-1]
		}
		if err := errors.Join(said.fill(rule), s.expectOfGroups(said, problem)); err != nil {
			return err
		}
		s.Promise.StopAt = nil
	}
	s.Promise.Label = "-"
	for _, rule := range slices.Backward(s.Promise.Rules) {
		if len(rule.Required) > 0 {
			s.Promise.Label = grading.JoinVerdicts(rule.Required, "/")
		} else if len(rule.Permitted) > 0 && s.Promise.Label == "-" {
			s.Promise.Label = grading.JoinVerdicts(rule.Permitted, "/")
		}
	}
	if s.Promise.Label != "-" && s.unknownFolder {
		s.Note = ""
	}
	return nil
}

func (s *solution) expectOfGroups(said expectation, problem *grading.Problem) error {
	for _, key := range slices.Sorted(maps.Keys(said.Others)) {
		node := said.Others[key]
		if slices.Contains(uncheckedKeys, key) || node.Kind != yaml.MappingNode {
			continue
		}
		var rule grading.Rule
		for i, dataset := range problem.Datasets {
			if matchesGlob(key, dataset.Name) {
				rule.Datasets = append(rule.Datasets, i)
			}
		}
		var group expectation
		if err := errors.Join(node.Decode(&group), group.fill(&rule)); err != nil {
			return err
		}
		if rule.Datasets != nil {
			s.Promise.Rules = append(s.Promise.Rules, rule)
		}
	}
	return nil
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
