package polygon

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem"
)

type verdicts = []grading.Verdict

// tag is what one of Polygon's tags promises.
type tag struct {
	label string
	grading.Rule
}

// failing promises some test with one of the verdicts, and no other failure.
func failing(label string, required ...grading.Verdict) tag {
	return tag{label, grading.Rule{Permitted: append(verdicts{grading.AC}, required...), Required: required}}
}

const (
	mainTag     = "main"
	doNotRunTag = "do-not-run"
)

var tags = map[string]tag{
	mainTag:                 failing("AC"),
	"accepted":              failing("AC"),
	"rejected":              {"rejected", grading.Rule{Required: verdicts{grading.WA, grading.PE, grading.TLE, grading.MLE, grading.OLE, grading.RTE}}},
	"wrong-answer":          failing("WA", grading.WA, grading.PE),
	"presentation-error":    failing("PE", grading.PE),
	"time-limit-exceeded":   failing("TLE", grading.TLE),
	"memory-limit-exceeded": failing("MLE", grading.MLE),
	"failed":                failing("RTE", grading.RTE),
	doNotRunTag:             {},

	"time-limit-exceeded-or-accepted":              {"AC/TLE", grading.Rule{Permitted: verdicts{grading.AC, grading.TLE}}},
	"time-limit-exceeded-or-memory-limit-exceeded": failing("TLE/MLE", grading.TLE, grading.MLE),
}

func tagOf(e *element) (tag, error) {
	known, found := tags[e.attribute("tag")]
	if !found {
		return known, e.errorf("%.60q is not a tag; use one of %s", e.attribute("tag"), strings.Join(slices.Sorted(maps.Keys(tags)), ", "))
	}
	return known, nil
}

func (r *reader) readSolutions(loaded *problem.Problem) error {
	var leftOut []string
	for _, written := range r.assets.all("solutions", "solution") {
		solution, err := r.readSolution(written)
		if err != nil {
			return err
		}
		switch name := written.attribute("tag"); {
		case name == doNotRunTag:
			leftOut = append(leftOut, solution.Name+", which is tagged "+doNotRunTag)
			continue
		case slices.Contains(r.Languages.Names(), solution.Language) && loaded.Languages != nil && !slices.Contains(loaded.Languages, solution.Language):
			leftOut = append(leftOut, solution.Name+", whose grader cannot join it")
			continue
		case name == mainTag && len(loaded.Unanswered) > 0:
			loaded.Solution = new(solution.HandIn)
		}
		loaded.Solutions = append(loaded.Solutions, solution)
	}
	if len(leftOut) > 0 && len(loaded.Solutions) > 0 {
		loaded.Solutions[0].Note = "not run: " + strings.Join(leftOut, "; ")
	}
	return nil
}

func (r *reader) readSolution(written *element) (solution problem.ReferenceSolution, err error) {
	source, err := written.one("source")
	if err != nil {
		return solution, err
	}
	name := cleanPath(source.attribute("path"))
	file, err := r.fileOf(source)
	if err != nil {
		// Grading needs no solution, so only a command that runs this one complains.
		file = intake.File{Path: path.Base(name), Origin: source.place(), Unusable: "missing from the package"}
	}
	solution.HandIn = intake.HandIn{Name: name, Files: []intake.File{file}, Direct: true, Language: languageOf(source.attribute("type"))}
	solution.Promise, err = r.promiseOf(written)
	solution.Accepted = solution.Promise.Label == string(grading.AC) && len(solution.Promise.Rules) == 1
	return solution, err
}

// promiseOf reads a solution's tag. On the tests of a group that has a tag of its own, that one says what is permitted.
func (r *reader) promiseOf(written *element) (promise grading.Promise, err error) {
	whole, err := tagOf(written)
	if err != nil {
		return promise, err
	}
	var ofGroups []grading.Rule
	tagged := map[string]bool{}
	for _, extra := range written.all("extra-tags", "extra-tag") {
		own, err := tagOf(extra)
		group := extra.attribute("group")
		switch {
		case err != nil:
			return promise, err
		case cmp.Or(extra.attribute("testset"), judgedTestset) != judgedTestset:
		case group == "":
			whole = own
		default:
			own.Datasets = r.testsWhere(func(t test) bool { return t.group == group })
			if own.Datasets == nil {
				return promise, extra.errorf("no test is in the group %.40q", group)
			}
			ofGroups, tagged[group] = append(ofGroups, own.Rule), true
		}
	}
	promise = grading.Promise{Label: cmp.Or(whole.label, "-"), Rules: []grading.Rule{whole.Rule}, EveryTest: true}
	if ofGroups == nil {
		if whole.Permitted == nil {
			// Nothing after its first failure could break it.
			promise.StopAt, promise.EveryTest = whole.Required, false
		}
		return promise, nil
	}
	promise.Rules = append([]grading.Rule{{Required: whole.Required}}, ofGroups...)
	if rest := r.testsWhere(func(t test) bool { return !tagged[t.group] }); rest != nil {
		promise.Rules = append(promise.Rules, grading.Rule{Datasets: rest, Permitted: whole.Permitted})
	}
	return promise, nil
}

func (r *reader) testsWhere(matches func(test) bool) (indexes []int) {
	for i, test := range r.tests {
		if matches(test) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
