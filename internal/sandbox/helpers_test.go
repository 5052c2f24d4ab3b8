//go:build linux && (amd64 || arm64)

package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"
)

const mib = 1 << 20

var (
	systemFolders = []string{"/usr", "/bin", "/lib", "/lib64"}
	shared        = sync.OnceValues(New)
)

const prelude = `#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#define CHECK(x) if (!(x)) { fprintf(stderr, "%s (errno %d)\n", #x, errno); exit(1); }
void burn(int ms) { while (clock() < ms * 1000L) for (volatile int i = 0; i < 9999; i++); }
void touch(long mib) { memset(malloc(mib << 20), 1, mib << 20); }
void *idle(void *arg) { pause(); return 0; }
void *hog(void *arg) { usleep(20000); touch(64); return 0; }
int dive(int n) { volatile char pad[64]; pad[0] = 0; return n ? dive(n - 1) + pad[0] : 0; }
char block[1 << 16];
pthread_t thread;
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sandboxFor(tb testing.TB) *Sandbox {
	tb.Helper()
	s, err := shared()
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func tool(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "true" {
		tb.Fatal(err)
	} else if err != nil {
		tb.Skip(err)
	}
	return path
}

// program compiles body as a C main function, and returns a spec with roomy limits and a writable folder.
func program(tb testing.TB, body string) Spec {
	tb.Helper()
	path, dir := filepath.Join(tb.TempDir(), "main"), tb.TempDir()
	if err := os.WriteFile(path+".c", []byte(prelude+"int main(int argc, char **argv) {"+body+"}"), 0o600); err != nil {
		tb.Fatal(err)
	}
	if output, err := exec.Command(tool(tb, "gcc"), "-w", "-pthread", "-o", path, path+".c").CombinedOutput(); err != nil {
		tb.Fatalf("%v: %s", err, output)
	}
	return Spec{
		Path: path, Args: []string{"main"}, Dir: dir, Read: systemFolders, Write: []string{dir},
		Limits: Limits{CPU: 10 * time.Second, Wall: 20 * time.Second, Memory: 256 * mib, Output: mib, Disk: mib, Threads: 16},
	}
}

func buffer(t *testing.T, text string) *os.File {
	t.Helper()
	file := must(Buffer())
	t.Cleanup(func() { file.Close() })
	must(file.WriteAt([]byte(text), 0))
	return file
}

func outcomeOf(t *testing.T, spec Spec) Outcome {
	t.Helper()
	outcome, err := sandboxFor(t).Run(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func mustSucceed(t *testing.T, spec Spec) Outcome {
	t.Helper()
	outcome := outcomeOf(t, spec)
	if !outcome.Succeeded() {
		t.Fatal(unexpected(outcome))
	}
	return outcome
}

func TestAsNobody(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("already unprivileged")
	}
	// The test binary lies in a private folder, which /proc/self/exe leads past.
	suite := exec.Command("/proc/self/exe", "-test.skip=TestToolchains")
	suite.Dir, suite.Env = "/", []string{"PATH=/usr/local/bin:/usr/bin:/bin", "CI=" + os.Getenv("CI")}
	suite.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if output, err := suite.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
}
