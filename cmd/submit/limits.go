package main

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gradestream/internal/grading"
)

// limitFlags replace what a problem says about running programs.
type limitFlags struct {
	time     timeLimit
	memory   memoryLimit
	failFast bool
}

func (f *limitFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().Var(&f.time, "time-limit", "CPU time of one run, in every language, such as 2s")
	cmd.Flags().Var(&f.memory, "memory-limit", "memory of one run, such as 256MiB")
	cmd.Flags().BoolVar(&f.failFast, "fail-fast", false, "skip a program's other datasets once it has failed one")
}

func (f *limitFlags) apply(limits *grading.Limits) {
	if f.time != 0 {
		limits.Time, limits.LanguageTime = time.Duration(f.time), nil
	}
	if f.memory != 0 {
		limits.Memory = int64(f.memory)
	}
}

type timeLimit time.Duration

func (t *timeLimit) Type() string { return "duration" }

func (t *timeLimit) String() string {
	if *t == 0 {
		return ""
	}
	return time.Duration(*t).String()
}

func (t *timeLimit) Set(text string) error {
	limit, err := time.ParseDuration(text)
	if err != nil || limit < time.Millisecond || limit > time.Hour {
		return errors.New("use a time from 1ms to 1h with its unit, such as 2s or 500ms")
	}
	*t = timeLimit(limit)
	return nil
}

type memoryLimit int64

func (m *memoryLimit) Type() string { return "size" }

func (m *memoryLimit) String() string {
	if *m == 0 {
		return ""
	}
	return grading.Size(int64(*m))
}

var sizeWithUnit = regexp.MustCompile(`^([0-9.]+) ?([kmg])(?:i?b?)$`)

// Set takes MB for MiB, as problem statements do.
func (m *memoryLimit) Set(text string) error {
	const least, most = 4 << 20, 1 << 40
	if parts := sizeWithUnit.FindStringSubmatch(strings.ToLower(text)); parts != nil {
		number, _ := strconv.ParseFloat(parts[1], 64)
		if size := number * float64(int64(1<<10)<<(10*strings.Index("kmg", parts[2]))); size >= least && size <= most {
			*m = memoryLimit(size)
			return nil
		}
	}
	return errors.New("use a size from 4MiB to 1024GiB with its unit, such as 256MiB")
}
