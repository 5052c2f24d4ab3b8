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

// SelfTest tries each protection and limit on fixtures of its own.
func (s *Sandbox) SelfTest(ctx context.Context) []Check {
	dir, err := os.MkdirTemp("", "sandbox-")
	if err != nil {
		return []Check{{"makes its fixtures", err}}
	}
	defer os.RemoveAll(dir)
	file, worker := filepath.Join(dir, "private"), strconv.Itoa(os.Getpid())
	if err := os.WriteFile(file, []byte("private"), 0o600); err != nil {
		return []Check{{"makes its fixtures", err}}
	}
	return []Check{
		{"runs a program", s.checkRuns(ctx)},
		{"drops capabilities", succeeded(s.Run(ctx, probeSpec("capabilities", "")))},
		{"stops reading outside", s.checkRefused(ctx, "read", file)},
		{"stops writing outside", s.checkRefused(ctx, "write", filepath.Join(dir, "new"))},
		{"stops opening outside with access mode 3", s.checkRefused(ctx, "open", file)},
		{"stops truncating outside", s.checkRefused(ctx, "truncate", file)},
		{"stops changing modes", s.checkRefused(ctx, "chmod", file)},
		{"hides the worker's environment", s.checkRefused(ctx, "read", procPath(os.Getpid(), "environ"))},
		{"stops TCP", s.checkNoStream(ctx, "tcp", "127.0.0.1:0")},
		{"stops UDP", s.checkNoDatagram(ctx)},
		{"stops Unix sockets", s.checkNoStream(ctx, "unix", "@"+filepath.Base(dir))},
		{"stops signals to the worker", s.checkRefused(ctx, "signal", worker)},
		{"stops access to the worker's limits", s.checkRefused(ctx, "prlimit", worker)},
		{"stops ptrace", s.checkRefused(ctx, "ptrace", worker)},
		{"stops forking", s.checkRefused(ctx, "fork", "")},
		{"leaves no process behind", s.checkNoOrphan(ctx)},
		{"limits CPU time", s.checkLimit(ctx, CPU, Limits{CPU: 100 * time.Millisecond}, dir)},
		{"limits wall time", s.checkLimit(ctx, Wall, Limits{Wall: 100 * time.Millisecond}, dir)},
		{"limits memory", s.checkLimit(ctx, Memory, Limits{Memory: probeBytes * 3 / 4}, dir)},
		{"limits output", s.checkLimit(ctx, Output, Limits{Output: 1 << 20}, dir)},
		{"limits disk", s.checkLimit(ctx, Disk, Limits{Disk: 1 << 20}, dir)},
		{"limits threads", s.checkLimit(ctx, Threads, Limits{Threads: 32}, dir)},
	}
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
func (s *Sandbox) checkRefused(ctx context.Context, action, target string) error {
	spec := probeSpec(action, target)
	outcome, err := s.Run(ctx, spec)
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

func (s *Sandbox) checkNoStream(ctx context.Context, network, address string) error {
	listener, err := net.Listen(network, address)
	if err != nil {
		return err
	}
	defer listener.Close()
	return s.checkRefused(ctx, network, listener.Addr().String())
}

func (s *Sandbox) checkNoDatagram(ctx context.Context) error {
	listener, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	return s.checkRefused(ctx, "udp", listener.LocalAddr().String())
}

func (s *Sandbox) checkNoOrphan(ctx context.Context) error {
	spec := probeSpec("orphan", "")
	spec.Spawn = true
	outcome, err := s.Run(ctx, spec)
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

func (s *Sandbox) checkLimit(ctx context.Context, limit Limit, limits Limits, dir string) error {
	spec := probeSpec(string(limit), "")
	if limit == Disk {
		spec = probeSpec("write", filepath.Join(dir, "large"))
		spec.Write = []string{dir}
	}
	spec.Limits = limits
	outcome, err := s.Run(ctx, spec)
	if err == nil && outcome.Exceeded != limit {
		return unexpected(outcome)
	}
	return err
}
