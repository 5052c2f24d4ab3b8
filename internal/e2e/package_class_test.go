package e2e

import (
	"fmt"
	"path/filepath"
	"testing"
)

func moodleDownload(t *testing.T) string {
	t.Helper()
	const folder = "_assignsubmission_file/"
	return fileTree{
		"Jose\u0301 Ruiz_11" + folder + "a.sh": doubler, "Jose\u0301 Ruiz_11" + folder + "notes.md": "",
		"Li Wei_12" + folder + "hw.zip": fileTree{"hw/a.sh": doubler}.Zip(t), "Li Wei_13" + folder + "a.sh": "echo 2",
		"Bo_14" + folder + "essay.pdf": "%PDF-1.7", "Cy_15" + folder: "",
	}.Zip(t)
}

func TestMoodleDownloadGivesEveryoneARow(t *testing.T) {
	site := packageSite(t, doubling)
	grade := site.Submit("grade", "p", site.Write("moodle.zip", moodleDownload(t)), "--format", "csv").Exits(3).Says("José Ruiz: notes.md is left out")
	wantTexts(t, grade.Stdout.String(),
		"José Ruiz,p,AC,2,2", "Li Wei (12),p,AC,2,2", "Li Wei (13),p,WA,1,2", "Bo,p,UNGRADED", "essay.pdf is neither", "Cy,p,UNGRADED", "no file was handed in")
}

func TestCanvasDownload(t *testing.T) {
	site := packageSite(t, doubling, "python3")
	site.Write("submissions.zip", fileTree{
		"ruizana_LATE_11_901_main-1.py": "import twice\nprint(twice.of(int(input())))", "ruizana_LATE_11_902_twice-2.py": "def of(n): return 2 * n",
		"libo_12_903_a.sh": "echo 0", "libo_12_904_a-1.sh": doubler,
	}.Zip(t))
	grade := site.Submit("grade", "p", "submissions.zip", "--format", "csv").Exits(0).Says("replaced by a later upload")
	wantTexts(t, grade.Stdout.String(), "libo,p,AC,2,2", "ruizana,p,AC,2,2")
}

func TestDryRunStoresNothing(t *testing.T) {
	site := packageSite(t, doubling)
	site.Write("moodle.zip", moodleDownload(t))
	for format, want := range map[string][]string{
		"text":  {"José Ruiz 11 p shell a.sh notes.md is left out", "Bo 14 p UNGRADED"},
		"csv":   {"submission,id,problem,language,files,note", "Li Wei (12),12,p,shell,a.sh,", "Cy,15,p,UNGRADED"},
		"jsonl": {`{"submission":"José Ruiz","id":"11","problem":"p","language":"shell","files":["a.sh"],"left_out":[{"path":"notes.md"`},
	} {
		wantTexts(t, site.Output("grade", "p", "moodle.zip", "--dry-run", "--format", format), want...)
	}
	if stored := site.Batches(); len(stored) > 0 {
		t.Errorf("stored %v", stored)
	}
}

func TestJSONLinesSpanProblems(t *testing.T) {
	site := packageSite(t, nil)
	doubling.Write(t, filepath.Join(site.Dir, "set", "twice"))
	site.Write("set/same.zip", fileTree{"a.in": "1", "a.ans": "1"}.Zip(t))
	line := func(id, problem, language string) string {
		return fmt.Sprintf(`{"id": %q, "problem": %q, "language": %q, "source": %q}`+"\n", id, problem, language, doubler)
	}
	lines := line("a", "twice", "shell") + line("a", "same", "shell") + line("b", "twice", "cobol")
	book := site.Submit("grade", "set", "-", "--format", "csv").Stdin(lines).Exits(3).Stdout.String()
	wantTexts(t, book, "a,twice,AC,2,2", "a,same,WA,0,1", "b,twice,UNGRADED", "cobol")
	for last, says := range map[string]string{line("c", "../set", "shell"): "set holds no package", line("c", "", "shell"): `expected a "problem"`, "{": "expected one JSON object"} {
		site.Submit("grade", "set", site.Write("a.jsonl", lines+last)).Exits(2).Says("a.jsonl: line 4: " + says)
	}
}
