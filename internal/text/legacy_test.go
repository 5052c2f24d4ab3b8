package text

import "testing"

func TestSourceBecomesUTF8(t *testing.T) {
	for _, test := range []struct{ name, saved, want string }{
		{"empty", "", ""},
		{"UTF-8 with a BOM", "\ufeff// é 旋\r\n", "// é 旋\n"},
		{"UTF-16", "\xff\xfe\xe9\x00\r\x00\n\x00", "é\n"},
		{"Latin-1 at the end", "// caf\xe9", "// café"},
		{"Latin-1 in words", "// Jos\xe9s gr\xf6\xdfte L\xf6sung\n", "// Josés größte Lösung\n"},
		{"Latin-1 in a pair", "// Gr\xf6\xdfe\n", "// Größe\n"},
		{"Windows quotes", "// \x93a\x94\n", "// “a”\n"},
		{"no-break spaces", "\xa0\xa0int a;", "\u00a0\u00a0int a;"},
		{"GBK", "// \xd0\xfd\xd7\xaa\r\n", "// 旋转\n"},
		{"GBK within a word", "// n\xd0\xd0m\xc1\xd0\n", "// n行m列\n"},
		{"GBK ending in a backslash byte", "// \xd0\xfd\xd5\x5c\n", "// 旋誠\n"},
		{"a named encoding", "#!/bin/python\n# coding: cp1251\n'\xe0'", "#!/bin/python\n# coding: cp1251\n'\xe0'"},
		{"UTF-8 named wrongly", "# coding: utf-8\n'\xe9'", "# coding: utf-8\n'é'"},
	} {
		if got := string(Source([]byte(test.saved))); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
