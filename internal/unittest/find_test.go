package unittest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gradestream/internal/language"
	"gradestream/internal/unittest"
)

func file(name, content string) language.File {
	return language.File{Path: name, Content: []byte(content)}
}

func TestFind(t *testing.T) {
	for name, c := range map[string]struct {
		file      language.File
		others    []language.File
		framework string
		tests     string
		needs     []string
		warnings  []string
	}{
		"unittest": {
			file: file("test_a.py", `import unittest
from base import Shared as Common
HEAVY = 2.5
class TestMixin:
    def test_mixed(self): pass
    def test_dropped(self): pass
class A(
    TestMixin,
    Common,
):
    """
def test_in_a_string(): pass
"""
    test_dropped = None
    test_data = [1]
    @weight(HEAVY)
    async def test_own(self):
        def test_local(): pass
        text = """
""".strip()
    # def test_in_a_comment(self): pass
    @unittest.skip("later")
    def test_skipped(self): pass
    @unittest.skipIf(False, "never")
    def test_twice(self): pass
    @weight(1 + 1)
    def test_twice(self): pass
class Forgotten:
    def test_lost(self): pass
`),
			others:    []language.File{file("base.py", "class Shared(TestCase):\n  def test_shared(self): pass\n"), file("solution.py", "class A: pass\n")},
			framework: unittest.Unittest, tests: "A.test_own=2.5 A.test_twice A.test_mixed A.test_shared", needs: []string{"base.py"},
			warnings: []string{"line 25: test_twice is left out", "line 23: A.test_skipped is left out", "not a plain number", "Forgotten is left out"},
		},
		"pytest": {
			file: file("t/test_a.py", `@pytest.fixture
def test_input(): pass
@pytest.mark.parametrize("a", [
    1, 2])
def test_many(a): pass
@pytest.mark.xfail
def test_known(): pass
class TestOuter:
    class TestInner:
        def test_deep(self): pass
    def test_flat(self): pass
`),
			others:    []language.File{file("conftest.py", ""), file("other/conftest.py", "")},
			framework: unittest.Pytest, tests: "test_many TestOuter.TestInner.test_deep TestOuter.test_flat", needs: []string{"conftest.py"},
			warnings: []string{"test_known is left out"},
		},
		"junit4": {
			file: file("ATest.java", `package hw; import org.junit.*;
public class ATest extends Base<java.util.List<String>> {
  int[] data = {1, 2}; Runnable r = new Runnable() { public void run() {} }; char c = '{';
  /* @Test public void commented() {} */
  @Test(expected = Error.class, timeout = 5) @GradedTest(name = "a) {", max_score = 0.5)
  public void own() throws Exception { if (c > 0) {} }
  @Ignore @org.junit.Test public void off() {}
  @Before public void setUp() {}
}`),
			others:    []language.File{file("Base.java", "package hw; abstract class Base<T> { @Test public void shared() {} }")},
			framework: unittest.JUnit4, tests: "own=0.5 shared", needs: []string{"Base.java"}, warnings: []string{"line 7: off is left out"},
		},
		"junit5": {
			file: file("ATest.java", `import org.junit.jupiter.api.*;
class ATest {
  @ParameterizedTest @ValueSource(ints = {1, 2}) void many(int a) {}
  @Nested class Inner { @Test void deep() {} }
  @Disabled @Nested class Off { @Test void never() {} }
  class Plain { @Test void lost() {} }
}`),
			framework: unittest.JUnit5, tests: "Inner.deep many", warnings: []string{"Off.never is left out", "Plain.lost is left out"},
		},
		"go": {
			file: file("a_test.go", `package a
func TestMain(m *testing.M) {}
func TestOne(t *testing.T) {}
func Testify(t *testing.T) {}
func TestLater(t *testing.T) { t.Skip() }
func Example() {
	// Output: x
}`),
			framework: unittest.GoTest, tests: "TestOne", needs: []string{"a_test.go"}, warnings: []string{"Example is left out", "line 5: TestLater is left out"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			suite, err := unittest.Find([]language.File{c.file}, c.others)
			if err != nil {
				t.Fatal(err)
			}
			var titles []string
			for _, test := range suite.Tests {
				titles = append(titles, strings.TrimSuffix(fmt.Sprintf("%s=%v", test.Title, test.Points), "=0"))
				if test.Framework != c.framework {
					t.Errorf("%s is for %s", test.Title, test.Framework)
				}
			}
			if got := strings.Join(titles, " "); got != c.tests || !slices.Equal(suite.Needs, c.needs) {
				t.Errorf("got %s, needing %v; want %s, needing %v", got, suite.Needs, c.tests, c.needs)
			}
			if !slices.EqualFunc(suite.Warnings, c.warnings, func(got unittest.Remark, want string) bool { return strings.Contains(got.Error(), want) }) {
				t.Errorf("got warnings %v, want %q", suite.Warnings, c.warnings)
			}
		})
	}
}

func TestFindRefuses(t *testing.T) {
	const goTest = "package a\nfunc TestA(t *testing.T) {}"
	for want, files := range map[string][]language.File{
		"test_a.py: its name says":           {file("test_a.py", "print('ok')")},
		"found; a is left out":               {file("ATest.java", "class ATest { @Ignore @Test public void a() {} }")},
		"a_test.go: line 2: ":                {file("a_test.go", "package a\nfunc (")},
		"test_a.py: it is in another lang":   {file("a_test.go", goTest), file("test_a.py", "")},
		"b/a_test.go: it is in another fold": {file("a_test.go", goTest), file("b/a_test.go", goTest)},
	} {
		if _, err := unittest.Find(files, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("class TestA(TestA):\n  class TestB(TestA):\n    def test_a(): pass")
	f.Add("class A extends A { @Test( void a() { class")
	f.Add("package a\nfunc TestA(t *testing.T)")
	f.Fuzz(func(t *testing.T, source string) {
		for _, name := range []string{"test_a.py", "ATest.java", "a_test.go"} {
			if suite, err := unittest.Find([]language.File{file(name, source)}, nil); err == nil && len(suite.Tests) == 0 {
				t.Errorf("%s was accepted without a test", name)
			}
		}
	})
}

func TestOnlyItsOwnSecretPassesARun(t *testing.T) {
	secrets := unittest.NewSecrets()
	own, foreign := strings.Fields(secrets.Input()), strings.Fields(unittest.NewSecrets().Input())
	for output, want := range map[string]unittest.Report{
		"ok\nPASS\n":                            {},
		foreign[0]:                              {},
		own[1] + " passed \n":                   {},
		"hello" + own[0] + "\n":                 {Status: unittest.Passed},
		own[0] + "\n" + own[1] + " failed 6e6f": {Status: unittest.Failed, Message: "no"},
	} {
		if got := secrets.Read(unittest.Unittest, []byte(output)); got != want {
			t.Errorf("%q: got %v, want %v", output, got, want)
		}
	}
}
