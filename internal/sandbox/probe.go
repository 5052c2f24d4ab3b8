//go:build linux && (amd64 || arm64)

package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A binary that links this package acts as a probe when started under this name, so the self-test needs no compiler.
const (
	probeName    = "gradestream-sandbox-probe"
	probeRefused = 42
	probeBytes   = 128 << 20
)

func init() {
	if len(os.Args) != 3 || os.Args[0] != probeName {
		return
	}
	if err := probe(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		if errors.Is(err, os.ErrPermission) {
			syscall.Exit(probeRefused)
		}
		syscall.Exit(1)
	}
	syscall.Exit(0)
}

// probe makes one attempt. Each is bounded, so that a limit that fails ends as a failed check.
func probe(action, target string) error {
	pid, _ := strconv.Atoi(target)
	switch action {
	case "exit":
	case "read":
		_, err := os.ReadFile(target)
		return err
	case "write":
		return os.WriteFile(target, make([]byte, 2<<20), 0o600)
	case "open":
		_, err := unix.Open(target, unix.O_ACCMODE, 0)
		return err
	case "truncate":
		return os.Truncate(target, 0)
	case "chmod":
		return os.Chmod(target, 0o600)
	case "tcp", "udp", "unix":
		_, err := net.Dial(action, target)
		return err
	case "signal":
		return unix.Kill(pid, 0)
	case "prlimit":
		return unix.Prlimit(pid, unix.RLIMIT_NOFILE, nil, new(unix.Rlimit))
	case "ptrace":
		// Where ptrace is allowed, this fails with ESRCH, as we trace nobody.
		if err := unix.PtraceCont(pid, 0); !errors.Is(err, unix.ESRCH) {
			return err
		}
	case "fork", "orphan":
		return probeFork(action == "orphan", target == "detached")
	case "script":
		return probeScript(target)
	case "share": // Untouched, so it is resident in no process.
		_, err := unix.Mmap(-1, 0, probeBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANONYMOUS)
		return err
	case "capabilities":
		var sets [2]unix.CapUserData
		err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
		if err == nil && sets != [2]unix.CapUserData{} {
			return fmt.Errorf("it holds capabilities %x", sets)
		}
		return err
	default:
		return probeLimit(Limit(action))
	}
	return nil
}

func probeFork(abandon, detach bool) error {
	action := "exit"
	if abandon {
		action = string(Wall)
	}
	attributes := &syscall.ProcAttr{Sys: &syscall.SysProcAttr{Setsid: detach}}
	pid, err := syscall.ForkExec("/proc/self/exe", []string{probeName, action, ""}, attributes)
	if err != nil {
		return err
	}
	if abandon {
		_, err = fmt.Print(pid)
		return err
	}
	_, err = waitFor(pid)
	return err
}

// probeScript makes the probe itself the interpreter, as a host may have no shell. The script's name is the target.
func probeScript(name string) error {
	if err := os.WriteFile(name, []byte("#!"+probeName+" exit\n"), 0o600); err != nil {
		return err
	}
	if err := errors.Join(os.Symlink("/proc/self/exe", probeName), os.Chmod(name, 0o700)); err != nil {
		return err
	}
	return exec.Command(name).Run() //nolint:noctx // The run's wall limit bounds it.
}

func probeLimit(limit Limit) error {
	const patience = 5 * time.Second
	switch limit {
	case CPU:
		for start := time.Now(); time.Since(start) < patience; {
			_ = os.Getpid()
		}
	case Wall:
		time.Sleep(patience)
	case Memory:
		_, err := unix.Mmap(-1, 0, probeBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_POPULATE)
		return err
	case Output:
		_, err := os.Stdout.Write(make([]byte, 2<<20))
		return err
	case Threads:
		started := make(chan struct{})
		for range 64 {
			go func() {
				runtime.LockOSThread()
				started <- struct{}{}
				time.Sleep(patience)
			}()
			<-started
		}
	default:
		return fmt.Errorf("no probe is called %q", limit)
	}
	return nil
}
