package intake

import (
	"strings"
	"testing"
)

func emptyFiles(names ...string) files {
	all := files{}
	for _, name := range names {
		all[name] = ""
	}
	return all
}

func TestCourseDownloads(t *testing.T) {
	const moodle = "_assignsubmission_file"
	for name, test := range map[string]struct {
		files files
		want  string
	}{
		"Moodle": {
			emptyFiles("Ana Ruiz_11"+moodle+"/a.c", "Ana Ruiz_11"+moodle+"/a.h", "Bo Li_12"+moodle+"_/essay.pdf", "Cy_13"+moodle+"/"),
			"Ana Ruiz(a.c a.h) Bo Li(essay.pdf) Cy()",
		},
		"Moodle, flat":        {emptyFiles("Ana_11"+moodle+"_my_sum.c", "Ana_11"+moodle+"_a.h", "Bo_12"+moodle+"_b.py"), "Ana(a.h my_sum.c) Bo(b.py)"},
		"Moodle, namesakes":   {emptyFiles("Li Wei_11"+moodle+"/a.c", "Li Wei_12"+moodle+"/a.c"), "Li Wei (11)(a.c) Li Wei (12)(a.c)"},
		"Moodle, one student": {emptyFiles("Ana_11"+moodle+"/a.c", "Ana_11"+moodle+"/b.c"), "Ana(a.c b.c)"},
		"Moodle, online text": {emptyFiles("Ana_11"+moodle+"/a.c", "Ana_11_assignsubmission_onlinetext/text.html"), "Ana(a.c text.html)"},
		"Moodle, an own zip":  {files{"Ana_11" + moodle + "/hw.zip": emptyFiles("hw/a.c", "hw/a.h").Zip(t)}, "Ana(a.c a.h)"},
		"Canvas": {
			emptyFiles("ruizana_11_901_a.c", "ruizana_11_902_a_1_2_b.h", "libo_LATE_12_903_Main-1.java", "ngcy_13_text.html"),
			"libo(Main.java) ngcy(text.html) ruizana(a.c a_1_2_b.h)",
		},
		"Canvas, re-uploads": {
			emptyFiles("ana_11_999_a.c", "ana_11_1000_a-1.c", "bo_12_901_part-1.c", "bo_12_902_part-2.c"),
			"ana(a.c a.c!) bo(part-1.c part-2.c)",
		},
		"Canvas, namesakes": {emptyFiles("liwei_11_901_a.c", "liwei_12_902_a.c", "bo_13_903_b.c"), "bo(b.c) liwei (11)(a.c) liwei (12)(a.c)"},
	} {
		if got := collectedFrom(t, "class.zip", test.files.Zip(t)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
		test.files.Write(t, "class")
		if got := collected("class", false); got != test.want {
			t.Errorf("%s, unpacked: got %q, want %q", name, got, test.want)
		}
	}
}

func TestCanvasDownloadOfOneStudent(t *testing.T) {
	download := emptyFiles("ana_11_901_a.c", "ana_11_902_a.h").Zip(t)
	if got := collectedFrom(t, "submissions.zip", download); got != "ana(a.c a.h)" {
		t.Errorf("got %q", got)
	}
}

func TestNamesThatOnlyLookLikeCanvasAreNotMerged(t *testing.T) {
	for _, names := range []string{
		"hw_1_1_ana.c hw_1_2_ben.c",
		"hw_1_2024001_ana.c hw_1_2024002_ben.c",
		"hw_2024_1001_ana.c hw_2024_1002_ben.c",
		"hw_10_1001_ana.c hw_10_1002_ben.c HW_10_1003_cy.c",
		"hw_1_1001_ana.c hw_1_1002_ben.c lab_2_1003_cy.c",
		"hw_2024_10_ana.c hw_2024_10_ben.c lab_2025_11_cy.c",
	} {
		t.Chdir(t.TempDir())
		class := emptyFiles(strings.Fields(names)...)
		class.Write(t, "submissions")
		if got := collect(t, "submissions"); len(got) != len(class) {
			t.Errorf("%s: got %s", names, collected("submissions", false))
		}
	}
}
