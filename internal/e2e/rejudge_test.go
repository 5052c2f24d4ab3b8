package e2e

import (
	"fmt"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

// diffLine is a line of `diff --format jsonl`.
type diffLine struct {
	Submission string
	Old, New   struct{ Verdict string }
	Cases      []struct {
		Dataset, Old, New string
		FirstCase         int `json:"first_case"`
		Cases             int
	}
}

// changesOf writes a diff as "name OLD>NEW dataset:first+count", a submission to a line.
func changesOf(t *testing.T, site *testkit.Site, old, current string) string {
	t.Helper()
	var lines []string
	for _, changed := range testkit.JSONLines[diffLine](t, site.Output("diff", old, current, "--format", "jsonl")) {
		line := fmt.Sprintf("%s %s>%s", changed.Submission, changed.Old.Verdict, changed.New.Verdict)
		for _, cases := range changed.Cases {
			line += fmt.Sprintf(" %s:%d+%d", cases.Dataset, cases.FirstCase, cases.Cases)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func expectChanges(t *testing.T, site *testkit.Site, old, current string, want ...string) {
	t.Helper()
	if got := changesOf(t, site, old, current); got != strings.Join(want, "\n") {
		t.Errorf("from %s to %s: got\n%s\nwant\n%s", old, current, got, strings.Join(want, "\n"))
	}
}

// writeAnswerClass writes two tests, of which b has the wrong answer 5, and a class of answer files.
func writeAnswerClass(site *testkit.Site) {
	for name, content := range map[string]string{
		"tests/a.in": "1\n", "tests/a.ans": "yes\n", "tests/b.in": "2\n", "tests/b.ans": "5\n",
		"class/right/a.out": "yes\n", "class/right/b.out": "4\n",
		"class/lucky/a.out": "yes\n", "class/lucky/b.out": "5\n",
		"class/half/a.out": "no\n", "class/half/b.out": "4\n",
		"class/lost/a.out": "YES\n", "class/lost/b.out": "7\n",
	} {
		site.Write(name, content)
	}
}

func TestRejudgeAfterACorrectedAnswer(t *testing.T) {
	site := newSite(t)
	writeAnswerClass(site)
	original := site.Output("grade", "tests", "class", "--batch", "old", "--case-sensitive")
	site.Remove("class")
	site.Write("tests/b.ans", "4\n")

	rejudge := site.Submit("rejudge", "old", "--problem", "tests", "--batch", "new").Exits(0).
		Says("data: the answer changed in b\n\n", "3 of 4 submissions changed")
	if diff := site.Output("diff", "old", "new"); !strings.HasSuffix(rejudge.Stderr.String(), diff) {
		t.Errorf("the rejudge does not end with the diff:\n%s", &rejudge.Stderr)
	}
	// Had --case-sensitive been forgotten, lost would have changed too.
	expectChanges(t, site, "old", "new", "half WA>WA b:1+1", "lucky AC>WA b:1+1", "right WA>AC b:1+1")
	if replayed := site.Output("replay", "old"); replayed != original {
		t.Errorf("the old batch changed:\n%s\nwas\n%s", replayed, original)
	}

	site.Remove("tests")
	site.Output("delete", "old")
	site.Output("rejudge", "new", "--batch", "again")
	expectChanges(t, site, "new", "again")
}

func TestRejudgeCarriesOtherVerdictsOver(t *testing.T) {
	site := newSite(t)
	writeAnswerClass(site)
	site.Output("grade", "tests", "class", "--batch", "old")
	site.Write("tests/b.ans", "4\n")
	args := []string{"rejudge", "old", "--data", "tests", "--verdict", "WA", "--batch", "new"}
	first := site.Submit(args...).Exits(0).Says("grading 3 of 4", "keep verdicts from other data")
	expectChanges(t, site, "old", "new", "half WA>WA b:1+1", "right WA>AC b:1+1")
	if resumed := site.Output(args...); resumed != first.Stdout.String() {
		t.Errorf("resuming printed\n%s", resumed)
	}

	site.Write("tests/c.in", "3\n")
	site.Write("tests/c.ans", "9\n")
	site.Submit("rejudge", "old", "--data", "tests", "--verdict", "WA").Exits(2).Says("leave out --verdict")
	site.Submit("rejudge", "new", "--data", "tests", "--batch", "more").Exits(0).Says("data: added c")
	expectChanges(t, site, "new", "more", "half WA>WA c:1+1", "lost WA>WA c:1+1", "lucky AC>WA b:1+1 c:1+1", "right AC>WA c:1+1")
}

func TestRejudgeCutsAnswersToACorrectedDataset(t *testing.T) {
	site := newSite(t)
	const cases = 20_000
	dataset := site.Output("gen", rolling, "--cases", fmt.Sprint(cases))
	site.Write("a.in", dataset+"1 0\nx\n")
	site.Write("ana.out", site.Output("solve", rolling, "a.in"))
	site.Output("grade", rolling, "ana.out", "--data", "a.in", "--batch", "old")
	site.Write("b.in", dataset+"1 1000000\ny\n")
	site.Submit("rejudge", "old", "--data", "b.in", "--batch", "new").Exits(0)
	expectChanges(t, site, "old", "new", fmt.Sprintf("ana.out AC>WA b.in:%d+1", cases+1))
}

func TestRejudgeOfProgramsOnAFleet(t *testing.T) {
	site := programSite(t, "gcc")
	site.UseServer()
	site.StartWorker("--languages", "c")
	site.Write("class/small.c", rightC)
	site.Write("class/large.c", inC("static volatile char a[48 << 20]; for (int i = 0; i < sizeof a; i += 4096) a[i] = 1;"))
	site.Output("grade", rolling, "class", "--data", "x.in", "--time-limit", "20s", "--batch", "old")
	site.Remove("class")
	site.Remove("x.in")
	site.Submit("rejudge", "old", "--memory-limit", "128MiB", "--verdict", "MLE", "--batch", "new").Exits(0).
		Says("grading 1 of 2", "From old to new:\n  memory limit: 32 MiB -> 128 MiB\n\n")
	expectChanges(t, site, "old", "new", "large.c MLE>AC x.in:1+1")
}

func TestRejudgeFindsTheCorrectedProblem(t *testing.T) {
	site := programSite(t, "gcc")
	writeAnswerClass(site)
	for _, name := range []string{"all/one/a.in", "all/one/a.ans", "all/two/b.in", "all/two/b.ans", "renamed/a.in", "renamed/a.ans"} {
		site.Write(name, "1\n")
	}
	line := func(problem string) string {
		return fmt.Sprintf(`{"id":"a","problem":%q,"language":"c","source":"#include <stdio.h>\nint main(){puts(\"2\");}"}`+"\n", problem)
	}
	site.Write("one.jsonl", line("one"))
	site.Write("many.jsonl", line("one")+line(rolling))
	site.Output("grade", "all", "one.jsonl", "--batch", "one")
	site.Output("grade", "all", "many.jsonl", "--batch", "many")
	site.Write("all/one/a.ans", "2\n")
	for i, use := range [][2]string{{"one", "all"}, {"many", "all"}, {"many", "all/one"}} {
		name := fmt.Sprint("new", i)
		site.Output("rejudge", use[0], "--problem", use[1], "--batch", name)
		expectChanges(t, site, use[0], name, "a WA>AC a:1+1")
	}
	for _, path := range []string{"nowhere", "renamed"} {
		site.Submit("rejudge", "many", "--problem", path).Exits(2).Says("none of the batch's problems")
	}

	site.Output("grade", "tests", "class", "--batch", "answers")
	site.Submit("rejudge", "answers", "--problem", rolling).Exits(2).Says("needs --data")
}

func TestDiffOfUnrelatedBatchesAndWrongUse(t *testing.T) {
	site := newSite(t)
	writeAnswerClass(site)
	site.Output("grade", "tests", "class", "--batch", "old")
	site.Remove("class/half")
	site.Write("class/=\x1b[2J/a.out", "yes\n")
	site.Output("grade", "tests", "class", "--batch", "new", "--float-absolute-tolerance", "1")
	expectChanges(t, site, "old", "new", "=\x1b[2J >WA", "right WA>AC b:1+1", "half WA>")
	if text := site.Output("diff", "old", "new"); strings.Contains(text, "\x1b") || !strings.Contains(text, "none -> float_absolute_tolerance 1, in a, b") {
		t.Errorf("got %q", text)
	}
	if sheet := site.Output("diff", "old", "new", "--format", "csv"); !strings.Contains(sheet, "\n'=") {
		t.Errorf("got %q", sheet)
	}

	site.Submit("solve", rolling, "--batch", "solved").Stdin(oneCell).Exits(0)
	site.Submit("diff", "old", "solved").Exits(2).Says("has no submissions")
	site.Submit("rejudge", "absent").Exits(2).Says("no such batch")
	site.Submit("rejudge", "old", "--batch", "old").Exits(2).Says("another name")
	site.Submit("rejudge", "old", "--problem", "nowhere").Exits(2).Says("nowhere")
	if batches := site.Batches(); len(batches) != 3 {
		t.Errorf("a refused command left a batch: %v", batches)
	}
}
