//go:build linux && (amd64 || arm64)

package sandbox

import (
	"os"
	"path/filepath"
	"testing"
)

// These are the calls of the allow-list that Landlock checks only in part, or not at all.
func TestCallsThatLandlockMisses(t *testing.T) {
	outside := t.TempDir()
	file := filepath.Join(outside, "private")
	must(os.Create(file)).Close()
	for name, body := range map[string]string{
		"access mode 3": `CHECK(open(file, 3) < 0 && errno == EACCES && open("/dev/zero", 3) < 0)
			CHECK(open(folder, O_TMPFILE | 3, 0600) < 0 && errno == EACCES)
			#ifdef SYS_open
			CHECK(syscall(SYS_open, file, 3) < 0 && errno == EACCES)
			#endif`,
		"O_TMPFILE": `CHECK(open(folder, O_TMPFILE | O_WRONLY, 0600) < 0)`,
		"O_PATH": `int fd = open(file, O_PATH); sprintf(block, "/proc/self/fd/%d", fd);
			CHECK(fd >= 0 && read(fd, block, 1) < 0 && ftruncate(fd, 0) && flock(fd, LOCK_EX))
			CHECK(open(block, O_RDONLY) < 0 && errno == EACCES && open(block, 3) < 0)
			CHECK(linkat(AT_FDCWD, block, AT_FDCWD, "l", AT_SYMLINK_FOLLOW) && linkat(fd, "", AT_FDCWD, "l", AT_EMPTY_PATH))`,
		"link and rename": `CHECK(!close(creat("own", 0600)) && link(file, "l") && rename(file, "r") && rename("own", file))
			CHECK(renameat2(AT_FDCWD, "own", AT_FDCWD, file, RENAME_EXCHANGE) && unlink(file))`,
		"madvise": `char *page = mmap(0, 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			CHECK(madvise(page, 4096, MADV_PAGEOUT) && errno == EINVAL && madvise(page, 4096, MADV_COLD))
			CHECK(madvise(page, 4096, MADV_MERGEABLE) && !madvise(page, 4096, MADV_DONTNEED) && !madvise(page, 4096, MADV_FREE))`,
		// The kernel would refuse advice on a pipe.
		"fadvise does nothing": `CHECK(!posix_fadvise(2, 0, 0, POSIX_FADV_DONTNEED))`,
	} {
		t.Run(name, func(t *testing.T) {
			spec := program(t, "char *folder = argv[1], *file = argv[2];"+body+"\n")
			spec.Spawn, spec.Args = true, append(spec.Args, outside, file)
			for _, abi := range []int{1, newestABI} {
				for _, workspace := range []string{"", spec.Dir} {
					spec.Workspace = workspace
					if err := succeeded(must(newUpTo(abi)).Run(t.Context(), spec)); err != nil {
						t.Errorf("ABI %d, workspace %q: %v", abi, workspace, err)
					}
				}
			}
		})
	}
}
