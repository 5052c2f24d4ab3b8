package kattis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem"
	"gradestream/internal/text"
)

const acceptedFolder, partialFolder = "accepted", "partially_accepted"

// solution is a reference solution while its promise is gathered.
type solution struct {
	problem.ReferenceSolution
	// folder is the one that it is read as lying in.
	folder string
	loaded *problem.Problem
	// uses has, for each of the promise's rules, what use_for_time_limit says of it.
	uses []string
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
	// This one is DOMjudge's.
	"compiler_error": {Required: verdicts{grading.CE}},
}

// legacyRules replace them in the older format, which lets a milder failure come first.
var legacyRules = map[string]grading.Rule{
	"time_limit_exceeded": {Permitted: verdicts{grading.AC, grading.WA, grading.TLE}, Required: verdicts{grading.TLE}},
	"run_time_error":      {Required: verdicts{grading.RTE}},
}

// folderAliases are names that packages use though the format does not.
var folderAliases = map[string]string{
	"runtime_error": "run_time_error", "memory_limit_exceeded": "run_time_error", "no_output": "wrong_answer", "correct": "accepted",
	"compile_error": "compiler_error", "timelimit": "time_limit_exceeded", "run_error": "run_time_error",
}

func (r *reader) readSolutions(loaded *problem.Problem) error {
	expected, err := r.readExpectations()
	if err != nil {
		return err
	}
	for _, folder := range topLevel(r.Under("submissions")) {
		if folder.Direct {
			if r.Languages.OfFile(folder.Name) != nil {
				report(loaded, grading.NotChecked, "submissions/%s is not run, since it is in no folder such as accepted", folder.Name)
			}
			continue
		}
		for _, handIn := range topLevel(r.WithConstants(folder.Files)) {
			handIn.Name = folder.Name + "/" + handIn.Name
			s := r.promiseOfFolder(handIn, folder.Name, loaded)
			if err := expected.apply(s, folder.Name); err != nil {
				return err
			}
			s.readExpectedGrades()
			s.label()
			r.setMargins(s)
			loaded.Solutions = append(loaded.Solutions, s.ReferenceSolution)
		}
	}
	expected.reportUnused(loaded)
	return nil
}

// report adds a finding, unless the problem has it already.
func report(loaded *problem.Problem, level grading.Level, format string, args ...any) {
	if finding := (grading.Finding{Level: level, Message: fmt.Sprintf(format, args...)}); !slices.Contains(loaded.Findings, finding) {
		loaded.Findings = append(loaded.Findings, finding)
	}
}

// cannotCheck is for a promise that makes no sense, which is the package's fault.
func (s *solution) cannotCheck(format string, args ...any) {
	why := fmt.Sprintf(format, args...)
	s.Promise.Unchecked = cmp.Or(s.Promise.Unchecked, why)
	report(s.loaded, grading.Fault, "%s", why)
}

func (r *reader) promiseOfFolder(handIn intake.HandIn, folder string, loaded *problem.Problem) *solution {
	s := &solution{ReferenceSolution: problem.ReferenceSolution{HandIn: handIn}, folder: folder, loaded: loaded, uses: []string{""}}
	if meant, ok := folderAliases[folder]; ok {
		s.Note, s.folder = fmt.Sprintf("submissions/%s is read as %s", folder, meant), meant
	}
	isLegacy := r.settings.isLegacy()
	rule := folderRules[s.folder]
	if older, ok := legacyRules[s.folder]; ok && isLegacy {
		rule = older
	}
	tagged := s.expectedResults()
	if tagged != nil {
		rule = grading.Rule{Permitted: append(verdicts{grading.AC}, tagged...), Required: tagged}
	}
	switch {
	case loaded.Scoring != nil && s.folder == partialFolder:
		s.Promise.Share = grading.PartialShare
	case slices.Contains(rule.Required, grading.CE):
	case loaded.Scoring != nil && isLegacy:
		s.promiseOfRoot(rule)
		rule = grading.Rule{}
	case isLegacy && tagged == nil:
		// That format's judges stop at the failure that decides, so its packages promise nothing about later tests.
		s.Promise.StopAt = rule.Required
	}
	s.Promise.Rules = []grading.Rule{rule}
	return s
}

// promiseOfRoot moves a rule from the tests to the root of their groups.
func (s *solution) promiseOfRoot(rule grading.Rule) {
	if s.folder == acceptedFolder {
		s.Promise.Share = grading.FullShare
	} else if rule.Required != nil {
		s.Promise.Groups = []grading.GroupRule{{Verdicts: rule.Required}}
	}
}

// label puts the promise in a word, or says why there is none.
func (s *solution) label() {
	p := &s.Promise
	var required, permitted, other string
	for _, rule := range p.Rules {
		required = cmp.Or(required, grading.JoinVerdicts(rule.Required, "/"))
		permitted = cmp.Or(permitted, grading.JoinVerdicts(rule.Permitted, "/"))
	}
	if len(p.Messages) > 0 {
		other = "message"
	}
	for _, rule := range p.Groups {
		other = "score"
		if rule.Group == "" {
			required = cmp.Or(required, grading.JoinVerdicts(rule.Verdicts, "/"))
		}
	}
	share := map[grading.Share]string{grading.FullShare: string(grading.AC), grading.PartialShare: "partial"}[p.Share]
	p.Label = cmp.Or(share, required, permitted, other, grading.NoPromise)
	meant := resembledFolder(s.folder)
	switch {
	case p.Label != grading.NoPromise:
	case s.folder == partialFolder:
		p.Unchecked = cmp.Or(p.Unchecked, "partially_accepted promises a score, and the problem has none")
	case meant != "":
		s.cannotCheck("submissions/%s promises nothing; is it meant to be %s?", s.folder, meant)
	default:
		p.Unchecked = cmp.Or(p.Unchecked, fmt.Sprintf("submissions/%s promises nothing", s.folder))
	}
}

// resembledFolder gives the known folder of which a name is a misspelling, or "".
func resembledFolder(name string) string {
	const mostSlips = 2
	for _, known := range append(slices.Sorted(maps.Keys(folderRules)), partialFolder) {
		if name != known && text.EditDistance(strings.ToLower(name), known) <= mostSlips {
			return known
		}
	}
	return ""
}
