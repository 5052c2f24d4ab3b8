//go:build linux && (amd64 || arm64)

package sandbox

import (
	"strings"
	"testing"
)

func TestRefusalsAreNotedAndStillFail(t *testing.T) {
	const fails = ` < 0 && errno == EACCES)`
	process := Refusals{Process: true}
	for _, c := range []struct {
		name, body string
		want       Refusals
	}{
		{"fork", `CHECK(fork() < 0 && errno == EPERM)`, process},
		{"vfork", `CHECK(vfork() < 0 && errno == EPERM)`, process},
		{"exec", `CHECK(execl("/bin/false", "false", NULL) && errno == EPERM)`, process},
		{"execveat", `CHECK(syscall(SYS_execveat, AT_FDCWD, "/bin/false", argv, environ, 0) && errno == ENOSYS)`, process},
		{"posix_spawn", `int pid; CHECK(posix_spawn(&pid, "/bin/true", NULL, NULL, argv, environ) == EPERM)`, process},
		{"thread", `CHECK(!pthread_create(&thread, 0, idle, 0))`, Refusals{}},
		{"first write", `CHECK(!fopen("./out.txt", "w") && errno == EACCES && !fopen("second", "a"))`, Refusals{Write: "./out.txt"}},
		{"creat", `CHECK(creat("made", 0600)` + fails, Refusals{Write: "made"}},
		{"create to read", `CHECK(open("lock", O_CREAT, 0600)` + fails, Refusals{Write: "lock"}},
		{"update", `CHECK(open("/dev/zero", O_RDWR)` + fails, Refusals{Write: "/dev/zero"}},
		{"mkdir", `CHECK(mkdir("folder", 0700)` + fails, Refusals{Write: "folder"}},
		{"mkdirat", `CHECK(mkdirat(AT_FDCWD, "folder", 0700)` + fails, Refusals{Write: "folder"}},
		{"unnamed file", `CHECK(open(".", O_TMPFILE | O_RDWR, 0600) < 0)`, Refusals{Write: "."}},
		{"long path", `for (int i = 0; i < 999; i++) strcat(block, "./"); CHECK(creat(strcat(block, "f"), 0600)` + fails,
			Refusals{Write: strings.Repeat("./", longestPath/2)}},
		{"path at the end of a mapping", `char *p = mmap(0, 1 << 17, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + (1 << 16);
			munmap(p, 1 << 16); CHECK(creat(strcpy(p - 3, "ab"), 0600)` + fails, Refusals{Write: "ab"}},
		{"after a runtime's own", `CHECK(mkdir("__pycache__", 0700) && creat("mine", 0600)` + fails, Refusals{Write: "mine"}},
		{"not refusals", `CHECK(fopen("/dev/null", "w") && mkdir(".", 0700) && !fopen("absent", "r+") && creat(0, 0) < 0)`, Refusals{}},
	} {
		t.Run(c.name, func(t *testing.T) {
			spec := program(t, c.body)
			spec.Write = nil
			if got := mustSucceed(t, spec); got.Refused != c.want || got.AllocationRefused {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestWhatIsGrantedIsNoRefusal(t *testing.T) {
	spec := program(t, `CHECK(!mkdir("folder", 0700) && fopen("folder/file", "w") && !system("true")) CHECK(!malloc(1L << 60))`)
	spec.Spawn = true
	if got := mustSucceed(t, spec); got.Refused != (Refusals{}) || !got.AllocationRefused {
		t.Errorf("%+v", got)
	}
}
