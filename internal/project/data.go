package project

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// quoted finds the strings that may be paths, and the files that Go embeds.
var quoted = regexp.MustCompile(`"([^"\n]{1,200})"|'([^'\n]{1,200})'|//go:embed (\S+)`)

// addData adds the files that the sources name, wherever they look for them.
func (f *finder) addData(needed []*source) {
	var named []string
	for _, s := range needed {
		text := s.uncommented
		if s.family.Kind == kindGo {
			text = s.Content
		}
		for _, parts := range quoted.FindAllSubmatch(text, -1) {
			name := strings.ReplaceAll(string(bytes.Join(parts[1:], nil)), `\\`, "/")
			named = append(named, strings.TrimPrefix(path.Clean(name), "/"))
		}
	}
	slices.Sort(named)
	named = slices.Compact(named)
	others := slices.Concat(f.Others, pathsOf(f.where(func(s *source) bool {
		return s.family.Kind == kindPython && !s.isTeachers && s.Path == s.from && !slices.Contains(needed, s) && !s.isSupport
	})))
	// Of two files that a name could mean, the one nearer the start takes its place.
	slices.SortStableFunc(others, func(a, b string) int {
		return cmp.Compare(distance(f.root+f.project.Main, a), distance(f.root+f.project.Main, b))
	})
	for _, file := range others {
		if f.project.ReadsInput && rules().OwnSamples.MatchString(file) {
			continue
		}
		isData := slices.Contains(f.Others, file)
		for _, name := range named {
			isWhole := strings.HasSuffix(strings.ToLower("/"+file), strings.ToLower("/"+name))
			if isWhole || isData && !IsProjectFile(file) && mayBuild(name, file) {
				f.add(File{Path: strings.TrimPrefix(file, f.root), From: file, AsIs: true})
			}
			// Its author may run the program from the file's folder, or on a system that ignores letter case.
			if isWhole {
				f.add(File{Path: name, From: file, AsIs: true})
			}
		}
	}
}

// mayBuild reports whether a program could make a file's path from a string: its stem, its folder, or a longer path to it.
func mayBuild(name, file string) bool {
	first, _, _ := strings.Cut(name, "/")
	return name == stemOf(file) || path.Base(name) == path.Base(file) || first != "." && first == path.Base(path.Dir(file))
}
