package runner

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/language"
	"gradestream/internal/sandbox"
	"gradestream/internal/testkit"
)

var testLimits = grading.Limits{Time: 10 * time.Second, Memory: 64 << 20, Output: 1 << 20, CompileTime: time.Minute, CompileMemory: 1 << 30}

type testRunner struct {
	*Runner
	t     *testing.T
	spool *blob.Spool
}

// newTestRunner knows the built-in languages, and those of a language file's text.
func newTestRunner(t *testing.T, languageFile string) *testRunner {
	t.Helper()
	testkit.Need(t, "gcc", "sh")
	t.Parallel()
	languages := language.BuiltIn()
	if languageFile != "" {
		path := filepath.Join(t.TempDir(), "languages.yaml")
		must(t, os.WriteFile(path, []byte(languageFile), 0o600))
		var err error
		languages, err = language.Load(path)
		must(t, err)
	}
	spool, err := blob.NewSpool()
	must(t, err)
	t.Cleanup(spool.Close)
	r := New(Options{Languages: languages, Cache: t.TempDir()})
	t.Cleanup(r.Close)
	return &testRunner{Runner: r, t: t, spool: spool}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *testRunner) tryBuild(lang, name, source string) (*Build, error) {
	content, err := r.spool.Add([]byte(source))
	must(r.t, err)
	program := &grading.Program{Language: lang, Files: []grading.SourceFile{{Path: name, Content: content}}}
	build, release, err := r.Build(r.t.Context(), program, r.spool, testLimits, false)
	r.t.Cleanup(release)
	return build, err
}

func (r *testRunner) buildC(source string) *Build {
	r.t.Helper()
	build, err := r.tryBuild("c", "a.c", source)
	must(r.t, err)
	return build
}

func (r *testRunner) run(build *Build, args ...string) (outcome Outcome, stdout string) {
	r.t.Helper()
	output, err := sandbox.Buffer()
	must(r.t, err)
	defer output.Close()
	outcome, err = build.Run(r.t.Context(), Job{Args: args, Stdout: output, Time: testLimits.Time, Memory: testLimits.Memory, Output: testLimits.Output})
	must(r.t, err)
	printed, err := io.ReadAll(io.NewSectionReader(output, 0, testLimits.Output))
	must(r.t, err)
	return outcome, string(printed)
}

func TestEqualProgramsShareABuild(t *testing.T) {
	r := newTestRunner(t, "")
	const echo = "#include <stdio.h>\nint main(int n, char **args) { puts(args[1]); }"
	build := r.buildC(echo)
	if r.buildC(echo) != build || r.buildC(echo+"\n") == build {
		t.Error("builds are not shared by their content")
	}
	if outcome, stdout := r.run(build, "a b"); !outcome.Succeeded() || stdout != "a b\n" {
		t.Errorf("the program %s and printed %q", outcome.Ending(), stdout)
	}
}

func TestAProgramThatDoesNotCompileIsNoError(t *testing.T) {
	r := newTestRunner(t, "")
	for source, want := range map[string]string{
		"int main() { return }":    "a.c:1:",
		"int f() { return 0; }":    "undefined reference to `main'",
		"int\u00a0main() { }":      "a.c:1: error: a no-break space",
		`#include "/etc/hostname"`: "/etc/hostname: ",
	} {
		if got := r.buildC(source).CompileError; !strings.Contains(got, want) || strings.Contains(got, scratchPrefix) {
			t.Errorf("%q: got %q, want %q and no path of ours", source, got, want)
		}
	}
}

func TestOutcomesSayHowARunEnded(t *testing.T) {
	r := newTestRunner(t, "")
	build := r.buildC(`#include <stdio.h>
#include <stdlib.h>
int main(int n, char **args) {
	if (*args[1] == 'a') abort();
	for (int i = 0; i < 5000; i++) fprintf(stderr, "line %d\n", i);
	return 3;
}`)
	for arg, want := range map[string]string{"abort": "was killed by SIGABRT (aborted)", "exit": "exited with code 3"} {
		if outcome, _ := r.run(build, arg); outcome.Ending() != want {
			t.Errorf("%s: the program %s", arg, outcome.Ending())
		}
	}
	outcome, _ := r.run(build, "exit")
	if got := outcome.Stderr; !strings.HasPrefix(got, "line 0\n") || !strings.HasSuffix(got, "line 4999") || len(got) > maxStderrText {
		t.Errorf("want both ends of standard error, got %q", got)
	}
}

func TestAHostsFaultIsAnError(t *testing.T) {
	r := newTestRunner(t, `
- {name: absent, extensions: [.a], probe: [gradestream-absent], run: ['{tool}'], sample: ok}
- {name: broken, extensions: [.b], probe: [sh, -c, echo 1], compile: ['{tool}', -c, 'echo no library; exit 1'], run: ['{tool}'], sample: ok}`)
	if _, err := r.tryBuild("absent", "x.a", ""); !Unable(err) {
		t.Errorf("without a toolchain: got %v", err)
	}
	if _, err := r.tryBuild("broken", "x.b", ""); err == nil || Unable(err) || !strings.Contains(err.Error(), "no library") {
		t.Errorf("with a broken toolchain: got %v", err)
	}
}

func TestDataIsWrittenOnceAndGoesWithTheRunner(t *testing.T) {
	r := newTestRunner(t, "")
	lost := errors.New("lost")
	file := func(content io.Reader) (string, error) {
		path, release, err := r.File(t.Context(), "key", func() (io.Reader, error) { return content, nil })
		release()
		return path, err
	}
	if _, err := file(iotest.ErrReader(lost)); !errors.Is(err, lost) {
		t.Errorf("a failed read gave %v", err)
	}
	_, err := file(strings.NewReader("first"))
	must(t, err)
	path, err := file(strings.NewReader("second"))
	must(t, err)
	if data, err := os.ReadFile(path); string(data) != "first" {
		t.Errorf("got %q, %v", data, err)
	}
	r.Close()
	if _, err := os.Stat(filepath.Dir(path)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the scratch space is left: %v", err)
	}
}
