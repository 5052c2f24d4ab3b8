package e2e

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

// numbered gives tests whose input is their number, and whose answer is ok.
func numbered(tests ...string) fileTree {
	files := fileTree{}
	for _, test := range tests {
		files["data/"+test+".in"], files["data/"+test+".ans"] = path.Base(test)+"\n", "ok\n"
	}
	return files
}

// failing is a program that is wrong on the tests whose number matches.
func failing(pattern string) string {
	return "read n; case $n in " + pattern + ") echo no;; *) echo ok;; esac"
}

// expectScores takes, by each program's source, its verdicts and then its points.
func expectScores(t *testing.T, site *testkit.Site, want map[string]string, flags ...string) {
	t.Helper()
	site.Remove("class")
	sources, exit := slices.Sorted(maps.Keys(want)), 0
	for i, source := range sources {
		site.Write(fmt.Sprintf("class/%d.sh", i), source)
		if strings.Contains(want[source], "JE") {
			exit = 3
		}
	}
	verdicts, batch := map[string]string{}, ""
	run := gradePrograms(site, append([]string{"p", "class", "--time-limit", "20s", "--format", "jsonl"}, flags...)...).Exits(exit)
	for _, r := range testkit.JSONLines[struct{ Batch, Submission, Verdict string }](t, run.Stdout.String()) {
		verdicts[r.Submission], batch = verdicts[r.Submission]+strings.Replace(r.Verdict, "SKIPPED", "-", 1)+" ", r.Batch
	}
	rows := gradebookRows(t, site.Submit("replay", batch, "--format", "csv").Exits(exit).Stdout.String())
	for i, source := range sources {
		name := fmt.Sprintf("%d.sh", i)
		if got := verdicts[name] + rows[name]["points"] + "/" + rows[name]["max_points"]; got != want[source] {
			t.Errorf("%s: got %s (%s), want %s", source, got, rows[name]["message"], want[source])
		}
	}
}

var legacySubtasks = numbered("sample/0", "secret/a/1", "secret/a/2", "secret/b/1", "secret/b/3").With(fileTree{
	"problem.yaml":                "type: scoring",
	"data/testdata.yaml":          "on_reject: continue\ngrader_flags: ignore_sample\nrange: 0 100",
	"data/secret/testdata.yaml":   "grader_flags: first_error accept_if_any_accepted",
	"data/secret/a/testdata.yaml": "\ufeffon_reject: break\r\ngrader_flags: min\r\naccept_score: 20\r\n",
	"data/secret/b/testdata.yaml": "on_reject: break\ngrader_flags: min\naccept_score: 80",
})

func TestLegacyScoring(t *testing.T) {
	site := packageSite(t, legacySubtasks)
	expectScores(t, site, map[string]string{
		failing("0"): "WA AC AC AC AC 100/100", failing("3"): "AC AC AC AC WA 20/100",
		failing("2"): "AC AC WA AC AC 80/100", failing("1"): "AC WA - WA - 0/100",
	}, "--batch", "old")
	expectWords(t, site.Output("replay", "old", "--submission", "3.sh"), "secret/a AC 20/20 secret/b WA 0/80", "20/100 points")
	expectScores(t, site, map[string]string{failing("2"): "AC AC WA - - /100", failing("3"): "AC AC AC AC WA 20/100"}, "--fail-fast")

	site.Write("p/data/secret/a/testdata.yaml", "grader_flags: avg\naccept_score: 20")
	again := site.Submit("rejudge", "old", "--problem", "p", "--only-changed").Exits(0)
	again.Says("the rules or the tests changed in secret/a", "80/100 -> 90/100", "keep 18 verdicts")
}

func TestASharedTestRunsOnce(t *testing.T) {
	site := packageSite(t, legacySubtasks)
	site.Write("clock.sh", "echo $$")
	outputs := map[string]string{}
	for _, r := range testkit.JSONLines[gotRecord](t, site.Output("grade", "p", "clock.sh", "--time-limit", "20s", "--format", "jsonl")) {
		outputs[r.Dataset] = r.Got
	}
	if outputs["secret/a/1"] != outputs["secret/b/1"] || outputs["secret/a/1"] == outputs["sample/0"] {
		t.Errorf("got %q", outputs)
	}
}

func TestLegacyDefaultsAndOldSettings(t *testing.T) {
	site := packageSite(t, numbered("secret/1", "secret/2", "secret/3").With(fileTree{"problem.yaml": "type: scoring"}))
	expectScores(t, site, map[string]string{failing("9"): "AC AC AC 3/3", failing("2"): "AC WA - 0/3"})
	site.Write("p/problem.yaml", "type: scoring\ngrading: {on_reject: grade, accept_score: 5, reject_score: 1}")
	site.Write("p/data/testdata.yaml", "grader_flags: always_accept")
	expectScores(t, site, map[string]string{failing("2"): "AC WA AC 11/15"})
}

// scoresAsTold writes the file and the score that the program names, and rejects a program that says no.
const scoresAsTold = `read file score; [ "$file" = ok ] && exit 42; [ "$file" = no ] && exit 43; echo "$score" > "$3/$file.txt"; exit 42`

func TestAValidatorsScoresAndACustomGrader(t *testing.T) {
	site := packageSite(t, numbered("secret/1", "secret/2").With(fileTree{
		"problem.yaml": "type: scoring\nvalidation: custom score", "output_validators/v/run": scoresAsTold,
	}))
	expectScores(t, site, map[string]string{"echo score 2.5": "AC AC 5/", "echo ok": "JE - /", "echo score many": "JE - /", "echo no": "WA - 0/"})

	site.Write("p/data/secret/testdata.yaml", "grading: custom\ngrader_flags: 10\non_reject: continue")
	site.Write("p/graders/g/run", `p=$1; while read verdict s; do [ "$s" = 13 ] && exit 1; p=$((p * s)); done; echo "AC $p"`)
	expectScores(t, site, map[string]string{"echo score 3": "AC AC 90/", "echo no": "WA WA 0/", "echo score 13": "AC JE /"})
}

func TestScoringByGroups(t *testing.T) {
	site := packageSite(t, numbered("sample/0", "secret/a/1", "secret/a/2", "secret/b/3", "secret/b/deep/4", "secret/c/5").With(fileTree{
		"problem.yaml": newFormat + "type: scoring", "output_validator/run": scoresAsTold,
		"data/secret/a/test_group.yaml": "max_score: 10",
		"data/secret/b/test_group.yaml": "max_score: 60\nscore_aggregation: sum\nrequire_pass: [sample, secret/a]",
		"data/secret/c/testdata.yaml":   "scoring: {score: 30, aggregation: min}",
	}))
	on := func(pattern, says string) string {
		return "read n; case $n in " + pattern + ") echo " + says + ";; *) echo ok;; esac"
	}
	expectScores(t, site, map[string]string{
		failing("9"): "AC AC AC AC AC AC 100/100", failing("4"): "AC AC AC AC WA AC 70/100",
		failing("1"): "AC WA AC - - AC 30/100", failing("0"): "WA AC AC - - AC 40/100",
		on("[035]", "score_multiplier 0.5"): "AC AC AC AC AC AC 70/100", on("3", "score 7"): "AC AC AC AC AC AC 77/100",
		on("3", "score 31"): "AC AC AC JE AC AC /100", on("2", "score 1"): "AC AC JE - - AC /100",
	})
}

func TestFaultsInScoringAreNamed(t *testing.T) {
	site := packageSite(t, numbered("secret/a/1", "secret/b/1"))
	site.Write("a.sh", "echo ok")
	for _, c := range []struct{ version, rules, want string }{
		{"", "\non_reject: stop", `line 2: expected break or continue, found "stop"`},
		{"", "range: 100", "line 1: expected a range of two numbers"},
		{"", "accept_score: 1,5", `line 1: expected a number, found "1,5"`},
		{"", "grading: custom", "line 1: grading is custom, and graders/ holds no program"},
		{newFormat, "require_pass: secret/b", "line 1: secret/b is no group with tests that comes before secret/a"},
		{newFormat, "score_aggregation: avg", "line 1: expected pass-fail or sum or min"},
	} {
		site.Write("p/problem.yaml", c.version+"type: scoring")
		site.Write("p/data/secret/a/testdata.yaml", c.rules)
		site.Submit("grade", "p", "a.sh", "--dry-run").Exits(2).Says("secret/a/testdata.yaml: " + c.want)
	}
}

func TestTheScoringExample(t *testing.T) {
	site := programSite(t, "python3")
	succeeds(t, os.CopyFS(site.Dir+"/p", os.DirFS("../../examples/packages/subtasks")))
	gradePrograms(site, "p", "p/submissions/partially_accepted", "--batch", "try").Exits(0)
	expectWords(t, site.Output("replay", "try", "--submission", "loop.py"), "secret/1-small AC 30/30 secret/2-large TLE 0/70")
}
