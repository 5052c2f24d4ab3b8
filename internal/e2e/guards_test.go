//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gradestream/internal/testkit"
)

// guardedSite has a package, a right answer to it, and a pipe and a device under several names.
func guardedSite(t *testing.T) *testkit.Site {
	t.Helper()
	site := newSite(t)
	site.Write("p/problem.yaml", "limits: {time_limit: 1}\n")
	site.Write("p/data/secret/1.in", "1\n")
	site.Write("p/data/secret/1.ans", "1\n")
	site.Write("p/submissions/accepted/a.py", "print(1)\n")
	site.Write("a.out", "1\n")
	for _, extension := range []string{"", ".zip", ".c", ".txt", ".jsonl"} {
		succeeds(t, syscall.Mkfifo(filepath.Join(site.Dir, "pipe"+extension), 0o600))
		succeeds(t, os.Symlink("/dev/zero", filepath.Join(site.Dir, "zero"+extension)))
	}
	return site
}

func TestPipesAndDevicesAreRefusedWhereTheyCannotServe(t *testing.T) {
	site := guardedSite(t)
	for command, says := range map[string]string{
		"grade pipe a.out":                   "pipe: expected a folder or a zip",
		"grade pipe.zip a.out":               "pipe.zip: expected a folder or a zip",
		"grade zero.zip a.out":               "zero.zip: expected a folder or a zip",
		"verify pipe.zip":                    "pipe.zip: expected a folder or a zip",
		"grade p a.out --data pipe.zip":      "pipe.zip: expected a folder or a zip",
		"grade p pipe.zip":                   "pipe.zip: expected a folder or a zip",
		"grade p zero":                       "zero: expected a file or a pipe, found a device",
		"grade p zero.c":                     "zero.c: expected a file or a pipe, found a device",
		"grade p zero.jsonl":                 "zero.jsonl: expected a file or a pipe, found a device",
		"solve rolling-table zero":           "zero: expected a file or a pipe, found a device",
		"solve rolling-table /dev/null":      "the file is empty",
		"grade p a.out --language-file zero": "zero: larger than the limit of 1 MiB",
	} {
		site.Submit(strings.Fields(command)...).Exits(2).Says(says)
	}
}

func TestPipesServeWhereAFileIsReadOnce(t *testing.T) {
	site := guardedSite(t)
	for _, test := range []struct {
		pipe, content, command string
		exit                   int
		says                   string
	}{
		{"pipe", oneCell, "solve rolling-table pipe", 0, "x\n"},
		{"pipe.txt", "1\n", "grade p pipe.txt", 0, "AC"},
		{"pipe.c", "int main(void) {}", "grade p pipe.c --dry-run", 0, "pipe.c"},
		{"pipe.jsonl", `{"id":"ana","language":"c","source":""}`, "grade p pipe.jsonl --dry-run", 0, "ana"},
		{"pipe", `{"id":"ben","language":"c","source":""}`, "grade p pipe --dry-run", 0, "ben"},
		{"pipe", shellLanguage, "grade p a.out --language shell --language-file pipe --dry-run", 0, "shell"},
		{"pipe.txt", "print(1)", "grade p pipe.txt --language python", 2, "a pipe can be read only once"},
	} {
		command := site.Submit(strings.Fields(test.command)...).Start()
		succeeds(t, os.WriteFile(filepath.Join(site.Dir, test.pipe), []byte(test.content), 0o600))
		if command.Exits(test.exit); !strings.Contains(command.Stdout.String()+command.Stderr.String(), test.says) {
			t.Errorf("%s: want %q, got %s%s", test.command, test.says, &command.Stdout, &command.Stderr)
		}
	}
}

func TestEveryYAMLFileIsGuarded(t *testing.T) {
	repeated := strings.Repeat("a: 1\n", 5000)
	aliases := "a0: &a0 [x, x]\n"
	for i := range 30 {
		aliases += fmt.Sprintf("a%d: &a%d [*a%d, *a%[3]d]\n", i+1, i+1, i)
	}
	site := guardedSite(t)
	for _, name := range []string{"p/problem.yaml", "p/data/testdata.yaml", "p/data/secret/test_group.yaml", "p/data/secret/1.yaml", "p/submissions/submissions.yaml", "l.yaml"} {
		args := []string{"verify", "p"}
		if name == "l.yaml" {
			args = append(args, "--language-file", name)
		}
		site.Write(name, repeated)
		site.Submit(args...).Exits(2).Says(name + `: line 2: mapping key "a" already defined at line 1`)
		site.Write(name, aliases)
		site.Submit(args...).Exits(2).Says(name + ": line 15: with the alias *a13 written out")
		site.Remove(name)
		site.Write("p/problem.yaml", "limits: {time_limit: 1}\n")
	}

	site.Write("p/problem.yaml", "constants: {a: "+strings.Repeat("x", 500_000)+"}\n")
	site.Write("p/data/testdata.yaml", strings.Repeat("{{a}}", 100_000))
	site.Submit("verify", "p").Exits(2).Says("testdata.yaml: the package's constants add more")
}
