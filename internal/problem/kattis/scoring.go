package kattis

import (
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"gradestream/internal/intake"
	"gradestream/internal/problem"
	"gradestream/internal/problem/contents"
)

func (s *settings) isScoring() bool { return s.says("scoring") || s.says("score") }

func (r *reader) readScoring(loaded *problem.Problem) (err error) {
	if !r.settings.isScoring() {
		return nil
	}
	var tests []string
	for _, dataset := range loaded.Datasets {
		// The static test of secret may stand beside groups, which no other test may. It joins later.
		if dataset.Name != staticName("secret") {
			tests = append(tests, dataset.Name)
		}
	}
	if r.settings.isLegacy() {
		loaded.Scoring, err = r.legacyScoring(tests)
	} else {
		loaded.Scoring, err = r.groupScoring(tests)
	}
	return err
}

// child is a test or a folder of tests, directly inside a folder of data.
type child struct {
	name string
	// tests is nil for a test.
	tests []string
}

// childrenOf takes the names of the tests below a folder, in order.
func childrenOf(folder string, tests []string) (children []child) {
	for _, test := range tests {
		first, _, isDeeper := strings.Cut(strings.TrimPrefix(test, folder+"/"), "/")
		name, last := path.Join(folder, first), len(children)-1
		switch {
		case !isDeeper:
			children = append(children, child{name: test})
		case last >= 0 && children[last].name == name && children[last].tests != nil:
			children[last].tests = append(children[last].tests, test)
		default:
			children = append(children, child{name, []string{test}})
		}
	}
	return children
}

// readGroupFile decodes a folder's settings over what into holds already.
func readGroupFile[T any](r *reader, folder string, into *T) (file intake.File, found bool, err error) {
	for _, name := range []string{"test_group.yaml", "testdata.yaml"} {
		if file, found := r.File(path.Join("data", folder, name)); found {
			return file, true, contents.ReadYAML(r.WithConstants([]intake.File{file})[0], into)
		}
	}
	return file, false, nil
}

// number is a score, or a bound of one. Its line is 0 if it was not given.
type number struct {
	value float64
	line  int
}

func (n *number) UnmarshalYAML(node *yaml.Node) (err error) {
	n.line = node.Line
	n.value, err = parseBound(node.Value, node.Line)
	return err
}

func parseBound(written string, line int) (float64, error) {
	value, err := strconv.ParseFloat(strings.Replace(strings.Replace(written, "unbounded", "inf", 1), ".inf", "inf", 1), 64)
	if err != nil || math.IsNaN(value) {
		return 0, fmt.Errorf("line %d: expected a number, found %.40q", line, written)
	}
	return value, nil
}

// finite is nil for a bound that is none.
func finite(bound float64) *float64 {
	if math.IsInf(bound, 0) {
		return nil
	}
	return &bound
}

// word is a setting that is one of a few words.
type word struct {
	text string
	line int
}

func (w *word) UnmarshalYAML(node *yaml.Node) error {
	w.line = node.Line
	return node.Decode(&w.text)
}

func (w word) mustBe(allowed ...string) error {
	if w.line == 0 || slices.Contains(allowed, w.text) {
		return nil
	}
	return fmt.Errorf("line %d: expected %s, found %.40q", w.line, strings.Join(allowed, " or "), w.text)
}

// warnOfOtherKeys names the keys that say something of scoring, and that this version of the format does not have.
func (r *reader) warnOfOtherKeys(file intake.File, others map[string]yaml.Node) {
	const elsewhere = `args input_validator_flags input_validator_args output_validator_flags output_validator_args input_visualizer_args
		output_visualizer_args static_validator_args static_validation_score full_feedback hint description`
	for _, key := range slices.Sorted(maps.Keys(others)) {
		if !slices.Contains(strings.Fields(elsewhere), key) {
			r.Warnf(file, "line %d: the key %s is not known in this version of the format, and plays no part in the score", others[key].Line, key)
		}
	}
}
