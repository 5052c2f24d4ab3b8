package html

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"gradestream/internal/grading"
	"gradestream/internal/report/reporttest"
)

// printed is the text of the page as a PDF.
func (b *browser) printed() string {
	b.t.Helper()
	pdf, err := chromedp.Run(b.ctx, chromedp.PrintToPDF())
	must(b.t, err)
	convert := exec.CommandContext(b.ctx, toolPath(b.t, "pdftotext"), "-raw", "-", "-")
	convert.Stdin = bytes.NewReader(pdf)
	text, err := convert.Output()
	must(b.t, err)
	return strings.Join(strings.Fields(string(text)), " ")
}

func wantCount(t *testing.T, text, part string, want int) {
	t.Helper()
	if got := strings.Count(text, part); got != want {
		t.Errorf("the print has %q %d times, not %d", part, got, want)
	}
}

func TestPrintHasEveryRowAndColumn(t *testing.T) {
	const students, tests, tables = 300, 20, 3
	f := reporttest.NewPackage(tests)
	for s := range students {
		spans := make([]grading.Span, tests)
		for i := range spans {
			spans[i] = reporttest.Ran(reporttest.AcceptedBut(), 5, 2048)
		}
		if s%100 == 0 {
			spans[tests-1].Verdict, spans[0].Notes = grading.OLE, []string{"Its prompt was forgiven."}
		}
		f.AddProgram(fmt.Sprintf("student%03d.c", s), "", spans...)
	}
	b := newBrowser(t)
	b.open(f)
	text := b.printed()
	for s := range students {
		if name := fmt.Sprintf("student%03d.c", s); strings.Count(text, name) < tables {
			t.Fatalf("a table lacks %s", name)
		}
	}
	for _, dataset := range f.Manifest.Problems[0].Datasets {
		if !strings.Contains(text, dataset.Name) {
			t.Errorf("the print lacks %s", dataset.Name)
		}
	}
	wantCount(t, text, "✓", students*tests-3)
	wantCount(t, text, "5 ms 2 MiB", students)
	wantCount(t, text, "Its prompt was forgiven.", 3)

	b.choose("verdict", "OLE")
	b.choose("name", "student1")
	text = b.printed()
	wantCount(t, text, "1 of 300 submissions. Filtered by name or id “student1”, verdict “OLE”", 1)
	wantCount(t, text, "student100.c", tables+1)
	wantCount(t, text, "student200.c", 0)
	wantCount(t, text, "✓", tests-1)

	longNames := reporttest.NewPackage(tests)
	spans := make([]grading.Span, tests)
	for i := range spans {
		spans[i] = reporttest.AcceptedBut()
		longNames.Manifest.Problems[0].Datasets[i].Name += strings.Repeat("_long", 30)
	}
	b.open(longNames.AddProgram(strings.Repeat("W", 200), "", spans...))
	wantCount(t, b.printed(), "✓", tests)
}
