package intake

import (
	"io"
	"io/fs"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"gradestream/internal/blob"
)

// wantSoundHandIns checks what later steps rely on: distinct names in UTF-8, and paths that stay inside their folder.
func wantSoundHandIns(t *testing.T, handIns []HandIn) (files int) {
	t.Helper()
	nameHandIns(handIns)
	seen := map[[2]string]bool{}
	for _, handIn := range handIns {
		key := [2]string{handIn.Problem, handIn.Name}
		if handIn.Name == "" || !utf8.ValidString(handIn.Name) || seen[key] {
			t.Errorf("the name %q is empty, taken or not UTF-8", handIn.Name)
		}
		seen[key] = true
		for _, file := range handIn.Files {
			files++
			if file.Unusable == "" && (!fs.ValidPath(file.Path) || file.Path == "." || strings.Contains(file.Path, "\x00")) {
				t.Errorf("%q has a file with the path %q", handIn.Name, file.Path)
			}
		}
	}
	return files
}

func wantNoFileLost(t *testing.T, tree *Tree) {
	t.Helper()
	found := tree.class()
	if files := wantSoundHandIns(t, found.handIns) + len(found.paperwork) + found.superseded; files != len(tree.Files) {
		t.Errorf("the hand-ins have %d of %d files", files, len(tree.Files))
	}
}

// FuzzNames takes a zip's entries, one on each line. An arrow makes a link.
func FuzzNames(f *testing.F) {
	for _, seed := range []string{
		"Ana Ruiz_101_assignsubmission_file_/main.c\nAna Ruiz_102_assignsubmission_file_main.c\nBen_7_assignsubmission_onlinetext/",
		"ruizana_11_5001_main.c\nruizana_11_5002_main-1.c\nliben_LATE_12_5003_Main-2.java\nwu_13_text.html",
		"class\\ana\\a.c\nclass/Jos\x82/a.c\nclass/Jose\u0301.py\n__MACOSX/._a",
		"a/x.c\nb -> a\na/up -> ..\nc -> /outside\nd -> d",
		"../a.c\nC:/a.c",
		"Ana_1_assignsubmission_file_..\nBen_2_assignsubmission_file_.\n.._3_assignsubmission_file_a.c",
		"ana_11_5001_..\nben_12_5002_.-1.c\ncy_13_5003_a\x00.c",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, lines string) {
		var members []member
		for line := range strings.SplitSeq(lines, "\n") {
			name, target, isLink := strings.Cut(line, " -> ")
			members = append(members, member{name, target, isLink})
		}
		if tree, err := listZipOf(t, members); err == nil {
			wantNoFileLost(t, tree)
		}
	})
}

func FuzzZip(f *testing.F) {
	f.Add(packMembers(f, []member{{name: "ana/a.c", content: "int main;"}, {"ben", "ana", true}, {name: "Jos\x82/"}}))
	f.Add(packMembers(f, chainOfFolders(3, "a", "b")))
	f.Fuzz(func(t *testing.T, packed []byte) {
		const limit = 1 << 20
		tree, err := listPacked("x.zip", packed, limit, newSpool(t))
		if err != nil {
			return
		}
		wantNoFileLost(t, tree)
		var unpacked int64
		for _, file := range tree.Files {
			_ = file.Read(func(r io.Reader) error { // Damage is an error, and no fault of ours.
				size, err := io.Copy(io.Discard, r)
				unpacked += size
				return err
			})
		}
		if unpacked > (1+linkedPerUnpacked)*limit {
			t.Errorf("it unpacks to %d bytes", unpacked)
		}
	})
}

func FuzzJSONLines(f *testing.F) {
	for _, seed := range []string{
		`{"id":"ana","language":"c","source":"int main;"}` + "\r\n\n" + `{"id":7,"problem":"p/q","source":"\ud800"}`,
		"\ufeff" + `{"id":"Jos` + "\xe9" + `","source":""}`,
		"\xff\xfe{\x00}\x00",
		`[{"id":1}]`, `{"id":null,"source":1}`, `{"id":1e999,"source":""}` + "\n" + `{"id":"1e999","source":""}`,
	} {
		f.Add([]byte(seed))
	}
	namesLine := regexp.MustCompile(`^x\.jsonl: line [1-9]\d*: `)
	f.Fuzz(func(t *testing.T, lines []byte) {
		spool, err := blob.NewSpool()
		if err != nil {
			t.Fatal(err)
		}
		defer spool.Close()
		handIns, err := readJSONLines(InMemory("x.jsonl", lines), Env{Spool: spool, Warn: func(string) {}})
		if err == nil {
			wantSoundHandIns(t, handIns)
		} else if !namesLine.MatchString(err.Error()) {
			t.Errorf("the error names no line: %v", err)
		}
	})
}
