//go:build linux && (amd64 || arm64)

package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestToolchains(t *testing.T) {
	for _, c := range []struct{ tool, locate, file, source, build, run string }{
		{"gcc", "", "a.c", "#include <stdio.h>\nint main() { puts(\"ok\"); }", "gcc a.c -o a", "a"},
		{"g++", "", "a.cc", "#include <cstdio>\nint main() { try { throw 1; } catch (int) { puts(\"ok\"); } }", "g++ a.cc -o a", "a"},
		{"rustc", "rustc --print sysroot", "a.rs", `fn main() { println!("ok"); }`, "rustc a.rs", "a"},
		{"go", "go env GOROOT", "a.go", `package main; func main() { println("ok") }`, "go build -o a a.go", "a"},
		{"javac", `dirname "$(dirname "$(readlink -f "$(command -v javac)")")"`, "A.java",
			`class A { public static void main(String[] a) { System.out.println("ok"); } }`, "javac A.java", "java -cp . A"},
		{"python3", "python3 -c 'import sys; print(sys.base_prefix)'", "a.py",
			`print(open(0).read() + "ok")`, "python3 -m py_compile a.py | cat", "python3 a.py"},
	} {
		t.Run(c.tool, func(t *testing.T) {
			tool(t, c.tool)
			root, dir := "/usr", t.TempDir()
			if c.locate != "" {
				root = strings.TrimSpace(string(must(exec.Command("sh", "-c", c.locate).Output())))
			}
			if err := os.WriteFile(filepath.Join(dir, c.file), []byte(c.source), 0o600); err != nil {
				t.Fatal(err)
			}
			spec := Spec{
				Path: "/bin/sh", Args: []string{"sh", "-c", c.build}, Dir: dir, Spawn: true, Write: []string{dir},
				Read: append(append(must(filepath.Glob("/etc/java*")), root, dir), systemFolders...),
				Env: []string{"PATH=" + root + "/bin:/usr/bin:/bin", "TMPDIR=" + dir, "GOCACHE=" + dir + "/cache",
					"GOPATH=" + dir + "/go", "GOROOT=" + root, "CGO_ENABLED=0"},
				Limits: Limits{Wall: 2 * time.Minute, Memory: 2048 * mib, Disk: 512 * mib, Output: mib, Threads: 1024},
			}
			mustSucceed(t, spec)

			spec.Args, spec.Spawn, spec.Write = strings.Fields(c.run), false, nil
			spec.Path = filepath.Join(root, "bin", spec.Args[0])
			if c.run == "a" {
				spec.Path = "a"
				_ = os.Chmod(filepath.Join(dir, "a"), 0o700)
			}
			if got := mustSucceed(t, spec); string(got.StderrHead) != "ok\n" || got.Refused != (Refusals{}) {
				t.Errorf("printed %q, and was refused %+v", got.StderrHead, got.Refused)
			}
		})
	}
}
