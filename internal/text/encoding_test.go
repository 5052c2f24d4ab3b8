package text

import (
	"bytes"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func savedAs(t *testing.T, name, content string) []byte {
	t.Helper()
	saved, err := EncodingNamed(name).Encode([]byte(content))
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestEncodingsTakeTheirUsualSpellings(t *testing.T) {
	for want, names := range map[string][]string{
		"windows-1251": {"cp1251", "CP-1251", "1251", "win1251", "Windows_1251"},
		"windows-1252": {"latin1", "latin-1", "ISO-8859-1", "iso8859_1"},
		"gbk":          {"cp936", "ms936", "GB2312"},
		"shift_jis":    {"sjis", "Shift-JIS", "cp932", "windows-31j"},
		"euc-kr":       {"cp949", "euc_kr"},
		"big5":         {"cp950", "Big-5"},
		"ibm866":       {"cp866", "866"},
		"cp850":        {"cp850", "850"},
		"utf-16le":     {"utf-16le", "UTF16", "utf_16_le"},
		"utf-8":        {"utf8", "utf-8-sig"},
	} {
		for _, name := range append(names, want) {
			if got, err := ParseEncoding(name); err != nil || got.String() != want {
				t.Errorf("%s: got %q and %v, want %s", name, got, err, want)
			}
		}
	}
	for _, name := range []string{"", "ansi", "cp9999", "replacement"} {
		if got, err := ParseEncoding(name); err == nil {
			t.Errorf("%q was taken for %s", name, got)
		}
	}
}

func TestShortSourcesAreGuessed(t *testing.T) {
	for name, words := range map[string]string{
		"windows-1252": "La somma è", "gbk": "总和是", "shift_jis": "合計の表", "big5": "計算成功", "euc-kr": "합계는",
		"windows-1251": "Сумма равна", "ibm866": "Сумма равна", "koi8-r": "Сумма равна", "windows-1253": "Το άθροισμα είναι",
		"windows-1250": "Największa wartość", "utf-16le": "Größe", "utf-16be": "合計",
	} {
		want := "puts(\"" + words + "\");\n"
		if got, guess := DecodeSource(savedAs(t, name, want), Encoding{}, Encoding{}); string(got) != want || guess.String() != name {
			t.Errorf("%s: got %q as %s", name, got, guess)
		}
	}
}

func TestSourceIsReadWithWhatIsKnown(t *testing.T) {
	for _, test := range []struct{ name, saved, given, likely, want, guess string }{
		{"given", "'\xe0'", "cp1251", "gbk", "'а'", ""},
		{"UTF-8 stays", "'é'", "cp1251", "", "'é'", ""},
		{"a BOM wins", "\xff\xfe\x00\x00\xe9\x00\x00\x00", "cp1251", "", "é", ""},
		{"given does not fit", "'caf\xe9'", "gbk", "", "'café'", "windows-1252"},
		{"the tests' encoding", "'\xe0'", "", "cp1251", "'а'", "windows-1251"},
		{"it must not swallow code", `"caf` + "\xe9" + `\n"`, "", "gbk", `"café\n"`, "windows-1252"},
		{"nor split a character", "\"\x8c\x8b\x89\xca\x95\x5c\"", "", "latin1", `"結果表"`, "shift_jis"},
		{"a comment does not go on", "// \x95\x5c\na++;", "latin1", "", "// •＼\na++;", ""},
		{"nor start an escape", "/*\n\x95\x5cuser */", "latin1", "", "/*\n•＼user */", ""},
		{"a comment pasted into UTF-8", "s = \"Größe\" # gr\xf6\xdfer", "", "", "s = \"Größe\" # größer", "windows-1252"},
		{"GBK that passes for UTF-8", "s = \"\xd2\xbb\" # \xca\xe4\xb3\xf6", "", "", "s = \"一\" # 输出", "gbk"},
	} {
		got, guess := DecodeSource([]byte(test.saved), EncodingNamed(test.given), EncodingNamed(test.likely))
		if string(got) != test.want || guess.String() != test.guess {
			t.Errorf("%s: got %q as %q, want %q as %q", test.name, got, guess, test.want, test.guess)
		}
	}
}

func TestNoCommentChangesTheCode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		comment := rapid.SliceOfN(rapid.ByteRange(0x80, 0xff), 0, 12).Draw(t, "comment")
		likely := rapid.SampledFrom(scripts()).Draw(t, "likely").encoding
		const code = "\nputs(\"a\\n\");\n"
		got, _ := DecodeSource([]byte("// "+string(comment)+" \x95\\"+code), Encoding{}, likely)
		if before, found := bytes.CutSuffix(got, []byte(code)); !found || bytes.HasSuffix(before, []byte(`\`)) || !utf8.Valid(got) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestBinaryDataIsNotTakenForUTF16(t *testing.T) {
	for _, data := range []string{"\x01\x00\x02\x00", "a\x00\x00\x00", "ab\x00cd\n", "\x00\x00"} {
		if got := UnmarkedUTF16([]byte(data)); got.IsKnown() {
			t.Errorf("%q was taken for %s", data, got)
		}
	}
}
