package folder

import (
	"fmt"
	"slices"

	"gradestream/internal/grading"
	"gradestream/internal/problem"
	"gradestream/internal/text"
)

// matching lists the tests that a pattern matches. A pattern that names exercises gives one group.
// Any other is tried within each problem, and gives a group for each.
func matching(key string, pattern word, problems []*problem.Problem) ([][]*grading.Test, error) {
	var across []*grading.Test
	var within [][]*grading.Test
	for _, p := range problems {
		var tests []*grading.Test
		for _, dataset := range p.Datasets {
			if p.Assignment.ExerciseOf != "" && pattern.dir == "" && text.MatchesPath(pattern.text, p.Name+"/"+dataset.Name) {
				across = append(across, dataset.Test)
			}
			if text.MatchesPath(pattern.text, dataset.Name) {
				tests = append(tests, dataset.Test)
			}
		}
		if tests != nil {
			within = append(within, tests)
		}
	}
	switch {
	case across != nil:
		return [][]*grading.Test{across}, nil
	case within == nil:
		return nil, pattern.errorf("%s: %q matches no test; tests have names such as %q", key, pattern.text, problems[0].Datasets[0].Name)
	}
	return within, nil
}

// mark gives tests their points, and says which are visible. A test that has points already keeps them.
func (s *settings) mark(problems []*problem.Problem) error {
	shares := map[*grading.Test]float64{}
	for _, share := range s.points {
		groups, err := matching("points", share.word, problems)
		if err != nil {
			return err
		}
		for _, tests := range groups {
			tests = slices.DeleteFunc(tests, hasPoints)
			for _, test := range tests {
				shares[test] += share.points / float64(len(tests))
			}
		}
	}
	for test, points := range shares {
		test.Points = points
	}
	for _, p := range problems {
		p.Assignment.ListsVisible = p.Assignment.ListsVisible || s.visible != nil
	}
	for _, pattern := range s.visible {
		groups, err := matching("visible", pattern, problems)
		if err != nil {
			return err
		}
		for _, test := range slices.Concat(groups...) {
			test.Visible = true
		}
	}
	return nil
}

func hasPoints(test *grading.Test) bool { return test != nil && test.Points > 0 }

func anyHasPoints(datasets []grading.Dataset) bool {
	return slices.ContainsFunc(datasets, func(d grading.Dataset) bool { return hasPoints(d.Test) })
}

// inheritMarks gives tests that bring no points or visibility those of the old tests of their names.
func (r *reader) inheritMarks(old []grading.Dataset) {
	byName := map[string]*grading.Test{}
	for _, dataset := range old {
		byName[dataset.Name] = dataset.Test
	}
	takesPoints := anyHasPoints(old) && !anyHasPoints(r.loaded.Datasets)
	for _, dataset := range r.loaded.Datasets {
		earlier := byName[dataset.Name]
		if earlier == nil {
			if takesPoints {
				r.Warn(fmt.Sprintf("%s: test %s is new and has no points; give points in a %s beside it", r.origin(), dataset.Name, SettingsFile))
			}
			continue
		}
		if takesPoints {
			dataset.Test.Points = earlier.Points
		}
		if r.settings.visible == nil {
			dataset.Test.Visible = earlier.Visible
		}
	}
}
