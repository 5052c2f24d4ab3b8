// Package e2e tests submit and worker as users run them: installed, as processes, in another folder.
package e2e

import (
	"errors"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gradestream/internal/testkit"
)

const (
	rolling = "rolling-table"
	poker   = "poker-shuffle"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// newSite gives the test a site and lets it run beside the others.
func newSite(t *testing.T) *testkit.Site {
	t.Helper()
	t.Parallel()
	return testkit.NewSite(t)
}

// record is a line of `--format jsonl`, declared here so that a renamed field fails the tests.
type record struct {
	Batch, Problem, Submission, Dataset string
	Case                                int
	Verdict, Message                    string
	Output, Input, Expected, Got        string
	Cursor                              string
}

func TestScripts(t *testing.T) {
	t.Parallel()
	bin := testkit.Bin(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, testkit.CleanEnv(bin, t.TempDir())...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is exec for a command that must end with a given code: exits CODE PROGRAM [ARG...].
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exited with %d, want %s", code, args[0])
	}
}
