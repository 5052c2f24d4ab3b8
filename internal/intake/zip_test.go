package intake

import (
	"archive/zip"
	"strings"
	"testing"

	"gradestream/internal/blob"
	"gradestream/internal/testkit"
)

type files = testkit.Files

// collectedFrom writes one file in a new folder, and collects it.
func collectedFrom(t *testing.T, name, content string) string {
	t.Helper()
	t.Chdir(t.TempDir())
	files{name: content}.Write(t, ".")
	return collected(name, false)
}

func TestZipNames(t *testing.T) {
	for name, test := range map[string]struct {
		files files
		want  string
	}{
		"macOS": {
			files{"hw/Jose\u0301/a.c": "", "hw/王伟.c": "", "hw/.DS_Store": "", "__MACOSX/hw/._王伟.c": ""},
			"José(a.c) 王伟.c(王伟.c)",
		},
		"western Windows":  {files{"Jos\x82/a.c": "", "M\x81ller.c": "", "Gr\x94\xe1e.c": ""}, "Größe.c(Größe.c) José(a.c) Müller.c(Müller.c)"},
		"Chinese Windows":  {files{"\xcd\xf5\xce\xb0/\xd7\xf7\xd2\xb5.c": "", "\xc0\xee\xc4\xc8.c": ""}, "李娜.c(李娜.c) 王伟(作业.c)"},
		"a rare name":      {files{"\xcd\xf5\xce\xb0/a.c": "", "\xe3\xc6\xf6\xce/a.c": ""}, "王伟(a.c) 闫鑫(a.c)"},
		"backslashes":      {files{`ana\a.c`: "", `bo\src\b.c`: ""}, "ana(a.c) bo(src/b.c)"},
		"only one root":    {files{"hw/class/a.c": "", "hw/class/b.c": ""}, "class(a.c b.c)"},
		"equal once read":  {files{"Jose\u0301/a.c": "", "José/b.c": ""}, "José(a.c) José (2)(b.c)"},
		"links within":     {files{"ana/a.c": "", "ana/b.c": "-> a.c", "bo.c": ""}, "ana(a.c b.c) bo.c(bo.c)"},
		"links that leave": {files{"ana/a.c": "", "bo/a.c": "-> ../ana/a.c", "cy.c": "-> ../a.c", "di.c": "-> di.c"}, "ana(a.c) bo(a.c!) cy.c(cy.c!) di.c(di.c!)"},
	} {
		if got := collectedFrom(t, "a.zip", test.files.Zip(t)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

// bomb is a zip whose one entry claims a size.
func bomb(t *testing.T, size uint64) string {
	t.Helper()
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	if _, err := archive.CreateRaw(&zip.FileHeader{Name: "zeros.in", Method: zip.Deflate, UncompressedSize64: size}); err != nil {
		t.Fatal(err)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestBadZipsNameTheFileAndTheCause(t *testing.T) {
	whole := files{"a.c": "int main;"}.Zip(t)
	for want, content := range map[string]string{
		"the path ../a.c leaves the zip":           files{"../a.c": ""}.Zip(t),
		"the path x/../../a.c leaves the zip":      files{`x\..\..\a.c`: ""}.Zip(t),
		"the path /a.c leaves the zip":             files{"/a.c": ""}.Zip(t),
		"the path C:/a.c leaves the zip":           files{`C:\a.c`: ""}.Zip(t),
		"it holds a.c twice":                       files{"a.c": "", "./a.c": ""}.Zip(t),
		"it holds a twice":                         files{"a": "", "a/b.c": ""}.Zip(t),
		"with zeros.in it unpacks to more than th": bomb(t, 1<<40),
		"not a zip, or a damaged one":              whole[:len(whole)/2],
		"holds no submission":                      files{}.Zip(t),
	} {
		if got := collectedFrom(t, "a.zip", content); !strings.HasPrefix(got, "a.zip: "+want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAStudentsBadZipHarmsNobodyElse(t *testing.T) {
	class := files{
		"ana.zip": files{"hw/a.c": "", "hw/a.h": ""}.Zip(t), "bo.zip": files{"../a.c": ""}.Zip(t),
		"cy.zip": bomb(t, 1<<30), "di.zip": bomb(t, 100), "ed/a.zip": "text", "ed/b.c": "",
	}
	want := "ana.zip(a.c a.h) bo.zip(bo.zip!) cy.zip(cy.zip!) di.zip(di.zip!) ed(a.zip! b.c)"
	if got := collectedFrom(t, "class.zip", class.Zip(t)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAStudentsZipsShareOneLimit(t *testing.T) {
	class := files{"ana/a.zip": files{"a.c": strings.Repeat("x", 1000)}.Zip(t), "ana/b.zip": bomb(t, maxHandInSize-999)}
	t.Chdir(t.TempDir())
	class.Write(t, ".")
	if left := collect(t, ".")[0].Files[1]; !strings.Contains(left.Unusable, "unpacks to more than") {
		t.Errorf("%s is %q", left.Path, left.Unusable)
	}
}

func collect(t *testing.T, path string) []HandIn {
	t.Helper()
	spool, err := blob.NewSpool()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(spool.Close)
	handIns, err := Collect([]string{path}, false, Env{Spool: spool, Warn: func(string) {}})
	if err != nil {
		t.Fatal(err)
	}
	return handIns
}
