package judge

import (
	"fmt"
	"math"
	"os"
	"path/filepath"

	"gradestream/internal/grading"
	"gradestream/internal/score"
	"gradestream/internal/text"
)

// scores are what a validator wrote of a test's score.
type scores struct {
	score, multiplier *float64
	// badScore, if set, says why a file could not be read as one.
	badScore string
}

func (e *evaluation) readScores(folder string) (s scores) {
	read := func(name string) *float64 {
		if _, err := os.Lstat(filepath.Join(folder, name)); err != nil {
			return nil
		}
		written := readFeedback(folder, name)
		value, ok := parseScore(written)
		if !ok {
			s.badScore = fmt.Sprintf("writes %q in %s, and not a number", oneLine(written), name)
			return nil
		}
		return &value
	}
	if e.problem.Scoring != nil {
		s.score = read("score.txt")
		s.multiplier = read("score_multiplier.txt")
	}
	return s
}

func parseScore(written string) (value float64, ok bool) {
	value, ok = text.ParseDecimal([]byte(written))
	return value, ok && !math.IsInf(value, 0) && !math.IsNaN(value)
}

// checkScore makes a test JE if its validator breaks the problem's rules for scores.
func (e *evaluation) checkScore(span *grading.Span) {
	if e.problem.Scoring == nil || !span.Verdict.Clean() {
		return
	}
	if fault := score.CheckScore(e.problem.Scoring, span); fault != "" {
		span.Verdict, span.Message, span.Details = grading.JE, "the problem's validator "+fault, nil
	}
}
