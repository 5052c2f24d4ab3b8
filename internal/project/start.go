package project

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// isNamed reports whether a name, as --main takes it, means this source.
func (f *finder) isNamed(s *source, name string) bool {
	name = strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./")
	if name == "" || s.isHeader {
		return false
	}
	own, ending := "/"+strings.ToLower(s.Path), "/"+strings.ToLower(name)
	return strings.HasSuffix(own, ending) || strings.HasSuffix(strings.TrimSuffix(own, path.Ext(own)), ending) ||
		s.family.Kind == kindJava && classNamed(s, name) != ""
}

// bestNamed keeps, of the sources that a name means, the one with exactly that path, or else those that lie highest.
func (f *finder) bestNamed(sources []*source, name string) []*source {
	named := filter(sources, func(s *source) bool { return f.isNamed(s, name) })
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if exact := filter(named, func(s *source) bool { return s.Path == name }); len(exact) > 0 {
		return exact
	}
	return filter(named, func(s *source) bool {
		return !slices.ContainsFunc(named, func(other *source) bool { return other.depth() < s.depth() && !isEarlier(other, s) })
	})
}

func (s *source) depth() int { return strings.Count(s.Path, "/") }

// chooseStart weighs the evidence in order. It returns nil if no file can start a program.
func (f *finder) chooseStart() (*source, error) {
	all := f.candidates()
	named := f.bestNamed(f.sources, f.opts.Main)
	switch {
	case len(named) > 0:
		all = named
	case len(all) == 0:
		return nil, nil
	}
	all = withoutCopies(all)
	left, why := all, ""
	for _, evidence := range []struct {
		narrow func([]*source) ([]*source, error)
		why    string
	}{
		{f.withoutTemplates, "the other is what an IDE made"},
		{f.withoutLibraries, "it uses the others"},
		{f.byBuildFiles, "a build file names it"},
		{f.withoutUnwrapped, "a source file goes before a notebook or a .txt file"},
		{f.byConvention, "that is the convention"},
		{f.byImports, "it uses the others"},
		{f.byInput, "only it reads input"},
	} {
		if len(left) == 1 {
			break
		}
		fewer, err := evidence.narrow(left)
		if err != nil {
			return nil, err
		}
		if len(fewer) > 0 && len(fewer) < len(left) {
			left, why = fewer, evidence.why
		}
	}
	if len(left) > 1 {
		return nil, &UndecidedError{Files: pathsOf(left), AreStarts: true}
	}
	start := left[0]
	if f.opts.Main != "" && len(named) == 0 {
		f.notef("There is no %s, which --main names, so %s was started.", f.opts.Main, start.Path)
	} else if why != "" {
		f.notef("Of %d files that could start the program, %s was taken, since %s.", len(all), start.Path, why)
	}
	return start, nil
}

// withoutCopies keeps, of equal files whose neighbours are equal too, the one that lies highest.
func withoutCopies(starts []*source) []*source {
	starts = slices.SortedStableFunc(slices.Values(starts), func(a, b *source) int {
		return cmp.Or(cmp.Compare(a.depth(), b.depth()), cmp.Compare(len(a.Path), len(b.Path)))
	})
	var kept []*source
	for _, s := range starts {
		if !slices.ContainsFunc(kept, func(other *source) bool { return sameProgram(s, other) }) {
			kept = append(kept, s)
		}
	}
	slices.SortFunc(kept, func(a, b *source) int { return strings.Compare(a.Path, b.Path) })
	return kept
}

// sameProgram compares two starts, and the files in their folders that they lead to.
func sameProgram(a, b *source) bool {
	beside := func(start *source) []*source {
		return reach(start, func(s *source) bool {
			return s != a && s != b && distance(start.Path, s.Path) <= min(distance(a.Path, s.Path), distance(b.Path, s.Path))
		})
	}
	return a.sameAs(b) && slices.EqualFunc(beside(a), beside(b), (*source).sameAs)
}

// readsInput reports whether the program that starts from a source reads standard input.
func (f *finder) readsInput(start *source) bool {
	if start.family.Kind == kindOther {
		return start.readsInput()
	}
	return slices.ContainsFunc(f.programOf(start), (*source).readsInput)
}

// readsInputItself is readsInput without the other starts, whose reading may be for their own runs.
func (f *finder) readsInputItself(start *source, starts []*source) bool {
	if start.family.Kind == kindOther {
		return start.readsInput()
	}
	return slices.ContainsFunc(reach(start, func(s *source) bool { return !slices.Contains(starts, s) && f.counts(s, start) }), (*source).readsInput)
}

func (f *finder) withoutTemplates(starts []*source) ([]*source, error) {
	return filter(starts, func(s *source) bool {
		return !isConventional(s) || !rules().Template.Match(s.Content) || f.readsInput(s)
	}), nil
}

func isConventional(s *source) bool { return strings.EqualFold(strings.Trim(s.stem(), "_"), "main") }

// withoutLibraries drops a module that reads input only when another start calls on it.
func (f *finder) withoutLibraries(starts []*source) ([]*source, error) {
	return filter(starts, func(s *source) bool {
		return s.family.Kind != kindPython || f.readsWhenRun(s) || !slices.ContainsFunc(starts, func(user *source) bool {
			return user != s && f.leadsTo(user, s) && f.readsWhenRun(user) && !isEarlier(user, s)
		})
	}), nil
}

// withoutUnwrapped drops a notebook or a .txt file where a source file could be the program as well.
func (f *finder) withoutUnwrapped(starts []*source) ([]*source, error) {
	isUnwrapped := func(s *source) bool { return slices.Contains(f.Unwrapped, s.from) }
	return filter(starts, func(s *source) bool {
		return !isUnwrapped(s) || !slices.ContainsFunc(starts, func(plain *source) bool {
			if isUnwrapped(plain) || isEarlier(plain, s) || isAid(plain, s) {
				return false
			}
			if f.leadsTo(s, plain) {
				return f.readsWhenRun(plain) && !s.readsInput()
			}
			return f.readsWhenRun(plain) || !f.readsInput(s)
		})
	}), nil
}

// pathApartFrom is a source's path without the folders that it shares with another.
func (s *source) pathApartFrom(other *source) string {
	own, theirs := strings.Split(s.Path, "/"), strings.Split(other.Path, "/")
	for len(own) > 1 && len(theirs) > 1 && own[0] == theirs[0] {
		own, theirs = own[1:], theirs[1:]
	}
	return strings.Join(own, "/")
}

// marks reports whether a source's path has a mark that another's lacks.
func (p namePattern) marks(s, other *source) bool {
	return p.MatchString(s.pathApartFrom(other)) && !p.MatchString(other.pathApartFrom(s))
}

func isEarlier(s, than *source) bool { return rules().EarlierNames.marks(s, than) }

func isAid(s, to *source) bool { return rules().AidNames.marks(s, to) }

// byConvention takes a file named main, unless another start could be the program just as well.
func (f *finder) byConvention(starts []*source) ([]*source, error) {
	readers := filter(starts, func(s *source) bool { return f.readsInputItself(s, starts) })
	conventional := filter(starts, func(s *source) bool {
		servesAReader := slices.ContainsFunc(readers, func(reader *source) bool { return slices.Contains(f.programOf(reader), s) })
		isSuperseded := slices.ContainsFunc(starts, func(other *source) bool { return isEarlier(s, other) })
		return isConventional(s) && !isSuperseded && (f.readsInput(s) || !servesAReader)
	})
	if len(conventional) == 0 {
		return nil, nil
	}
	if len(readers) > 0 && !slices.ContainsFunc(conventional, f.readsInput) {
		return nil, &UndecidedError{Files: pathsOf(append(conventional, readers...)), AreStarts: true}
	}
	rivals := filter(starts, func(s *source) bool {
		isVersion := strings.HasPrefix(strings.ToLower(s.stem()), "main")
		couldBeIt := isVersion || slices.Contains(readers, s) && f.readsWhenRun(s)
		if slices.Contains(conventional, s) || !couldBeIt {
			return false
		}
		return !slices.ContainsFunc(conventional, func(main *source) bool { return f.leadsTo(main, s) || isEarlier(s, main) || isAid(s, main) })
	})
	if len(rivals) > 0 {
		return nil, &UndecidedError{Files: pathsOf(append(conventional, rivals...)), AreStarts: true}
	}
	return conventional, nil
}

// leadsTo reports whether the program that starts from one source uses another.
func (f *finder) leadsTo(from, to *source) bool {
	if from.family.Kind == kindOther {
		return mentionsAsModule(from, to)
	}
	program := f.programOf(from)
	if from.family.Kind != kindJava || !slices.Contains(program, to) {
		return slices.Contains(program, to)
	}
	// A class is built if only a string names it, but "Sum: " is no sign that Sum is used.
	return slices.ContainsFunc(program, func(user *source) bool {
		return user != to && (&symbols{mentions: wordsOf(user.code)}).need(to.symbols)
	})
}

// byImports drops a start that another uses. If it reads input by itself, a user that may be only its test settles nothing.
func (f *finder) byImports(starts []*source) ([]*source, error) {
	goesBefore := func(user, s *source) bool {
		switch {
		case user == s || !f.leadsTo(user, s) || f.leadsTo(s, user):
			return false
		case !f.readsInput(s):
			return true
		case user.hasTestName() || isEarlier(user, s) || isAid(user, s):
			return false
		}
		onlyLaunches := user.family.Kind == kindPython && f.readsWhenRun(user) && !writesOutput.Match(user.code)
		return onlyLaunches || f.readsInputItself(user, starts)
	}
	return filter(starts, func(s *source) bool {
		return !slices.ContainsFunc(starts, func(user *source) bool { return goesBefore(user, s) })
	}), nil
}

// mentionsAsModule guesses, for a language that we know little of, whether one source imports another.
func mentionsAsModule(user, used *source) bool {
	name := regexp.QuoteMeta(strings.ToValidUTF8(used.stem(), ""))
	return regexp.MustCompile(`(?m)^.*\b(?:import|from|mod|use|require|require_relative|source|include|load)\b.*\b` + name + `\b`).Match(user.uncommented)
}

// byInput keeps the starts that read input. That does not put an earlier version before the one that followed it.
func (f *finder) byInput(starts []*source) ([]*source, error) {
	readers := filter(starts, f.readsInput)
	return filter(starts, func(s *source) bool {
		followsAll := !slices.ContainsFunc(readers, func(reader *source) bool { return !isEarlier(reader, s) })
		return slices.Contains(readers, s) || followsAll
	}), nil
}
