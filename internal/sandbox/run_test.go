//go:build linux && (amd64 || arm64)

package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

const announce = `printf("%d\n", getpid()); fflush(stdout); sleep(30);`

// start runs a program that announces itself, and returns its pid and what Run will return.
func start(ctx context.Context, t *testing.T) (int, <-chan error) {
	t.Helper()
	s, spec := sandboxFor(t), program(t, announce)
	reader, writer := pipe(t)
	spec.Stdout = writer
	ended := make(chan error, 1)
	go func() {
		_, err := s.Run(ctx, spec)
		writer.Close()
		ended <- err
	}()
	var pid int
	must(fmt.Fscan(reader, &pid))
	return pid, ended
}

func pipe(t *testing.T) (reader, writer *os.File) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { reader.Close(); writer.Close() })
	return reader, writer
}

func TestCancelEndsTheRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	pid, ended := start(ctx, t)
	if score := string(must(os.ReadFile(procPath(pid, "oom_score_adj")))); score != "1000\n" {
		t.Errorf("oom_score_adj is %q", score)
	}
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func TestKillFromOutsideIsAnError(t *testing.T) {
	pid, ended := start(t.Context(), t)
	_ = unix.Kill(pid, unix.SIGKILL)
	if err := <-ended; err == nil || !strings.Contains(err.Error(), "from outside") {
		t.Fatal(err)
	}
}

func TestGuards(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	other, ended := start(ctx, t)
	defer func() {
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("the other run was disturbed: %v", err)
		}
	}()
	spec := program(t, `int other = atoi(argv[1]); struct rlimit limit;
		CHECK(kill(other, 0) && errno == EPERM)
		CHECK(kill(-other, 0) && errno == EPERM)
		CHECK(syscall(SYS_tgkill, other, other, 0) && errno == EPERM)
		CHECK(prlimit(other, RLIMIT_NOFILE, 0, &limit) && errno == EPERM)
		CHECK(fcntl(2, F_SETOWN, other) && errno == EPERM)
		sprintf(block, "/proc/%d/environ", other);
		CHECK(open(block, O_RDONLY) < 0 && errno == EACCES)
		CHECK(open(argv[2], O_RDONLY) >= 0)
		CHECK(open(argv[2], O_RDONLY | O_TRUNC) < 0 && open(argv[2], O_WRONLY) < 0 && link(argv[2], "l") && symlink(argv[2], "s"))
		CHECK(setpgid(0, 0) && fork() < 0 && execv(argv[3], argv) && errno == EPERM)
		CHECK(memfd_create("", 0) < 0 && mmap(0, 4096, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
		CHECK(open("/dev/null", O_RDWR | O_TRUNC) >= 0 && open("/dev/zero", 0) >= 0 && open("/dev/urandom", 0) >= 0)
		CHECK(!getenv("PATH"))`)
	readable := filepath.Join(t.TempDir(), "readable")
	must(os.Create(readable)).Close()
	spec.Args = append(spec.Args, strconv.Itoa(other), readable, "/bin/true")
	spec.Read = append([]string{readable, readable + "-missing"}, systemFolders...)
	for _, abi := range []int{1, newestABI} {
		if err := succeeded(must(newUpTo(abi)).Run(t.Context(), spec)); err != nil {
			t.Errorf("ABI %d: %v", abi, err)
		}
	}
}

func TestStreamsReopenButStdinStaysIntact(t *testing.T) {
	spec := program(t, `int n; CHECK(write(0, "x", 1) < 0 && open("/dev/stdin", O_WRONLY) < 0)
		CHECK(freopen("/dev/stdin", "r", stdin) && freopen("/dev/stdout", "w", stdout))
		scanf("%d", &n); printf("%d", 2 * n);`)
	named := func(text string) *os.File {
		file := must(os.CreateTemp(t.TempDir(), ""))
		t.Cleanup(func() { file.Close() })
		must(file.WriteAt([]byte(text), 0))
		return file
	}
	for _, files := range [][2]*os.File{{buffer(t, "21"), buffer(t, "")}, {named("21"), named("")}} {
		spec.Stdin, spec.Stdout = files[0], files[1]
		mustSucceed(t, spec)
		if got := string(must(io.ReadAll(spec.Stdout))); got != "42" {
			t.Errorf("%s holds %q", spec.Stdout.Name(), got)
		}
	}
}

func TestBrokenPipe(t *testing.T) {
	spec := program(t, `CHECK(write(1, "x", 1) < 0 && errno == EPIPE)`)
	reader, writer := pipe(t)
	reader.Close()
	spec.Stdout = writer
	if got := outcomeOf(t, spec); got.Signal != syscall.SIGPIPE {
		t.Errorf("%+v", got)
	}
	spec.IgnoreBrokenPipe = true
	mustSucceed(t, spec)
}

func TestMissingProgramIsAnError(t *testing.T) {
	_, err := sandboxFor(t).Run(t.Context(), Spec{Path: "absent", Args: []string{"absent"}, Dir: t.TempDir()})
	if !errors.Is(err, os.ErrNotExist) {
		t.Fatal(err)
	}
}

// rerunInNamespace runs the test again in a process that may mount, whoever the user is.
func rerunInNamespace(t *testing.T, moreNamespaces uintptr) {
	t.Helper()
	again := exec.Command("/proc/self/exe", "-test.v", "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), "SANDBOX_TEST_NAMESPACE=1")
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | moreNamespaces,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := again.CombinedOutput()
	if err == nil && strings.Contains(string(output), "--- PASS") {
		return
	}
	ranAndFailed := err != nil && again.ProcessState != nil
	if ranAndFailed || os.Getenv("CI") == "true" {
		t.Fatalf("in a user namespace: %v\n%s", err, output)
	}
	t.Skipf("this test needs to mount in a user namespace: %v\n%s", err, output)
}

func TestNoExecMountIsNamed(t *testing.T) {
	if os.Getenv("SANDBOX_TEST_NAMESPACE") == "" {
		rerunInNamespace(t, 0)
		return
	}
	s, spec, folder := sandboxFor(t), program(t, ""), t.TempDir()
	if err := unix.Mount("tmpfs", folder, "tmpfs", unix.MS_NOEXEC, ""); err != nil {
		t.Skipf("no tmpfs: %v", err) // Under CI=true, the first process makes this a failure.
	}
	defer func() { _ = unix.Unmount(folder, unix.MNT_DETACH) }()
	image := must(os.ReadFile(spec.Path))
	spec.Path = filepath.Join(folder, "main")
	if err := os.WriteFile(spec.Path, image, 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Run(t.Context(), spec); err == nil || !strings.Contains(err.Error(), "mounted noexec") {
		t.Fatal(err)
	}
}

// startWorker runs this binary as a worker with one program, and returns once the program has written a line.
func startWorker(t *testing.T, body string) (*exec.Cmd, *bufio.Reader) {
	t.Helper()
	worker := exec.Command("/proc/self/exe", "-test.run=^TestActAsWorker$")
	worker.Env = []string{"SANDBOX_TEST_PROGRAM=" + program(t, body).Path}
	reader, writer := pipe(t)
	worker.Stdout = writer
	if err := worker.Start(); err != nil {
		t.Fatal(err)
	}
	writer.Close()
	_ = reader.SetReadDeadline(time.Now().Add(15 * time.Second))
	output := bufio.NewReader(reader)
	must(output.ReadString('\n'))
	return worker, output
}

func TestActAsWorker(t *testing.T) {
	path := os.Getenv("SANDBOX_TEST_PROGRAM")
	if path == "" {
		t.Skip("only other tests start it")
	}
	mustSucceed(t, Spec{Path: path, Args: []string{"main"}, Read: systemFolders, Spawn: true, Stdout: os.Stdout,
		Limits: Limits{Wall: 500 * time.Millisecond}})
}

func TestProgramsDieWithTheWorker(t *testing.T) {
	worker, output := startWorker(t, `if (fork()) sleep(30); else {`+announce+`}`)
	_ = worker.Process.Kill()
	_ = worker.Wait()
	if _, err := io.ReadAll(output); err != nil {
		t.Fatalf("a process still holds the pipe: %v", err)
	}
}

func TestWallLeavesOutAStalledSupervisor(t *testing.T) {
	for name, rest := range map[string]string{
		"at its exit":      ``,
		"on a full stderr": `for (int i = 0; i < 4; i++) write(2, block, sizeof block); usleep(50000);`,
	} {
		worker, output := startWorker(t, `puts(""); fflush(stdout); usleep(100000);`+rest)
		_ = worker.Process.Signal(syscall.SIGSTOP)
		time.Sleep(time.Second) // The stall itself.
		_ = worker.Process.Signal(syscall.SIGCONT)
		if err := worker.Wait(); err != nil {
			t.Errorf("held %s: %v: %.500q", name, err, must(io.ReadAll(output)))
		}
	}
}

func TestManyRunsLeakNothingAndSpareOtherChildren(t *testing.T) {
	s, spec := sandboxFor(t), program(t, `if (!fork()) pause(); pthread_create(&thread, 0, idle, 0);`)
	spec.Spawn = true
	count := func(folder string) int { return len(must(os.ReadDir("/proc/self/" + folder))) }
	descriptors, threads := count("fd"), count("task")
	var runs errgroup.Group
	runs.SetLimit(4)
	for i := range 1200 {
		runs.Go(func() error {
			if i%6 == 0 {
				return exec.Command("/bin/true").Run()
			}
			return succeeded(s.Run(t.Context(), spec))
		})
	}
	if err := runs.Wait(); err != nil {
		t.Fatal(err)
	}
	if count("fd") > descriptors || count("task") > threads+16+runtime.NumCPU() {
		t.Errorf("descriptors went from %d to %d, threads from %d to %d", descriptors, count("fd"), threads, count("task"))
	}
}

func BenchmarkLaunch(b *testing.B) {
	s, spec := sandboxFor(b), program(b, "")
	spec.Write = nil
	var bare, confined time.Duration
	for b.Loop() {
		start := time.Now()
		bareErr := exec.Command(spec.Path).Run()
		middle := time.Now()
		if err := errors.Join(bareErr, succeeded(s.Run(b.Context(), spec))); err != nil {
			b.Fatal(err)
		}
		bare, confined = bare+middle.Sub(start), confined+time.Since(middle)
	}
	b.ReportMetric(float64(b.N)/confined.Seconds(), "runs/s")
	b.ReportMetric(bare.Seconds()/confined.Seconds(), "x-bare")
}
