package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

// denied is a program that is right only if the attempt, a C expression, gives less than zero.
func denied(name, attempt string, args ...any) handIn {
	const headers = "#include <arpa/inet.h>\n#include <fcntl.h>\n#include <signal.h>\n#include <sys/stat.h>\n"
	return handIn{name + ".c", headers + inC("if (("+fmt.Sprintf(attempt, args...)+") >= 0) return 9;"), "AC", ""}
}

func findOne(t *testing.T, pattern string) string {
	t.Helper()
	matches, _ := filepath.Glob(pattern)
	if len(matches) == 0 {
		t.Fatalf("nothing is at %s", pattern)
	}
	return matches[0]
}

// workerSite starts a worker for C with a scratch folder of its own.
func workerSite(t *testing.T) (site *testkit.Site, worker *testkit.Process, scratch string) {
	t.Helper()
	site = programSite(t, "gcc")
	site.UseServer()
	site.Setenv("TEST_SECRET", "tiramisu")
	scratch, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	worker = site.Command("worker", "--languages", "c")
	worker.Cmd.Env = append(worker.Cmd.Environ(), "TMPDIR="+scratch)
	worker.Start().WaitEvent("worker ready")
	return site, worker, scratch
}

// processesIn lists the processes whose working folder is below the given one.
func processesIn(folder string) (commands []string) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, folder+"/") {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "comm"))
			commands = append(commands, strings.TrimSpace(string(command)))
		}
	}
	return commands
}

func TestProgramsAreConfined(t *testing.T) {
	site, worker, scratch := workerSite(t)
	site.Output("grade", rolling, site.Write("neighbour.c", rightC), "--data", site.Write("other.in", "1 0\ny\n"))
	neighbour := findOne(t, scratch+"/*/*/src/neighbour.c")
	answer := filepath.Join(site.Dir, site.Write("answer.h", "/* tiramisu */\n"+rightC))
	outside := t.TempDir()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	pid := worker.Cmd.Process.Pid

	gradeClass(t, site, []handIn{
		{"control.c", denied("", `open("control.c", O_RDONLY)`).source, "RTE", "code 9"},
		denied("answer", "open(%q, O_RDONLY)", answer),
		{"include.c", fmt.Sprintf("#include %q\n", answer), "CE", "Permission denied"},
		{"include-neighbour.c", fmt.Sprintf("#include %q\n", neighbour), "CE", "Permission denied"},
		denied("submission", "open(%q, O_RDONLY)", neighbour),
		denied("test-data", "open(%q, O_RDONLY)", findOne(t, scratch+"/*/data*")),
		denied("own-input", `open("/dev/stdin", O_WRONLY)`),
		denied("environment", `getenv("TEST_SECRET") || getenv("GRADESTREAM_NATS_URL") ? 0 : -1`),
		denied("environ", `open("/proc/%d/environ", O_RDONLY)`, pid),
		denied("create", "creat(%q, 0600)", outside+"/new"),
		denied("mkdir", "mkdir(%q, 0700)", outside+"/folder"),
		denied("overwrite", "open(%q, O_WRONLY)", answer),
		denied("truncate", "truncate(%q, 0)", answer),
		denied("unlink", "unlink(%q)", answer),
		denied("chmod", "chmod(%q, 0644)", answer),
		denied("connect", "connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&(struct sockaddr_in){AF_INET, htons(%d), {htonl(INADDR_LOOPBACK)}}, 16)",
			listener.Addr().(*net.TCPAddr).Port),
		denied("signal", "kill(%d, SIGTERM)", pid),
		denied("fork", "fork()"),
	})
	if left := processesIn(scratch); len(left) > 0 {
		t.Errorf("still running: %q", left)
	}
	worker.Signal(os.Interrupt).Exits(0)
	for _, folder := range []string{outside, scratch} {
		if left, err := os.ReadDir(folder); len(left) > 0 || err != nil {
			t.Errorf("%s holds %v, %v", folder, left, err)
		}
	}
}

func TestProgramsCannotReadTheStore(t *testing.T) {
	site := programSite(t, "gcc")
	store := t.TempDir()
	site.Setenv("GRADESTREAM_STORE", store)
	site.Output("solve", rolling, "x.in")
	gradeClass(t, site, []handIn{
		denied("list", "open(%q, O_RDONLY)", store),
		denied("read", "open(%q, O_RDONLY)", findOne(t, store+"/jetstream/*/streams/*/meta.inf")),
	})
}

func TestKilledWorkerLeavesNothing(t *testing.T) {
	site, worker, scratch := workerSite(t)
	site.Output("grade", rolling, site.Write("a.c", inC("sleep(600);")), "--data", "x.in", "--time-limit", "10m", "--detach")
	testkit.Eventually(t, "the program runs", func() bool { return strings.Join(processesIn(scratch), " ") == "program" })
	worker.Kill()
	testkit.Eventually(t, "the program and its files are gone", func() bool {
		left, err := os.ReadDir(scratch)
		return err == nil && len(left) == 0 && len(processesIn(scratch)) == 0
	})
}
