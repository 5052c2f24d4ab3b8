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
	until string
	shown bool
}

func newDetailView(out io.Writer, opts Options) *detailView {
	return &detailView{textWriter: newTextWriter(out, opts.Color)}
}

func (c *detailView) cases(next *CaseRange) {
	if c.open != nil && c.until == "" && c.open.absorb(next) {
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
	if next.hasExample() {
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

func (c *detailView) submission(s *Summary) {
	c.writeOpen()
	if s.slowest != nil {
		c.startParagraph()
		c.writeRuns(s.outcomes)
	}
	c.startParagraph()
	c.line(fmt.Sprintf("%s (%s): %s, %s passed", Plain(s.name), Plain(s.problem), c.verdict(s.verdict()), s.fraction()))
	if s.language != "" {
		c.line(gap + Plain(joinFilled(", ", s.language, s.toolchain)))
	}
	if s.slowest != nil {
		c.line(gap + "at worst " + usageOf(s.slowest, s.largest))
	}
}

func (c *detailView) writeRuns(outcomes []DatasetSummary) {
	const testHeader = "TEST"
	nameWidth, passedWidth := len(testHeader), len(passedHeader)
	for _, o := range outcomes {
		nameWidth = max(nameWidth, min(display.StringWidth(Plain(o.dataset)), maxNameWidth))
		passedWidth = max(passedWidth, 2*len(strconv.Itoa(o.cases))+1)
	}
	row := func(name, paddedVerdict, passed, time, memory string) {
		c.line(strings.Join([]string{
			alignLeft(name, nameWidth), paddedVerdict, alignRight(passed, passedWidth), alignRight(time, timeWidth), alignRight(memory, memoryWidth),
		}, gap))
	}
	row(testHeader, alignLeft(verdictHeader, verdictWidth), passedHeader, timeHeader, memoryHeader)
	for _, o := range outcomes {
		if o.usage != nil {
			row(Plain(o.dataset), c.paddedVerdict(o.verdict), fmt.Sprintf("%d/%d", o.passed, o.cases), duration(o.usage.CPUMillis), mebibytes(o.usage.MemoryKiB))
		}
	}
}

func (c *detailView) end() {
	if !c.shown {
		c.line(noMatch)
	}
}
