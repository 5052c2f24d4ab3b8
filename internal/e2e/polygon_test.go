package e2e

import (
	"fmt"
	"strings"
	"testing"
)

const (
	// obedientChecker accepts the answer. Any other output is its exit code and its message.
	obedientChecker = `read want < "$3"; read code message < "$2"
[ "$code" = "$want" ] && exit 0
echo "$message" >&2; exit $code`
	// doublingInteractor asks for the input's double, and logs the reply.
	doublingInteractor = `cat "$1"
read reply || { echo unexpected eof >&2; exit 8; }
case $reply in rude) echo wrong answer rude >&2; exit 1;; odd) echo FAIL odd >&2; exit 3;; esac
echo "$reply" > "$2"`

	plainTests   = `<tests><test sample="true"/><test/></tests>`
	groupedTests = `<tests><test group="a" points="30"/><test group="b" points="70"/></tests><groups><group name="a" points-policy="each-test"/>
<group name="b" points-policy="complete-group"><dependencies><dependency group="a"/></dependencies></group></groups>`
	interactorAsset = `<interactor><source path="files/talk.sh" type="shell"/></interactor>`
)

// polygonDoubling takes the attributes of <judging>, the tests, and assets beside the checker.
func polygonDoubling(judging, tests, assets string) fileTree {
	return fileTree{
		"problem.xml": fmt.Sprintf(`<problem><judging %s><testset name="tests"><time-limit>20000</time-limit><memory-limit>268435456</memory-limit>
<test-count>2</test-count><input-path-pattern>tests/%%02d</input-path-pattern><answer-path-pattern>tests/%%02d.a</answer-path-pattern>%s</testset></judging>
<assets><checker type="testlib"><source path="files/check.sh" type="shell"/></checker>%s</assets></problem>`, judging, tests, assets),
		"files/check.sh": obedientChecker, "files/talk.sh": doublingInteractor, "solutions/main.sh": doubler,
		"tests/01": "10\r\n", "tests/01.a": "20\r\n", "tests/02": "21\r\n", "tests/02.a": "42\r\n",
	}
}

func taggedSolution(tag, name, sourceType, inside string) string {
	return fmt.Sprintf(`<solutions><solution tag=%q><source path="solutions/%s" type=%q/>%s</solution></solutions>`, tag, name, sourceType, inside)
}

func TestTestlibChecker(t *testing.T) {
	site := packageSite(t, polygonDoubling("", plainTests, ""))
	gradePackage(t, site, []handIn{
		{"a.sh", doubler, "AC AC", ""},
		{"b.sh", "echo 1 wrong answer too small", "WA WA", "too small"},
		{"c.sh", "echo 2 wrong output format", "PE PE", "format"},
		{"d.sh", "echo 3 FAIL better than the jury", "JE JE", "better than the jury"},
		{"e.sh", "echo 4", "PE PE", "the checker rejects"},
		{"f.sh", "echo 8", "PE PE", ""},
		{"g.sh", "echo 7 points 1", "JE JE", "tests have none"},
		{"h.sh", "echo '0 partially correct (0)'", "JE JE", "use quitp"},
		{"i.sh", "echo 9", "JE JE", "gives no verdict"},
		{"j.sh", "echo '1 Traceback (most recent call last):'", "JE JE", "Traceback"},
	})
	gradePackage(t, site, []handIn{{"k/01.out", "20", "AC PE", ""}, {"k/02.out", "2", "AC PE", ""}, {"l/01.out", "1", "WA WA", "no answer file 02.out"}})
	site.Submit("grade", "p", "class", "--case-sensitive").Exits(2).Says("testlib checker")
}

func TestTestlibInteractor(t *testing.T) {
	site := packageSite(t, polygonDoubling("", plainTests, interactorAsset+taggedSolution("main", "main.sh", "shell", "")))
	site.Remove("p/tests/02.a")
	gradePackage(t, site, []handIn{
		{"a.sh", doubler, "AC AC", ""},
		{"b.sh", "read n; echo 1 the checker read the log", "WA WA", "the checker read the log"},
		{"c.sh", "read n; echo rude; read more; exit 1", "WA WA", "rude"},
		{"d.sh", "exit 0", "PE PE", "unexpected eof"},
		{"e.sh", "exit 5", "RTE RTE", ""},
		{"f.sh", "echo odd", "JE JE", "interactor reports a failure"},
	})
}

func TestPolygonInputAndOutputFiles(t *testing.T) {
	site := packageSite(t, polygonDoubling(`input-file="in.txt" output-file="out.txt"`, plainTests, ""))
	gradePackage(t, site, []handIn{
		{"a.sh", "read n < in.txt; echo $((2 * n)) > out.txt", "AC AC", ""}, {"b.sh", "echo 20", "WA WA", "no file out.txt"},
	})
}

func TestPolygonPoints(t *testing.T) {
	site := packageSite(t, polygonDoubling("", groupedTests, ""))
	gradePackage(t, site, []handIn{
		{"a.sh", doubler, "AC AC", ""},
		{"b.sh", "echo 7 points 12.5 nearly", "AC SKIPPED", "b requires a"},
		{"c.sh", "echo 7 points 31", "JE SKIPPED", "worth 30"},
	})
	site.Remove("class/c.sh")
	wantTexts(t, site.Output("grade", "p", "class", "--format", "text"), "100/100", "12.5/100")
}

func TestVerifyPolygonPackageWithoutAnswers(t *testing.T) {
	solutions := strings.Join([]string{
		taggedSolution("main", "main.sh", "shell", ""),
		// Its second group is one that a contestant's program would not reach.
		taggedSolution("wrong-answer", "wrong.sh", "shell", `<extra-tags><extra-tag group="b" tag="wrong-answer"/></extra-tags>`),
		taggedSolution("rejected", "untidy.sh", "shell", ""),
		taggedSolution("accepted", "old.py", "python.2", ""),
		taggedSolution("do-not-run", "draft.sh", "shell", ""),
	}, "")
	site := packageSite(t, polygonDoubling("", groupedTests, solutions).With(fileTree{
		"solutions/wrong.sh": "echo 1", "solutions/untidy.sh": "echo 2", "solutions/old.py": "print 1", "solutions/draft.sh": "",
	}))
	site.Remove("p/tests/01.a")
	site.Remove("p/tests/02.a")
	verified := site.Submit("verify", "p").Exits(0).Says("draft.sh, which is tagged do-not-run")
	wantTexts(t, verified.Stdout.String(), "3 kept, 0 broken", `solutions/old.py: "python.2"`)
}

func TestPolygonInputsAreValidatedByGroup(t *testing.T) {
	const validator = `<validators><validator><source path="files/val.sh" type="shell"/></validator></validators>`
	site := packageSite(t, polygonDoubling("", groupedTests, validator+taggedSolution("main", "main.sh", "shell", "")))
	site.Write("p/files/val.sh", `read n; [ "$4" = b ] || [ "$n" -le 10 ] || { echo FAIL too large for $4 >&2; exit 3; }`)
	wantTexts(t, site.Output("verify", "p"), "files/val.sh takes 2 distinct inputs")
	site.Write("p/tests/01", "11\n")
	site.Write("p/tests/01.a", "22\n")
	wantTexts(t, site.Submit("verify", "p").Exits(3).Stdout.String(), "01 is not valid", "too large for a")
}
