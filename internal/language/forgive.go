package language

import (
	"errors"
	"slices"
)

// HeaderPlaceholder stands for the file that holds a fix's Header, in its flags.
const HeaderPlaceholder = "{header}"

// Fix is one way to compile a program that works for its author, but not under the language's usual command.
type Fix struct {
	// Name, if set, makes the fix take the place of an earlier one of that name.
	Name string `yaml:"name"`
	// Error matches the text of a failed compile that calls for the fix, and Warning that of a successful one.
	// With neither, the fix is for any program that matches Source.
	Error   Pattern `yaml:"error"`
	Warning Pattern `yaml:"warning"`
	// Each match of Source, if it is set, becomes Replace.
	Source  Pattern `yaml:"source"`
	Replace string  `yaml:"replace"`
	// Flags go at the end of the compile command.
	Flags  []string `yaml:"flags"`
	Header string   `yaml:"header"`
	Note   string   `yaml:"note"`
}

func (f *Fix) check() error {
	switch {
	case f.Note == "":
		return errors.New("note: say what is forgiven")
	case !f.Error.IsSet() && !f.Warning.IsSet() && !f.Source.IsSet():
		return errors.New("give error, warning or source, to say which programs it is for")
	}
	return checkPlaceholders(slices.DeleteFunc(slices.Clone(f.Flags), func(flag string) bool { return flag == HeaderPlaceholder }))
}

// Fixes chooses a program's fixes, over several compiles. No fix is tried twice.
type Fixes struct {
	// Chosen are those for the next compile.
	Chosen []*Fix

	untried []*Fix
}

// FixesFor starts with the fixes that the source alone calls for.
func (d *Definition) FixesFor(files []File) *Fixes {
	f := &Fixes{}
	for i := range d.Forgive {
		fix := &d.Forgive[i]
		switch {
		case fix.Source.IsSet() && !slices.ContainsFunc(files, func(file File) bool { return fix.Source.Match(file.Content) }):
		case fix.Error.IsSet() || fix.Warning.IsSet():
			f.untried = append(f.untried, fix)
		default:
			f.Chosen = append(f.Chosen, fix)
		}
	}
	return f
}

// AfterFailure chooses one more fix, and reports whether there was any. One at a time, since one fault causes many errors.
func (f *Fixes) AfterFailure(compilerText []byte) bool {
	at := slices.IndexFunc(f.untried, func(fix *Fix) bool { return fix.Error.Match(compilerText) })
	if at >= 0 {
		f.choose(f.untried[at])
	}
	return at >= 0
}

// AfterSuccess chooses the fixes that warnings call for, and reports whether there were any.
func (f *Fixes) AfterSuccess(compilerText []byte) (found bool) {
	for _, fix := range slices.Clone(f.untried) {
		if fix.Warning.Match(compilerText) {
			f.choose(fix)
			found = true
		}
	}
	return found
}

func (f *Fixes) choose(fix *Fix) {
	f.untried = slices.DeleteFunc(f.untried, func(other *Fix) bool { return other == fix })
	f.Chosen = slices.DeleteFunc(slices.Clone(f.Chosen), func(other *Fix) bool { return fix.Name != "" && other.Name == fix.Name })
	f.Chosen = append(f.Chosen, fix)
}

// Rewrite returns the files with the fixes' replacements made in the sources.
func (d *Definition) Rewrite(files []File, fixes []*Fix) []File {
	files = slices.Clone(files)
	for _, fix := range fixes {
		if !fix.Source.IsSet() {
			continue
		}
		for i := range files {
			if files[i].AsIs && !d.Uses(files[i].Path) {
				continue
			}
			files[i].Content = fix.Source.expression.ReplaceAll(files[i].Content, []byte(fix.Replace))
		}
	}
	return files
}
