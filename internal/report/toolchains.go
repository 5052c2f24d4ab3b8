package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gradestream/internal/grading"
)

// Toolchains gathers, by language, what judged a batch's programs.
type Toolchains map[string]*LanguageUse

// LanguageUse lists the different toolchains and definitions that a language had, in order.
type LanguageUse struct{ Releases, Definitions []string }

// Add takes a result's runs.
func (t Toolchains) Add(result *grading.Result) {
	for i := range result.Spans {
		run := &result.Spans[i].Run
		if run.Toolchain == "" {
			continue
		}
		if t[run.Language] == nil {
			t[run.Language] = &LanguageUse{}
		}
		use := t[run.Language]
		use.Releases, use.Definitions = withItem(use.Releases, run.Toolchain), withItem(use.Definitions, run.Definition)
	}
}

func withItem(sorted []string, item string) []string {
	if at, found := slices.BinarySearch(sorted, item); !found && item != "" {
		return slices.Insert(sorted, at, item)
	}
	return sorted
}

// Differences has a sentence for each language that not all workers judged alike.
func (t Toolchains) Differences() (sentences []string) {
	for _, language := range slices.Sorted(maps.Keys(t)) {
		use := t[language]
		if len(use.Releases) > 1 {
			sentences = append(sentences, fmt.Sprintf("workers differed in their toolchain for %s: %s", language, strings.Join(use.Releases, " and ")))
		}
		if len(use.Definitions) > 1 {
			sentences = append(sentences, fmt.Sprintf("workers differed in their definition of %s: %s", language, strings.Join(use.Definitions, " and ")))
		}
	}
	return sentences
}
