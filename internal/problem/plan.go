package problem

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
)

// Answers share a task up to these sizes, so that small files do not cost a message each.
const (
	maxTaskParts = 32
	maxTaskInput = 512 << 10
)

// Plan builds the manifest of a grading, one submission at a time.
type Plan struct {
	Manifest grading.Manifest
	// LeftOut lists, for each submission, the files that play no part in its verdict.
	LeftOut [][]LeftOut

	spool *intake.Spool
	// room is the input that the last task can still take.
	room int64
}

// LeftOut is a file that is not graded.
type LeftOut struct{ Path, Reason string }

// NewPlan starts a grading on problems, whose data is in the spool.
func NewPlan(spool *intake.Spool, problems ...grading.Problem) *Plan {
	return &Plan{Manifest: grading.Manifest{Kind: grading.Grade, Problems: problems}, spool: spool}
}

// Add reads a hand-in and makes it a submission to a problem, counted from 0.
func (p *Plan) Add(handIn *intake.HandIn, problem int) error {
	submission := grading.Submission{Name: handIn.Name, Problem: problem}
	used, err := p.readAnswers(handIn, &submission)
	if err != nil {
		return err
	}
	var leftOut []LeftOut
	for _, file := range handIn.Files {
		if !slices.Contains(used, file.Path) {
			leftOut = append(leftOut, LeftOut{Path: file.Path, Reason: whyLeftOut(file)})
		}
	}
	if len(used) == 0 {
		submission.Ungraded = whyUngraded(leftOut)
	}
	p.schedule(submission, leftOut)
	return nil
}

func (p *Plan) readAnswers(handIn *intake.HandIn, submission *grading.Submission) (used []string, err error) {
	problem := &p.Manifest.Problems[submission.Problem]
	answers := make([]grading.Answer, len(problem.Datasets))
	for d, file := range matchAnswers(problem, answerFiles(handIn)) {
		if file == nil {
			answers[d].Missing = true
			continue
		}
		used = append(used, file.Path)
		if err := file.Read(func(r io.Reader) (err error) {
			answers[d], err = cutAnswer(r, problem, &problem.Datasets[d], p.spool)
			return err
		}); err != nil {
			return nil, err
		}
	}
	if len(used) > 0 {
		submission.Answers = answers
	}
	return used, nil
}

func whyLeftOut(file intake.File) string {
	switch {
	case file.Unusable != "":
		return file.Unusable
	case slices.Contains(answerExtensions, file.Ext()):
		return "not named after a dataset (NAME.out for NAME.in)"
	}
	return "neither source code nor an answer (.out, .ans, .txt)"
}

func whyUngraded(leftOut []LeftOut) string {
	const shown = 5
	if len(leftOut) == 0 {
		return "nothing to grade: no file was handed in"
	}
	var reasons []string
	for _, file := range leftOut[:min(len(leftOut), shown)] {
		reasons = append(reasons, file.Path+" is "+file.Reason)
	}
	if len(leftOut) > shown {
		reasons = append(reasons, fmt.Sprintf("and %d more", len(leftOut)-shown))
	}
	return "nothing to grade: " + strings.Join(reasons, "; ")
}

// schedule appends a submission and its tasks.
func (p *Plan) schedule(submission grading.Submission, leftOut []LeftOut) {
	index := len(p.Manifest.Submissions)
	p.Manifest.Submissions = append(p.Manifest.Submissions, submission)
	p.LeftOut = append(p.LeftOut, leftOut)
	if submission.Ungraded != "" {
		p.addNativePart(grading.Part{Submission: index}, 0)
		return
	}
	for d, dataset := range p.Manifest.Problems[submission.Problem].Datasets {
		for s, slice := range dataset.Slices {
			p.addNativePart(grading.Part{Submission: index, Dataset: d, Slice: s}, slice.Input.Size)
		}
	}
}

func (p *Plan) addNativePart(part grading.Part, size int64) {
	tasks := p.Manifest.Tasks
	if last := len(tasks) - 1; last >= 0 && tasks[last].Lane == grading.NativeLane && len(tasks[last].Parts) < maxTaskParts && size <= p.room {
		tasks[last].Parts = append(tasks[last].Parts, part)
		p.room -= size
		return
	}
	p.Manifest.Tasks = append(tasks, grading.Task{Lane: grading.NativeLane, Parts: []grading.Part{part}})
	p.room = maxTaskInput - size
}
