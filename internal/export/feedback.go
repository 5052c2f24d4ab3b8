package export

import (
	"cmp"
	"slices"
	"strings"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/report"
	"gradestream/internal/score"
)

// Feedback gathers a text for each person of a grading. Of a hidden test, only the name and the verdict reach a text.
type Feedback struct {
	// Unmarked names those whose text has no points, and Unnamed those whose file their course system will not take.
	Unmarked, Unnamed []string

	manifest *grading.Manifest
	read     blob.ReadFunc
	visible  map[*grading.Dataset]bool
	datasets map[problemAndName]*grading.Dataset
	handedIn map[problemAndName]*grading.Submission
	secrets  map[*grading.Problem]*secrets
	parts    map[*grading.Dataset][]part

	letters []*letter
	byName  map[string]*letter
	// cases are the current submission's, by dataset: the first few that did not pass.
	cases map[string][]report.CaseRange
	err   error
}

type problemAndName struct{ problem, name string }

// letter is one person's text.
type letter struct {
	to       *grading.Submission
	total    score.Total
	problems int
	body     strings.Builder
}

// NewFeedback starts on a grading. Patterns, if any, say which tests are visible.
func NewFeedback(manifest *grading.Manifest, patterns []string, read blob.ReadFunc) (*Feedback, error) {
	visible, err := visibleTests(manifest, patterns)
	if err != nil {
		return nil, err
	}
	f := &Feedback{
		manifest: manifest, read: read, visible: visible,
		datasets: map[problemAndName]*grading.Dataset{}, handedIn: map[problemAndName]*grading.Submission{},
		secrets: map[*grading.Problem]*secrets{}, parts: map[*grading.Dataset][]part{},
		byName: map[string]*letter{}, cases: map[string][]report.CaseRange{},
	}
	for i := range manifest.Problems {
		problem := &manifest.Problems[i]
		for d := range problem.Datasets {
			f.datasets[problemAndName{problem.Name, problem.Datasets[d].Name}] = &problem.Datasets[d]
		}
	}
	for i := range manifest.Submissions {
		s := &manifest.Submissions[i]
		f.handedIn[problemAndName{manifest.Problems[s.Problem].Name, s.Name}] = s
	}
	return f, nil
}

// Visible counts the tests that are shown, among all.
func (f *Feedback) Visible() (shown, all int) {
	for _, dataset := range f.datasets {
		if f.visible[dataset] {
			shown++
		}
	}
	return shown, len(f.datasets)
}

// Cases implements report.View.
func (f *Feedback) Cases(next *report.CaseRange) {
	const mostPerDataset = 3
	if !next.Verdict.Passed() && len(f.cases[next.Dataset]) < mostPerDataset {
		f.cases[next.Dataset] = append(f.cases[next.Dataset], *next)
	}
}

// Submission implements report.View.
func (f *Feedback) Submission(summary *report.Summary) {
	defer clear(f.cases)
	submission := f.handedIn[problemAndName{summary.Problem, summary.Name}]
	to := f.byName[summary.Name]
	if to == nil {
		to = &letter{to: submission}
		f.letters, f.byName[summary.Name] = append(f.letters, to), to
	}
	to.problems++
	to.total.Add(summary.Problem, summary.Mark(), summary.Missing)
	s, err := f.newSection(submission, summary, &to.body)
	if err == nil {
		err = s.write()
	}
	f.err = cmp.Or(f.err, err)
}

func (f *Feedback) newSection(submission *grading.Submission, summary *report.Summary, out *strings.Builder) (*section, error) {
	problem := &f.manifest.Problems[submission.Problem]
	if f.secrets[problem] == nil {
		found, err := readSecrets(problem, f.read)
		if err != nil {
			return nil, err
		}
		f.secrets[problem] = found
	}
	c, err := newCensor(f.secrets[problem], submission, f.read)
	return &section{Feedback: f, out: out, problem: problem, submission: submission, summary: summary, censor: c}, err
}

// End implements report.View.
func (*Feedback) End() {}

// Flush reports the first content that could not be read.
func (f *Feedback) Flush() error { return f.err }

// Files gives the texts, named for the course system that the hand-ins came from.
func (f *Feedback) Files() (files []File) {
	isCanvas := slices.ContainsFunc(f.manifest.Submissions, func(s grading.Submission) bool { return s.Attachment != "" })
	var paths namer
	for _, one := range f.letters {
		name, isImported := paths.feedbackPath(one.to, isCanvas)
		files = append(files, File{Path: name, Content: func() ([]byte, error) { return []byte(one.head() + one.body.String()), nil }})
		if !isImported {
			f.Unnamed = append(f.Unnamed, one.to.Name)
		}
		if !one.total.Known {
			f.Unmarked = append(f.Unmarked, one.to.Name)
		}
	}
	if len(f.Unnamed) == len(files) {
		f.Unnamed = nil // They came from no such system.
	}
	return files
}

func (l *letter) head() string {
	head := "Feedback for " + report.Plain(l.to.Name) + "\n"
	if l.problems > 1 {
		head += "Total: " + pointsOf(l.total.Mark) + "\n"
	}
	if l.to.Late {
		head += "It was handed in late.\n"
	}
	return head
}

func pointsOf(mark score.Mark) string {
	if !mark.Known {
		return "no points yet"
	}
	return report.FormatMark(mark) + " points"
}
