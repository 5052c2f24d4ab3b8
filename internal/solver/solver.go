// Package solver holds the built-in problems: it checks and cuts their datasets,
// solves them and generates new ones.
package solver

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"time"
)

// Problem is a built-in problem.
type Problem interface {
	Info() Info
	// Header is what a dataset of that many cases begins with, before its clean cases.
	Header(cases int) string
	// Solve appends the answers to a slice's cases to out.
	Solve(slice []byte, firstCase int, out *Answers) error

	// split reads a dataset and hands each case, in its clean form, to the cutter.
	split(in *scanner, out *cutter) error
	// randomCase appends one clean case; a size of 0 is chosen at random.
	randomCase(dst []byte, rng *rand.Rand, size int) []byte
}

// Info is what a problem's statement says about it.
type Info struct {
	Name, Alias, Title string
	Time, JavaTime     time.Duration
	Memory             int64
	// MaxSize is the largest n or N.
	MaxSize int
}

// All lists the built-in problems.
func All() []Problem { return []Problem{rollingTable{}, pokerShuffle{}} }

// Find looks a problem up by its name or alias.
func Find(name string) (Problem, bool) {
	for _, p := range All() {
		if info := p.Info(); strings.EqualFold(name, info.Name) || strings.EqualFold(name, info.Alias) {
			return p, true
		}
	}
	return nil, false
}

// Answers collects what Solve finds. Reset it to reuse its memory.
type Answers struct {
	Text []byte
	// Lines counts each case's lines in Text; an invalid case has none.
	Lines []int
	// InputEnds holds the offset in the slice at which each case ends.
	InputEnds []int
	Invalid   []InvalidCase
}

// InvalidCase is a case that breaks the problem's bounds.
type InvalidCase struct {
	Case    int
	Message string
}

// Reset empties the answers.
func (a *Answers) Reset() {
	a.Text, a.Lines, a.InputEnds, a.Invalid = a.Text[:0], a.Lines[:0], a.InputEnds[:0], a.Invalid[:0]
}

func (a *Answers) endCase(lines, inputEnd int) {
	a.Lines = append(a.Lines, lines)
	a.InputEnds = append(a.InputEnds, inputEnd)
}

// Fault is something wrong in a dataset, at a line counted from 1.
type Fault struct {
	Line  int
	Cause string
}

func (f *Fault) Error() string { return fmt.Sprintf("line %d: %s", f.Line, f.Cause) }

func faultAt(line int, format string, args ...any) *Fault {
	return &Fault{Line: line, Cause: fmt.Sprintf(format, args...)}
}

// Generate writes a valid dataset. The same seed gives the same bytes.
// A size of 0 varies n or N from case to case.
func Generate(w io.Writer, p Problem, cases int, seed uint64, size int) error {
	out := bufio.NewWriterSize(w, 1<<16)
	rng := rand.New(rand.NewPCG(seed, 0))
	if _, err := out.WriteString(p.Header(cases)); err != nil {
		return err
	}
	var buf []byte
	for range cases {
		buf = p.randomCase(buf[:0], rng, size)
		if _, err := out.Write(buf); err != nil {
			return err
		}
	}
	return out.Flush()
}
