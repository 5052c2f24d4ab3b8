package solver

import (
	"bytes"
	"errors"
	"io"
)

// MaxCases is the most cases that one dataset may hold.
const MaxCases = 1_000_000_000

// Slices start small and grow, so that a modest dataset still spreads over a
// fleet and a large one pays for few messages. The cut is part of a batch's
// identity: changing these numbers stops stored batches from resuming.
const (
	firstSliceSize = 32 << 10
	sliceGrowth    = 64 << 10
	maxSliceSize   = 900 << 10
	maxSliceCases  = 20_000
)

// invalidMark starts the line that stands, in a slice, for a case out of bounds.
const invalidMark = '!'

var errDamagedSlice = errors.New("the slice is not in its clean form")

// Slice is a run of whole cases in their clean form.
type Slice struct {
	// Data is valid until the callback that received it returns.
	Data        []byte
	FirstCase   int
	Cases       int
	AnswerLines int
	// Numeric is set if Data holds only digits, spaces and line ends.
	Numeric bool
}

// AppendPacked appends a numeric slice in half its size. AppendUnpacked undoes it.
func (s *Slice) AppendPacked(dst []byte) []byte { return appendPacked(dst, s.Data) }

// Summary describes a dataset that could be read to its end.
type Summary struct {
	Cases int
	// AnswerSize is at least the size of the right answer, and close to it.
	AnswerSize int64
	// FirstInvalid is the first case out of bounds, if any.
	FirstInvalid *Fault
	// FirstNonASCII is the first cell that a program reading bytes would get wrong, if any.
	FirstNonASCII *Fault
}

// Split checks a dataset, which must be UTF-8 with LF line ends, and cuts it
// into slices. A dataset whose cases cannot be told apart gives a *Fault.
func Split(p Problem, r io.Reader, emit func(Slice) error) (Summary, error) {
	in := newScanner(r)
	out := &cutter{emit: emit, target: firstSliceSize, slice: Slice{FirstCase: 1}}
	err := p.split(in, out)
	if in.err != nil {
		// What the parser took for an early end was a failed read.
		return Summary{}, in.err
	}
	if err != nil {
		return Summary{}, err
	}
	if out.summary.Cases == 0 {
		return Summary{}, faultAt(1, "expected at least one case, found none: the file is empty")
	}
	return out.summary, out.flush()
}

// cutter gathers clean cases into slices.
type cutter struct {
	emit    func(Slice) error
	target  int
	slice   Slice
	summary Summary
	// numeric is set by a problem whose valid cases are all numbers without a sign.
	numeric, hasInvalid bool
}

// endCase closes the case that was appended to the slice's data.
func (c *cutter) endCase(answerLines, answerSize int) error {
	c.slice.Cases++
	c.slice.AnswerLines += answerLines
	c.summary.Cases++
	c.summary.AnswerSize += int64(answerSize)
	if len(c.slice.Data) < c.target && c.slice.Cases < maxSliceCases {
		return nil
	}
	return c.flush()
}

// endInvalidCase replaces what was appended since start with the reason.
func (c *cutter) endInvalidCase(start int, reason *Fault) error {
	if c.summary.FirstInvalid == nil {
		c.summary.FirstInvalid = reason
	}
	c.slice.Data, c.hasInvalid = append(c.slice.Data[:start], invalidMark), true
	c.slice.Data = append(append(c.slice.Data, reason.Error()...), '\n')
	return c.endCase(0, 0)
}

func (c *cutter) flush() error {
	if c.slice.Cases == 0 {
		return nil
	}
	c.slice.Numeric, c.hasInvalid = c.numeric && !c.hasInvalid, false
	err := c.emit(c.slice)
	c.slice = Slice{Data: c.slice.Data[:0], FirstCase: c.summary.Cases + 1}
	limit := maxSliceSize
	if c.numeric {
		limit *= 2
	}
	c.target = min(c.target+sliceGrowth, limit)
	return err
}

// solveEach walks a slice. solve answers the case at the start of its argument
// and returns the bytes that it took and the lines that it wrote, or 0 bytes for
// data that is not clean.
func solveEach(slice []byte, firstCase int, out *Answers, solve func(rest []byte, number int) (taken, lines int)) error {
	for at, number := 0, firstCase; at < len(slice); number++ {
		var taken, lines int
		if slice[at] == invalidMark {
			taken = bytes.IndexByte(slice[at:], '\n') + 1
			if taken > 0 {
				out.Invalid = append(out.Invalid, InvalidCase{Case: number, Message: string(slice[at+1 : at+taken-1])})
			}
		} else {
			taken, lines = solve(slice[at:], number)
		}
		if taken == 0 {
			return errDamagedSlice
		}
		at += taken
		out.endCase(lines, at)
	}
	return nil
}
