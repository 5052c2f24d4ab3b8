package language

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const entry = "- name: sh\n  extensions: [.sh]\n  probe: [sh]\n  run: [sh, '{main}']\n  sample: echo ok\n"

func load(t *testing.T, content string) (Set, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(file)
}

func TestBadLanguageFilesNameFileAndLine(t *testing.T) {
	with := func(old, changed string) string { return "# mine\n" + strings.Replace(entry, old, changed, 1) }
	for content, want := range map[string]string{
		"":                                    "expected a list",
		"name: sh":                            "line 1: expected a list",
		"-\n":                                 "line 1: the entry is empty",
		entry + entry:                         "line 6: sh is defined twice",
		entry + "---\n" + entry:               "line 6: a second document",
		entry + "  colour: red":               "line 6: colour is not a known key",
		entry + "  version: '('":              "line 6: error parsing regexp",
		entry + "  version: [a]":              "line 6: expected a regular expression",
		entry + "  env: [A]":                  "line 1: env:",
		entry + "  variant_of: zsh":           "variant_of: sh needs",
		entry + "  block_comments: [['', a]]": "line 1: block_comments:",
		entry + "\tinstall: a":                "tab",
		with("[sh]", "sh"):                    "line 4: expected a list",
		with("[.sh]", "[sh]"):                 `line 2: "sh" is no extension`,
		with("name: sh", "name: a.b"):         "line 2: name:",
		with("{main}", "{mian}"):              "line 2: {mian} is not a placeholder",
		with("'{main}'", "{main}"):            "line 5: expected text",
		with("  sample: echo ok\n", ""):       "line 2: sample:",
	} {
		if _, err := load(t, content); err == nil || !strings.Contains(err.Error(), "mine.yaml: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestFileAddsAndReplacesLanguages(t *testing.T) {
	pypy := strings.NewReplacer("name: sh", "name: pypy", ".sh", ".py").Replace(entry)
	set, err := load(t, "\ufeff"+strings.ReplaceAll(pypy+strings.Replace(entry, "name: sh", "name: go", 1), "\n", "\r\n")+"---\n")
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"c", "cpp", "java", "python", "pypy", "go"}; !slices.Equal(set.WithoutOptional().Names(), want) {
		t.Errorf("got %v, want %v", set.WithoutOptional().Names(), want)
	}
	for file, want := range map[string]string{"a.py": "pypy", "a.sh": "go", "a.c": "c", "a.C": "cpp", "A.JAVA": "java"} {
		if got := set.OfFile(file); got == nil || got.Name != want {
			t.Errorf("%s: got %v, want %s", file, got, want)
		}
	}
}
