package e2e

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

var classSize = flag.Int("class-size", 20, "how many programs TestAClassGetsTheSameVerdictsWhateverTheHost grades")

// mixedPrograms has each kind of verdict, and what each cache and each fix acts on. NAME keeps copies apart.
var mixedPrograms = []struct{ extension, source, verdict string }{
	{".c", stdio + "int NAME;\nint main() {" + addInts + "}", "AC"},
	{".cpp", "#include <bits/stdc++.h>\n#include <bits/stdc++.h>\nint NAME;\nint main() {" + addInts + "}", "AC"},
	{".py", "NAME = sum(map(int, input().split()))\nprint(NAME)", "AC"},
	{".java", "class NAME { public static void main(String[] a) { var in = new java.util.Scanner(System.in); System.out.println(in.nextInt() + in.nextInt()); } }", "AC"},
	{".go", "package main\nimport \"fmt\"\nvar NAME, b int\nfunc main() { fmt.Scan(&NAME, &b); fmt.Println(NAME + b) }", "AC"},
	{".c", stdio + "int NAME;\nint main() { for (int i = 0; i < 20000; i++) fputs(\"a line of debugging\\n\", stderr);" + addInts + "}", "AC"},
	{".c", stdio + "volatile char NAME[512 << 20];\nint main() { for (int i = 0; i < 250; i++) NAME[i << 21] = 1;" + addInts + "}", "AC"},
	{".c", stdio + "int main() { float NAME, x; while (scanf(\"%f\", &x) == 1) NAME += x; printf(\"%.0f\", NAME); }", "AC"},
	{".cpp", stdio + "void main() { __int64 NAME;" + addInts + "}", "AC"},
	{".py", "import sys\nsys.setrecursionlimit(1001)\ndef NAME(n): return 7 if n == 1 else NAME(n - 1)\nprint(NAME(1000))", "AC"},
	{".c", stdio + "#include <time.h>\nint NAME;\nint main() { while (clock() < CLOCKS_PER_SEC / 4);" + addInts + "}", "AC"},
	{".c", stdio + "int NAME;\nint main() {" + addsWrong + "}", "WA"},
	{".py", "NAME = 1 / 0", "RTE"},
	{".c", "int NAME;\nint main() { for (;;); }", "TLE"},
	{".py", "import time as NAME\nNAME.sleep(60)", "TLE"},
	{".c", "volatile char NAME[200 << 20];\nint main() { for (int i = 0; i < sizeof NAME; i += 4096) NAME[i] = 1; }", "MLE"},
	{".c", stdio + "int NAME;\nint main() { static char s[1 << 16]; for (;;) fwrite(s, 1, sizeof s, stdout); }", "OLE"},
	{".cpp", "#include <bits/stdc++.h>\nint NAME = ;", "CE"},
	{".cpp", "#include <bits/stdc++.h>\nint NAME;\nint main() { std::vector<int>().at(1); }", "RTE"},
	{".java", "class NAME { public static void main(String[] a) { a[0].length(); } }", "RTE"},
}

func TestAClassGetsTheSameVerdictsWhateverTheHost(t *testing.T) {
	if testkit.Race {
		t.Skip("it fills every cache anew, which the race detector adds nothing to")
	}
	site := sumSite(t, "gcc", "g++", "python3", "javac", "go")
	site.Setenv("GRADESTREAM_CACHE", t.TempDir())
	want := map[string]string{}
	for i := range *classSize {
		program, name := mixedPrograms[i%len(mixedPrograms)], fmt.Sprint("P", i)
		site.Write("class/"+name+program.extension, strings.ReplaceAll(program.source, "NAME", name)+"\n")
		want[name+program.extension] = program.verdict
	}
	cores := min(runtime.GOMAXPROCS(0), 8)
	var cold map[string]notedRecord
	for _, host := range []struct {
		name  string
		slots int
	}{{"cold", cores}, {"warm", cores}, {"overloaded", 4 * cores}} {
		records := firstRecords(t, site, 0, "grade", "tests", "class", "--time-limit", "1s", "--memory-limit", "64MiB", "--concurrency", fmt.Sprint(host.slots))
		if cold == nil {
			cold = records
		}
		for name, verdict := range want {
			got, first := records[name], cold[name]
			if got.Verdict != verdict || got.Message != first.Message || !slices.Equal(got.Notes, first.Notes) {
				t.Errorf("%s, %s: got %s %q %q, want %s %q %q", name, host.name, got.Verdict, got.Message, got.Notes, verdict, first.Message, first.Notes)
			}
		}
	}
}
