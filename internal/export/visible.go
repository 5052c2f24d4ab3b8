package export

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/report"
	"gradestream/internal/text"
)

// visibleTests says of each problem's datasets whether feedback may show them. Patterns, if any, replace what the problems say.
func visibleTests(manifest *grading.Manifest, patterns []string) (map[*grading.Dataset]bool, error) {
	visible, isUsed := map[*grading.Dataset]bool{}, map[string]bool{}
	for i := range manifest.Problems {
		problem := &manifest.Problems[i]
		for d := range problem.Datasets {
			dataset := &problem.Datasets[d]
			if len(patterns) == 0 {
				isSample := !problem.Assignment.ListsVisible && strings.HasPrefix(dataset.Name, "sample/")
				visible[dataset] = dataset.Test != nil && (dataset.Test.Visible || isSample)
			}
			for _, pattern := range patterns {
				inExercise := len(manifest.Problems) > 1 && text.MatchesPath(pattern, problem.Name+"/"+dataset.Name)
				if inExercise || text.MatchesPath(pattern, dataset.Name) {
					visible[dataset], isUsed[pattern] = true, true
				}
			}
		}
	}
	for _, pattern := range patterns {
		if !isUsed[pattern] {
			return nil, fmt.Errorf("--visible: %q matches no test; tests have names such as %q", pattern, manifest.Problems[0].Datasets[0].Name)
		}
	}
	return visible, nil
}

// maxShownSize keeps feedback a text that somebody reads.
const maxShownSize = 16 << 10

// part is something of a visible test, under its label.
type part struct{ label, text string }

// partsOf lists what a test gives a program and asks of it.
func partsOf(problem *grading.Problem, test *grading.Test, read blob.ReadFunc) (parts []part, err error) {
	if test == nil || test.Unit != nil {
		return nil, nil
	}
	test = test.InUTF8()
	addFile := func(label string, ref blob.Ref) {
		content, readErr := read(ref)
		parts, err = append(parts, part{label, text.Excerpt(content, maxShownSize)}), errors.Join(err, readErr)
	}
	if test.Run != "" {
		parts = append(parts, part{"command", test.Run})
	}
	if len(test.Args) > 0 {
		var words []string
		for _, arg := range test.Args {
			words = append(words, report.ShellQuote(arg))
		}
		parts = append(parts, part{"arguments", strings.Join(words, " ")})
	}
	for _, file := range test.Files {
		addFile("file "+file.Path, file.Content)
	}
	if test.Input.Size > 0 {
		addFile("input", test.Input)
	}
	if !test.AnyOutput && !problem.Interactive() && !problem.MultiPass() && test.Static == nil {
		addFile("expected output", test.Answer)
		last := &parts[len(parts)-1]
		switch problem.MatchFor(test) {
		case grading.MatchContains:
			last.label = "expected somewhere in the output"
		case grading.MatchRegex:
			*last = patternPart(last.text)
		}
	}
	if test.Exit != 0 {
		parts = append(parts, part{"expected exit code", strconv.Itoa(test.Exit)})
	}
	return parts, err
}

// patternPart spells out a pattern that only stands for one text, as GitHub Classroom's exact comparison does.
func patternPart(pattern string) part {
	inner, opens := strings.CutPrefix(pattern, `\A\s*`)
	inner, closes := strings.CutSuffix(strings.TrimSuffix(inner, "\n"), `\s*\z`)
	if expression, err := regexp.Compile(strings.ReplaceAll(inner, `\r?\n`, `\n`)); err == nil && opens && closes {
		if literal, isWhole := expression.LiteralPrefix(); isWhole {
			return part{"expected output", literal}
		}
	}
	return part{"expected to match this regular expression", pattern}
}
