package kattis

import (
	"cmp"
	"slices"

	"gradestream/internal/grading"
)

// setMargins says on which tests a solution bounds the time limit, from below and from above.
func (r *reader) setMargins(s *solution) {
	p, limits := &s.Promise, &r.settings.Limits
	all := s.testsWhere(func(string) bool { return true })
	if r.settings.isLegacy() {
		s.setLegacyBounds(all)
		p.Overtime = float64(cmp.Or(limits.SafetyMargin, 2))
	} else {
		s.setBounds(all)
		p.Overtime, p.BoundsLimit = float64(cmp.Or(limits.Multipliers.TooSlow, 1.5)), p.TooSlow != nil
	}
	if p.TooSlow == nil {
		p.Overtime = 0
	}
	if p.InTime != nil {
		p.Headroom = s.loaded.Timing.Factor
	}
	s.Accepted = s.folder == acceptedFolder && len(p.InTime) == len(all)
}

func (s *solution) setLegacyBounds(all []int) {
	p := &s.Promise
	switch {
	case slices.Contains(s.uses, "false"):
	case s.folder == acceptedFolder:
		p.InTime = all
	case p.Label == string(grading.TLE):
		p.TooSlow = [][]int{all}
	case p.Share == grading.PartialShare:
		// More time should win it no group.
		for group := range s.loaded.Scoring.Root.Groups() {
			own := s.testsWhere(func(name string) bool {
				return slices.ContainsFunc(group.Members, func(m grading.Member) bool { return m.Test == name })
			})
			if own != nil {
				p.TooSlow = append(p.TooSlow, own)
			}
		}
	}
}

func (s *solution) setBounds(all []int) {
	p := &s.Promise
	// A pattern that only opts out, and has no rule of its own to opt out of, can mean nothing but the rules of its tests.
	var spared []int
	for i, rule := range p.Rules {
		if s.uses[i] == "false" && rule.Permitted == nil && rule.Required == nil {
			spared = append(spared, testsOf(rule, all)...)
		}
	}
	for i, rule := range p.Rules {
		tests := slices.DeleteFunc(slices.Clone(testsOf(rule, all)), func(test int) bool { return slices.Contains(spared, test) })
		if s.uses[i] == "false" || len(tests) == 0 || slices.Contains(rule.Required, grading.CE) {
			continue
		}
		if len(rule.Permitted) > 0 && !slices.Contains(rule.Permitted, grading.TLE) {
			p.InTime = append(p.InTime, tests...)
		}
		if slices.Equal(rule.Required, verdicts{grading.TLE}) {
			p.TooSlow = append(p.TooSlow, testsOf(rule, all))
		}
	}
	slices.Sort(p.InTime)
	p.InTime = slices.Compact(p.InTime)
}

func testsOf(rule grading.Rule, all []int) []int {
	if rule.Datasets == nil {
		return all
	}
	return rule.Datasets
}
