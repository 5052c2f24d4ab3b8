package language

import (
	"regexp"
	"testing"
)

func FuzzLanguageFile(f *testing.F) {
	const shell = "{name: sh, extensions: [.sh], probe: [sh], run: ['{tool}', '{main}'], version: '\\d+', sample: echo ok}"
	for _, seed := range []string{
		"- " + shell, "- &sh " + shell + "\n- {<<: *sh, name: other, prepare: {command: [a], files: {a: b}}}",
		"- " + shell + "\n---\n", "- " + shell + "\n---\n- a", "- ~",
		"- &sh " + shell + "\n- {<<: *sh, name: big, memory_allowance_mib: 9000000000000}", "&a [*a]", "name: sh", "- {name: a, name: b}", "",
	} {
		f.Add([]byte(seed))
	}
	explains := regexp.MustCompile(`^(line [1-9]\d*: |expected a list of languages)`)
	f.Fuzz(func(t *testing.T, data []byte) {
		set, err := parseFile(data)
		if err != nil && !explains.MatchString(err.Error()) {
			t.Errorf("the error names no line: %v", err)
		}
		for _, definition := range set {
			if found, _ := set.Find(definition.Name); found != definition || !validName.MatchString(definition.Name) {
				t.Errorf("the name %q is bad or taken", definition.Name)
			}
			if set.OfFile("a"+definition.Extensions[0]) == nil {
				t.Errorf("no file can have the extension %q", definition.Extensions[0])
			}
			if definition.MemoryAllowance()>>20 != definition.MemoryAllowanceMiB {
				t.Errorf("an allowance of %d MiB overflows", definition.MemoryAllowanceMiB)
			}
		}
	})
}
