package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"gradestream/internal/grading"
	"gradestream/internal/testkit"
)

// placeOf words the place of a JSONL's only record as "LINE: expected, got".
func placeOf(t *testing.T, jsonl string) string {
	t.Helper()
	var record grading.Record
	succeeds(t, json.Unmarshal([]byte(jsonl), &record))
	if record.Place == nil {
		return "none"
	}
	marked := func(text *string, mark grading.Mark) string { return (*text)[mark.Offset:][:mark.Length] }
	return fmt.Sprintf("%d: %q, %q", record.Place.Got.Line, marked(record.Expected, record.Place.Expected), marked(record.Got, record.Place.Got))
}

func TestALateDifferenceKeepsItsPlace(t *testing.T) {
	around := func(line string) string { return strings.Repeat("x 1\n", 499) + line + strings.Repeat("x 1\n", 100) }
	wide := strings.Repeat("é", 100)
	const rejectAll = "#!/bin/sh\nexit 43"
	for _, c := range []struct {
		name, answer, output, place, says string
		settings                          fileTree
	}{
		{"space", "7\n", "7 \n", `500: "\n", " "`, "line 500", fileTree{"problem.yaml": "validator_flags: space_change_sensitive"}},
		{"exact", wide + " é\n", wide + " è\n", `500: "é", "è"`, "line 500", fileTree{"gradestream.yaml": "match: exact"}},
		{"lines", "7 8\n", "7\n8\n", `500: "8", "\n"`, "line 500", fileTree{"gradestream.yaml": "match: lines"}},
		{"numbers", "7 8\n", "7 \x01 9\n", `500: "8", "9"`, "line 500", fileTree{"gradestream.yaml": "match: numbers"}},
		{"contains", "7\n", "8\n", "none", "does not contain", fileTree{"gradestream.yaml": "match: contains"}},
		{"validator", "7\n", "8\n", `500: "7", "8"`, "", fileTree{"problem.yaml": "validation: custom", "output_validators/v/run": rejectAll}},
	} {
		t.Run(c.name, func(t *testing.T) {
			site := newSite(t)
			test := "1"
			if c.settings["problem.yaml"] != "" {
				test = "data/secret/1"
			}
			c.settings.With(fileTree{test + ".in": "1\n", test + ".ans": around(c.answer)}).Write(t, site.Dir+"/p")
			site.Write("ana.out", around(c.output))
			jsonl := site.Output("grade", "p", "ana.out", "--batch", "hw", "--format", "jsonl")
			testkit.SameText(t, placeOf(t, jsonl), c.place)
			wantTexts(t, site.Output("replay", "hw", "--format", "csv"), c.says)
			if c.name == "validator" {
				wantTexts(t, jsonl+site.Output("replay", "hw"), `"text_only":true`, "first difference in text is on line 500")
			}
		})
	}
}

func TestABuiltInProblemCountsLinesAcrossSlices(t *testing.T) {
	site := programSite(t, "gcc")
	d := pokerDataset(3000, 20)
	wrong := strings.Replace(d.answer, "Case 2900:", "Case 2900;", 1)
	site.Write("a.in", d.input)
	site.Write("ana.out", wrong)
	site.Write("ben.c", fmt.Sprintf("#include <stdio.h>\nint main(void) { fputs(%q, stdout); }\n", wrong))
	site.Output("grade", poker, "ana.out", "ben.c", "--data", "a.in", "--batch", "hw")
	for _, name := range []string{"ana.out", "ben.c"} {
		record := site.Output("replay", "hw", "--submission", name, "--verdict", "WA", "--format", "jsonl")
		testkit.SameText(t, placeOf(t, record), `2900: "2900:", "2900;"`)
	}
}
