package kattis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"gradestream/internal/grading"
	"gradestream/internal/problem"
	"gradestream/internal/problem/contents"
)

// settings is problem.yaml, in the legacy format and the newer ones at once.
type settings struct {
	Version          string               `yaml:"problem_format_version"`
	Type             contents.Words       `yaml:"type"`
	Validation       contents.Words       `yaml:"validation"`
	ValidatorFlags   contents.Words       `yaml:"validator_flags"`
	Languages        contents.Words       `yaml:"languages"`
	AllowFileWriting bool                 `yaml:"allow_file_writing"`
	Constants        map[string]yaml.Node `yaml:"constants"`
	Grading          oldGrading           `yaml:"grading"`
	Limits           struct {
		Time         positive `yaml:"time_limit"`
		Resolution   positive `yaml:"time_resolution"`
		Multiplier   positive `yaml:"time_multiplier"`
		SafetyMargin positive `yaml:"time_safety_margin"`
		Multipliers  struct {
			Accepted positive `yaml:"ac_to_time_limit"`
			TooSlow  positive `yaml:"time_limit_to_tle"`
		} `yaml:"time_multipliers"`
		Memory          positive  `yaml:"memory"`
		Output          positive  `yaml:"output"`
		Code            positive  `yaml:"code"`
		CompileTime     positive  `yaml:"compilation_time"`
		CompileMemory   positive  `yaml:"compilation_memory"`
		ValidatorTime   positive  `yaml:"validation_time"`
		ValidatorMemory positive  `yaml:"validation_memory"`
		ValidatorOutput positive  `yaml:"validation_output"`
		Passes          passCount `yaml:"validation_passes"`

		Others map[string]yaml.Node `yaml:",inline"`
	} `yaml:"limits"`

	Others map[string]yaml.Node `yaml:",inline"`
}

// ignoredKeys belong to the format but mean nothing to a verdict.
var ignoredKeys = strings.Fields(`name uuid version author credits source source_url license rights_owner embargo_until
	keywords scoring`)

func (r *reader) readSettings() error {
	file, found := r.File(contents.SettingsFile)
	if !found {
		return nil
	}
	s := &r.settings
	if err := contents.ReadYAML(file, s); err != nil {
		return err
	}
	if pairs := s.constantPairs(); len(pairs) > 0 {
		r.Constants = strings.NewReplacer(pairs...)
	}
	for _, others := range []map[string]yaml.Node{s.Others, s.Limits.Others} {
		for _, key := range slices.Sorted(maps.Keys(others)) {
			if !slices.Contains(ignoredKeys, key) {
				r.Warnf(file, "line %d: the key %s is not known, and is ignored", others[key].Line, key)
			}
		}
	}
	if !s.isLegacy() && !slices.Contains([]string{"2023-07-draft", "2023-07", "2025-09-draft", "2025-09"}, s.Version) {
		r.Warnf(file, "the format %s is not known, and is read as 2025-09", s.Version)
	}
	for _, said := range []contents.Words{s.Type, s.Validation} {
		for _, word := range said.List {
			switch word {
			case "submit-answer":
				if s.says("interactive") || s.says("multi-pass") {
					return fmt.Errorf("%s: line %d: a submit-answer problem runs no program, so it cannot be interactive or multi-pass", file.Origin, said.Line)
				}
			case "multi-pass", "pass-fail", "scoring", "score", "interactive", "default", "custom":
			default:
				return fmt.Errorf("%s: line %d: %q is no type of problem or validation", file.Origin, said.Line, word)
			}
		}
	}
	if passes := s.Limits.Passes; passes.line != 0 && !s.says("multi-pass") {
		r.Warnf(file, "line %d: validation_passes is ignored, since the problem's type is not multi-pass", passes.line)
	}
	return nil
}

func (s *settings) isLegacy() bool { return s.Version == "" || strings.HasPrefix(s.Version, "legacy") }

// says reports whether the problem's type or validation has a word.
func (s *settings) says(word string) bool {
	return slices.Contains(s.Type.List, word) || slices.Contains(s.Validation.List, word)
}

func (s *settings) limits() grading.Limits {
	l := &s.Limits
	return grading.Limits{
		Time: l.Time.seconds(0), Memory: l.Memory.bytes(1<<20, problem.DefaultMemoryLimit), Output: l.Output.bytes(1<<20, problem.DefaultOutputLimit),
		Source: l.Code.bytes(1<<10, problem.DefaultSourceLimit), CompileTime: l.CompileTime.seconds(problem.DefaultCompileTime),
		CompileMemory: l.CompileMemory.bytes(1<<20, problem.DefaultMemoryLimit),
	}
}

func (s *settings) timing() problem.Timing {
	if s.isLegacy() {
		return problem.Timing{Factor: float64(cmp.Or(s.Limits.Multiplier, 5)), Step: time.Second}
	}
	return problem.Timing{Factor: float64(cmp.Or(s.Limits.Multipliers.Accepted, s.Limits.Multiplier, 2)), Step: s.Limits.Resolution.seconds(time.Second)}
}

// constantPairs lists each way to write a constant, followed by its value.
func (s *settings) constantPairs() (pairs []string) {
	for name, node := range s.Constants {
		if node.Kind == yaml.ScalarNode {
			pairs = append(pairs, "{{"+name+"}}", node.Value, "{{"+name+".value}}", node.Value)
		}
		for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
			variant, value := node.Content[i].Value, node.Content[i+1].Value
			pairs = append(pairs, "{{"+name+"."+variant+"}}", value)
			if variant == "value" {
				pairs = append(pairs, "{{"+name+"}}", value)
			}
		}
	}
	return pairs
}

// passCount is validation_passes. Its line is 0 if it was not given.
type passCount struct{ count, line int }

// fewestPasses is also the default.
const fewestPasses = 2

func (p *passCount) UnmarshalYAML(node *yaml.Node) error {
	count, err := strconv.Atoi(node.Value)
	if err != nil || count < fewestPasses {
		return fmt.Errorf("line %d: expected a whole number of passes, %d or more; found %.40q", node.Line, fewestPasses, node.Value)
	}
	p.count, p.line = count, node.Line
	return nil
}

// positive is a number above zero. Its zero value is one that was not given.
type positive float64

func (p *positive) UnmarshalYAML(node *yaml.Node) error {
	const most = 1e6
	value, _ := strconv.ParseFloat(node.Value, 64)
	if !(value > 0 && value <= most) {
		return fmt.Errorf("line %d: expected a number above 0 and up to a million, without a unit; found %.40q", node.Line, node.Value)
	}
	*p = positive(value)
	return nil
}

func (p positive) seconds(fallback time.Duration) time.Duration {
	if p == 0 {
		return fallback
	}
	return contents.Duration(float64(p))
}

func (p positive) bytes(unit, fallback int64) int64 {
	if p == 0 {
		return fallback
	}
	return max(int64(float64(p)*float64(unit)), 1)
}
