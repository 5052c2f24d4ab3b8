package e2e

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

func TestOneWrongCaseGetsExactlyOneWA(t *testing.T) {
	site := newSite(t)
	const cases, wrong = 10_000, 7777
	d := pokerDataset(cases, 20)
	lines := slices.Collect(strings.Lines(d.answer))
	expected := lines[wrong-1]
	lines[wrong-1] = strings.NewReplacer("Yes", "No", "No", "Yes").Replace(expected)
	site.Write("ana.out", strings.Join(lines, ""))

	records := testkit.JSONLines[record](t, site.Output("grade", poker, "ana.out", "--data", site.Write("a.in", d.input), "--batch", "hw", "--format", "jsonl"))
	if len(records) != cases {
		t.Fatalf("got %d records, want %d", len(records), cases)
	}
	input := strings.SplitAfter(d.input, "\n")[wrong]
	for i, got := range records {
		want := record{Batch: "hw", Problem: poker, Submission: "ana.out", Dataset: "a.in", Case: i + 1, Verdict: "AC"}
		if want.Case == wrong {
			want.Verdict, want.Message, want.Input, want.Expected, want.Got = "WA", got.Message, input, expected, lines[i]
		}
		if got != want {
			t.Fatalf("got %+v\nwant %+v", got, want)
		}
	}
	text := site.Output("replay", "hw")
	for _, shown := range []string{input, expected, lines[wrong-1]} {
		if !strings.Contains(text, strings.TrimSpace(shown)) {
			t.Errorf("the report does not show %q:\n%.2000s", shown, text)
		}
	}
}

func TestOddAnswersAreJudged(t *testing.T) {
	site := newSite(t)
	d := rollingDataset(2000)
	var want []string
	for _, answer := range []struct{ name, content, row string }{
		{"binary", strings.Repeat("\x00\xff\x1b[2J\x89\n", 5000), "WA,0,2000"},
		{"empty", "", "WA,0,2000"},
		{"endless", strings.Repeat("x", 9<<20), "OLE,0,2000"},
		{"indented", " " + d.answer, "PE,1999,2000"},
		{"long", d.answer + "more\n", "WA,1999,2000"},
		{"right", "\ufeff" + strings.ReplaceAll(d.answer, "\n", " \r\n") + "\r\n", "AC,2000,2000"},
		{"short", d.answer[:len(d.answer)-2], "WA,1999,2000"},
	} {
		site.Write("class/"+answer.name+".out", answer.content)
		want = append(want, answer.name+".out,"+rolling+","+answer.row)
	}
	gradebook := site.Output("grade", rolling, "class", "--data", site.Write("a.in", d.input), "--batch", "hw", "--format", "csv")
	rows, err := csv.NewReader(strings.NewReader(gradebook)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, row := range rows {
		got = append(got, strings.Join(row[:min(len(row), 5)], ","))
	}
	if !slices.Equal(got, append([]string{"submission,problem,verdict,passed,total"}, want...)) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	if strings.ContainsAny(site.Output("replay", "hw"), "\x00\x1b") {
		t.Error("the text report passes an answer's control characters on")
	}
}
