package polygon

import (
	"regexp"
	"strings"
)

// sourceTypes maps Polygon's compilers, such as cpp.g++17 or java11, to our languages. The first match counts.
var sourceTypes = []struct {
	pattern  *regexp.Regexp
	language string
}{
	{regexp.MustCompile(`^cpp\b`), "cpp"},
	{regexp.MustCompile(`^c(\.|$)`), "c"},
	{regexp.MustCompile(`^java\.?\d*$`), "java"},
	{regexp.MustCompile(`^python\.pypy-?3`), "pypy"},
	{regexp.MustCompile(`^python\.?3`), "python"},
	{regexp.MustCompile(`^go\b`), "go"},
	{regexp.MustCompile(`^rust`), "rust"},
	{regexp.MustCompile(`^(js|javascript|nodejs)\b`), "javascript"},
	{regexp.MustCompile(`^csharp`), "csharp"},
	{regexp.MustCompile(`^kotlin`), "kotlin"},
	{regexp.MustCompile(`^ruby`), "ruby"},
	{regexp.MustCompile(`^(pas|pascal|delphi)\b`), "pascal"},
	{regexp.MustCompile(`^haskell`), "haskell"},
}

// languageOf names the language of a source type. A type that is none of ours, such as python.2, keeps its name, so that a message can give it.
func languageOf(sourceType string) string {
	for _, known := range sourceTypes {
		if known.pattern.MatchString(sourceType) {
			return known.language
		}
	}
	return sourceType
}

// languagesOf names the languages that a resource's for-types stands for, such as "cpp.*;java11".
func languagesOf(masks string) (languages []string) {
	for mask := range strings.FieldsFuncSeq(masks, func(r rune) bool { return r == ';' || r == ',' || r == ' ' }) {
		if family := strings.TrimRight(mask, ".*"); family == "python" {
			languages = append(languages, "python", "pypy")
		} else {
			languages = append(languages, languageOf(family))
		}
	}
	return languages
}
