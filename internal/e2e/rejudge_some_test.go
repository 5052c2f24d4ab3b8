package e2e

import (
	"slices"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

// clock prints another wrong answer on each run, which tells a run from a verdict that was kept.
const clock = "import time\nprint(time.time_ns())\n"

type gotRecord struct{ Submission, Dataset, Verdict, Got string }

// runsSince names the tests on which a rejudge ran the clocks again.
func runsSince(t *testing.T, site *testkit.Site, batch string, flags ...string) string {
	t.Helper()
	old := testkit.JSONLines[gotRecord](t, site.Output("replay", batch, "--format", "jsonl"))
	var runs []string
	for _, r := range testkit.JSONLines[gotRecord](t, site.Output(append([]string{"rejudge", batch, "--format", "jsonl"}, flags...)...)) {
		if r.Verdict != "SKIPPED" && !slices.Contains(old, r) {
			runs = append(runs, r.Submission+":"+r.Dataset)
		}
	}
	return strings.Join(runs, " ")
}

func TestRejudgeRunsOnlyWhatIsAskedFor(t *testing.T) {
	site := programSite(t, "python3")
	tests := testkit.Files{"1.in": "1\n", "1.ans": "1\n", "2.in": "2\n", "2.ans": "2\n"}
	tests.Write(t, site.Dir+"/t")
	testkit.Files{"a_7_assignsubmission_file/s.py": clock, "b_8_assignsubmission_file/s.py": clock}.Write(t, site.Dir+"/class")
	gradePrograms(site, "t", "class", "--batch", "old", "--time-limit", "20s").Exits(0)
	gradePrograms(site, "t", "class", "--batch", "fast", "--time-limit", "20s", "--fail-fast").Exits(0)
	const all = "a:1 a:2 b:1 b:2"
	for _, c := range []struct {
		batch   string
		changes testkit.Files
		flags   string
		want    string
	}{
		{"old", nil, "--submission a", "a:1 a:2"},
		{"old", nil, "--submission 8 --submission a", all},
		{"old", nil, "--submission a --verdict TLE", ""},
		{"old", nil, "--only-changed", ""},
		{"old", testkit.Files{"2.ans": "5\n"}, "--only-changed", "a:2 b:2"},
		{"old", testkit.Files{"1.in": "5\n"}, "--only-changed --submission b", "b:1"},
		{"old", testkit.Files{"0.in": "5\n", "0.ans": "5\n", "2.args": "x"}, "--only-changed", "a:0 a:2 b:0 b:2"},
		{"old", testkit.Files{"gradestream.yaml": "points: {'1': 5}\nvisible: ['1']"}, "--only-changed", ""},
		{"old", testkit.Files{"gradestream.yaml": "match: lines"}, "--only-changed", all},
		{"old", testkit.Files{"gradestream.yaml": "allow: [files]"}, "--only-changed", all},
		{"old", nil, "--only-changed --time-limit 21s", all},
		{"old", nil, "--only-changed --memory-limit 1GiB", all},
		{"fast", testkit.Files{"2.ans": "5\n"}, "--only-changed", ""},
		{"fast", testkit.Files{"gradestream.yaml": "match: regex", "1.ans": "."}, "--only-changed", all},
	} {
		site.Remove("t")
		tests.With(c.changes).Write(t, site.Dir+"/t")
		if got := runsSince(t, site, c.batch, append(strings.Fields(c.flags), "--problem", "t")...); got != c.want {
			t.Errorf("%s %s with %v: ran %q, want %q", c.batch, c.flags, c.changes, got, c.want)
		}
	}
	// What an appeal carried over was judged on other terms.
	site.Output("rejudge", "old", "--time-limit", "30s", "--submission", "a", "--batch", "appeal")
	site.Output("rejudge", "old", "--only-changed", "--batch", "same")
	if got := runsSince(t, site, "appeal", "--only-changed") + "," + runsSince(t, site, "same", "--only-changed"); got != "b:1 b:2," {
		t.Errorf("ran %q", got)
	}
	site.Submit("rejudge", "old", "--submission", "c").Exits(2).Says(`no submission "c"`)
}
