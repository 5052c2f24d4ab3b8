package report

import (
	"io"
	"strconv"
)

var gradebookColumns = []column[standing]{
	{"submission", func(s *standing) string { return s.name }},
	{"problem", func(s *standing) string { return s.problem }},
	{"verdict", func(s *standing) string { return string(s.verdict()) }},
	{"passed", func(s *standing) string { return strconv.Itoa(s.passed) }},
	{"total", func(s *standing) string { return strconv.Itoa(s.total) }},
	{"score", score},
	{"message", func(s *standing) string { return Plain(s.headline()) }},
}

// score is the percentage passed, rounded down so that only a flawless submission has 100.
// It is empty unless every case was judged: a zero would pass for a mark.
func score(s *standing) string {
	if s.total == 0 || !s.verdict().Clean() {
		return ""
	}
	hundredths := int64(s.passed) * 10000 / int64(s.total)
	return strconv.FormatFloat(float64(hundredths)/100, 'f', -1, 64)
}

// gradebook is the CSV of a grading: a row per submission.
type gradebook struct{ *csvEncoder[standing] }

func newGradebook(out io.Writer, terminal bool) gradebook {
	return gradebook{newCSVEncoder(out, gradebookColumns, terminal)}
}

func (gradebook) cases(*stretch) {}

func (g gradebook) submission(s *standing) {
	_ = g.encode(s) // flush reports a failed write.
}

func (gradebook) end() {}
