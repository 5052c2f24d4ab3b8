package report

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"gradestream/internal/grading"
)

// detailView is the text about one submission: every case that did not pass, then its runs and its verdict.
// The verdict comes last so that the cases need not be kept.
type detailView struct {
	textWriter
	// open is held back while the next cases may lengthen it.
	open *CaseRange
	// until names the last of the later datasets that open also stands for.
	until  string
	shown  bool
	people PersonTotals
}

func newDetailView(out io.Writer, opts Options) *detailView {
	return &detailView{textWriter: newTextWriter(out, opts.Color), people: PersonTotals{Filter: opts.Filter}}
}

func (c *detailView) Cases(next *CaseRange) {
	if c.open != nil && c.until == "" && c.open.Absorb(next) {
		return
	}
	// What kept a program from running on one dataset is said once for all that follow.
	if c.open != nil && (c.open.Test || next.Verdict == grading.CE) && c.open.Run.Usage == nil && next.Run.Usage == nil && c.open.covers(next) {
		c.until = next.Dataset
		return
	}
	c.writeOpen()
	if next.Verdict.Passed() {
		return
	}
	c.open = new(*next)
	if next.hasOutput() {
		c.writeOpen()
	}
}

func (c *detailView) writeOpen() {
	if c.open != nil {
		c.startParagraph()
		c.open.Dataset = joinFilled(" to ", c.open.Dataset, c.until)
		c.failure("", c.open, math.MaxInt)
		c.open, c.until = nil, ""
	}
}

func (c *detailView) startParagraph() {
	if c.shown {
		c.line("")
	}
	c.shown = true
}

func (c *detailView) Submission(s *Summary) {
	c.writeOpen()
	if s.Slowest != nil {
		c.startParagraph()
		c.writeRuns(s.Datasets)
	}
	if subtasks := s.Subtasks(); subtasks != nil {
		c.startParagraph()
		_ = SubtaskTable("", subtasks).Write(c.out, Text) // Flush reports a failed write.
	}
	c.startParagraph()
	c.line(fmt.Sprintf("%s (%s): %s, %s passed", Plain(s.Name), Plain(s.Problem), c.verdict(s.Verdict()), s.fraction()))
	if s.Scheme.Declared() {
		c.line(Gap + FormatMark(s.Mark()) + " points")
	}
	c.people.Add(s)
	if s.Language != "" {
		c.line(Gap + Plain(joinFilled(", ", s.Language, s.Toolchain)))
	}
	if s.Slowest != nil {
		c.line(Gap + "at worst " + usageOf(s.Slowest, s.Largest))
	}
	c.notes(s.Notes)
}

func (c *detailView) writeRuns(outcomes []DatasetSummary) {
	const testHeader = "TEST"
	nameWidth, passedWidth := len(testHeader), len(passedHeader)
	for _, o := range outcomes {
		nameWidth = max(nameWidth, min(display.StringWidth(Plain(o.Name)), maxNameWidth))
		passedWidth = max(passedWidth, 2*len(strconv.Itoa(o.Total))+1)
	}
	row := func(name, paddedVerdict, passed, time, memory string) {
		c.line(strings.Join([]string{
			alignLeft(name, nameWidth), paddedVerdict, alignRight(passed, passedWidth), alignRight(time, timeWidth), alignRight(memory, memoryWidth),
		}, Gap))
	}
	row(testHeader, alignLeft(verdictHeader, verdictWidth), passedHeader, timeHeader, memoryHeader)
	for _, o := range outcomes {
		if o.Usage != nil {
			row(Plain(o.Name), c.paddedVerdict(o.Verdict()), fmt.Sprintf("%d/%d", o.Passed, o.Total), duration(o.Usage.CPUMillis), mebibytes(o.Usage.MemoryKiB))
		}
	}
}

func (c *detailView) End() {
	if !c.shown {
		c.line(noMatch)
	}
	c.personTotals(&c.people)
}
