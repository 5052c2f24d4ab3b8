package language

import (
	"errors"
	"strings"
	"testing"
)

func TestThePackageFormatsCodesAreKnown(t *testing.T) {
	for name, codes := range map[string]string{
		"c": "c cgmp", "cpp": "cpp cppgmp", "java": "java javaalgs4", "python": "python3 python3numpy", "go": "go", "rust": "rust",
		"javascript": "javascript", "csharp": "csharp", "kotlin": "kotlin", "ruby": "ruby", "pascal": "pascal", "haskell": "haskell",
	} {
		for code := range strings.FieldsSeq(codes) {
			if got, err := BuiltIn().Find(code); err != nil || got.Name != name {
				t.Errorf("%s is not %s: %v", code, name, err)
			}
		}
	}
}

func TestWhoTakesAnExtension(t *testing.T) {
	set, err := load(t, strings.NewReplacer("name: sh", "name: deno\n  aliases: [ruby]", ".sh", ".js").Replace(entry))
	if err != nil {
		t.Fatal(err)
	}
	for prefer, want := range map[string]string{
		"": "python deno", "pypy3": "pypy deno", "node pypy": "pypy javascript", "pypy python": "python deno", "node ruby": "python deno",
	} {
		preferred, err := set.Prefer(strings.Fields(prefer))
		if err != nil {
			t.Fatal(err)
		}
		if got := preferred.OfFile("a.py").Name + " " + preferred.OfFile("a.js").Name; got != want {
			t.Errorf("preferring %q: got %s, want %s", prefer, got, want)
		}
	}
}

func TestInterpreterLines(t *testing.T) {
	for line, want := range map[string]string{
		"#!/usr/bin/env pypy3\r\n": "pypy", "\ufeff#! /opt/bin/pypy3.10 -u": "pypy", "#!/usr/bin/env -S A=b pypy": "pypy",
		"#!/usr/bin/pypy2": "2", "#!/usr/bin/env python2.7": "2",
		"#!/opt/pypy/bin/python3": "", "#!": "", "# pypy3": "", "\n#!pypy3": "",
	} {
		got := ""
		if variant := BuiltIn().VariantFor("python", []byte(line)); variant != nil {
			got = variant.Name
		}
		if IsPython2([]byte(line)) {
			got += "2"
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestOnlyOptionalLanguagesAreCheckedAndOnlyOnce(t *testing.T) {
	checks := 0
	set := BuiltIn().WithCheck(func(*Definition) error {
		checks++
		return ErrMissing
	})
	for range 2 {
		if set.OfFile("a.c").Usable() != nil || !errors.Is(set.OfFile("a.rs").Usable(), ErrMissing) || checks != 1 {
			t.Errorf("after %d checks, C is %v and Rust %v", checks, set.OfFile("a.c").Usable(), set.OfFile("a.rs").Usable())
		}
	}
}
