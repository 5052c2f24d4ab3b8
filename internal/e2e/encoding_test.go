package e2e

import (
	"strings"
	"testing"

	"gradestream/internal/testkit"
	"gradestream/internal/text"
)

func savedAs(t *testing.T, encoding, content string) string {
	t.Helper()
	saved, err := text.EncodingNamed(encoding).Encode([]byte(content))
	if err != nil {
		t.Fatal(err)
	}
	return string(saved)
}

// wantAllButWrong checks that of a number of submissions only those named wrong fail.
func wantAllButWrong(t *testing.T, records map[string]notedRecord, count int) {
	t.Helper()
	if len(records) != count {
		t.Errorf("got %d submissions, want %d", len(records), count)
	}
	for name, record := range records {
		if (record.Verdict == "AC") == strings.Contains(name, "wrong") {
			t.Errorf("%s: %s %s", name, record.Verdict, record.Message)
		}
	}
}

func TestLegacyTestsMatchProgramsInAnyEncoding(t *testing.T) {
	site := programSite(t, "gcc", "python3")
	const greets = "print('Привет', input().upper())\n"
	testkit.Files{
		"tests/1.in": savedAs(t, "cp1251", "мир\r\n"), "tests/1.ans": savedAs(t, "cp1251", "Привет МИР\r\n"),
		"class/legacy.py": savedAs(t, "cp1251", greets),
		"class/utf8.py":   greets,
		"class/wide.py":   savedAs(t, "utf-16le", greets),
		"class/cookie.py": savedAs(t, "koi8-r", "# coding: koi8-r\n"+greets),
		"class/wrong.py":  "print('Привет', input())\n",
		// It takes a byte for a letter.
		"class/bytes.c": savedAs(t, "cp1251", stdio+`int main() { printf("Привет "); for (int c; (c = getchar()) > 32;) putchar(c - 32); }`),
		"saved.out":     savedAs(t, "cp1251", "Привет  МИР"),
		"utf8.out":      "Привет МИР",
		"wrong.out":     savedAs(t, "cp1251", "Привет МИФ"),
	}.Write(t, site.Dir)

	guessed := firstRecords(t, site, 0, "grade", "tests", "class", "saved.out", "utf8.out", "wrong.out", "--case-sensitive", "--batch", "first")
	wantAllButWrong(t, guessed, 9)
	noted := 0
	for _, record := range guessed {
		if strings.Contains(record.notes(), "--encoding") {
			noted++
		}
	}
	if noted != 3 {
		t.Errorf("%d submissions have a note of a guess, want legacy, wide and bytes", noted)
	}
	wantAllButWrong(t, firstRecords(t, site, 0, "rejudge", "first", "--data", "tests", "--encoding", "cp1251"), 9)
	for _, args := range [][]string{{"rejudge", "first"}, {"grade", "tests", "utf8.out"}} {
		for name, record := range firstRecords(t, site, 0, append(args, "--strict")...) {
			if strings.HasPrefix(name, "utf8") && record.Verdict == "AC" {
				t.Errorf("%s --strict guessed the tests' encoding for %s", args[0], name)
			}
		}
	}
	wantTexts(t, site.Submit("grade", "tests", "utf8.out").Exits(0).Stderr.String(), "read as windows-1251", "--encoding")
	if said := site.Submit("grade", "tests", "class/legacy.py", "--encoding", "cp1251").Exits(0).Stderr.String(); strings.Contains(said, "--encoding") {
		t.Errorf("nothing was guessed, yet it said %s", said)
	}
}

func TestTestsAboutBytesStayAsTheyAre(t *testing.T) {
	site := programSite(t, "python3")
	testkit.Files{
		"tests/1.in": "caf\xe9\n", "tests/1.ans": "5\n",
		"class/bytes.py": "print(len(open(0, 'rb').read()))\n",
		"class/wrong.py": "print(len(open(0, 'rb').read().decode()))\n",
	}.Write(t, site.Dir)
	wantAllButWrong(t, firstRecords(t, site, 0, "grade", "tests", "class"), 2)
}

func TestLegacyHandInsMatchTestsInUTF8(t *testing.T) {
	site := programSite(t, "python3")
	testkit.Files{
		"tests/1.in": "\n", "tests/1.ans": "結果の表\n",
		"class.jsonl": savedAs(t, "sjis", `{"id": "山田", "language": "python", "source": "print('結果の表')"}`+"\n"),
		"wide.jsonl":  savedAs(t, "utf-16be", `{"id": "wide", "language": "python", "source": "print('結果の表')"}`+"\n"),
		"right.out":   savedAs(t, "sjis", "結果の表\n"),
		"wrong.out":   savedAs(t, "sjis", "結果の能\n"),
	}.Write(t, site.Dir)
	records := firstRecords(t, site, 0, "grade", "tests", "class.jsonl", "wide.jsonl", "right.out", "wrong.out")
	wantAllButWrong(t, records, 4)
	yamada := records["山田"]
	wantTexts(t, yamada.notes(), "shift_jis", "--encoding")
}

func TestALegacyInputMatchesAnAnswerInUTF8(t *testing.T) {
	site := programSite(t, "python3")
	testkit.Files{"tests/1.in": "caf\xe9\n", "tests/1.ans": "café\n", "echo.py": "print(input())\n"}.Write(t, site.Dir)
	wantAllButWrong(t, firstRecords(t, site, 0, "grade", "tests", "echo.py"), 1)
}
