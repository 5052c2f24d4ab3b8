package text

import (
	"fmt"
	"strings"
	"testing"
)

func yamlKeys(count int) string {
	var keys strings.Builder
	for i := range count {
		fmt.Fprintf(&keys, "k%d: 1\n", i)
	}
	return keys.String()
}

func TestCheckYAML(t *testing.T) {
	for name, test := range map[string]struct{ document, says string }{
		"nothing":               {"", ""},
		"bad syntax":            {"a: [", ""},
		"aliases and merges":    {"a: &a {x: 1}\nb: {<<: *a}\nc: [*a, *a]", ""},
		"a repeat":              {"credits: {a: 1, a: 2}", ""},
		"keys up to the limit":  {yamlKeys(maxYAMLKeys), ""},
		"one key more":          {yamlKeys(maxYAMLKeys + 1), "line 2001: more keys"},
		"repeats further down":  {"a:\n- b:\n" + strings.Repeat("   c: 1\n", 30), `line 4: mapping key "c" already defined at line 3`},
		"lists as keys":         {strings.Repeat("[a]: 1\n", 30), "line 2: mapping key"},
		"repeats in many maps":  {strings.Repeat("- {a: 1, a: 1}\n", 30), "line 1: mapping key"},
		"many values":           {"[" + strings.Repeat("1,", maxYAMLValues) + "]", "line 1: the file holds more values"},
		"deep nesting":          {strings.Repeat("[", 200) + strings.Repeat("]", 200), "line 1: values are nested"},
		"an alias of itself":    {"\na: &a [*a]", "line 2: with the alias *a written out, values are nested"},
		"a long text, repeated": {"a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 50) + "]", "line 2: with the alias *a written out, the file is larger"},
	} {
		err := CheckYAML([]byte(test.document))
		if (err == nil) != (test.says == "") || err != nil && !strings.HasPrefix(err.Error(), test.says) {
			t.Errorf("%s: got %v, want %q", name, err, test.says)
		}
	}
}
