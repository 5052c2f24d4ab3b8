package e2e

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"

	"gradestream/internal/testkit"
)

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestSavedFormsGiveTheCleanResult(t *testing.T) {
	site := newSite(t)
	for _, d := range []dataset{rollingSample, pokerSample} {
		replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(d.input) }
		args := []string{"solve", d.problem, "--format", "jsonl"}
		forms := map[string]string{
			"crlf": replace("\n", "\r\n"), "cr": replace("\n", "\r"), "bom": "\ufeff" + d.input,
			"utf16le": inUTF16(replace("\n", "\r\n"), binary.LittleEndian), "utf16be": inUTF16(d.input, binary.BigEndian),
			"no-final-newline": strings.TrimSuffix(d.input, "\n"), "ctrl-z": d.input + "\x1a",
			"empty-lines": "\n" + replace("\n", "\n\n"), "blanks": replace("\n", " \t\n\t "), "no-break": replace(" ", "\u00a0"),
			"plus": "+" + replace(" 2", " +2"), "zeros": "00" + replace(" 2", " 002"),
		}
		for name, input := range forms {
			args = append(args, site.Write(name, input))
		}
		answers := map[string]string{}
		for _, r := range testkit.JSONLines[record](t, site.Output(args...)) {
			answers[r.Dataset] += r.Output
		}
		for name := range forms {
			if answers[name] != d.answer {
				t.Errorf("%s saved as %s: got %q", d.problem, name, answers[name])
			}
		}
	}
}

func TestCaseOutOfBoundsIsInvalid(t *testing.T) {
	for value, d := range map[string]dataset{
		"n = 11":         {rolling, "1 0\na\n11 1\n" + strings.Repeat("abcdefghijk\n", 11) + "1 0\nb\n", "a\nb\n"},
		"m = 2147483648": {rolling, "1 0\na\n1 2147483648\nx\n1 -2147483648\nb\n", "a\nb\n"},
		"N = 0":          {poker, "3\n1 1 1 2 2\n0 1 1 1 1\n2 1 1 4 2\n", "Case 1: Yes\nCase 3: No\n"},
		"A = 9":          {poker, "3\n1 1 1 2 2\n3 9 1 1 1\n2 1 1 4 2\n", "Case 1: Yes\nCase 3: No\n"},
	} {
		t.Run(value, func(t *testing.T) {
			site := newSite(t)
			solve := site.Submit("solve", d.problem, site.Write("a.in", d.input)).Exits(3).Says("a.in", "line 3", value)
			testkit.SameText(t, solve.Stdout.String(), d.answer)
			site.Submit("grade", d.problem, site.Write("a.out", d.answer), "--data", "a.in").Exits(2).Says("submit: a.in: line 3: " + value)
		})
	}
}

func TestUnreadableDatasetIsRefusedBeforeAnyOutput(t *testing.T) {
	site := newSite(t)
	site.Write("folder/a.in", pokerSample.input)
	for _, test := range []struct{ problem, file, where, cause string }{
		{rolling, site.Write("short-row", "1 0\na\n3 1\nabc\nde\nfgh\n"), "line 5: expected row 2", `"de"`},
		{rolling, site.Write("no-rows", "0 1\n"), "line 1: expected n", "found 0"},
		{rolling, site.Write("word", "1 0\na\n1 two\nb\n"), "line 3: expected a whole number for m", `"two"`},
		{rolling, site.Write("late-fault", strings.Repeat("1 0\na\n", 50_000)+"2 0\nab\n"), "line 10000", "end of the file"},
		{poker, site.Write("missing-case", "2\n1 1 1 2 2\n"), "line 2: expected 2 cases", "end of the file"},
		{poker, site.Write("surplus-case", "1\n1 1 1 2 2\n1 1 1 2 2\n"), "line 3: expected the end", "found"},
		{poker, site.Write("huge-count", "1000000000000000000\n1 1 1 2 2\n"), "line 1: expected T", "limit"},
		{poker, site.Write("huge-number", "1\n9 "+strings.Repeat("7", 10<<20)+" 1 1 1\n"), "line 2: expected A", "limit"},
		{poker, site.Write("empty", ""), "line 1: expected T", "empty"},
		{rolling, "empty", "line 1: expected", "empty"},
		{rolling, site.Write("a.png", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"), "line 1: expected a whole number for n", "not text"},
		{poker, "folder", "expected a file", "found a folder"},
		{poker, "absent", "", ""},
	} {
		solve := site.Submit("solve", test.problem, test.file).Exits(2).Says("submit: "+test.file+": "+test.where, test.cause)
		if stdout, stderr := solve.Stdout.String(), solve.Stderr.String(); stdout != "" || len(stderr) > 500 {
			t.Errorf("%s: printed %.100q and a message of %d bytes", test.file, stdout, len(stderr))
		}
	}
	if batches := site.Batches(); len(batches) > 0 {
		t.Errorf("batches were left behind: %v", batches)
	}
}
