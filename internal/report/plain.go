package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

// Plain makes users' text safe as one line on a terminal. Control characters,
// direction overrides and bytes that are not UTF-8 become visible escapes.
func Plain(s string) string { return escapeHidden(s, "") }

// PlainLines is Plain for text that keeps its line ends and tabs.
func PlainLines(s string) string { return escapeHidden(s, "\n\t") }

// hidden reports whether r steers a terminal or cannot be seen. Joiners are not
// among these, since names in several scripts need them.
func hidden(r rune) bool {
	if r < '\u00a0' {
		return unicode.IsControl(r)
	}
	return strings.ContainsRune("\u200b\u2028\u2029\u2060\ufeff", r) || unicode.Is(unicode.Bidi_Control, r)
}

func escapeHidden(s, allowed string) string {
	var text strings.Builder
	copied := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if r == utf8.RuneError && size == 1 || hidden(r) && !strings.ContainsRune(allowed, r) {
			quoted := strconv.QuoteToASCII(s[i : i+size])
			text.WriteString(s[copied:i])
			text.WriteString(quoted[1 : len(quoted)-1])
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return s
	}
	text.WriteString(s[copied:])
	return text.String()
}

// ShellQuote writes s as one shell word that is safe to print.
func ShellQuote(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./+:,=", r)
	}
	switch {
	// zsh takes =word for the path of a command.
	case s != "" && s[0] != '=' && !strings.ContainsFunc(s, special):
		return s
	case Plain(s) == s:
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	// Only $'...' can spell what must not reach the terminal. Octal escapes have a fixed length.
	word := []byte("$'")
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '\'' || c == '\\' {
			word = fmt.Appendf(word, `\%03o`, c)
		} else {
			word = append(word, c)
		}
	}
	return string(word) + "'"
}

// display measures text. The library's default follows the locale, which would make a replay differ.
var display = &runewidth.Condition{StrictEmojiNeutral: true}

func padding(s string, width int) string {
	return strings.Repeat(" ", max(width-display.StringWidth(s), 0))
}

func alignLeft(s string, width int) string { return s + padding(s, width) }

func alignRight(s string, width int) string { return padding(s, width) + s }

// Shorten cuts s to a width on a terminal.
func Shorten(s string, width int) string { return display.Truncate(s, width, "…") }

// joinFilled joins the parts that are not empty.
func joinFilled(separator string, parts ...string) string {
	filled := make([]string, 0, len(parts))
	for _, part := range parts {
		if part != "" {
			filled = append(filled, part)
		}
	}
	return strings.Join(filled, separator)
}
