package html

import (
	"gradestream/internal/grading"
	"gradestream/internal/report"
)

// problemSummary is how a class did on one problem.
type problemSummary struct {
	Name string `json:"name"`
	// Judged counts the submissions that got a verdict of their own, and Accepted is a part of them.
	Judged   int `json:"judged"`
	Accepted int `json:"accepted"`
	// The others were not handed in, had nothing to grade, or are PENDING or JE.
	Missing  int `json:"missing"`
	Ungraded int `json:"ungraded"`
	Unjudged int `json:"unjudged"`
	// Points is the sum over the Marked submissions, whose points are known. Each could have had Max.
	Marked int     `json:"marked"`
	Points float64 `json:"points"`
	Max    float64 `json:"max"`
}

func (p *problemSummary) add(s *report.Summary) {
	mark := s.Mark()
	p.Name, p.Max = report.Plain(s.Problem), mark.Max
	if mark.Known {
		p.Marked, p.Points = p.Marked+1, p.Points+mark.Points
	}
	switch verdict := s.Verdict(); {
	case s.Missing:
		p.Missing++
	case verdict == grading.Ungraded:
		p.Ungraded++
	case !verdict.Clean():
		p.Unjudged++
	case verdict.Passed():
		p.Judged, p.Accepted = p.Judged+1, p.Accepted+1
	default:
		p.Judged++
	}
}
