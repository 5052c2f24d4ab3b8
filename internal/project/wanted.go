package project

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A teacher's file asks for the hand-in by a name, a folder or a package that its author may not have used.

// aliasFolder holds modules under the names that the teacher imports. It is last on Python's path, so that no library is hidden.
const aliasFolder = ownPrefix + "modules"

var pythonDefinition = regexp.MustCompile(`(?m)^(?:(?:async\s+)?def\s+|class\s+)([\p{L}\p{N}_]+)|^([\p{L}\p{N}_]+)\s*(?::[^=\n]*)?=`)

// alias is a source that is imported under another name.
type alias struct {
	module string
	of     *source
}

// standInFor finds the source that a teacher's #include means, where no file has that name.
func (f *finder) standInFor(name string) *source {
	if rules().StandardHeaders.MatchString(name) {
		return nil
	}
	isHeader := f.opts.Languages.OfFile(name) == nil
	own := f.where(func(s *source) bool { return !s.isTeachers && s.family.Kind == kindC })
	if len(own) > 1 {
		own = filter(own, func(s *source) bool { return s.isHeader == isHeader })
	}
	if len(own) > 1 {
		own = filter(own, func(s *source) bool { return f.isNamed(s, f.opts.Main) })
	}
	if len(own) != 1 {
		return nil
	}
	f.notef("There is no %s, which the teacher's code includes, so %s was taken for it.", name, own[0].from)
	return own[0]
}

// findModuleAnywhere answers a teacher's import with a module in any folder of the hand-in. It reports whether there is one.
func (f *finder) findModuleAnywhere(s *source, module string) bool {
	var roots []string
	for _, own := range f.where(func(own *source) bool { return !own.isTeachers && own.family.Kind == kindPython }) {
		for root := own.dir(); root != "."; root = path.Dir(root) {
			if !slices.Contains(roots, root) && len(f.moduleFiles(root, module)) > 0 {
				roots = append(roots, root)
			}
		}
	}
	if len(roots) == 0 {
		return false
	}
	depth := func(root string) int { return strings.Count(root, "/") }
	slices.SortStableFunc(roots, func(a, b string) int { return cmp.Compare(depth(a), depth(b)) })
	for _, root := range roots {
		if depth(root) == depth(roots[0]) {
			found := f.moduleFiles(root, module)
			found[len(found)-1].standsFor(module)
			s.uses, s.imports = append(s.uses, found...), append(s.imports, pythonImport{root: root})
		}
	}
	return true
}

// standsFor makes sources that answer the same import rivals.
func (s *source) standsFor(module string) {
	if name := "module " + module; !slices.Contains(s.defines, name) {
		s.defines = append(s.defines, name)
	}
}

// findModuleByContent answers a teacher's import with the source that defines most of what is taken from that module.
func (f *finder) findModuleByContent(s *source, module string) {
	if strings.Contains(module, ".") {
		return
	}
	wanted := namesTakenFrom(module, s.code)
	var best []*source
	most := 1
	for _, own := range f.where(func(own *source) bool { return !own.isTeachers && own.family.Kind == kindPython }) {
		count := 0
		for _, parts := range pythonDefinition.FindAllSubmatch(own.code, -1) {
			if wanted[string(parts[1])+string(parts[2])] {
				count++
			}
		}
		if count > most {
			best, most = nil, count
		}
		if count == most {
			best = append(best, own)
		}
	}
	if named := filter(best, func(own *source) bool { return f.isNamed(own, f.opts.Main) }); len(named) > 0 {
		best = named
	}
	for _, own := range best {
		own.standsFor(module)
		s.uses = append(s.uses, own)
		if found := (alias{module, own}); !slices.Contains(f.aliases, found) {
			f.aliases = append(f.aliases, found)
		}
	}
}

// namesTakenFrom lists what Python code uses of a module.
func namesTakenFrom(module string, code []byte) map[string]bool {
	quoted, names := regexp.QuoteMeta(module), map[string]bool{}
	for _, parts := range importLine.FindAllSubmatch(code, -1) {
		if string(parts[1]) != module {
			continue
		}
		if strings.TrimSpace(string(parts[2])) == "*" {
			return wordsOf(code)
		}
		for name := range wordsOf(parts[2]) {
			names[name] = true
		}
	}
	if renamed := regexp.MustCompile(`\b` + quoted + `\s+as\s+(\w+)`).FindSubmatch(code); renamed != nil {
		quoted = string(renamed[1])
	}
	for _, parts := range regexp.MustCompile(`\b`+quoted+`\.([\p{L}\p{N}_]+)`).FindAllSubmatch(code, -1) {
		names[string(parts[1])] = true
	}
	return names
}

// addAliases returns the folders that the aliased modules need at the end of Python's path.
func (f *finder) addAliases(needed []*source) (folders []string) {
	for _, a := range f.aliases {
		if slices.Contains(needed, a.of) {
			f.add(a.of.as(path.Join(aliasFolder, a.module+".py"), true))
			f.notef("There is no %s.py, which the teacher's code imports, so %s was taken for it.", a.module, a.of.from)
			folders = append(folders, aliasFolder, a.of.dir())
		}
	}
	return folders
}

// joinJavaPackages moves the hand-in's classes to the package in which the teacher's code looks for them.
func (f *finder) joinJavaPackages() {
	own := f.where(func(s *source) bool { return !s.isTeachers && s.family.Kind == kindJava })
	for _, teachers := range f.where(func(s *source) bool { return s.isTeachers && s.family.Kind == kindJava }) {
		if strings.HasPrefix(teachers.stem(), ownPrefix) {
			continue
		}
		mentions := wordsOf(teachers.code)
		wanted := filter(own, func(s *source) bool {
			return s.stem() != teachers.stem() && slices.ContainsFunc(topLevelTypes(s), func(name string) bool { return mentions[name] })
		})
		if len(wanted) == 0 || slices.ContainsFunc(wanted, teachers.seesPackageOf) {
			continue
		}
		from, to := packageOf(wanted[0]), packageOf(teachers)
		for _, s := range filter(own, func(s *source) bool { return packageOf(s) == from }) {
			s.moveToPackage(to)
		}
		f.notef("%s was moved to the package of the teacher's %s.", wanted[0].from, teachers.from)
	}
}

var packageStatement = regexp.MustCompile(`\bpackage\s+[\p{L}\p{N}_$.]+\s*;`)

func (s *source) moveToPackage(name string) {
	statement, at := "", []int{0, 0}
	if name != "" {
		statement = "package " + name + ";"
	}
	if found := packageStatement.FindIndex(s.code); found != nil {
		at = found
	}
	s.Content = slices.Concat(s.Content[:at[0]], []byte(statement), s.Content[at[1]:])
	s.rewritten, s.uncommented, s.code = s.Content, s.lang.WithoutComments(s.Content), s.lang.Code(s.Content)
}
