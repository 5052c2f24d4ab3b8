package intake

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"gradestream/internal/blob"
	"gradestream/internal/text"
)

var homework = files{
	"sum.py":     "import lib.add\nprint(lib.add.all())\n",
	"lib/add.py": "def all(): return sum(map(int, input().split()))\n",
}

func below(folder string, content files) files {
	moved := files{}
	for name, data := range content {
		moved[folder+"/"+name] = data
	}
	return moved
}

func homeworkInEachFormat(t *testing.T) map[string]string {
	t.Helper()
	hw := below("hw", homework)
	plainTar := tarOfFiles(hw)
	return map[string]string{
		"hw.tar": plainTar, "hw.TAR.GZ": gzipOf(plainTar), "hw.txz": xzOf(plainTar), "hw.tar.zst": zstdOf(plainTar), "hw.tbz2": madeByTool("hw.tbz2"),
		"hw.7z": madeByTool("solid.7z"), "ppmd.7z": madeByTool("ppmd.7z"), "hw.rar": rarOf(hw, 0, false),
		"bzip2.zip": madeByTool("bzip2.zip"), "lzma.zip": madeByTool("lzma.zip"), "xz.zip": zipWithXZOf(hw),
		"rar.zip": rarOf(hw, 0, false), "tgz.zip": gzipOf(plainTar), "zip.rar": hw.Zip(t), "plain.tar.gz": plainTar,
		"twice.tar.gz": gzipOf(gzipOf(plainTar)), "hw.zip.gz": gzipOf(hw.Zip(t)),
		"padded.tgz": gzipOf(plainTar) + strings.Repeat("\x00", 99), "padded.tbz2": madeByTool("hw.tbz2") + strings.Repeat("\x00", 99),
		"joined.txz": xzOf(plainTar[:600]) + "\x00\x00\x00\x00" + xzOf(plainTar[600:]),
	}
}

// contentOf has why a file is unusable in place of its content.
func contentOf(t *testing.T, list []File) files {
	t.Helper()
	content := files{}
	for _, file := range list {
		content[file.Path] = "! " + file.Unusable
		if file.Unusable == "" {
			must(0, file.Read(func(r io.Reader) error {
				data, err := io.ReadAll(r)
				content[file.Path] = string(data)
				return err
			}))
		}
	}
	return content
}

func wantContent(t *testing.T, list []File, want files) {
	t.Helper()
	if got := contentOf(t, list); !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func inNewFolder(t *testing.T, content files) {
	t.Helper()
	t.Chdir(t.TempDir())
	content.Write(t, ".")
}

func TestEachFormatOpensWhereverAZipDoes(t *testing.T) {
	for name, packed := range homeworkInEachFormat(t) {
		t.Run(name, func(t *testing.T) {
			inNewFolder(t, files{name: packed, "class.tgz": gzipOf(tarOfFiles(files{
				"ana/" + name: packed, "bo.zip": files{"inner.tar": tarOfFiles(files{name: packed})}.Zip(t), "cy": packed,
			}))})
			env := Env{Spool: newSpool(t)}
			tree := must(OpenTree(name, env))
			if want, _, _ := strings.Cut(name, "."); !strings.HasPrefix(tree.Name, want) || strings.Contains(strings.ToLower(tree.Name), ".tar") {
				t.Errorf("it is named %q", tree.Name)
			}
			wantContent(t, tree.Files, homework)
			wantContent(t, must(Collect([]string{name}, true, env))[0].Files, homework)
			class := collect(t, "class.tgz")
			if len(class) != 3 {
				t.Fatalf("%d hand-ins", len(class))
			}
			for _, handIn := range class {
				wantContent(t, handIn.Files, homework)
			}
		})
	}
}

func TestNestedArchivesLieBelowTheirStems(t *testing.T) {
	jar := files{"A.class": ""}.Zip(t)
	inNewFolder(t, below("ana", files{
		"src/sum.py.gz": gzipOf("1"), "x.jar": jar, "y.docx.gz": gzipOf(jar),
		"hw.tar.gz": gzipOf(tarOfFiles(files{"a.c": "2", "old.rar": rarOf(files{"b.c": "3"}, 0, false)})),
	}))
	wantContent(t, collect(t, ".")[0].Files, files{"src/sum.py": "1", "x.jar": jar, "y.docx": jar, "hw/a.c": "2", "hw/old/b.c": "3"})
}

func TestALoneCompressedFileStandsForItsContent(t *testing.T) {
	inNewFolder(t, files{"sum.py.xz": xzOf("print(1)"), "all.jsonl.gz": gzipOf(`{"id":"ana","language":"c","source":"int main;"}`)})
	given := collect(t, "sum.py.xz")[0]
	wantContent(t, given.Files, files{"sum.py": "print(1)"})
	if lines := collect(t, "all.jsonl.gz"); !given.Direct || lines[0].Name != "ana" {
		t.Errorf("got %+v and %+v", given, lines)
	}
}

func TestTarEntries(t *testing.T) {
	inNewFolder(t, files{"class/ana.tar": tarOf(
		tarEntry{Header: tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "id"}}},
		special(tar.TypeDir, "./", ""), plain("./._a.c", "x"), plain("./PaxHeader/a.c", "x"),
		plain("./a.c", "old"), special(tar.TypeLink, "./hard.c", "./a.c"), plain("a.c", "new"), special(tar.TypeLink, "a.c", "a.c"),
		special(tar.TypeSymlink, "soft.c", "a.c"), special(tar.TypeSymlink, "out.c", "../a.c"), special(tar.TypeLink, "lost.c", "../a.c"),
		special(tar.TypeFifo, "pipe", ""), special(tar.TypeSymlink, "to-pipe", "pipe"), special(tar.TypeSymlink, "to-lost", "lost.c"),
	)})
	wantContent(t, collect(t, "class")[0].Files, files{
		"a.c": "new", "hard.c": "old", "soft.c": "new", "out.c": "! " + linkLeaves(filepath.Join("class", "ana.tar")).Error(),
		"lost.c": "! a link that leads nowhere", "to-lost": "! a link that leads nowhere", "pipe": "! not a plain file", "to-pipe": "! not a plain file",
	})
}

func flipped(packed string, at int) string {
	return packed[:at] + string([]byte{^packed[at]}) + packed[at+1:]
}

func TestABadArchiveIsNamedWithItsCauseAndHarmsNobodyElse(t *testing.T) {
	const (
		billions = "\xf0\xff\xff\xff\xff"
		// One stream of one byte, up to its coder, and from there on.
		beforeCoder, afterCoder = "\x06\x00\x01\x09\x01\x00\x07\x0b\x01\x00\x01", "\x0c\x01\x00"
	)
	whole, solid := tarOfFiles(homework), madeByTool("solid.7z")
	tgz, rar := gzipOf(whole), rarOf(homework, 0, false)
	greedyXZ := []byte(xzOf(whole))
	greedyXZ[16] = 40
	copy(greedyXZ[20:], checksum(greedyXZ[12:20]))
	deep := whole
	for range maxNesting {
		deep = tarOfFiles(files{"a.tar": deep})
	}
	for name, test := range map[string]struct{ packed, want string }{
		"cut.tar":          {whole[:520], "ends too soon"},
		"between.tar":      {whole[:1024], "ends too soon"},
		"cut.tgz":          {tgz[:len(tgz)-4], "ends too soon"},
		"cut.txz":          {xzOf(whole)[:90], "ends too soon"},
		"cut.7z":           {solid[:100], "ends too soon"},
		"cut.rar":          {rar[:60], "damaged"},
		"sum.tgz":          {flipped(tgz, len(tgz)-6), "checksum"},
		"sum.rar":          {flipped(rar, strings.Index(rar, "def all")), "checksum"},
		"sum.7z":           {flipped(solid, 60), "damaged"},
		"sum.zip":          {flipped(madeByTool("lzma.zip"), 70), "sum.py is damaged"},
		"text.rar":         {"text", "not an archive"},
		"locked.7z":        {madeByTool("locked.7z"), "password"},
		"names.7z":         {madeByTool("locked-names.7z"), "password"},
		"hw.part1.rar":     {rarOf(homework, 0, true), "split into several"},
		"hw.7z.001":        {solid[:100], "split into several"},
		"leaves.tar":       {tarOf(plain("../a.c", "")), "../a.c leaves the archive"},
		"leaves.rar":       {rarOf(files{"/a.c": ""}, 0, false), "/a.c leaves the archive"},
		"twice.rar":        {rarOf(files{"a.c": "", "./a.c": ""}, 0, false), "holds a.c twice"},
		"long.tar":         {tarOf(plain(strings.Repeat("n", 5000), "")), "longer than 4096 bytes"},
		"size.tar":         {tarOf(tarEntry{Header: tar.Header{Name: "zeros", Size: 1 << 40}}), "with zeros it unpacks to more than"},
		"deep.tar":         {deep, "more than 5 deep"},
		"layers.gz":        {gzipOf(gzipOf(gzipOf(gzipOf(whole)))), "times over"},
		"dictionary.txz":   {string(greedyXZ), "more memory"},
		"dictionary.rar":   {rarOf(homework, 15<<10|3<<7|0x40, false), "more memory"},
		"dictionary.7z":    {sevenZipOf("x", "\x01\x04"+beforeCoder+"\x21\x21\x01\x28"+afterCoder+"\x00\x00"), "more memory"},
		"files.7z":         {sevenZipOf("", "\x01\x05"+billions), "more files than"},
		"streams.7z":       {sevenZipOf("x", "\x01\x04"+beforeCoder+"\x01\x00"+afterCoder+"\x08\x0d"+billions+"\x09"), "more files than"},
		"packed-header.7z": {sevenZipOf("\x01\x05"+billions, "\x17\x06\x00\x01\x09\x07\x00\x07\x0b\x01\x00\x01\x01\x00\x0c\x07\x00\x00"), "more files than"},
	} {
		t.Run(name, func(t *testing.T) {
			inNewFolder(t, files{"ana/" + name: test.packed, "bo.tar": whole})
			class := collect(t, ".")
			if bad := class[0].Files; len(bad) != 1 || !strings.Contains(bad[0].Unusable, test.want) {
				t.Errorf("got %q, want %q", contentOf(t, bad), test.want)
			}
			wantContent(t, class[1].Files, homework)
		})
	}
}

func TestStreamsOfUnknownSizeAndHardLinksAreBounded(t *testing.T) {
	zeros := strings.Repeat("\x00", 60_000)
	links := []tarEntry{plain("big", zeros)}
	for i := range 20 {
		links = append(links, special(tar.TypeLink, fmt.Sprint(i), "big"))
	}
	for name, packed := range map[string]string{
		"lone.txt.gz": gzipOf(zeros + zeros), "tail.tgz": gzipOf(tarOfFiles(homework) + zeros + zeros), "links.tar": tarOf(links...),
	} {
		if _, err := listPacked(name, []byte(packed), 100_000, newSpool(t)); !errors.As(err, new(tooLargeError)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestArchivesCannotMultiplyByNesting(t *testing.T) {
	packed := tarOf(plain("a.c", ""))
	for range maxNesting - 1 {
		wider := files{}
		for i := range 8 {
			wider[fmt.Sprint(i, ".tgz")] = packed
		}
		packed = gzipOf(tarOfFiles(wider))
	}
	inNewFolder(t, files{"ana.tgz": packed})
	got := collect(t, ".")[0].Files
	if len(got) > maxHandInArchives || !strings.Contains(got[len(got)-1].Unusable, "more than 1000 archives") {
		t.Errorf("%d files, the last %+v", len(got), got[len(got)-1])
	}
}

func TestWhatIsPassedOverTakesNoRoom(t *testing.T) {
	const junk = "bytes that nobody needs"
	env := Env{Spool: newSpool(t)}
	for room, want := range map[int64]string{4: "", 3: "unpacks to more than"} {
		archives := handInArchives{env: env, scratch: newSpool(t), budget: newBudget(maxHandInRead), room: room}
		got := must(archives.replace(InMemory("a.tar", []byte(tarOfFiles(files{"__pycache__/x": junk, "a.py": "pass"}))), true, 1))
		if len(got) != 1 || !strings.Contains(got[0].Unusable, want) || (want == "") != (got[0].Path == "a.py") {
			t.Errorf("with room for %d bytes: got %+v", room, got)
		}
	}
	if env.Spool.Has(blob.Of([]byte(junk))) {
		t.Error("the spool keeps what was passed over")
	}
}

func TestADecodersPanicIsDamage(t *testing.T) {
	// It names a file with content, and has no block to hold that.
	packed := sevenZipOf("", "\x01\x04\x00\x05\x01\x00\x00")
	if _, err := listPacked("a.7z", []byte(packed), 1<<20, newSpool(t)); err == nil || !strings.Contains(err.Error(), "its decoder failed") {
		t.Errorf("got %v", err)
	}
}

func TestEncodingOfNames(t *testing.T) {
	for name, test := range map[string]struct {
		encoding, stored, want string
		warnings               int
	}{
		"given":               {"cp866", "\x80\xad\xef.c", "Аня.c", 0},
		"backslash as a tail": {"shift_jis", "\x95\x5c.c", "表.c", 0},
		"given, but UTF-8":    {"cp866", "José.c", "José.c", 0},
		"guessed":             {"", "Jos\x82.c", "José.c", 2},
		"nothing to guess":    {"", "José.c", "José.c", 0},
	} {
		t.Run(name, func(t *testing.T) {
			one := files{test.stored: ""}
			inNewFolder(t, files{"class/a.zip": one.Zip(t), "class/b.tar": tarOfFiles(one), "more.zip": files{test.stored: "", "c.rar": rarOf(one, 0, false)}.Zip(t)})
			var warnings []string
			env := Env{Spool: newSpool(t), Warn: func(warning string) { warnings = append(warnings, warning) }}
			if test.encoding != "" {
				env.Encoding = must(text.ParseEncoding(test.encoding))
			}
			for _, handIn := range must(Collect([]string{"class", "more.zip"}, false, env)) {
				wantContent(t, handIn.Files, files{test.want: ""})
			}
			if len(warnings) != test.warnings || strings.Count(fmt.Sprint(warnings), "850, which is a guess; --encoding") != test.warnings {
				t.Errorf("got %q", warnings)
			}
		})
	}
}

func FuzzArchive(f *testing.F) {
	whole := tarOfFiles(homework)
	for _, seed := range []string{whole, gzipOf(whole), xzOf(whole), rarOf(homework, 0, false), madeByTool("solid.7z"), madeByTool("hw.tbz2")} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		if tree, err := listPacked("x.zip", packed, 1<<20, newSpool(t)); err == nil && !tree.isLoneFile {
			wantNoFileLost(t, tree)
		}
	})
}
