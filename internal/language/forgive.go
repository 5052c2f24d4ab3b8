package language

import (
	"cmp"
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
	// WhereReported limits the replacing to the lines of the messages that Error or Warning matches.
	WhereReported bool `yaml:"where_reported"`
	// Flags go at the end of the compile command.
	Flags  []string `yaml:"flags"`
	Header string   `yaml:"header"`
	Note   string   `yaml:"note"`
	// Always makes the fix apply also where nothing else is forgiven.
	Always bool `yaml:"always"`
	// MayBreak says that the fix can cause errors of its own, which must not be shown as the program's.
	MayBreak bool `yaml:"may_break"`

	// These are set in one program's copy of the fix.
	position int
	reported map[sourceLine]bool
}

func (f *Fix) check() error {
	switch {
	case f.Note == "":
		return errors.New("note: say what is forgiven")
	case !f.Error.IsSet() && !f.Warning.IsSet() && !f.Source.IsSet():
		return errors.New("give error, warning or source, to say which programs it is for")
	case f.WhereReported && (!f.Source.IsSet() || !f.Error.IsSet() && !f.Warning.IsSet()):
		return errors.New("where_reported: give source, and error or warning")
	}
	return checkPlaceholders(slices.DeleteFunc(slices.Clone(f.Flags), func(flag string) bool { return flag == HeaderPlaceholder }))
}

// Fixes chooses a program's fixes, over several compiles. No fix is tried twice.
type Fixes struct {
	// Chosen are those for the next compile, in the definition's order.
	Chosen []*Fix

	untried []*Fix
}

// FixesFor starts with the fixes that the source alone calls for.
func (d *Definition) FixesFor(files []File, forgiving bool) *Fixes {
	f := &Fixes{}
	for i, fix := range d.Forgive {
		fix.position = i
		switch {
		case !forgiving && !fix.Always:
		case fix.Source.IsSet() && !slices.ContainsFunc(files, func(file File) bool { return d.hasMatch(file, &fix) }):
		case fix.Error.IsSet() || fix.Warning.IsSet():
			f.untried = append(f.untried, &fix)
		default:
			f.Chosen = append(f.Chosen, &fix)
		}
	}
	return f
}

func (d *Definition) hasMatch(file File, fix *Fix) bool {
	if fix.WhereReported {
		return fix.Source.Match(d.Code(file.Content))
	}
	return fix.Source.Match(file.Content)
}

// AfterFailure chooses one more fix, and reports whether there was any. One at a time, since one fault causes many errors.
func (f *Fixes) AfterFailure(compilerText []byte) bool {
	for _, fix := range f.untried {
		if f.chooseIfMatched(fix, fix.Error, compilerText) {
			return true
		}
	}
	return false
}

// AfterSuccess chooses the fixes that warnings call for, and reports whether there were any.
func (f *Fixes) AfterSuccess(compilerText []byte) (found bool) {
	for _, fix := range slices.Clone(f.untried) {
		if f.chooseIfMatched(fix, fix.Warning, compilerText) {
			found = true
		}
	}
	return found
}

func (f *Fixes) chooseIfMatched(fix *Fix, trigger Pattern, compilerText []byte) bool {
	var matched bool
	if fix.WhereReported {
		fix.reported = reportedLines(trigger, compilerText)
		matched = len(fix.reported) > 0
	} else {
		matched = trigger.Match(compilerText)
	}
	if matched {
		f.choose(fix)
	}
	return matched
}

// MayBreak reports whether a chosen fix can cause errors of its own.
func (f *Fixes) MayBreak() bool {
	return slices.ContainsFunc(f.Chosen, func(fix *Fix) bool { return fix.MayBreak })
}

func (f *Fixes) choose(fix *Fix) {
	f.untried = slices.DeleteFunc(f.untried, func(other *Fix) bool { return other == fix })
	f.Chosen = slices.DeleteFunc(slices.Clone(f.Chosen), func(other *Fix) bool { return fix.Name != "" && other.Name == fix.Name })
	f.Chosen = append(f.Chosen, fix)
	slices.SortFunc(f.Chosen, func(a, b *Fix) int { return cmp.Compare(a.position, b.position) })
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
			if fix.WhereReported {
				files[i].Content = d.replaceReported(files[i], fix)
			} else {
				files[i].Content = fix.Source.expression.ReplaceAll(files[i].Content, []byte(fix.Replace))
			}
		}
	}
	return files
}
