package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

const (
	shellLanguage  = "- {name: shell, extensions: [.sh], probe: [sh, -c, echo 1], run: ['{tool}', '{main}'], sample: echo ok}\n"
	absentLanguage = "- {name: absent, extensions: [.abs], install: the absent package, probe: [gradestream-absent], run: ['{tool}'], sample: ok}\n"
	muteLanguage   = "- {name: mute, extensions: [.mute], probe: [sh, -c, echo 1], run: ['{tool}', '{main}'], sample: exit 0}\n"
)

func useLanguages(site *testkit.Site, entries string) {
	site.Setenv("GRADESTREAM_LANGUAGE_FILE", site.Write("languages.yaml", entries))
}

func TestMissingToolchainIsJEAndTheRestAreGraded(t *testing.T) {
	site := programSite(t, "sh")
	useLanguages(site, strings.Replace(shellLanguage, "[sh,", "[/bin/sh,", 1))
	site.Setenv("PATH", t.TempDir())
	gradeClass(t, site, []handIn{
		{"a.java", inJava("class A", ""), "JE", "apt install default-jdk-headless"},
		{"b.sh", "echo x", "AC", ""},
		{"c.out", "x\n", "AC", ""},
	})
}

func TestWorkerTakesOnlyItsLanguages(t *testing.T) {
	site := programSite(t, "gcc")
	useLanguages(site, shellLanguage+absentLanguage)
	site.UseServer()
	site.Command("worker", "--languages", "absent").Exits(1).Says("the absent package")

	shell := site.StartWorker("--languages", "shell")
	grade := gradePrograms(site, rolling, site.Write("a.c", rightC), site.Write("b.sh", "echo x"), "--data", "x.in", "--format", "csv")
	grade.Start().Says("no live worker takes c;")
	shell.WaitEvent("task done")
	c := site.StartWorker("--languages", "c")
	if book := grade.Exits(0).Stdout.String(); strings.Count(book, ",AC,") != 2 {
		t.Errorf("got %s", book)
	}
	c.WaitEvent("task done")
	if done := len(shell.Events("task done")); done != 1 {
		t.Errorf("the shell worker did %d tasks", done)
	}
}

func TestBrokenToolchainIsJEInSubmitAndWaitedOutInAFleet(t *testing.T) {
	site := programSite(t, "sh")
	tools := filepath.Join(site.Dir, "tools")
	useLanguages(site, fmt.Sprintf(`- {name: wrapped, extensions: [.sh], probe: [sh, -c, echo 1], read: [%[1]q], sample: echo ok,
  compile: ['{tool}', '%[1]s/compile', '{main}'], run: ['{tool}', '%[1]s/run', '{main}']}`, tools))
	working := map[string]string{"compile": `sh -n "$1"`, "run": `. "./$1"`}
	for name, script := range working {
		site.Write("tools/"+name, script)
	}
	const broken = "echo a library is gone >&2; exit 1"
	for name, script := range working {
		site.Write("tools/"+name, broken)
		gradeClass(t, site, []handIn{{name + ".sh", "echo x", "JE", "a library is gone"}})
		site.Write("tools/"+name, script)
	}

	site.UseServer()
	worker := site.StartWorker("--languages", "wrapped")
	for name, script := range working {
		gradeClass(t, site, []handIn{{name + "-right.sh", "echo x", "AC", ""}, {name + "-typo.sh", "if", "CE", ""}, {name + "-fails.sh", "exit 1", "RTE", ""}})
		site.Write("tools/"+name, broken)
		grade := gradePrograms(site, rolling, site.Write(name+".sh", "echo x # "+name), "--data", "x.in", "--format", "csv")
		grade.Start().Says("no live worker takes wrapped;")
		site.Write("tools/"+name, script)
		if book := grade.Exits(0).Stdout.String(); !strings.Contains(book, ",AC,") {
			t.Errorf("with %s mended, got %s", name, book)
		}
	}
	if failed := worker.Says("a library is gone").Events("task failed"); len(failed) > 0 {
		t.Errorf("the toolchain used up attempts: %+v", failed)
	}
}

func TestDoctor(t *testing.T) {
	site := programSite(t, "sh")
	useLanguages(site, shellLanguage+absentLanguage+muteLanguage)
	for _, test := range []struct {
		languages, says string
		exit            int
	}{
		{"shell", "ok       shell: 1", 0},
		{"absent", "install the absent package", 1},
		{"mute", "FAILED   mute", 1},
	} {
		report := site.Command("worker", "doctor", "--languages", test.languages).Exits(test.exit).Stdout.String()
		protections, languages, _ := strings.Cut(report, "Languages:")
		if !strings.Contains(languages, test.says) || !strings.Contains(protections, "  ok  ") || strings.Contains(protections, "FAILED") {
			t.Errorf("%s: got\n%s", test.languages, report)
		}
	}
}

func TestVerdictsHoldWithFourSlotsToACore(t *testing.T) {
	site := programSite(t, "gcc", "javac")
	slots := 4 * min(runtime.GOMAXPROCS(0), 8)
	site.Setenv("GRADESTREAM_CONCURRENCY", strconv.Itoa(slots))
	var class []handIn
	for i := range slots {
		class = append(class,
			handIn{fmt.Sprintf("%d.c", i), inC("while (clock() < CLOCKS_PER_SEC * 3 / 10) for (volatile int i = 0; i < 99999; i++);"), "AC", ""},
			handIn{fmt.Sprintf("%d.java", i), inJava(fmt.Sprint("class A", i), ""), "AC", ""})
	}
	gradeClass(t, site, class)
}

// footprint is what a worker holds.
type footprint struct{ memoryKiB, descriptors, scratchFiles int }

func footprintOf(t *testing.T, worker *testkit.Process, scratch string) (f footprint) {
	t.Helper()
	proc := fmt.Sprint("/proc/", worker.Cmd.Process.Pid)
	status, _ := os.ReadFile(proc + "/status")
	_, memory, _ := strings.Cut(string(status), "RssAnon:")
	_, err := fmt.Sscan(memory, &f.memoryKiB)
	if err != nil {
		t.Fatal(err)
	}
	descriptors, err := os.ReadDir(proc + "/fd")
	if err != nil && !os.IsPermission(err) {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(scratch + "/*/*")
	f.descriptors, f.scratchFiles = len(descriptors), len(files)
	return f
}

func TestWorkerStaysFlat(t *testing.T) {
	site := programSite(t, "sh")
	useLanguages(site, shellLanguage)
	site.UseServer()
	scratch := t.TempDir()
	site.Setenv("TMPDIR", scratch)
	site.Setenv("GOGC", "25")
	site.Setenv("GRADESTREAM_CONCURRENCY", "4")
	worker := site.StartWorker("--languages", "shell")
	const perBatch = 200
	batches := 10
	if testing.Short() || testkit.Race {
		batches = 1
	}
	var first, last footprint
	for batch := range 1 + batches {
		class := make([]handIn, perBatch)
		for i := range class {
			class[i] = handIn{fmt.Sprint(i, ".sh"), fmt.Sprint("echo x # ", batch), "AC", ""}
			if i%20 == 0 {
				class[i].source, class[i].verdict = fmt.Sprint("exit 1 # ", batch), "RTE"
			}
		}
		gradeClass(t, site, class)
		last = footprintOf(t, worker, scratch)
		if batch == 0 {
			first = last
		}
	}
	t.Logf("from %+v to %+v", first, last)
	// The race detector's own memory grows with every goroutine.
	if last.descriptors > first.descriptors+8 || last.scratchFiles > first.scratchFiles+8 || !testkit.Race && last.memoryKiB > first.memoryKiB+12<<10 {
		t.Error("the worker grew")
	}
}

func TestAProgramIsCompiledOnce(t *testing.T) {
	site := programSite(t, "sh")
	useLanguages(site, `- {name: stamped, extensions: [.sh], probe: [sh, -c, echo 1], sample: echo ok,
  compile: ['{tool}', -c, 'echo echo $$ > {out}/stamp'], run: ['{tool}', '{out}/stamp']}`)
	records := runRecords(t, site, 0, rolling, site.Write("a.sh", ""), "--data", "x.in", "--data", site.Write("y.in", "1 0\ny\n"))
	if len(records) != 2 || records[0].Got == "" || records[0].Got != records[1].Got {
		t.Errorf("want one compiler's process id twice, got %+v", records)
	}
}

func TestPreparedCacheIsSharedButNotWritable(t *testing.T) {
	site := programSite(t, "sh")
	site.Setenv("GRADESTREAM_CACHE", t.TempDir())
	site.Setenv("GRADESTREAM_CONCURRENCY", "1")
	useLanguages(site, `- {name: cached, extensions: [.sh], probe: [sh, -c, echo 1], sample: echo ok,
  prepare: {when: wants, command: ['{tool}', -c, 'echo echo x > {cache}/library']},
  compile: ['{tool}', -c, 'echo echo spoilt > {cache}/library; cat {cache}/library > {out}/script; true'], run: ['{tool}', '{out}/script']}`)
	// The cache is made for the third that wants it, and a later command finds it.
	var verdicts []string
	for _, r := range runRecords(t, site, 0, rolling, site.Write("a.sh", "wants"), site.Write("b.sh", "wants"), site.Write("c.sh", "wants"), "--data", "x.in") {
		verdicts = append(verdicts, r.Verdict)
	}
	slices.Sort(verdicts)
	if strings.Join(verdicts, " ") != "AC WA WA" {
		t.Errorf("got %v, want one AC", verdicts)
	}
	gradeClass(t, site, []handIn{{"d.sh", "wants", "AC", ""}, {"e.sh", "", "WA", ""}})
}
