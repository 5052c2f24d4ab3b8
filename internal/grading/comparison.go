package grading

import (
	"cmp"
	"encoding/json"
	"fmt"

	"gradestream/internal/text"
)

// The default validator's arguments, as the problem package format names them.
const (
	argCaseSensitive     = "case_sensitive"
	argSpaceSensitive    = "space_change_sensitive"
	argTolerance         = "float_tolerance"
	argAbsoluteTolerance = "float_absolute_tolerance"
	argRelativeTolerance = "float_relative_tolerance"
)

// Comparison says how the default validator compares output with an answer. It is stored as that validator's arguments.
type Comparison struct {
	CaseSensitive, SpaceSensitive bool
	// Tolerance stands for Absolute and for Relative, where that is not set.
	Tolerance, Absolute, Relative Tolerance
}

// Tolerance is an allowed error, as it was written. The empty one is none.
type Tolerance string

// ParseTolerance accepts a number of 0 or more.
func ParseTolerance(number string) (tolerance Tolerance, ok bool) {
	return Tolerance(number), Tolerance(number).value() >= 0
}

func (t Tolerance) value() float64 {
	if value, ok := text.ParseDecimal([]byte(t)); ok {
		return value
	}
	return -1
}

// HasTolerance reports whether numbers may differ at all.
func (c Comparison) HasTolerance() bool { return cmp.Or(c.Tolerance, c.Absolute, c.Relative) != "" }

// Tolerances gives the allowed errors. A negative one is none.
func (c Comparison) Tolerances() (absolute, relative float64) {
	return cmp.Or(c.Absolute, c.Tolerance).value(), cmp.Or(c.Relative, c.Tolerance).value()
}

// ParseComparison reads the default validator's arguments. Of two tolerances of a kind, the later holds.
func ParseComparison(args []string) (Comparison, error) {
	var c Comparison
	for i := 0; i < len(args); i++ {
		switch name := args[i]; {
		case name == argCaseSensitive:
			c.CaseSensitive = true
		case name == argSpaceSensitive:
			c.SpaceSensitive = true
		case !isToleranceArg(name):
			return c, fmt.Errorf("%q is not a flag of the default validator", name)
		case i+1 == len(args):
			return c, fmt.Errorf("expected a number after %s, found nothing", name)
		default:
			i++
			tolerance, ok := ParseTolerance(args[i])
			if !ok {
				return c, fmt.Errorf("expected a number of 0 or more after %s, found %q", name, args[i])
			}
			c.setTolerance(name, tolerance)
		}
	}
	return c, nil
}

func isToleranceArg(name string) bool {
	return name == argTolerance || name == argAbsoluteTolerance || name == argRelativeTolerance
}

func (c *Comparison) setTolerance(name string, tolerance Tolerance) {
	switch name {
	case argAbsoluteTolerance:
		c.Absolute = tolerance
	case argRelativeTolerance:
		c.Relative = tolerance
	default:
		c.Tolerance, c.Absolute, c.Relative = tolerance, "", ""
	}
}

// Args writes the comparison as arguments. Their order is part of the stored format.
func (c Comparison) Args() (args []string) {
	add := func(given bool, words ...string) {
		if given {
			args = append(args, words...)
		}
	}
	add(c.Tolerance != "", argTolerance, string(c.Tolerance))
	add(c.Absolute != "", argAbsoluteTolerance, string(c.Absolute))
	add(c.Relative != "", argRelativeTolerance, string(c.Relative))
	add(c.CaseSensitive, argCaseSensitive)
	add(c.SpaceSensitive, argSpaceSensitive)
	return args
}

// AppliedTo adds the comparison to a validator's arguments. If it has a tolerance, theirs are
// dropped: one of them would still let through what a stricter flag means to stop.
func (c Comparison) AppliedTo(args []string) []string {
	var kept []string
	for i := 0; i < len(args); i++ {
		if c.HasTolerance() && isToleranceArg(args[i]) {
			i++ // Its number goes with it.
			continue
		}
		kept = append(kept, args[i])
	}
	return append(kept, c.Args()...)
}

// With returns the comparison with a later one applied to it.
func (c Comparison) With(later Comparison) Comparison {
	merged, _ := ParseComparison(later.AppliedTo(c.Args())) // They have been parsed before.
	return merged
}

// MarshalJSON writes the arguments.
func (c Comparison) MarshalJSON() ([]byte, error) { return json.Marshal(c.Args()) }

// UnmarshalJSON reads the arguments.
func (c *Comparison) UnmarshalJSON(data []byte) (err error) {
	var args []string
	if err := json.Unmarshal(data, &args); err != nil {
		return err
	}
	*c, err = ParseComparison(args)
	return err
}
