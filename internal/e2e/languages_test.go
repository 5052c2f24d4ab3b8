package e2e

import (
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

// gradeLanguage grades a class with a real toolchain. That tests a definition and no Go code, so the race detector is spared it.
func gradeLanguage(t *testing.T, name, tool string, class []handIn, flags ...string) {
	t.Helper()
	if testkit.Race {
		t.Skip("this test is of data")
	}
	site := programSite(t, tool)
	for submission, r := range gradeRoomy(t, site, class, append(flags, "--memory-limit", "128MiB")...) {
		if r.Language != name || r.Toolchain == "" || strings.Contains(r.Message, "it tried to") || strings.Contains(r.Message, "it was refused") {
			t.Errorf("%s: got language %q, toolchain %q and message %q", submission, r.Language, r.Toolchain, r.Message)
		}
	}
}

// In each language, the program that passes has two files, reads its input and recurses deeply.

func TestPyPyPrograms(t *testing.T) {
	gradeLanguage(t, "pypy", "pypy3", []handIn{
		{"ac/main.py", "import sys, deep\nsys.setrecursionlimit(10**6)\ninput()\nif deep.depth(50000) == 50000: print(input())\n", "AC", ""},
		{"ac/deep.py", "def depth(n): return n and depth(n - 1) + 1\n", "AC", ""},
		{"ce.py", "print(\n", "CE", "SyntaxError"},
		{"rte.py", "print([][1])\n", "RTE", "IndexError: list index out of range"},
		{"mle.py", "a = []\nwhile True: a.append([1] * 100000)\n", "MLE", ""},
	}, "--prefer", "pypy")
}

func TestRustPrograms(t *testing.T) {
	gradeLanguage(t, "rust", "rustc", []handIn{
		{"ac/src/my sum.rs", `mod deep;
fn main() {
    let cell = std::io::stdin().lines().nth(1).unwrap().unwrap();
    if cfg!(ONLINE_JUDGE) && deep::depth(1_000_000) == 1_000_000 { println!("{cell}"); }
}`, "AC", ""},
		{"ac/src/deep.rs", "pub fn depth(n: u32) -> u32 { if n == 0 { 0 } else { let d = depth(n - 1); unsafe { std::ptr::read_volatile(&d) + 1 } } }", "AC", ""},
		{"ce.rs", "fn main() { missing(); }", "CE", "ce.rs:1:13: error"},
		{"rte.rs", `fn main() { panic!("no luck"); }`, "RTE", "no luck"},
		{"mle.rs", `fn main() { let v = vec![1u8; 400 << 20]; println!("{:p}", v.as_ptr()); }`, "MLE", ""},
	})
}

func TestJavaScriptPrograms(t *testing.T) {
	gradeLanguage(t, "javascript", "node", []handIn{
		{"ac/sum.js", `const depth = require("./deep");
if (depth(500000) === 500000) console.log(require("fs").readFileSync("/dev/stdin", "utf8").split("\n")[1]);`, "AC", ""},
		{"ac/deep.js", "module.exports = function depth(n) { return n && depth(n - 1) + 1; };", "AC", ""},
		{"module.mjs", `import { createInterface } from "readline";
for await (const line of createInterface({ input: process.stdin })) if (line === "x") console.log(line);`, "AC", ""},
		{"ce.js", "console.log(;", "CE", "SyntaxError"},
		{"rte.js", "null.x;", "RTE", "code 1: TypeError: Cannot read"},
		{"mle.js", "for (const a = []; ; ) a.push(new Array(100000).fill(1));", "MLE", ""},
	})
}

func TestCSharpPrograms(t *testing.T) {
	inMain := func(body string) string {
		return "using System;\nclass Sum { static void Main() {\n" + body + "\n} }\n"
	}
	gradeLanguage(t, "csharp", "mcs", []handIn{
		{"ac/Sum.cs", inMain("Console.ReadLine(); if (Deep.Depth(1000000) == new System.Numerics.BigInteger(1000000)) Console.WriteLine(Console.ReadLine());"), "AC", ""},
		{"ac/Deep.cs", "class Deep { public static int Depth(int n) => n == 0 ? 0 : Depth(n - 1) + 1; }", "AC", ""},
		{"ac/Hello.cs", "class Hello { static void Main() {} }", "AC", ""},
		{"ce.cs", inMain("Missing();"), "CE", "ce.cs(3,1): error"},
		{"rte.cs", inMain("string s = null; Console.WriteLine(s.Length);"), "RTE", "code 1: System.NullReferenceException"},
		{"mle.cs", inMain("var a = new long[50000000]; for (int i = 0; i < a.Length; i++) a[i] = i;"), "MLE", ""},
	})
}

func TestKotlinPrograms(t *testing.T) {
	gradeByInput(t, "kotlin", "kotlinc", "Sum.kt:1:14: error", "code 1: java.lang.IllegalStateException: no luck", testkit.Files{
		"ce/Sum.kt": "fun main() { missing() }",
		"run/my-sum.kt": `fun main() = when (readLine()) {
    "ac" -> println(depth(1000000))
    "rte" -> error("no luck")
    else -> println(LongArray(50000000).size)
}`,
		"run/Deep.kt": "fun depth(n: Int): Int = if (n == 0) 0 else depth(n - 1) + 1",
	})
}

func TestHaskellPrograms(t *testing.T) {
	gradeByInput(t, "haskell", "ghc", "Sum.hs:1:8: error", "code 1: no luck", testkit.Files{
		"ce/Sum.hs": "main = missing",
		"run/my-sum.hs": `import Deep
main = getLine >>= \line -> case line of
  "ac" -> print (depth 1000000)
  "rte" -> error "no luck"
  _ -> print (head (reverse [length line .. 100000000]))
`,
		"run/Deep.hs": "module Deep where\ndepth :: Int -> Int\ndepth n = if n == 0 then 0 else depth (n - 1) + 1\n",
	})
}

// gradeByInput spares a slow compiler: the one program in run/ gets the verdict that its input names.
func gradeByInput(t *testing.T, name, tool, compileError, failure string, class testkit.Files) {
	t.Helper()
	if testkit.Race {
		t.Skip("this test is of data")
	}
	site := programSite(t, tool)
	class.Write(t, site.Dir+"/class")
	for _, test := range []string{"ac", "mle", "rte"} {
		site.Write("tests/"+test+".in", test+"\n")
		site.Write("tests/"+test+".ans", "1000000\n")
	}
	var verdicts []string
	for _, r := range runRecords(t, site, 0, "tests", "class", "--time-limit", "20s", "--memory-limit", "128MiB") {
		verdicts = append(verdicts, r.Verdict)
		says := map[string]string{"CE": compileError, "RTE": failure}[r.Verdict]
		if r.Language != name || !strings.Contains(r.Message, says) {
			t.Errorf("%s in %s: got %q, want %q", r.Verdict, r.Language, r.Message, says)
		}
	}
	testkit.SameText(t, strings.Join(verdicts, " "), "CE CE CE AC MLE RTE")
}

func TestRubyPrograms(t *testing.T) {
	gradeLanguage(t, "ruby", "ruby", []handIn{
		{"ac/sum.rb", "require 'set'\nrequire 'prime'\nrequire_relative 'deep'\ngets\nputs gets if depth(500_000) == 500_000\n", "AC", ""},
		{"ac/deep.rb", "def depth(n)\n  n == 0 ? 0 : depth(n - 1) + 1\nend\n", "AC", ""},
		{"ce.rb", "puts(\n", "CE", "ce.rb:1"},
		{"rte.rb", "puts 1 / 0\n", "RTE", "code 1: divided by 0 (ZeroDivisionError)"},
		{"mle.rb", "a = []\nloop { a << Array.new(100_000, 1) }\n", "MLE", ""},
	})
}

func TestPascalPrograms(t *testing.T) {
	gradeLanguage(t, "pascal", "fpc", []handIn{
		{"ac/my sum.pas", "{ Ana's }\nuses deep, math;\nvar s: string;\nbegin readln; readln(s); if depth(1000000) = 1000000 then writeln(s) end.\n", "AC", ""},
		{"ac/deep.pas", `unit deep;
interface
function depth(n: longint): longint;
implementation
function depth(n: longint): longint;
begin if n = 0 then depth := 0 else depth := depth(n - 1) + 1 end;
end.
`, "AC", ""},
		{"ce.pas", "begin missing end.\n", "CE", "ce.pas(1,7) Error: Identifier not found"},
		{"rte.pas", "var n: longint;\nbegin read(n); writeln(n div (n - 1)) end.\n", "RTE", "code 200: Runtime error 200"},
		{"mle.pas", "var a: array of int64;\nbegin setlength(a, 50000000); writeln(a[0]) end.\n", "MLE", ""},
	})
}
