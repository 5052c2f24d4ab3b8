package language

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"gradestream/internal/testkit"
)

func builtIn(t *testing.T, name string) *Definition {
	t.Helper()
	definition, err := BuiltIn().Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return definition
}

// filesOf takes paths and contents in turn.
func filesOf(pairs ...string) (files []File) {
	for pair := range slices.Chunk(pairs, 2) {
		files = append(files, File{Path: pair[0], Content: []byte(pair[1])})
	}
	return files
}

func TestLayGivesNamesThatCompilersTake(t *testing.T) {
	for _, test := range []struct {
		language string
		files    []File
		sources  string
	}{
		{"c", filesOf("José/my sum (1).v2.c", "", "a.h", ""), "José/my sum (1).v2.c"},
		{"c", filesOf("-o.c", "", "@a.c", "", "A.C", ""), "_-o.c|_@a.c|A.c"},
		{"c", filesOf("../a.c", "", "/b.c", "", strings.Repeat("n", 300)+".c", ""), "source1.c|source2.c|source3.c"},
		{"c", filesOf("a.c", "", "a.c/b.c", "", "a.c", ""), "a.c|copy2-a.c/b.c|copy3-a.c"},
		{"go", filesOf("a_test.go", "", "x/b.go", "", "_c.go", ""), "source1.go|b.go|source3.go"},
		{"java", filesOf("Main-1.java", "public class Main {}", "b/Main.java", "package b; public class Main {}"), "Main.java|copy2/Main.java"},
	} {
		layout := builtIn(t, test.language).LayOut(test.files, "")
		if got := strings.Join(layout.Sources, "|"); got != test.sources || len(layout.Files) != len(test.files) {
			t.Errorf("got %s in %d files, want %s", got, len(layout.Files), test.sources)
		}
	}
}

func TestLayFindsTheMainFile(t *testing.T) {
	for want, files := range map[string][]File{
		"main.py":    filesOf("a.py", "", "main.py", ""),
		"solve.py":   filesOf("aid.py", "", "p/__init__.py", "", "solve.py", "from aid import x"),
		"guarded.py": filesOf("a.py", "", "guarded.py", "if __name__ == '__main__': pass"),
		"table.py":   filesOf("aid.py", "# Kept apart from table for clarity.", "table.py", "import aid"),
	} {
		if got := builtIn(t, "python").LayOut(files, "").Main; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPublicClassNamesTheFile(t *testing.T) {
	for source, want := range map[string]string{
		"public final class Lösung<T> {}":                                  "Lösung",
		"/* public class A */ // public class B\npublic\nclass C{}":        "C",
		`class A { char c = '}'; String s = "\"}"; public class B {} }`:    "given",
		"class A { String s = \"\"\"\n}\"\"\"; } public record B(int a){}": "B",
		`@SuppressWarnings({"a"}) public class A {}`:                       "A",
		`public @SuppressWarnings("a") class A {}`:                         "A",
		"public @interface A {}":                                           "A",
	} {
		if got := builtIn(t, "java").LayOut(filesOf("given.java", source), "").Main; got != want+".java" {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestMainClass(t *testing.T) {
	testkit.Need(t, "javac")
	const main = "public static void main(String[] args) { Runnable r = () -> System.out.println(args.length * 1e99 + 9876543210L); }"
	folder := t.TempDir()
	source := "package p; class Aid { int main; void main(int a) {} } class Bare { static void main() {} } class Main {" + main + "} class Table {" + main + "} class Other { static class In {" + main + "}" + main + "}"
	if err := os.WriteFile(filepath.Join(folder, "a.java"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("javac", "-d", folder, filepath.Join(folder, "a.java")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for present, want := range map[string]string{
		"Aid": "", "Aid Other$In": "p.Other$In", "Other Other$In": "p.Other", "Other Table": "p.Table", "Main Table": "p.Main",
		"Bare": "p.Bare", "Bare Other": "p.Other",
	} {
		classes := fstest.MapFS{}
		for name := range strings.FieldsSeq(present) {
			data, err := os.ReadFile(filepath.Join(folder, "p", name+".class"))
			if err != nil {
				t.Fatal(err)
			}
			classes["p/"+name+".class"] = &fstest.MapFile{Data: data}
			classes["cut/"+name+".class"] = &fstest.MapFile{Data: data[:40]}
		}
		if got, err := MainClass(classes, "Table.java", false); got != want || err != nil {
			t.Errorf("of %s: got %q, %v; want %q", present, got, err, want)
		}
	}
}

func TestNoBreakSpaceCountsOnlyInCode(t *testing.T) {
	for _, test := range []struct {
		language, source string
		line             int
	}{
		{"c", "// ~\n/* ~\n */ \"~\"", 0},
		{"c", "/* ~\n */\n~int a;", 3},
		{"python", "# ~\n'''\n~\n'''", 0},
		{"python", "a = 1\nb = a //~2", 2},
	} {
		files := filesOf("a", strings.ReplaceAll(test.source, "~", "\u00a0"))
		if _, line := builtIn(t, test.language).NoBreakSpace(files); line != test.line {
			t.Errorf("%q: got line %d, want %d", test.source, line, test.line)
		}
	}
}
