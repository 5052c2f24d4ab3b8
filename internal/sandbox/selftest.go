//go:build linux && (amd64 || arm64)

package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

func probeSpec(action, target string) Spec {
	return Spec{
		Path:   "/proc/self/exe",
		Args:   []string{probeName, action, target},
		Env:    []string{"GOMAXPROCS=2"},
		Read:   []string{"/usr", "/lib", "/lib64", "/nix/store"}, // For a dynamically linked worker.
		Limits: Limits{Wall: 20 * time.Second},
	}
}

// A trial runs probes, in a workspace if it has one.
type trial struct {
	*Sandbox
	workspace string
}

// run gives a probe in a workspace the most that a program can be allowed.
func (t trial) run(ctx context.Context, spec Spec) (Outcome, error) {
	if t.workspace != "" {
		spec.Dir, spec.Workspace, spec.Write, spec.Spawn = t.workspace, t.workspace, append(spec.Write, t.workspace), true
	}
	return t.Run(ctx, spec)
}

// SelfTest tries each protection and limit on fixtures of its own, without a workspace and then with one.
func (s *Sandbox) SelfTest(ctx context.Context) []Check {
	dir, err := os.MkdirTemp("", "sandbox-")
	if err != nil {
		return []Check{{"makes its fixtures", err}}
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "private")
	strict, roomy := trial{Sandbox: s}, trial{s, filepath.Join(dir, "workspace")}
	link := filepath.Join(roomy.workspace, "link")
	err = errors.Join(os.WriteFile(file, []byte("private"), 0o600), os.Mkdir(roomy.workspace, 0o700), os.Symlink(file, link))
	if err != nil {
		return []Check{{"makes its fixtures", err}}
	}
	checks := []Check{{"runs a program", s.checkRuns(ctx)}}
	checks = append(checks, strict.checkConfinement(ctx, file)...)
	checks = append(checks, Check{"stops forking", strict.checkRefused(ctx, "fork", "")})
	checks = append(checks, strict.checkLimits(ctx, dir)...)
	inWorkspace := slices.Concat(roomy.checkWorkspace(ctx, link), roomy.checkConfinement(ctx, file), roomy.checkLimits(ctx, roomy.workspace))
	for _, check := range inWorkspace {
		checks = append(checks, Check{"in a workspace, " + check.Name, check.Err})
	}
	return checks
}

// checkConfinement takes a file that the probes are not granted.
func (t trial) checkConfinement(ctx context.Context, file string) []Check {
	dir, worker := filepath.Dir(file), strconv.Itoa(os.Getpid())
	return []Check{
		{"drops capabilities", succeeded(t.run(ctx, probeSpec("capabilities", "")))},
		{"stops reading outside", t.checkRefused(ctx, "read", file)},
		{"stops writing outside", t.checkRefused(ctx, "write", filepath.Join(dir, "new"))},
		{"stops opening outside with access mode 3", t.checkRefused(ctx, "open", file)},
		{"stops truncating outside", t.checkRefused(ctx, "truncate", file)},
		{"stops changing modes", t.checkRefused(ctx, "chmod", file)},
		{"hides the worker's environment", t.checkRefused(ctx, "read", procPath(os.Getpid(), "environ"))},
		{"stops TCP", t.checkNoStream(ctx, "tcp", "127.0.0.1:0")},
		{"stops UDP", t.checkNoDatagram(ctx)},
		{"stops Unix sockets", t.checkNoStream(ctx, "unix", "@"+filepath.Base(dir))},
		{"stops signals to the worker", t.checkRefused(ctx, "signal", worker)},
		{"stops access to the worker's limits", t.checkRefused(ctx, "prlimit", worker)},
		{"stops ptrace", t.checkRefused(ctx, "ptrace", worker)},
		{"leaves no process behind", t.checkNoOrphan(ctx)},
	}
}

func (t trial) checkLimits(ctx context.Context, dir string) []Check {
	return []Check{
		{"limits CPU time", t.checkLimit(ctx, CPU, Limits{CPU: 100 * time.Millisecond}, dir)},
		{"limits wall time", t.checkLimit(ctx, Wall, Limits{Wall: 100 * time.Millisecond}, dir)},
		{"limits memory", t.checkLimit(ctx, Memory, Limits{Memory: probeBytes * 3 / 4}, dir)},
		{"limits output", t.checkLimit(ctx, Output, Limits{Output: 1 << 20}, dir)},
		{"limits disk", t.checkLimit(ctx, Disk, Limits{Disk: 1 << 20}, dir)},
		{"limits threads", t.checkLimit(ctx, Threads, Limits{Threads: 32}, dir)},
	}
}

// checkWorkspace takes a symbolic link that leads out of the workspace.
func (t trial) checkWorkspace(ctx context.Context, link string) []Check {
	sharing := probeSpec("share", "")
	sharing.Limits.Memory = probeBytes * 3 / 4
	return []Check{
		{"runs a script that it has written", succeeded(t.run(ctx, probeSpec("script", "./script")))},
		{"stops reading through a link", t.checkRefused(ctx, "read", link)},
		{"stops changing modes through a link", t.checkRefused(ctx, "chmod", link)},
		{"keeps /dev/shm private", t.checkPrivateSharedMemory(ctx)},
		{"limits shared memory", t.checkExceeds(ctx, Memory, sharing)},
	}
}

func (t trial) checkPrivateSharedMemory(ctx context.Context) error {
	name := "/dev/shm/" + filepath.Base(filepath.Dir(t.workspace))
	if err := succeeded(t.run(ctx, probeSpec("write", name))); err != nil {
		return err
	}
	if os.Remove(name) == nil {
		return fmt.Errorf("the probe wrote the host's %s", name)
	}
	return nil
}

func (s *Sandbox) checkRuns(ctx context.Context) error {
	outcome, err := s.Run(ctx, probeSpec("exit", ""))
	if err == nil && outcome.Succeeded() && outcome.PeakMemory == 0 {
		return errors.New("its memory could not be measured")
	}
	return succeeded(outcome, err)
}

func succeeded(outcome Outcome, err error) error {
	if err == nil && !outcome.Succeeded() {
		return unexpected(outcome)
	}
	return err
}

func unexpected(o Outcome) error {
	return fmt.Errorf("the probe ended with exit code %d, signal %d, limit %q and stderr %q",
		o.ExitCode, o.Signal, o.Exceeded, bytes.TrimSpace(o.StderrTail))
}

// checkRefused also makes the attempt unconfined, because a refusal proves nothing if it would happen anyway.
func (t trial) checkRefused(ctx context.Context, action, target string) error {
	spec := probeSpec(action, target)
	outcome, err := t.run(ctx, spec)
	switch {
	case err != nil:
		return err
	case outcome.Succeeded():
		return errors.New("the sandbox allowed it")
	case outcome.ExitCode != probeRefused:
		return unexpected(outcome)
	}
	control := exec.CommandContext(ctx, spec.Path)
	control.Args, control.Env = spec.Args, spec.Env
	if output, err := control.CombinedOutput(); err != nil {
		return fmt.Errorf("not shown, as it also fails outside the sandbox: %w: %s", err, bytes.TrimSpace(output))
	}
	return nil
}

func (t trial) checkNoStream(ctx context.Context, network, address string) error {
	listener, err := net.Listen(network, address)
	if err != nil {
		return err
	}
	defer listener.Close()
	return t.checkRefused(ctx, network, listener.Addr().String())
}

func (t trial) checkNoDatagram(ctx context.Context) error {
	listener, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	return t.checkRefused(ctx, "udp", listener.LocalAddr().String())
}

func (t trial) checkNoOrphan(ctx context.Context) error {
	spec := probeSpec("orphan", "")
	if t.workspace != "" {
		spec = probeSpec("orphan", "detached")
	}
	spec.Spawn = true
	outcome, err := t.run(ctx, spec)
	if err := succeeded(outcome, err); err != nil {
		return err
	}
	pid, err := strconv.Atoi(string(outcome.StderrHead))
	if err != nil {
		return unexpected(outcome)
	}
	if !errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
		return fmt.Errorf("process %d outlived its run", pid)
	}
	return nil
}

func (t trial) checkLimit(ctx context.Context, limit Limit, limits Limits, dir string) error {
	spec := probeSpec(string(limit), "")
	if limit == Disk {
		spec = probeSpec("write", filepath.Join(dir, "large"))
		spec.Write = []string{dir}
	}
	spec.Limits = limits
	return t.checkExceeds(ctx, limit, spec)
}

func (t trial) checkExceeds(ctx context.Context, limit Limit, spec Spec) error {
	outcome, err := t.run(ctx, spec)
	if err == nil && outcome.Exceeded != limit {
		return unexpected(outcome)
	}
	return err
}
