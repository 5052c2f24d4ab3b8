package project

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

func (s *source) clashesWith(other *source) bool { return s.rivals[other] }

func (f *finder) findRivals() {
	type definition struct {
		family *family
		name   string
	}
	definedBy := map[definition][]*source{}
	for _, s := range f.sources {
		s.rivals = map[*source]bool{}
		for _, name := range s.defines {
			key := definition{s.family, name}
			for _, earlier := range definedBy[key] {
				if earlier != s {
					s.rivals[earlier], earlier.rivals[s] = true, true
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
	program := f.programOf(start)
	if start.family.Kind == kindC {
		program = f.withUnnamedParts(start, program)
	}
	needed := f.where(func(s *source) bool { return slices.Contains(program, s) })
	for _, s := range needed {
		if rivals := filter(needed, s.clashesWith); len(rivals) > 0 {
			return nil, &UndecidedError{Files: append([]string{s.Path}, pathsOf(rivals)...)}
		}
		for _, i := range s.includes {
			if len(i.versions) > 1 {
				return nil, &UndecidedError{Files: pathsOf(i.versions)}
			}
		}
	}
	return needed, nil
}

// counts reports whether no other version of a source is to be preferred to it, for a start.
func (f *finder) counts(s, start *source) bool {
	if s == start || s.clashesWith(start) {
		return s == start
	}
	if len(s.rivals) == 0 {
		return true
	}
	own := f.standingOf(s, start)
	for rival := range s.rivals {
		if rival.clashesWith(start) {
			continue
		}
		theirs := f.standingOf(rival, start)
		if theirs.rank != own.rank {
			if theirs.rank < own.rank {
				return false
			}
			continue
		}
		// Of equal copies any will do. Otherwise neither hint may speak against the other.
		order := cmp.Or(own.hints()-theirs.hints(), distance(start.Path, rival.Path)-distance(start.Path, s.Path), strings.Compare(rival.Path, s.Path))
		if theirs.hints() > own.hints() || order < 0 && rival.sameAs(s) {
			return false
		}
	}
	return true
}

// rank orders the versions of a source, the best first.
type rank int

const (
	rankTeachers rank = iota
	rankIncluded
	rankPlain
	rankAnotherPrograms
	rankStale
	rankSupport
)

// standing is the evidence for one version of a source.
type standing struct {
	rank                    rank
	isBeside, hasItsOwnName bool
}

func (s standing) hints() (count int) {
	for _, holds := range []bool{s.isBeside, s.hasItsOwnName} {
		if holds {
			count++
		}
	}
	return count
}

func (f *finder) standingOf(s, start *source) standing {
	return standing{rank: f.rankOf(s, start), isBeside: s.dir() == start.dir(), hasItsOwnName: f.hasItsOwnName(s)}
}

func (f *finder) rankOf(s, user *source) rank {
	shared := sharedFolders(s.Path, user.Path)
	switch {
	case s.isTeachers:
		return rankTeachers
	case user.includesFile(s):
		return rankIncluded
	case s.isSupport:
		return rankSupport
	case looksStale(s.Path, shared) && !looksStale(user.Path, shared):
		return rankStale
	case slices.ContainsFunc(f.starts(), func(other *source) bool {
		return other != s && other.isAkin(s) && sharedFolders(s.Path, other.Path) > shared
	}):
		return rankAnotherPrograms
	}
	return rankPlain
}

// starts lists the sources that could start a program.
func (f *finder) starts() []*source {
	if f.knownStarts == nil {
		f.knownStarts = f.where((*source).canStart)
	}
	return f.knownStarts
}

// sharedFolders counts the folders that lie around both of two files.
func sharedFolders(a, b string) (count int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			count++
		}
	}
	return count
}

// looksStale reports whether a path, below a number of its folders, is named as an earlier version is.
func looksStale(name string, folders int) bool {
	return slices.ContainsFunc(strings.Split(strings.TrimSuffix(name, path.Ext(name)), "/")[folders:], rules().StaleNames.MatchString)
}

// hasItsOwnName tells add.c from add2.c by the header add.h, and Calc.java from Calc2.java by its class.
func (f *finder) hasItsOwnName(s *source) bool {
	isItsHeader := func(other *source) bool { return other.isHeader && other.stem() == s.stem() }
	return slices.ContainsFunc(f.sources, isItsHeader) || s.family.Kind == kindJava && slices.Contains(s.symbols.provides, s.stem())
}
