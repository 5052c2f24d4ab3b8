package report

import (
	"bytes"
	"testing"
)

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		"José 王 \\ \ufffd": "José 王 \\ \ufffd",
		"\x1b]0;title\a":   `\x1b]0;title\a`,
		"a\r\nb\tc\x00":    `a\r\nb\tc\x00`,
		"\x7f\u009b":       `\x7f\u009b`,
		"a\u202eb\u2066":   `a\u202eb\u2066`,
		"\ufeffa\u2028":    `\ufeffa\u2028`,
		"\xff\xe7\x8e":     `\xff\xe7\x8e`,
	} {
		equal(t, Plain(text), want)
	}
}

func TestShellQuote(t *testing.T) {
	for word, want := range map[string]string{
		"class/José-1.c": "class/José-1.c",
		"":               "''",
		"a b$(c)*":       "'a b$(c)*'",
		"O'Neil":         `'O'\''Neil'`,
		"a\n1'\\":        `$'a\0121\047\134'`,
	} {
		equal(t, ShellQuote(word), want)
	}
}

func TestGuard(t *testing.T) {
	for _, cell := range []string{"=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", " =1", "\n=1", "＝1", "\ufeff=1"} {
		equal(t, escapeFormula(cell), "'"+cell)
	}
	for _, cell := range []string{"", " ", "a=1", "12.5", "王"} {
		equal(t, escapeFormula(cell), cell)
	}
}

func TestTable(t *testing.T) {
	table := NewTable("NAME", "STATE")
	table.Add("王小明", "done")
	table.Add("e\u0301\x1b", "=1,2")
	table.Add("short")
	for format, want := range map[Format]string{
		Text: "NAME    STATE\n王小明  done\ne\u0301\\x1b   =1,2\nshort\n",
		CSV:  "NAME,STATE\n王小明,done\ne\u0301\\x1b,\"'=1,2\"\nshort,\n",
	} {
		var out bytes.Buffer
		must(t, table.Write(&out, format))
		equal(t, out.String(), want)
	}
	if table.Write(&bytes.Buffer{}, JSONL) == nil {
		t.Error("a table was written as JSONL")
	}
}
