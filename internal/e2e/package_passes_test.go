package e2e

import "testing"

// relay is a multi-pass package of one test. Its validator counts the passes in its feedback folder, and hands
// each answer back as the next input. It wants the input doubled, three times over.
func relay(settings, greeting string) fileTree {
	return fileTree{
		"problem.yaml": settings, "data/secret/1.in": "1\n", "data/secret/1.ans": "8\n",
		"output_validator/run": `read n < "$1"; ` + greeting + `read got
[ -e "$3/nextpass.in" ] && exit 1
echo "$n gave $got" >> "$3/judgemessage.txt"; printf x >> "$3/count"
case $got in
	both) echo 1 > "$3/nextpass.in"; exit 43;;
	again) echo 1 > "$3/nextpass.in"; exit 42;;
	$((2 * n))) ;;
	*) exit 43;;
esac
[ "$(cat "$3/count")" = xxx ] || echo $got > "$3/nextpass.in"
exit 42`,
	}
}

func TestMultiPass(t *testing.T) {
	const limits = "\nallow_file_writing: true\nlimits: {time_limit: 20, validation_passes: 3}"
	for name, files := range map[string]fileTree{
		"2025-09":     relay(newFormat+"type: multi-pass"+limits, ""),
		"interactive": relay(newFormat+"type: [multi-pass, interactive]"+limits, "echo $n; "),
		"DOMjudge":    relay("validation: custom multi-pass"+limits, ""),
	} {
		t.Run(name, func(t *testing.T) {
			gradePackage(t, packageSite(t, files), []handIn{
				{"right.sh", doubler, "AC", ""},
				{"finds-no-note.sh", "[ -e note ] && exit 1; echo 1 > note || exit 1; " + doubler, "AC", ""},
				{"wrong-later.sh", "read n; echo 2", "WA", "pass 2: 1 gave 2\n2 gave 2"},
				{"fails-later.sh", "read n; echo $((2 * n)); [ $n = 1 ]", "RTE", "pass 2: "},
				{"endless.sh", "echo again", "JE", "more than the 3 passes"},
				{"both.sh", "echo both", "JE", "does not end with 42"},
			})
		})
	}
}

func TestMultiPassTakesNoAnswerFile(t *testing.T) {
	site := packageSite(t, relay(newFormat+"type: multi-pass\nlimits: {time_limit: 20}", ""))
	site.Write("1.out", "2\n")
	wantTexts(t, site.Submit("grade", "p", "1.out").Exits(3).Stdout.String(), "UNGRADED")
}

func TestInteractorsClosedOutputIsTheProgramsEndOfFile(t *testing.T) {
	files := interactive(`exec >&-; read got; [ "$got" = 42 ] && exit 42; exit 43`)
	files["problem.yaml"] = newFormat + "type: interactive\nlimits: {time_limit: 20}"
	gradePackage(t, packageSite(t, files), []handIn{
		{"reads-all.sh", "while read n; do last=$n; done; echo $((2 * last))", "AC", ""},
		{"fails.sh", "while read n; do :; done; exit 1", "RTE", ""},
	})
}

func TestSubmitAnswer(t *testing.T) {
	site := packageSite(t, doubling.With(fileTree{
		"problem.yaml":                        newFormat + "type: pass-fail submit-answer",
		"submissions/accepted/a/sample/1.ans": "2\n", "submissions/accepted/a/secret/1.ans": "42\n",
		"submissions/wrong_answer/b/sample/1.out": "2\n", "submissions/wrong_answer/b/secret/1.out": "24\n",
		"submissions/accepted/program.sh": doubler,
	}))
	wantTexts(t, site.Output("verify", "p", "--batch", "v"), "3 promises: 3 kept, 0 broken")
	wantTexts(t, site.Output("rejudge", "v", "--format", "csv"), "accepted/a", "wrong_answer/b", "accepted/program.sh")
	// Answers count beside the program that made them, and in a class of programs.
	gradePackage(t, site, []handIn{
		{"ana/solve.sh", "exit 1", "AC AC", ""}, {"ana/sample/1.txt", "2", "AC AC", ""}, {"ana/secret/1.txt", "42", "AC AC", ""},
		{"ben/secret/1.out", "42", "WA AC", "no answer file"}, {"chi.sh", doubler, "AC AC", ""}, {"dan.sh", "echo 2", "AC WA", ""},
	})
}
