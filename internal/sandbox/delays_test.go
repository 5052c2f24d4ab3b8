//go:build linux && (amd64 || arm64)

package sandbox

import (
	"bytes"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

func TestActAsStutteringWorker(t *testing.T) {
	path := os.Getenv("SANDBOX_TEST_PROGRAM")
	if path == "" {
		t.Skip("only other tests start it")
	}
	got := outcomeOf(t, Spec{Path: path, Args: []string{"main"}, Read: systemFolders, Spawn: true, Stdout: buffer(t, ""),
		Limits: Limits{Wall: must(time.ParseDuration(os.Getenv("SANDBOX_TEST_WALL")))}})
	want := Limit(os.Getenv("SANDBOX_TEST_LIMIT"))
	if got.Exceeded != want || got.Succeeded() != (want == "") {
		t.Errorf("exceeded %q with exit code %d, CPU %s and wall %s", got.Exceeded, got.ExitCode, got.CPU, got.Wall)
	}
}

// The worker gets about a millisecond in twenty, as on a crowded machine, while its program has a CPU to itself.
func TestAStutteringWorkerChangesNoVerdict(t *testing.T) {
	for _, c := range []struct {
		name, body, wall string
		want             Limit
	}{
		{"large writes to stderr", `for (int i = 0; i < 999; i++) write(2, block, sizeof block);`, "200ms", ""},
		{"writes that half fill their pages", `for (int i = 0; i < 20000; i++) write(2, block, 2049);`, "200ms", ""},
		{"threads", `for (int i = 0; i < 200; i++) { pthread_create(&thread, 0, (void *)getpid, 0); pthread_join(thread, 0); }`, "200ms", ""},
		{"signals", `signal(SIGUSR1, SIG_IGN); for (int i = 0; i < 999; i++) raise(SIGUSR1);`, "200ms", ""},
		{"files", `for (int i = 0; i < 999; i++) close(creat("/dev/null", 0));`, "200ms", ""},
		{"endless stderr", `for (;;) write(2, block, sizeof block);`, "30ms", Wall},
		{"sleep", `pause();`, "200ms", Wall},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			var output bytes.Buffer
			worker := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.run=^TestActAsStutteringWorker$", "-test.timeout=1m")
			worker.Env = []string{"SANDBOX_TEST_PROGRAM=" + program(t, c.body).Path,
				"SANDBOX_TEST_WALL=" + c.wall, "SANDBOX_TEST_LIMIT=" + string(c.want)}
			worker.Stdout, worker.Stderr = &output, &output
			if err := worker.Start(); err != nil {
				t.Fatal(err)
			}
			go stutter(worker.Process)
			if err := worker.Wait(); err != nil {
				t.Errorf("%v: %s", err, &output)
			}
		})
	}
}

func stutter(process *os.Process) {
	for process.Signal(syscall.SIGSTOP) == nil {
		time.Sleep(20 * time.Millisecond)
		_ = process.Signal(syscall.SIGCONT)
		time.Sleep(time.Millisecond)
	}
}

func TestSleepingBetweenWaitsForTheWorkerStillCounts(t *testing.T) {
	for name, wait := range map[string]string{
		"signals": `raise(SIGCHLD);`,
		"stderr":  `for (int j = 0; j < 20; j++) write(2, block, sizeof block);`,
	} {
		spec := program(t, `for (int i = 0; i < 400; i++) { usleep(15000); `+wait+`}`)
		spec.Stdout, spec.Limits.Wall = buffer(t, ""), 100*time.Millisecond
		if got := outcomeOf(t, spec); got.Exceeded != Wall {
			t.Errorf("%s: exceeded %q with wall %s", name, got.Exceeded, got.Wall)
		}
	}
}
