package text

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestCleanReadsSavedFormsInAnyChunks(t *testing.T) {
	same := func(r io.Reader) io.Reader { return r }
	for _, test := range []struct{ name, saved, want string }{
		{"empty", "", ""},
		{"shorter than a BOM", "a", "a"},
		{"CRLF", "a\r\n\r\nb\r\n", "a\n\nb\n"},
		{"CR", "a\r\rb\r", "a\n\nb\n"},
		{"mixed", "a\n\r\r\n\nb", "a\n\n\n\nb"},
		{"UTF-8 BOM", "\ufeffé\n", "é\n"},
		{"only a BOM", "\ufeff", ""},
		{"UTF-16LE", "\xff\xfe\xe9\x00\r\x00\n\x00\x1a\x00", "é\n"},
		{"UTF-16BE", "\xfe\xff\xd8\x3d\xde\x00\x00\n", "😀\n"},
		{"final Ctrl-Z", "a\r\n\x1a", "a\n"},
		{"inner Ctrl-Z", "a\x1ab", "a\x1ab"},
		{"binary", "\x89\x00\xff", "\x89\x00\xff"},
	} {
		for _, chunks := range []func(io.Reader) io.Reader{same, iotest.OneByteReader, iotest.DataErrReader} {
			for _, reads := range []func(io.Reader) io.Reader{same, iotest.OneByteReader} {
				got, err := io.ReadAll(reads(Clean(chunks(strings.NewReader(test.saved)))))
				if string(got) != test.want || err != nil {
					t.Errorf("%s: got %q, %v; want %q", test.name, got, err, test.want)
				}
			}
		}
	}
}

func TestTextKeepsReadErrors(t *testing.T) {
	lost := errors.New("lost")
	for _, before := range []string{"", "text\n", "text\x1a", "\xff\xfea\x00"} {
		if _, err := io.ReadAll(Clean(io.MultiReader(strings.NewReader(before), iotest.ErrReader(lost)))); !errors.Is(err, lost) {
			t.Errorf("after %q: got %v", before, err)
		}
	}
}

func TestExcerpt(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "abcd": "abcd", "abcde": "abcd…", "abcéf": "abcé…", "a\xff": `a\xff`, "\ufffd": "\ufffd",
	} {
		if got := Excerpt([]byte(text), 4); got != want {
			t.Errorf("Excerpt(%q, 4) = %q, want %q", text, got, want)
		}
	}
}
