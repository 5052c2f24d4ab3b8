//go:build linux && (amd64 || arm64)

package sandbox

import (
	"os"
	"path/filepath"
	"testing"
)

func workspaceProgram(t *testing.T, body string) Spec {
	t.Helper()
	spec := program(t, body+"\n")
	spec.Workspace, spec.Spawn = spec.Dir, true
	return spec
}

func TestFilesChangeInsideTheWorkspace(t *testing.T) {
	spec := workspaceProgram(t, `struct stat s; struct timespec then[2] = {{5, 0}, {7, 0}}; int fd = creat("f", 0600);
		CHECK(!chmod("f", 06755) && !stat("f", &s) && (s.st_mode & 07777) == 0755)
		CHECK(!fchmod(fd, 0640) && !stat("f", &s) && (s.st_mode & 07777) == 0640)
		CHECK(!fchmodat(AT_FDCWD, "f", 0600, AT_SYMLINK_NOFOLLOW) && !stat("f", &s) && (s.st_mode & 07777) == 0600)
		CHECK(!mkdir("d", 0700) && !chmod("d", 0050) && !stat("d", &s) && (s.st_mode & 07777) == 0750)
		CHECK(!chmod(".", 0777) && !stat(".", &s) && (s.st_mode & 0777) != 0777)
		CHECK(!utimensat(open("d", O_PATH), "../f", then, 0) && !stat("f", &s) && s.st_mtime == 7)
		CHECK(!futimens(fd, 0) && !stat("f", &s) && s.st_mtime > 7)
		CHECK(!symlink("f", "l") && !utimensat(AT_FDCWD, "l", then, AT_SYMLINK_NOFOLLOW) && !lstat("l", &s) && s.st_mtime == 7)
		CHECK(!stat("l", &s) && s.st_mtime > 7)
		CHECK(!chown("f", 12, 12) && !fchown(fd, 12, 12) && !lchown("l", 12, 12) && !stat("f", &s) && s.st_uid == getuid())
		CHECK(!truncate("l", 9) && !stat("f", &s) && s.st_size == 9 && !flock(fd, 2) && !lockf(fd, F_LOCK, 0))
		CHECK(chmod("absent", 0) && errno == ENOENT && fchmod(99, 0) && errno == EBADF && chmod(0, 0) && errno == EFAULT)`)
	spec.Spawn = false
	mustSucceed(t, spec)
}

func TestFilesOutsideTheWorkspaceStayAsTheyAre(t *testing.T) {
	spec := workspaceProgram(t, `char *file = argv[1]; int fd = open(file, O_RDONLY);
		#define REFUSED(x) CHECK((x) && errno == EPERM)
		CHECK(fd >= 0 && !symlink(file, "link") && !symlink(argv[2], "folder") && link(file, "hard"))
		sprintf(block, "/proc/self/fd/%d", fd);
		char *names[] = {file, "link", "folder/file", block, "..", argv[2]};
		for (int i = 0; i < 6; i++) {
			REFUSED(chmod(names[i], 0777)) REFUSED(utimensat(AT_FDCWD, names[i], 0, 0))
			REFUSED(truncate(names[i], 0)) REFUSED(chown(names[i], 0, 0))
		}
		REFUSED(fchmod(fd, 0777)) REFUSED(futimens(fd, 0)) REFUSED(flock(fd, 1)) REFUSED(lockf(fd, F_TEST, 0))
		CHECK(open("link", O_WRONLY) < 0 && symlink("x", "folder/new") && mkfifo("pipe", 0600))
		CHECK(!utimensat(AT_FDCWD, "link", 0, AT_SYMLINK_NOFOLLOW))
		if (!fork()) for (;;) { close(creat("a", 0600)); rename("a", "swapped"); symlink(file, "a"); rename("a", "swapped"); }
		for (int i = 0; i < 2000; i++) chmod("swapped", 0777);`)
	outside := spec.Dir + "-sibling" // Its name begins as the workspace's does.
	file := filepath.Join(outside, "file")
	if err := os.Mkdir(outside, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte("kept"), 0o600); err != nil {
		t.Fatal(err)
	}
	before := must(os.Stat(file))
	spec.Args, spec.Read = append(spec.Args, file, outside), append([]string{file}, systemFolders...)
	mustSucceed(t, spec)
	if after := must(os.Stat(file)); after.Mode() != before.Mode() || after.Size() != 4 || !after.ModTime().Equal(before.ModTime()) {
		t.Errorf("it became %+v", after)
	}
}

func TestWorkspaceMustBeWritable(t *testing.T) {
	spec := probeSpec("exit", "")
	spec.Workspace = t.TempDir()
	if _, err := sandboxFor(t).Run(t.Context(), spec); err == nil {
		t.Fatal("it ran")
	}
}

func TestNetworkAttemptsAreNoted(t *testing.T) {
	for family, want := range map[string]bool{"2": true, "10": true, "1": false, "16": false} { // IPv4, IPv6, Unix, netlink.
		spec := workspaceProgram(t, `CHECK(socket(`+family+`, 2, 0) < 0 && errno == EPERM)`)
		for _, workspace := range []string{"", spec.Dir} {
			spec.Workspace = workspace
			if got := mustSucceed(t, spec).Refused; got != (Refusals{Network: want}) {
				t.Errorf("family %s in workspace %q: %+v", family, workspace, got)
			}
		}
	}
}
