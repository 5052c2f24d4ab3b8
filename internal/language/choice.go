package language

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"
)

// Prefer returns a set in which the named languages take their extensions. Of two that claim one, the later wins.
func (s Set) Prefer(names []string) (Set, error) {
	s = slices.Clone(s)
	for i, name := range names {
		found, err := s.Find(name)
		if err != nil {
			return nil, err
		}
		preferred := *found
		preferred.preference = i + 1
		s[slices.Index(s, found)] = &preferred
	}
	return s, nil
}

// claim ranks the languages that have the same extension.
func (d *Definition) claim() int {
	if d.preference == 0 && d.VariantOf != "" {
		return -1
	}
	return d.preference
}

// WithCheck returns a set whose optional languages ask check, once and only at need, whether they can be run.
func (s Set) WithCheck(check func(*Definition) error) Set {
	s = slices.Clone(s)
	for i, definition := range s {
		if definition.Optional {
			checked := *definition
			checked.usable = sync.OnceValue(func() error { return check(definition) })
			s[i] = &checked
		}
	}
	return s
}

// Usable says why nothing can run an optional language. It is nil for every other.
func (d *Definition) Usable() error {
	if d.usable == nil {
		return nil
	}
	return d.usable()
}

// Yields reports whether the language's files count only where there are no others, as a web page's script beside a Python program.
func (d *Definition) Yields() bool { return d.Optional && d.VariantOf == "" }

// WithoutYielding leaves out the languages that yield.
func (s Set) WithoutYielding() Set { return slices.DeleteFunc(slices.Clone(s), (*Definition).Yields) }

// WithoutOptional leaves out the optional languages.
func (s Set) WithoutOptional() Set {
	return slices.DeleteFunc(slices.Clone(s), func(d *Definition) bool { return d.Optional })
}

// BaseName names the language whose rules hold for this one: its own, unless it is a variant.
func (d *Definition) BaseName() string { return cmp.Or(d.VariantOf, d.Name) }

// VariantFor gives the variant of a language that a source's #! line names, or nil.
func (s Set) VariantFor(base string, source []byte) *Definition {
	// As in pypy3.10.
	name, _, _ := strings.Cut(interpreterOf(source), ".")
	for _, d := range s {
		if d.VariantOf == base && (d.Name == name || slices.Contains(d.Aliases, name)) {
			return d
		}
	}
	return nil
}

// IsPython2 reports whether a source's #! line asks for Python 2.
func IsPython2(source []byte) bool {
	name := interpreterOf(source)
	return strings.HasPrefix(name, "python2") || strings.HasPrefix(name, "pypy2")
}

// interpreterOf names the program in a source's #! line, past env and its options, or returns "".
func interpreterOf(source []byte) string {
	rest, found := bytes.CutPrefix(bytes.TrimPrefix(source, []byte("\ufeff")), []byte("#!"))
	if !found {
		return ""
	}
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	for word := range strings.FieldsSeq(string(line)) {
		if name := path.Base(word); name != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			return name
		}
	}
	return ""
}
