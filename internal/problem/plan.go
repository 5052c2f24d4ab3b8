package problem

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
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

	// Language, if set, is taken for every hand-in, whatever its files are called.
	Language *language.Definition
	// NoAnswers is set when the datasets are a suite that nobody can have answered.
	NoAnswers bool

	languages language.Set
	spool     *intake.Spool
	// room is the input that the last task can still take.
	room int64
}

// LeftOut is a file that is not graded.
type LeftOut struct{ Path, Reason string }

// NewPlan starts a grading on problems, whose data is in the spool.
func NewPlan(spool *intake.Spool, languages language.Set, problems ...grading.Problem) *Plan {
	return &Plan{Manifest: grading.Manifest{Kind: grading.Grade, Problems: problems}, languages: languages, spool: spool}
}

// Add reads a hand-in and makes it a submission to a problem, counted from 0.
func (p *Plan) Add(handIn *intake.HandIn, problem int) error {
	submission := grading.Submission{Name: handIn.Name, Problem: problem}
	var used []string
	var err error
	if lang := cmp.Or(p.Language, languageOf(handIn.Files, p.languages)); lang != nil {
		submission.Program, used, err = readProgram(handIn.Files, lang, p.Manifest.Problems[problem].Limits.Source, p.spool)
	} else if !p.NoAnswers {
		used, err = p.readAnswers(handIn, &submission)
	}
	if err != nil {
		return err
	}
	var leftOut []LeftOut
	for _, file := range handIn.Files {
		if !slices.Contains(used, file.Path) {
			leftOut = append(leftOut, LeftOut{Path: file.Path, Reason: p.whyLeftOut(file, submission.Program)})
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

func (p *Plan) whyLeftOut(file intake.File, program *grading.Program) string {
	switch {
	case file.Unusable != "":
		return file.Unusable
	case program != nil:
		return "not part of a program in " + program.Language
	case p.Language != nil:
		return "not source code in " + p.Language.Name
	case slices.Contains(answerExtensions, file.Ext()) && p.NoAnswers:
		return "no source code, and an answer file needs --data"
	case slices.Contains(answerExtensions, file.Ext()):
		return "not named after a dataset (NAME.out for NAME.in)"
	}
	return "neither source code in a known language nor an answer (.out, .ans, .txt)"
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
	whole := grading.Part{Submission: index}
	switch program := submission.Program; {
	case submission.Ungraded != "", program != nil && program.Refused != "":
		p.addNativePart(whole, 0)
	case program != nil:
		p.Manifest.Tasks = append(p.Manifest.Tasks, grading.Task{Lane: program.Language, Parts: []grading.Part{whole}})
	default:
		for d, dataset := range p.Manifest.Problems[submission.Problem].Datasets {
			for s, slice := range dataset.Slices {
				p.addNativePart(grading.Part{Submission: index, Dataset: d, Slice: s}, slice.Input.Size)
			}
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

// Kinds reports whether any of the hand-ins is a program, and whether any other may hold answers.
func Kinds(handIns []intake.HandIn, languages language.Set) (programs, answers bool) {
	for i := range handIns {
		isProgram := languageOf(handIns[i].Files, languages) != nil
		programs, answers = programs || isProgram, answers || !isProgram && len(answerFiles(&handIns[i])) > 0
	}
	return programs, answers
}
