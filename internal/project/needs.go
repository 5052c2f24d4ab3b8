package project

import (
	"math"
	"slices"
)

func (s *source) clashesWith(other *source) bool { return slices.Contains(s.rivals, other) }

func (f *finder) findRivals() {
	type definition struct {
		family *family
		name   string
	}
	definedBy := map[definition][]*source{}
	for _, s := range f.sources {
		for _, name := range s.defines {
			key := definition{s.family, name}
			for _, earlier := range definedBy[key] {
				if earlier != s && !s.clashesWith(earlier) {
					s.rivals, earlier.rivals = append(s.rivals, earlier), append(earlier.rivals, s)
				}
			}
			definedBy[key] = append(definedBy[key], s)
		}
	}
}

// reach lists a source and all that it leads to, in the order found. It goes on only through those that follow allows.
func reach(start *source, follow func(*source) bool) []*source {
	found, seen := []*source{start}, map[*source]bool{start: true}
	for i := 0; i < len(found); i++ {
		for _, next := range found[i].uses {
			if !seen[next] && follow(next) {
				seen[next] = true
				found = append(found, next)
			}
		}
	}
	return found
}

// programOf lists the sources that a start leads to, without the versions that do not count.
func (f *finder) programOf(start *source) []*source {
	if f.programs[start] == nil {
		f.programs[start] = reach(start, func(s *source) bool { return f.counts(s, start) })
	}
	return f.programs[start]
}

// neededBy lists the sources of the program that starts from one, in the hand-in's order.
func (f *finder) neededBy(start *source) ([]*source, error) {
	needed := f.where(func(s *source) bool { return slices.Contains(f.programOf(start), s) })
	for _, s := range needed {
		if rivals := filter(needed, s.clashesWith); len(rivals) > 0 {
			return nil, &UndecidedError{Files: append([]string{s.Path}, pathsOf(rivals)...)}
		}
	}
	return needed, nil
}

// counts reports whether a source is to be preferred, for a start, to every other version of it.
func (f *finder) counts(s, start *source) bool {
	rank := func(s *source) int {
		switch {
		case s == start:
			return math.MinInt
		case s.clashesWith(start), s.isSupport:
			return math.MaxInt
		case s.isTeachers:
			return -1
		case f.hasItsOwnName(s):
			return 2 * distance(start.Path, s.Path)
		}
		return 2*distance(start.Path, s.Path) + 1
	}
	return !slices.ContainsFunc(s.rivals, func(rival *source) bool {
		isEarlierCopy := rival.Path < s.Path && rival.sameAs(s)
		return rank(rival) < rank(s) || rank(rival) == rank(s) && isEarlierCopy
	})
}

// hasItsOwnName tells add.c from add_old.c by the header add.h, and Calc.java from Calc2.java by its class.
func (f *finder) hasItsOwnName(s *source) bool {
	isItsHeader := func(other *source) bool { return other.isHeader && other.stem() == s.stem() }
	return slices.ContainsFunc(f.sources, isItsHeader) || s.family.Kind == kindJava && slices.Contains(s.symbols.provides, s.stem())
}
