package e2e

import (
	"encoding/csv"
	"os"
	"slices"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

// expectMarks compares a gradebook's rows, each as "submission problem verdict points/max_points score".
func expectMarks(t *testing.T, gradebook string, want ...string) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(gradebook)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, row := range rows[1:] {
		cell := func(name string) string { return row[slices.Index(rows[0], name)] }
		got = append(got, strings.TrimSpace(strings.Join([]string{
			cell("submission"), cell("problem"), cell("verdict"), cell("points") + "/" + cell("max_points"), cell("score"),
		}, " ")))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s\nfrom\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"), gradebook)
	}
}

// expectWords looks for each phrase in a text, however its columns are padded.
func expectWords(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
			t.Errorf("no %q in\n%s", phrase, text)
		}
	}
}

func siteWithAssignment(t *testing.T, example string) *testkit.Site {
	t.Helper()
	testkit.Need(t, "python3")
	site := newSite(t)
	if err := os.CopyFS(site.Dir, os.DirFS("../../examples/assignments/"+example)); err != nil {
		t.Fatal(err)
	}
	return site
}

func TestMatchFlagOnAnswerFiles(t *testing.T) {
	site := newSite(t)
	testkit.Files{
		"t/1.in": "x\n", "t/1.out": "Sum 5\r\n",
		"class/a.out": "Sum 5\r\n", "class/b.out": "Sum 5 \n", "class/c.out": "sum\n5", "class/d.out": "The Sum 5.0\n",
	}.Write(t, site.Dir)
	for match, passing := range map[string]string{"exact": "a", "lines": "ab", "tokens": "abc", "contains": "abd", "regex": "abd", "numbers": "abcd"} {
		got := ""
		for _, r := range testkit.JSONLines[record](t, site.Output("grade", "t", "class", "--match", match, "--batch", match, "--format", "jsonl")) {
			if r.Verdict == "AC" {
				got += r.Submission[:1]
			}
		}
		if got != passing {
			t.Errorf("%s passes %q, want %q", match, got, passing)
		}
	}
	site.Submit("rejudge", "tokens", "--match", "lines").Exits(0).Says("match: tokens -> lines, in 1", "1 of 4 submissions changed")
	site.Submit("rejudge", "tokens", "--match", "exact").Exits(2).Says("as it was saved", "--problem")
	site.Submit("rejudge", "tokens", "--match", "exact", "--problem", "t").Exits(0).Says("the answer files were stored with their line ends cleaned")
	site.Submit("grade", rolling, "class", "--match", "lines").Exits(2).Says("its own way of comparing")
	site.Write("t/1.out", "(?=5)\n")
	site.Submit("grade", "t", "class", "--batch", "plain").Exits(0)
	site.Submit("rejudge", "plain", "--match", "regex").Exits(2).Says("test 1 is not a regular expression")
}
