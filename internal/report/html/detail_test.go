package html

import (
	"strings"
	"testing"

	"gradestream/internal/grading"
	"gradestream/internal/report"
	"gradestream/internal/report/reporttest"
)

// failing has one program, which fails its one test.
func failing(detail grading.Detail) *reporttest.Batch {
	detail.Case = 1
	return reporttest.NewPackage(1).AddProgram("a.c", "", reporttest.AcceptedBut(detail))
}

// rejected takes excerpts with their marks in brackets.
func rejected(line int, expected, got string) grading.Detail {
	markOf := func(text string) grading.Mark {
		start := strings.Index(text, "[")
		return grading.Mark{Line: line, Offset: start, Length: strings.Index(text, "]") - start - 1}
	}
	plain := strings.NewReplacer("[", "", "]", "").Replace
	detail := reporttest.Wrong(1, "in\n", plain(expected), plain(got))
	detail.Place = &grading.Place{Expected: markOf(expected), Got: markOf(got)}
	return detail
}

func (b *browser) draws(selector, content string) {
	b.t.Helper()
	b.holds(`getComputedStyle($("` + selector + `"), "::before").content === '"` + content + `"'`)
}

func TestThePlaceOfADifferenceIsMarked(t *testing.T) {
	const got = ".pair .excerpt:last-child "
	b := newBrowser(t)
	b.open(failing(rejected(500, "…\n500[\n]501\n502\n", "…\n500[ ]\n501\t\r\n502")))
	b.draws(got+".marked", "500")
	b.draws(got+".line:last-child", "502")
	b.draws(".pair mark .line-end", "↵")
	b.draws(got+"mark .blank", "·")
	b.draws(got+".tab", "→")
	b.draws(got+".return", "CR")
	b.draws(got+".tag", "no newline")

	// The first line differs only in what the checker forgives, and has characters that the page counts differently.
	b.open(failing(rejected(2, "é😀 yes\n1 [2] 3\n", "é😀\x1b YES\n1 [ż] 3\n")))
	b.reads("#detail mark", "2|ż")
	b.reads("#detail .caption", "")

	b.open(failing(rejected(2, "1\n[2]\n", "1\n[]")))
	b.draws(got+".marked .tag", "the end")

	wide := strings.Repeat(strings.Repeat("1234567 ", 6)+"\n", 9)
	late := rejected(10, wide+"[a]\n", wide+"[b]\n")
	late.Place.TextOnly = true
	b.open(failing(late))
	b.hasInView(got + "mark")
	b.shows("#detail .caption", "line 10 is only the first difference in text")
}

func TestAResultWithoutAPlaceClaimsNone(t *testing.T) {
	b := newBrowser(t)
	b.open(failing(reporttest.Wrong(1, "", "…\n1\n2\n", "…\n1\n2 \n")))
	b.reads("#detail mark", "2|2 ")
	b.reads("#detail [data-line]", "")
	b.shows("#detail .caption", "does not say where the checker stopped")

	sought := failing(reporttest.Wrong(1, "", "sum: 3\n", "hello\nsum: 4\n"))
	sought.Manifest.Problems[0].Datasets[0].Test.Match = grading.MatchContains
	b.open(sought)
	b.reads("#detail mark, #detail .caption", "")
	b.shows("#detail h4", "Sought in the output")
}

func TestALongMessageOpensAtItsCause(t *testing.T) {
	const python, java = "ZeroDivisionError: division by zero", "java.lang.StackOverflowError"
	compiler := "a.cpp:4:5: error: no match in " + strings.Repeat("std::vector<", 20)
	noise := strings.Repeat("  a line of little interest\n", 60)
	b := newBrowser(t)
	for cause, detail := range map[string]grading.Detail{
		python:   {Verdict: grading.RTE, Message: "the program exited with code 1: " + python + "\nTraceback:\n" + noise + python},
		java:     {Verdict: grading.RTE, Message: "the program exited with code 1: " + java + "\n" + noise + java + strings.Repeat("\n\tat A.f(A.java:3)", 60)},
		compiler: {Verdict: grading.CE, Message: noise + compiler + "\n" + noise},
	} {
		b.open(failing(detail))
		b.reads("#detail .cause", cause+"\n")
		b.hasInView("#detail .cause")
		b.holds(`$("pre.message").scrollWidth <= $("pre.message").clientWidth`)
	}
}

func TestThePanelHasSourcePointsAndNotes(t *testing.T) {
	const source = "#include \"b.h\"\nint main() {} // </script><img src=x>\n"
	right, store := reporttest.AcceptedBut(), sourceStore{}
	right.Notes = []string{"a.c was taken for the program."}
	f := reporttest.NewPackage(2).AddProgram("ana", "", right, reporttest.All(grading.WA, "off"))
	f.Manifest.Problems[0].Datasets[0].Test.Points, f.Manifest.Problems[0].Datasets[1].Test.Points = 2.5, 7.5
	driver := store.file("driver.c", "the teacher's")
	driver.Teachers = true
	f.Manifest.Submissions[0].Program.Main = "a.c"
	f.Manifest.Submissions[0].Program.Files = []grading.SourceFile{
		store.file("b.h", "int b;\n"), store.file("a.c", source), driver, store.file("a.png", "\x00"), store.file("big.h", strings.Repeat("x", maxSourceSize+1)),
	}
	b := newBrowser(t)
	b.openPage(renderWith(t, f, report.Filter{}, store.read))
	b.reads("#rows .points, #rows .notes, #detail .remarks", "2.5/10|1|a.c was taken for the program.")
	b.reads("#detail .source", source)
	b.reads("#detail summary, #detail p.file", "a.c · 2 lines|b.h · 1 line|a.png: not text|big.h: too large for this page")
	b.shows("#notices", "leaves out source files of 1 submission")
	b.click("#detail details:not([open]) summary")
	b.click("#detail details + details .source")
	b.reads("#detail .source", source+"|int b;\n")

	b.open(f)
	b.shows("#notices", "leaves out the source of 1 submission")
	b.shows("#detail", "a.c: could not be read")
}

func TestAContestsGroupsAreShown(t *testing.T) {
	batch := reporttest.NewPackage(2).AddProgram("a.c", "", reporttest.AcceptedBut(), reporttest.All(grading.TLE, ""))
	group := func(name, test string, worth float64) grading.Member {
		return grading.Member{Group: &grading.Group{Name: name, Members: []grading.Member{{Test: test, Worth: &worth}}}}
	}
	batch.Manifest.Problems[0].Scoring = &grading.Scoring{Root: grading.Group{
		Verdict: grading.AlwaysAccept, Members: []grading.Member{group("small", "secret/01", 30), group("large", "secret/02", 70)},
	}}
	b := newBrowser(t)
	b.open(batch)
	b.holds(`/small.*AC.*30.30.*large.*TLE.*0.70/.test($(".subtasks").textContent) && $("#detail").textContent.includes("30/100 points")`)
}
