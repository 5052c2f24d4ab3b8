package report

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/text"
)

// labelWidth fits the longest label of a failure's parts.
const labelWidth = len("expected")

// textWriter is buffered text for people. A failed write is reported by flush.
type textWriter struct {
	out   *bufio.Writer
	color bool
}

func newTextWriter(out io.Writer, color bool) textWriter {
	return textWriter{out: newBuffer(out), color: color}
}

func (p textWriter) Flush() error { return p.out.Flush() }

// line writes text that is already safe, without padding at its end.
func (p textWriter) line(text string) {
	_, _ = p.out.WriteString(strings.TrimRight(text, " "))
	_ = p.out.WriteByte('\n')
}

// verdict is green for a pass, red for the submission's fault, and otherwise yellow.
func (p textWriter) verdict(verdict grading.Verdict) string {
	const red, green, yellow, reset = "\x1b[31m", "\x1b[32m", "\x1b[33m", "\x1b[0m"
	code := Plain(string(verdict))
	switch {
	case !p.color:
		return code
	case verdict.Passed():
		return green + code + reset
	case verdict.Clean() && verdict != grading.Skipped:
		return red + code + reset
	}
	return yellow + code + reset
}

func (p textWriter) paddedVerdict(verdict grading.Verdict) string {
	return p.verdict(verdict) + padding(Plain(string(verdict)), verdictWidth)
}

// failure writes all that is known of some cases, with at most maxLines of each part.
func (p textWriter) failure(title string, s *CaseRange, maxLines int) {
	p.line(joinFilled(": ", Plain(title), joinFilled(" on ", p.verdict(s.Verdict), Plain(s.place()))))
	if message := strings.TrimRight(s.Message, "\r\n"); message != "" {
		p.indented(Gap, Gap, message, maxLines)
	}
	if u := s.Run.Usage; u != nil {
		p.line(Gap + "the run took " + usageOf(u, u))
	}
	if s.Place != nil && s.Place.TextOnly {
		p.line(Gap + fmt.Sprintf("the first difference in text is on line %d; the validator may have rejected something else", s.Place.Got.Line))
	}
	if s.Input != "" {
		p.labelled("input", s.Input, maxLines)
	}
	if s.Expected != nil {
		p.labelled("expected", *s.Expected, maxLines)
	}
	if s.Got != nil {
		p.labelled("got", *s.Got, maxLines)
	}
}

func (p textWriter) notes(notes []string) {
	for _, note := range notes {
		p.line(Gap + "note: " + Plain(note))
	}
}

// labelled sets text behind a bar, which shows where its leading blanks and empty lines are.
func (p textWriter) labelled(label, text string, maxLines int) {
	label = Gap + label + padding(label, labelWidth)
	if text == "" {
		p.line(label + " (nothing)")
		return
	}
	p.indented(label+" | ", padding("", len(label))+" | ", text, maxLines)
}

func (p textWriter) indented(first, others, content string, maxLines int) {
	lines := strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	prefix := first
	for _, line := range lines[:min(len(lines), maxLines)] {
		p.line(prefix + PlainLines(line))
		prefix = others
	}
	if more := len(lines) - maxLines; more > 0 {
		p.line(others + "… " + text.Plural(more, "more line"))
	}
}

// usageOf words the time of one run and the memory of another, beside their limits.
func usageOf(time, memory *grading.Usage) string {
	return fmt.Sprintf("%s of %s CPU time and %s of %s memory",
		duration(time.CPUMillis), duration(time.TimeLimitMillis), mebibytes(memory.MemoryKiB), mebibytes(memory.MemoryLimitKiB))
}

func duration(millis int64) string {
	switch {
	case millis == 0:
		return "<1 ms"
	case millis < 1000:
		return fmt.Sprintf("%d ms", millis)
	}
	return strconv.FormatFloat(float64(millis)/1000, 'f', -1, 64) + " s"
}

func mebibytes(kib int64) string {
	return strconv.FormatFloat(math.Round(float64(kib)/102.4)/10, 'f', -1, 64) + " MiB"
}

// TimeLimitOf words a problem's time limit with its origin. It is empty if the problem has none.
func TimeLimitOf(problem *grading.Problem) string {
	if problem.Limits.Time == 0 {
		return ""
	}
	notes := []string{problem.TimeOrigin}
	for _, language := range slices.Sorted(maps.Keys(problem.Limits.LanguageTime)) {
		notes = append(notes, fmt.Sprintf("%s %s", language, problem.Limits.LanguageTime[language]))
	}
	if note := joinFilled("; ", notes...); note != "" {
		return fmt.Sprintf("time limit %s (%s)", problem.Limits.Time, note)
	}
	return "time limit " + problem.Limits.Time.String()
}
