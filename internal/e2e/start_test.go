package e2e

import (
	"strconv"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

func TestNotebooksAndAddedFoldersRunAsForTheirAuthors(t *testing.T) {
	site := sumSite(t, "python3")
	notebook := func(cells ...string) string {
		for i, cell := range cells {
			cells[i] = `{"cell_type": "code", "source": ` + strconv.Quote(cell) + `}`
		}
		return `{"cells": [` + strings.Join(cells, ",") + `]}`
	}
	const calc, useCalc = "def add(a, b): return a + b\n", "import calc\nprint(calc.add(*map(int, input().split())))\n"
	testkit.Files{
		"module/hw.ipynb":   notebook("%%writefile calc.py\n"+calc, useCalc),
		"itself/sum.ipynb":  notebook("%%writefile sum.py\n"+pySum, "!python sum.py"),
		"scratch/try.ipynb": notebook("print(input())"), "scratch/sum.py": pySum,
		"added/app/run.py": "import sys\nsys.path.append('../lib')\n" + useCalc, "added/lib/calc.py": calc,
	}.Write(t, site.Dir+"/class")
	records := firstRecords(t, site, 0, "grade", "tests", "class")
	for _, name := range []string{"module", "itself", "scratch", "added"} {
		if r := records[name]; r.Verdict != "AC" {
			t.Errorf("%s: got %s %q", name, r.Verdict, r.Message)
		}
	}
}
