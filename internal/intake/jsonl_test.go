package intake

import (
	"strings"
	"testing"
)

func TestJSONLines(t *testing.T) {
	const lines = "\ufeff" + `{ "id": "a", "source": "x", "problem": "p", "mine": [1]}` + "\r\n\r\n" +
		`{"id": "a", "source": "", "problem": "q"}` + "\n" + `{"id": 12345678901234567890, "source": "x"}`
	// A name without an extension stands for a pipe.
	for _, name := range []string{"a.jsonl", "63"} {
		if got, want := collectedFrom(t, name, lines), "a(main) a(main) 12345678901234567890(main)"; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestBrokenJSONLineIsNamed(t *testing.T) {
	for line, want := range map[string]string{
		`{"id": "b", "source": "x`:   "expected one JSON object on each line",
		`["b"]`:                      "expected one JSON object on each line, found a JSON array",
		`{"id": "b", "source": 1}`:   `expected text for "source"`,
		`[`:                          "expected one JSON object on each line, found a JSON array",
		`{"id": "b"}`:                `expected a "source"`,
		`{"id": null, "source": ""}`: `expected an "id"`,
		`{"id": "a", "source": ""}`:  `the id "a" is taken by line 1`,
	} {
		if got := collectedFrom(t, "a.jsonl", `{"id": "a", "source": ""}`+"\n\n"+line); !strings.HasPrefix(got, "a.jsonl: line 3: "+want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
