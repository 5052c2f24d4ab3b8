package report

import (
	"cmp"
	"strconv"
	"strings"

	"gradestream/internal/score"
)

const pointsHeader = "POINTS"

// FormatPoints writes points without needless decimals.
func FormatPoints(points float64) string {
	return strconv.FormatFloat(score.Round(points), 'f', -1, 64)
}

// FormatMark writes points out of their most, with a dash for points that are not known.
func FormatMark(mark score.Mark) string {
	return joinFilled("/", cmp.Or(PointsCell(mark), "-"), MaxCell(mark))
}

// MaxCell is empty for a score that has no bound.
func MaxCell(mark score.Mark) string {
	if mark.Max == 0 {
		return ""
	}
	return FormatPoints(mark.Max)
}

// SubtaskTable lists a submission's groups with their points.
func SubtaskTable(indent string, subtasks []score.Subtask) *Table {
	table := NewTable(indent+"GROUP", verdictHeader, pointsHeader)
	for _, subtask := range subtasks {
		table.Add(indent+subtask.Name, string(subtask.Verdict), FormatMark(subtask.Mark))
	}
	return table
}

// formatPercent is empty while the points are not known.
func formatPercent(mark score.Mark) string {
	percent, known := mark.Percent()
	if !known {
		return ""
	}
	return strconv.FormatFloat(percent, 'f', -1, 64)
}

// PersonTotals sums up each person's exercises, which a batch lists one after another.
type PersonTotals struct {
	// Filter is the report's. One that goes by verdict hides some exercises, so nothing is summed up under it.
	Filter Filter
	People []PersonTotal
}

// PersonTotal is one person's total on an assignment.
type PersonTotal struct {
	Name, Assignment string
	score.Total
}

// Add passes over a submission that is no exercise.
func (p *PersonTotals) Add(s *Summary) {
	if s.ExerciseOf == "" || len(p.Filter.Verdicts) > 0 {
		return
	}
	if last := len(p.People) - 1; last < 0 || p.People[last].Name != s.Name || p.People[last].Assignment != s.ExerciseOf {
		p.People = append(p.People, PersonTotal{Name: s.Name, Assignment: s.ExerciseOf})
	}
	p.People[len(p.People)-1].Add(s.Problem, s.Mark(), s.Missing)
}

// Cells words the total as its name, points, score and note.
func (t *PersonTotal) Cells() []string {
	points, percent := FormatPoints(t.Points)+"/"+FormatPoints(t.Max), formatPercent(t.Mark)
	var notes []string
	if t.Known {
		percent += "%"
	} else {
		points, notes = "at least "+points, append(notes, "no mark for "+strings.Join(t.Open, ", "))
	}
	if len(t.Missing) > 0 {
		notes = append(notes, "not handed in: "+strings.Join(t.Missing, ", "))
	}
	return []string{Plain(t.Name), points, percent, Plain(strings.Join(notes, "; "))}
}

func (p textWriter) personTotals(totals *PersonTotals) {
	if len(totals.People) == 0 {
		return
	}
	table := NewTable("TOTAL OF", pointsHeader, "SCORE", "NOTE")
	for i := range totals.People {
		table.Add(totals.People[i].Cells()...)
	}
	p.line("")
	_ = table.Write(p.out, Text) // Flush reports a failed write.
}
