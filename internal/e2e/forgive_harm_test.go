package e2e

import (
	"os"
	"strings"
	"testing"

	"gradestream/internal/testkit"
	"gradestream/internal/text"
)

// wanted is a program with its verdict and a part of its notes. An empty note means that it has none.
type wanted struct{ path, source, verdict, note string }

func gradeWanted(t *testing.T, site *testkit.Site, programs []wanted, flags ...string) map[string]notedRecord {
	t.Helper()
	for _, program := range programs {
		site.Write("class/"+program.path, program.source)
	}
	records := firstRecords(t, site, 0, append([]string{"grade", "tests", "class"}, flags...)...)
	for _, want := range programs {
		r := records[want.path]
		if r.Verdict != want.verdict || !strings.Contains(r.notes(), want.note) || want.note == "" && r.Notes != nil {
			t.Errorf("%s: got %s %q with the notes %q, want %s noting %q", want.path, r.Verdict, r.Message, r.Notes, want.verdict, want.note)
		}
	}
	return records
}

func TestADoubtfulWarningDoesNotFillLargeArrays(t *testing.T) {
	// sum is always set, but GCC cannot tell. Filling the large arrays would pass the memory limit.
	program := func(size string) string {
		return stdio + "__attribute__((noipa)) int deep(int n) { volatile char a[" + size + "]; a[0] = 0; return n ? deep(n - 1) + a[0] : 0; }\n" +
			"static volatile char other[40 << 20];\nint main() { int a, b, sum; scanf(\"%d %d\", &a, &b);\n" +
			"for (int i = 0; i < a; i++) if (i == b - 2) sum = a + b;\n" +
			"for (unsigned i = 0; i < sizeof other; i += 512) other[i] = 1;\nprintf(\"%d\", sum + deep(59)); }"
	}
	gradeWanted(t, sumSite(t, "gcc", "g++"), []wanted{
		{"small.c", program("1000"), "AC", "start at 0"},
		{"large.c", program("1 << 20"), "AC", "too large"},
		{"variable.cpp", program("n + (1 << 20)"), "AC", "too large"},
		{"certain.c", stdio + `int main() { int a[9999], sum; scanf("%d %d", a, a + 1); printf("%d", sum + a[0] + a[1]); }`, "AC", "start at 0"},
	}, "--memory-limit", "80MiB", "--time-limit", "20s")
}

const (
	errorPragma    = "#pragma GCC diagnostic error \"-Wall\"\n"
	unusedVariable = stdio + "int main() { int unused;" + addInts + "}"
)

func TestAPragmaMakesNoErrorsOfWarnings(t *testing.T) {
	gradeWanted(t, sumSite(t, "gcc", "g++"), []wanted{
		{"pragma.cpp", errorPragma + unusedVariable, "AC", "pragma"},
		{"operator.c", `_Pragma("GCC diagnostic error \"-Wunused-variable\"")` + "\n" + unusedVariable, "AC", "pragma"},
	}, "--strict")
}

func TestTheCommandStillMakesErrorsOfWarnings(t *testing.T) {
	site := sumSite(t, "gcc")
	builtIn, err := os.ReadFile("../language/builtin/c.yaml")
	if err != nil {
		t.Fatal(err)
	}
	file := site.Write("werror.yaml", strings.Replace(string(builtIn), "-std=gnu17,", "-std=gnu17, -Wunused-variable, -Werror,", 1))
	source := site.Write("a.c", errorPragma+unusedVariable)
	if r := firstRecords(t, site, 0, "grade", "tests", source, "--language-file", file)[source]; r.Verdict != "CE" || !strings.Contains(r.Message, "unused") {
		t.Errorf("the command's -Werror was undone: %+v", r)
	}
}

func TestAnEscapedPercentSignIsNoWindowsFormat(t *testing.T) {
	gradeWanted(t, sumSite(t, "gcc"), []wanted{
		{"escaped.c", stdio + `int main() { printf("%d", (int)sizeof("%%I64d")); }`, "AC", ""},
		{"both.c", stdio + "#include <string.h>\n" + `int main() { char s[999]; sprintf(s, "%%%I64d%I64d%%I64d%%%%I64d", 1LL, 2LL);
			puts(strcmp(s, "%12%" "I64d%%" "I64d") ? s : "7"); }`, "AC", "%lld"},
	})
}

func TestABareReturnInMainKeepsOtherExitCodes(t *testing.T) {
	const start = stdio + "void f() { return; }\nint main() { f();" + addInts + "\nif (a == 9) return;\n"
	records := gradeWanted(t, sumSite(t, "gcc", "g++"), []wanted{
		{"three.c", start + "return 3; }", "RTE", "exit code 0"},
		{"three.cpp", start + "return 3; }", "RTE", "exit code 0"},
		{"taken.c", start + "if (a == 3) return /* done */\n; return 3; }", "AC", "exit code 0"},
		{"lambda.cpp", start + "[&] { if (a) return; b++; }();\nif (a == 3) return; return 3; }", "AC", "exit code 0"},
		{"elsewhere.c", stdio + "int main() {" + addInts + "printf(\"%.0d\", 0L); }\nint g() { return; }", "AC", ""},
	})
	for _, name := range []string{"three.c", "three.cpp"} {
		if code := records[name].ExitCode; code == nil || *code != 3 {
			t.Errorf("%s lost its exit code: %+v", name, records[name])
		}
	}
}

func TestManyWarningsHideNoFix(t *testing.T) {
	flood := func(name string) string {
		return "void " + name + "() {\n" + strings.Repeat("printf(\"%d\", 0L);\n", 300) + "}\n"
	}
	amid := func(code string) string { return stdio + flood("before") + code + "\n" + flood("after") }
	gradeWanted(t, sumSite(t, "gcc", "g++"), []wanted{
		{"warning.c", amid("void main() {" + addInts + "}"), "AC", "exit code 0"},
		{"error.cpp", amid("int main() { __int64 n;" + addInts + "}"), "AC", "long long"},
	})
}

func TestFixesDoNotCollide(t *testing.T) {
	const zeroed = "int v[2]; memset(v, 0, sizeof v);"
	records := gradeWanted(t, sumSite(t, "g++"), []wanted{
		{"gets.cpp", usingStd + "int next[2]; char s[9];\nint main() { gets(s); next[0] = s[0] + s[2] - 96; cout << next[0]; }", "AC", "C++98"},
		{"names.cpp", stdio + "int y1, time, clock;\nint main() {" + zeroed + addInts + "}", "AC", "<string.h>"},
		{"brought.cpp", stdio + "int y1, index, time;\nint main() {" + zeroed + "y1 = sqrt(4.0);" + addInts + "}", "AC", "y1"},
		{"typedef.cpp", stdio + "typedef long long __int64;\nint main() { __int64 n;" + zeroed + addInts + "}", "AC", "<string.h>"},
		{"auto.cpp", usingStd + "int next[2];\nint main() { cin >> next[0] >> next[1]; auto r = next[0] + next[1]; cout << r; }", "CE", ""},
	})
	if first := text.FirstError(records["auto.cpp"].Message); !strings.Contains(first, "ambiguous") {
		t.Errorf("want the program's own error, got %q", first)
	}
}
