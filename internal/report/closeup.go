package report

import (
	"fmt"
	"io"
	"math"
)

// closeUp is the text about one submission: every case that did not pass, then its verdict.
// The verdict comes last so that the cases need not be kept.
type closeUp struct {
	page
	// open is held back while the next cases may lengthen it.
	open  *stretch
	shown bool
}

func newCloseUp(out io.Writer, opts Options) *closeUp {
	return &closeUp{page: newPage(out, opts.Color)}
}

func (c *closeUp) cases(next *stretch) {
	if c.open != nil && c.open.absorb(next) {
		return
	}
	c.writeOpen()
	if next.Verdict.Passed() {
		return
	}
	if c.open = new(*next); next.hasExample() {
		c.writeOpen()
	}
}

func (c *closeUp) writeOpen() {
	if c.open != nil {
		c.startParagraph()
		c.failure("", c.open, math.MaxInt)
		c.open = nil
	}
}

func (c *closeUp) startParagraph() {
	if c.shown {
		c.line("")
	}
	c.shown = true
}

func (c *closeUp) submission(s *standing) {
	c.writeOpen()
	c.startParagraph()
	c.line(fmt.Sprintf("%s (%s): %s, %s passed", Plain(s.name), Plain(s.problem), c.verdict(s.verdict()), s.fraction()))
}

func (c *closeUp) end() {
	if !c.shown {
		c.line(noMatch)
	}
}
