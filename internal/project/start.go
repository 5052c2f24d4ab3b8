package project

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// setSupportAside marks the tests and setup scripts, unless the hand-in has nothing else to start.
func (f *finder) setSupportAside() {
	for _, s := range f.sources {
		looksLikeTest := s.family.TestFramework.Match(s.uncommented) || rules().TestNames.MatchString(s.Path)
		s.isSupport = !s.isTeachers && !f.isNamed(s, f.opts.Main) && (rules().SupportNames.MatchString(s.Path) || looksLikeTest && !s.readsInput())
	}
	if len(f.where(func(s *source) bool { return !s.isTeachers && !s.isSupport && !s.isHeader })) == 0 {
		for _, s := range f.sources {
			s.isSupport = false
		}
	}
}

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

// chooseStart weighs the evidence in order. It returns nil if no file can start a program.
func (f *finder) chooseStart() (*source, error) {
	all := f.candidates()
	named := f.where(func(s *source) bool { return f.isNamed(s, f.opts.Main) })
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

// candidates are the sources that could start a program.
func (f *finder) candidates() []*source {
	own := filter(f.ownSources(), func(s *source) bool { return !s.isHeader })
	if starts := filter(own, (*source).canStart); len(starts) > 0 {
		return starts
	}
	// What looked like a test is the program after all, if it starts the rest and no framework runs it.
	if starts := f.where(func(s *source) bool {
		return !s.isTeachers && s.canStart() && !rules().SupportNames.MatchString(s.Path) && !s.family.TestFramework.Match(s.uncommented)
	}); len(starts) > 0 {
		return starts
	}
	// A script may be run though it only defines things.
	return filter(own, func(s *source) bool { return s.family.Kind == kindPython })
}

// withoutCopies keeps, of equal files whose neighbours are equal too, the one that lies highest.
func withoutCopies(starts []*source) []*source {
	starts = slices.SortedStableFunc(slices.Values(starts), func(a, b *source) int {
		return cmp.Or(cmp.Compare(strings.Count(a.Path, "/"), strings.Count(b.Path, "/")), cmp.Compare(len(a.Path), len(b.Path)))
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

// byConvention takes what a build file names, or else a file named main. It does not go against a start that alone reads input.
func (f *finder) byConvention(starts []*source) ([]*source, error) {
	for _, name := range f.Others {
		if pattern, declares := rules().StartDeclaredIn[path.Base(name)]; declares {
			class := pattern.FindLast(string(f.Read(name)))
			if declared := filter(starts, func(s *source) bool { return f.isNamed(s, class) }); len(declared) > 0 {
				return declared, nil
			}
		}
	}
	readers := filter(starts, func(s *source) bool { return f.readsInputItself(s, starts) })
	conventional := filter(starts, func(s *source) bool {
		servesAReader := slices.ContainsFunc(readers, func(reader *source) bool { return slices.Contains(f.programOf(reader), s) })
		return isConventional(s) && (f.readsInput(s) || !servesAReader)
	})
	if len(conventional) > 0 && len(readers) > 0 && !slices.ContainsFunc(conventional, f.readsInput) {
		return nil, &UndecidedError{Files: pathsOf(append(conventional, readers...)), AreStarts: true}
	}
	return conventional, nil
}

// byImports drops a start that another uses. A user that leaves all reading to it may be only its test, and so settles nothing.
func (f *finder) byImports(starts []*source) ([]*source, error) {
	leadsTo := func(from, to *source) bool {
		if from.family.Kind == kindOther {
			return mentionsAsModule(from, to)
		}
		return slices.Contains(f.programOf(from), to)
	}
	readers := filter(starts, func(s *source) bool { return f.readsInputItself(s, starts) })
	return filter(starts, func(s *source) bool {
		return !slices.ContainsFunc(starts, func(user *source) bool {
			return user != s && leadsTo(user, s) && !leadsTo(s, user) && (slices.Contains(readers, user) || !f.readsInput(s))
		})
	}), nil
}

// mentionsAsModule guesses, for a language that we know little of, whether one source imports another.
func mentionsAsModule(user, used *source) bool {
	name := regexp.QuoteMeta(strings.ToValidUTF8(used.stem(), ""))
	return regexp.MustCompile(`(?m)^.*\b(?:import|from|mod|use|require|source|include|load)\b.*\b` + name + `\b`).Match(user.uncommented)
}

func (f *finder) byInput(starts []*source) ([]*source, error) {
	return filter(starts, f.readsInput), nil
}
