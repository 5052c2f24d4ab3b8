package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

// solved is a package with nothing wrong.
var solved = doubling.With(fileTree{"submissions/accepted/a.sh": doubler})

const (
	positiveOnly = `read n; [ "$n" -gt 0 ] && [ "$n" -le "${1:-99}" ] && exit 42; echo out of range >&2; exit 43`
	sameAsAnswer = `[ "$(cat)" = "$(cat "$2")" ] && exit 42; exit 43`
)

// verification is what verify should make of some changes to a package.
type verification struct {
	name  string
	files fileTree
	exit  int
	says  []string
}

func verifyEach(t *testing.T, base fileTree, tests []verification) {
	t.Helper()
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			site := packageSite(t, base.With(test.files))
			report := site.Submit("verify", "p", "--batch", "v").Exits(test.exit).Stdout.String()
			wantTexts(t, report, test.says...)
			testkit.SameText(t, site.Submit("replay", "v").Exits(test.exit).Stdout.String(), report)
		})
	}
}

func TestVerifyKeepsOnlyWhatItChecked(t *testing.T) {
	const expectations = "submissions/submissions.yaml"
	verifyEach(t, doubling, []verification{
		{"no accepted solution runs", fileTree{"submissions/accepted/a.abs": "", "submissions/wrong_answer/a.sh": "echo 0"}, 3,
			[]string{"no accepted solution was run", "1 kept, 0 broken; 1 more not run"}},
	})
	samples := fileTree{"problem.yaml": doubling["problem.yaml"], "data/sample/1.in": "1\n", "data/sample/1.ans": "2\n"}
	verifyEach(t, samples, []verification{{"only samples", fileTree{"submissions/accepted/a.sh": doubler}, 3, []string{"data/secret holds no test"}}})
	verifyEach(t, solved, []verification{
		{"other folder", fileTree{"submissions/ideas/a.sh": doubler}, 0, []string{"NOT CHECKED: submissions/ideas promises nothing", "1 kept, 0 broken, 1 not checked"}},
		{"slips", fileTree{
			"submissions/acepted/a.sh": doubler, "submissions/accepted/b.sh": doubler, "submissions/accepted/c.sh": doubler,
			expectations: "accepted/a.sh: {secret/9: {required: [WA]}}\naccepted/b.sh: {permited: [WA]}\naccepted/c.sh: {score: 1}\naccepted/z.sh: {}",
		}, 3, []string{
			"is it meant to be accepted?", "secret/9 of accepted/a.sh matches no test", "line 2: the key permited", "a score, and the problem has none",
			"accepted/z.sh matches no submission", "0 kept, 0 broken, 4 not checked",
		}},
		{"entrypoint and tags", fileTree{
			"submissions/accepted/b/main.sh": "exit 1", "submissions/accepted/b/go.sh": doubler,
			"submissions/other/lost.sh":     "# @EXPECTED_RESULTS@: COMPILER-ERROR",
			"submissions/wrong_answer/a.sh": "echo 0 # @EXPECTED_RESULTS@: CORRECT",
			expectations:                    "accepted/b: {entrypoint: go.sh}\nother: {entrypoint: absent.sh}",
		}, 0, []string{"4 kept, 0 broken", "@EXPECTED_RESULTS@ is ignored"}},
		{"compiles after all", fileTree{"submissions/compiler_error/a.sh": doubler}, 3, []string{"BROKEN: no test is CE"}},
		{"messages", fileTree{
			"output_validator/run":      `printf '%2000s seen %s' . "$(cat "$1")" > "$3/judgemessage.txt"; ` + sameAsAnswer,
			"submissions/accepted/b.sh": doubler,
			expectations:                "accepted/a.sh: {message: seen 21}\naccepted/b.sh: {sample: {message: seen 21}}",
		}, 3, []string{`BROKEN: no judge message holds "seen 21"`, "1 kept, 1 broken"}},
	})
}

func TestVerifyTriesTheValidators(t *testing.T) {
	verifyEach(t, solved, []verification{
		{"sound", fileTree{
			"input_validators/v.sh": positiveOnly, "input_validators/w/build": "echo 'exit 42' > run", "output_validator/run": sameAsAnswer,
			"data/secret/2.in": "21\n", "data/secret/2.ans": "42\n", "data/invalid_input/zero.in": "0\n",
			"data/invalid_output/a.in": "1\n", "data/invalid_output/a.ans": "2\n", "data/invalid_output/a.out": "3\n",
		}, 0, []string{"v.sh takes 2 distinct inputs", "6 checks passed, 0 faults, 0 warnings, 0 not checked"}},
		{"inputs", fileTree{
			"input_validators/v.sh": positiveOnly, "data/secret/test_group.yaml": "input_validator_args: {v: ['20']}", "data/invalid_input/fine.in": "5\n",
		}, 3, []string{"secret/1.in is not valid: input_validators/v.sh exited with code 43: out of range", "fine.in is rejected by no input validator", "2 faults"}},
		{"validators that cannot run", fileTree{
			"input_validators/v.sh": "exit 42", "input_validators/g.ctd": "INT(1,9)", "input_validators/x.abs": "", "data/invalid_input/zero.in": "0\n",
		}, 0, []string{"g.ctd was NOT run", "x.abs was NOT run", "0 faults, 0 warnings, 3 not checked"}},
		{"takes anything", fileTree{
			"output_validator/run": "exit 42", "data/invalid_output/a.in": "1\n", "data/invalid_output/a.ans": "2\n", "data/invalid_output/a.out": "3\n",
		}, 3, []string{"accepts an empty output on every test", "accepts invalid_output/a.out", "1 fault, 4 warnings"}},
		{"crashes on junk", fileTree{"output_validator/run": `read n || exit 1; [ "$n" = "$(cat "$2")" ] && exit 42; exit 43`}, 0,
			[]string{"given an empty output for sample/1, the problem's validator exited with code 1", "1 kept"}},
		{"wrong answers", fileTree{
			"output_validator/run": `[ "$(cat)" = $((2 * $(cat "$1"))) ] && exit 42; exit 43`, "data/sample/1.ans": "3\n", "data/secret/1.ans": "hint\n",
		}, 3, []string{"FAULTS: the output validator rejects the jury's answer to sample/1", "Warnings: the output validator rejects the jury's answer to secret/1"}},
	})
}

func TestVerifyHoldsScoresToTheirPromises(t *testing.T) {
	const onlySmall = `read n; [ $n -lt 9 ] && echo $((2 * n)); exit 0`
	groups := fileTree{
		"data/secret/a/1.in": "1\n", "data/secret/a/1.ans": "2\n", "data/secret/b/1.in": "21\n", "data/secret/b/1.ans": "42\n",
		"submissions/accepted/a.sh": doubler, ".timelimit": "20",
	}
	legacy := groups.With(fileTree{
		"problem.yaml": "type: scoring", "data/testdata.yaml": "on_reject: continue\nrange: 0 100\naccept_score: 50",
		"data/secret/testdata.yaml": "grader_flags: accept_if_any_accepted",
	})
	verifyEach(t, legacy, []verification{
		{"kept", fileTree{"submissions/partially_accepted/a.sh": onlySmall + " # @EXPECTED_GRADES@ AC WA", "submissions/wrong_answer/a.sh": "echo 0"}, 0,
			[]string{"SCORE", " 50 ", "3 kept, 0 broken"}},
		{"broken", fileTree{
			"submissions/accepted/b.sh": onlySmall, "submissions/wrong_answer/a.sh": onlySmall, "submissions/partially_accepted/all.sh": doubler,
			"submissions/partially_accepted/none.sh": "echo 0", "submissions/partially_accepted/tag.sh": onlySmall + " # @EXPECTED_GRADES@ AC TLE",
		}, 3, []string{"it scores 50; WA on secret/b/1", "the whole is AC, not WA", "it earns the full score", "the whole is WA", "secret/b is WA, not TLE", "1 kept, 5 broken"}},
		{"range", fileTree{"data/secret/a/testdata.yaml": "range: 0 40"}, 3, []string{"secret/a scores 50, and its range ends at 40"}},
	})
	verifyEach(t, groups, []verification{{"promised scores", fileTree{
		"problem.yaml": newFormat + "type: scoring", "data/secret/a/test_group.yaml": "max_score: 30", "data/secret/b/test_group.yaml": "max_score: 70",
		"submissions/some/a.sh": onlySmall, "submissions/some/b.sh": onlySmall,
		"submissions/submissions.yaml": "some/a.sh: {score: [20, 30], secret/b: {score: 0}}\nsome/b.sh: {secret/*: {score: 30}}",
	}, 3, []string{"secret/b scores 0, not 30", "2 kept, 1 broken"}}})
}

// spin takes at least some CPU time, however busy the machine is.
func spin(seconds string) string {
	return "import time\nwhile time.process_time() < " + seconds + ": pass\n"
}

func TestAWrongSolutionBoundsTheLimitUnlessItOptsOut(t *testing.T) {
	site := packageSite(t, solved.With(fileTree{
		"problem.yaml": newFormat + "limits: {time_multipliers: {ac_to_time_limit: 20}}", "submissions/wrong_answer/slow.py": spin("0.3"),
	}), "python3")
	wantTexts(t, site.Output("verify", "p"), "inferred: wrong_answer/slow.py took", "2 kept")
	site.Write("p/submissions/submissions.yaml", "wrong_answer: {use_for_time_limit: false}")
	wantTexts(t, site.Output("verify", "p", "--submission", "accepted"), "inferred: accepted/a.sh took")
}

func TestThinMarginsAreWarnedOf(t *testing.T) {
	// The margins are huge, so that no speed of the machine changes the outcome.
	site := packageSite(t, doubling.With(fileTree{
		"problem.yaml":                            newFormat + "limits: {time_limit: 0.5, time_multipliers: {ac_to_time_limit: 1000, time_limit_to_tle: 50}}",
		"submissions/accepted/a.py":               "print(2 * int(input()))",
		"submissions/time_limit_exceeded/near.py": "n = int(input())\n" + spin("0.7 * (n > 1)") + "print(2 * n)",
	}), "python3")
	wantTexts(t, site.Output("verify", "p"), "accepted/a.py is close to the time limit", "near.py is only just too slow", "2 kept", "0 faults")
}

func TestVerifyTakesAContest(t *testing.T) {
	site := packageSite(t, solved)
	for folder, files := range map[string]fileTree{
		"day1/good": solved.With(fileTree{"input_validators/v.sh": positiveOnly}), "day1/torn": solved.With(fileTree{"problem.yaml": "["}),
		"day1/idle": doubling.With(fileTree{"submissions/accepted/a.abs": ""}), "day2/good": solved,
	} {
		files.Write(t, filepath.Join(site.Dir, "c", folder))
	}
	site.Write("c/day2/zipped.zip", solved.With(fileTree{"submissions/accepted/a.sh": "echo 0"}).Zip(t))
	site.UseServer()
	site.StartWorker("--languages", "shell")
	site.Setenv("GRADESTREAM_LANGUAGE_FILE", site.Write("fewer.yaml", shellLanguage))
	report := site.Submit("verify", "c", "--batch", "v").Exits(3).Stdout.String()
	wantTexts(t, report, "c/day1/good: input_validators/v.sh takes", "c/day1/torn: not verified", "c/day1/idle: not verified", "3 promises: 2 kept, 1 broken")
	page := site.Submit("replay", "v", "--format", "html").Exits(3).Stdout.String()
	wantTexts(t, page, `"promises":{"broken":1,"kept":2}`, `"faults":["c/day1/idle: not verified`)
	if book := site.Submit("replay", "v", "--format", "csv").Exits(3).Stdout.String(); strings.Count(book, "\n") != 4 {
		t.Errorf("want a header and a row for each of 3 submissions, got:\n%s", book)
	}
	wantTexts(t, site.Submit("replay", "v", "--format", "jsonl").Exits(3).Stdout.String(), `"submission":"check: input_validators/v.sh`)
	site.Submit("rejudge", "v").Exits(0)

	wantTexts(t, site.Output("verify", "p", "c/day2", "--submission", "good/accepted/a.sh"), "1 promise: 1 kept", "--submission leaves them out")
	site.Submit("verify", "p", "--submission", "b.sh").Exits(2).Says(`no submission is named "b.sh"`)
	site.Submit("verify", "c/day1/torn", "c/day1/idle").Exits(3).Says("none of the packages could be verified")
}

func TestVerifyMissesNothingThatWasPassedOver(t *testing.T) {
	groups := numbered("secret/a/1", "secret/b/2", "secret/c/3").With(fileTree{"submissions/accepted/a.sh": "echo ok"})
	verifyEach(t, groups, []verification{
		{"a skipped group", fileTree{
			"problem.yaml": newFormat + "type: scoring\nlimits: {time_limit: 20}", "data/secret/b/test_group.yaml": "require_pass: secret/a",
			"submissions/wrong_answer/w.sh": failing("1"), "submissions/submissions.yaml": "wrong_answer/w.sh:\n  secret/{b,c}: {permitted: [AC]}",
		}, 3, []string{"WA 33.3333", "BROKEN: SKIPPED on secret/b/2"}},
		{"a forgotten accept_score", fileTree{
			"problem.yaml": "type: scoring\nlimits: {time_limit: 20}", "data/testdata.yaml": "range: 0 100", "submissions/partially_accepted/p.sh": "echo ok",
		}, 3, []string{"scores 3 where the full score is 100", "BROKEN: it passes every test"}},
		{"an ignored name", fileTree{"problem.yaml": "limits: {time_limit: 20}", "submissions/accepted/dp+greedy.sh": "echo no"}, 0,
			[]string{"dp+greedy.sh: the format ignores such a name"}},
		{"a message on answers", fileTree{
			"problem.yaml": newFormat + "type: submit-answer\nlimits: {time_limit: 20}", "output_validator/run": `[ "$(cat)" = ok ] || exit 43; echo good > "$3/judgemessage.txt"; exit 42`,
			"submissions/accepted/b/1.out": "ok", "submissions/accepted/b/2.out": "ok", "submissions/accepted/b/3.out": "ok",
			"submissions/submissions.yaml": "accepted: {message: good}",
		}, 0, []string{"2 kept"}},
	})
}

func TestAFolderOfAnswersIsOnePersons(t *testing.T) {
	site := packageSite(t, numbered("sample/0", "secret/a/1", "secret/b/2"))
	fileTree{"sample/0.out": "ok", "secret/a/1.out": "ok", "secret/b/2.out": "ok"}.Write(t, site.Dir+"/class/ana")
	for _, given := range []string{"class", "class/ana"} {
		expectMarks(t, site.Output("grade", "p", given, "--format", "csv"), "ana p AC 3/3 100")
	}
}

func TestAPackageMayLinkToItsContestsFiles(t *testing.T) {
	site := packageSite(t, solved)
	site.Remove("p/data/secret/1.ans")
	for target, exit := range map[string]int{"common/1.ans": 0, ".git/config": 2} {
		site.Write(target, doubling["data/secret/1.ans"])
		succeeds(t, os.Symlink("../../../"+target, site.Dir+"/p/data/secret/1.ans"))
		site.Submit("verify", "p").Exits(2).Says("a link that leaves")
		site.Write("contest.yaml", "")
		site.Submit("verify", "p").Exits(exit)
		site.Remove("contest.yaml")
		site.Remove("p/data/secret/1.ans")
	}
}
