package project

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

var includeLine = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*([<"])([^>"\n]+)[>"]`)

// include is an #include that one of the hand-in's files answers.
type include struct {
	// lookedFor is the path at which the compiler looks, and target the file that was meant.
	lookedFor string
	target    *source
}

// linkC finds what a source includes, and the sources that define what it mentions.
func (f *finder) linkC(s *source) {
	for _, parts := range includeLine.FindAllSubmatch(s.uncommented, -1) {
		name, inAngles := string(parts[2]), parts[1][0] == '<'
		target := f.includedAs(name, s)
		if target == nil && s.isTeachers && !inAngles {
			target = f.standInFor(name)
		}
		if target == nil {
			continue
		}
		// Angle brackets find the project's root after the system's folders.
		lookedFor := path.Join(s.dir(), name)
		if inAngles {
			lookedFor = path.Clean(name)
		}
		s.includes, s.uses = append(s.includes, include{lookedFor, target}), append(s.uses, target)
	}
	own := cSymbolsOf(s)
	s.uses = append(s.uses, f.where(func(other *source) bool {
		return other != s && other.family.Kind == kindC && !other.isHeader && own.need(cSymbolsOf(other))
	})...)
}

// includedAs finds a file as an author's system and include folders would: in any letter case, and below any folder.
func (f *finder) includedAs(name string, from *source) *source {
	name = strings.ReplaceAll(name, `\`, "/")
	beside := path.Join(from.dir(), name)
	ending := "/" + strings.ToLower(strings.TrimLeft(path.Clean(name), "./"))
	for i, matches := range []func(*source) bool{
		func(s *source) bool { return s.Path == beside },
		func(s *source) bool { return strings.EqualFold(s.Path, beside) },
		func(s *source) bool { return strings.HasSuffix("/"+strings.ToLower(s.Path), ending) },
		// A course system may have put all files into one folder.
		func(s *source) bool {
			return s.dir() == from.dir() && strings.EqualFold(path.Base(s.Path), path.Base(name))
		},
	} {
		if i > 0 && name == strings.ToLower(name) && rules().StandardHeaders.MatchString(name) {
			return nil
		}
		if found := nearest(f.where(func(s *source) bool { return s != from && s.family.Kind == kindC && matches(s) }), from.Path); found != nil {
			return found
		}
	}
	return nil
}

// layOutC compiles no source that another includes. Where the compiler would not find an included file, a line there leads to it.
func (f *finder) layOutC(needed []*source) {
	var includes []include
	for _, s := range needed {
		includes = append(includes, s.includes...)
	}
	for _, s := range needed {
		isIncluded := slices.ContainsFunc(includes, func(i include) bool { return i.target == s })
		f.add(s.as(s.Path, isIncluded && !s.isHeader && s.Path != f.project.Main))
	}
	for _, i := range includes {
		up := strings.Repeat("../", strings.Count(i.lookedFor, "/"))
		f.add(File{Path: i.lookedFor, Generated: fmt.Appendf(nil, "#include \"%s%s\"\n", up, i.target.Path), AsIs: true})
	}
}
