package intake

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gradestream/internal/blob"
)

// inTree moves the test into a new folder that holds empty files.
func inTree(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, name := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// listing writes files by path, marking those that cannot be read.
func listing(files []File) string {
	var paths []string
	for _, file := range files {
		if file.Read(func(io.Reader) error { return nil }) != nil {
			file.Path += "!"
		}
		paths = append(paths, file.Path)
	}
	return strings.Join(paths, " ")
}

func collected(paths string, single bool) string {
	spool, err := blob.NewSpool()
	if err != nil {
		return err.Error()
	}
	defer spool.Close()
	handIns, err := Collect(strings.Fields(paths), single, Env{Spool: spool, Warn: func(string) {}})
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, handIn := range handIns {
		lines = append(lines, handIn.Name+"("+listing(handIn.Files)+")")
	}
	return strings.Join(lines, " ")
}

func TestCollect(t *testing.T) {
	inTree(t, "class/ana.out", "class/bo/a.out", "class/bo/sub/b.out", "class/bo/._a.out", "class/.DS_Store", "late/ana.out", "none/Thumbs.db")
	for _, test := range []struct {
		paths  string
		single bool
		want   string
	}{
		{"class/ana.out", false, "ana.out(ana.out)"},
		{"class", false, "ana.out(ana.out) bo(a.out sub/b.out)"},
		{"class/bo", true, "bo(a.out sub/b.out)"},
		{"class/ana.out late", false, "class/ana.out(ana.out) late/ana.out(ana.out)"},
		{"none", false, "none: holds no submission"},
	} {
		if got := collected(test.paths, test.single); got != test.want {
			t.Errorf("%s: got %q, want %q", test.paths, got, test.want)
		}
	}
	if got := collected("absent", false); !strings.HasPrefix(got, "absent: ") {
		t.Errorf("a missing path: got %q", got)
	}
}

func TestLinksAreFollowedOnlyWithinAHandIn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("making links needs a privilege on Windows")
	}
	inTree(t, "class/ana/a.out", "jury.out")
	for link, target := range map[string]string{
		"ana/inside": "a.out", "ana/loop": ".", "ana/nowhere": "absent", "ana/outside": "../../jury.out", "bo.out": "../jury.out",
	} {
		if err := os.Symlink(target, "class/"+link); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := collected("class", false), "ana(a.out inside loop! nowhere! outside!) bo.out(bo.out!)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDatasetsTakeFoldersOnlyWhenAsked(t *testing.T) {
	inTree(t, "data/a.in", "data/a.ans", "data/x/b.IN", "data/y/b.IN", "notes/readme")
	for folders, want := range map[bool]string{true: "a.in x/b.IN y/b.IN", false: "data!"} {
		if files, err := Datasets([]string{"data"}, folders); err != nil || listing(files) != want {
			t.Errorf("got %q, %v; want %q", listing(files), err, want)
		}
	}
	if _, err := Datasets([]string{"notes"}, true); err == nil || !strings.Contains(err.Error(), "no .in file") {
		t.Errorf("a folder without datasets: %v", err)
	}
}

func TestShortestNames(t *testing.T) {
	for _, test := range []struct{ paths, want []string }{
		{[]string{"x/p/a", "y/p/a", "y/b"}, []string{"x/p/a", "y/p/a", "b"}},
		{[]string{"a", "x/a"}, []string{"a", "x/a"}},
		{[]string{"a", "./a", "a (2)"}, []string{"a", "a (3)", "a (2)"}},
		{[]string{"Jose\u0301", "b\xff"}, []string{"Jos\u00e9", `b\xff`}},
	} {
		if got := shortestNames(test.paths); !slices.Equal(got, test.want) {
			t.Errorf("%q: got %q, want %q", test.paths, got, test.want)
		}
	}
}
