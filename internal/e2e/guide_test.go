package e2e

import (
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The guide's sh blocks run in order, and a text block is the output of the one before it.
func TestTheGuideWorksAsWritten(t *testing.T) {
	site := programSite(t, "gcc", "python3")
	guide, err := os.ReadFile("../../docs/guide.md")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(site.Dir, os.DirFS("../../examples/homework")); err != nil {
		t.Fatal(err)
	}
	var output string
	for _, block := range regexp.MustCompile("(?s)```(sh|text)\n(.*?)```").FindAllStringSubmatch(string(guide), -1) {
		if block[1] == "text" {
			if output != block[2] {
				t.Errorf("the guide shows\n%s\nand the command printed\n%s", block[2], output)
			}
			continue
		}
		for line := range strings.Lines(block[2]) {
			var stderr strings.Builder
			shell := exec.CommandContext(t.Context(), "sh", "-c", line)
			shell.Dir, shell.Env, shell.Stderr = site.Dir, site.Env, &stderr
			printed, _ := shell.Output()
			// Some rows are UNGRADED.
			if code := shell.ProcessState.ExitCode(); !slices.Contains([]int{0, 3}, code) {
				t.Fatalf("%sexited with %d:\n%s", line, code, &stderr)
			}
			output = string(printed)
		}
	}
	expectWords(t, readFile(t, site.Dir+"/report.html"), "<html", "secret/large")
	feedback := filesOfZip(t, site.Dir+"/feedback.zip")
	if len(feedback) != 5 {
		t.Errorf("got feedback for %v", slices.Collect(maps.Keys(feedback)))
	}
	expectWords(t, feedback["Student É_105_assignsubmission_file/feedback.txt"],
		"Total: 6/10 points", "secret/negative WA, wrong answer", "input: | 3 9 4 expected output: | 9 your output: | 3")
	expectWords(t, feedback["Student C_103_assignsubmission_file/feedback.txt"], "max: not handed in, 0/4 points")
}
