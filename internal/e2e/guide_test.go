package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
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
	if err := os.CopyFS(site.Dir, os.DirFS("../../examples/course")); err != nil {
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
			// One student is UNGRADED.
			if code := shell.ProcessState.ExitCode(); !slices.Contains([]int{0, 3}, code) {
				t.Fatalf("%sexited with %d:\n%s", line, code, &stderr)
			}
			output = string(printed)
		}
	}
	for file, wants := range map[string][]string{
		"gradebook.csv": {"\nStudent É,tests,AC,3,3,100,", "\nStudent B,tests,WA,2,3,", "\nStudent D,tests,UNGRADED,0,3,"},
		"report.html":   {"<html", "3-large"},
	} {
		content, err := os.ReadFile(filepath.Join(site.Dir, file))
		for _, want := range wants {
			if err != nil || !strings.Contains(string(content), want) {
				t.Errorf("%s lacks %q: %v\n%.1000s", file, want, err, content)
			}
		}
	}
}
