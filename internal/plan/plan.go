// Package plan matches hand-ins to problems, and cuts the work into the tasks of a manifest.
package plan

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/text"
)

const (
	// Answers share a task up to these sizes, so that small files do not cost a message each.
	maxTaskParts = 256
	maxTaskInput = 512 << 10
	// validatorCost is the input that takes as long to compare as a validator does to start.
	validatorCost = 16 << 10
	// maxSubmissions keeps a manifest within what every worker can hold in memory.
	maxSubmissions = 200_000
)

// Plan builds the manifest of a grading, one submission at a time.
type Plan struct {
	Manifest grading.Manifest
	// LeftOut lists, for each submission, the files that play no part in its verdict.
	LeftOut [][]LeftOut
	// Language, if set, is taken for every hand-in that names none, whatever its files are called.
	Language *language.Definition
	// NoAnswers is set when the datasets are a suite that nobody can have answered.
	NoAnswers bool

	languages    language.Set
	spool        *blob.Spool
	answerBuffer *bufio.Reader
	// room is the input that the last task can still take. It is negative if the task is closed.
	room int64
}

// LeftOut is a file that is not graded.
type LeftOut struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// New starts a grading on problems, whose data is in the spool.
func New(spool *blob.Spool, languages language.Set, problems ...grading.Problem) *Plan {
	return &Plan{
		Manifest: grading.Manifest{Kind: grading.Grade, Problems: problems}, languages: languages, spool: spool,
		answerBuffer: bufio.NewReaderSize(nil, 32<<10),
	}
}

// AddAll adds each hand-in as a submission to the problem that has its place in problems.
func (p *Plan) AddAll(handIns []intake.HandIn, problems []int) error {
	type key struct {
		problem int
		name    string
	}
	p.Manifest.Submissions = slices.Grow(p.Manifest.Submissions, len(handIns))
	taken := make(map[key]bool, len(handIns))
	for i := range handIns {
		handIn := &handIns[i]
		// Two spellings of a problem can lead to one.
		if taken[key{problems[i], handIn.Name}] {
			return fmt.Errorf("%s: two submissions to %s are named %q", handIn.Line, p.Manifest.Problems[problems[i]].Name, handIn.Name)
		}
		taken[key{problems[i], handIn.Name}] = true
		if err := p.Add(handIn, problems[i]); err != nil {
			return err
		}
	}
	return nil
}

// Add reads a hand-in and makes it a submission to a problem, counted from 0.
func (p *Plan) Add(handIn *intake.HandIn, problem int) error {
	if len(p.Manifest.Submissions) == maxSubmissions {
		return fmt.Errorf("more submissions than the limit of %d for one batch", maxSubmissions)
	}
	submission := grading.Submission{Name: handIn.Name, ID: handIn.ID, Problem: problem}
	used, err := p.read(handIn, &submission)
	if err != nil {
		return err
	}
	var leftOut []LeftOut
	for _, file := range handIn.Files {
		if submission.Ungraded == "" && (file.Unusable != "" || !slices.Contains(used, file.Path)) {
			leftOut = append(leftOut, LeftOut{Path: file.Path, Reason: p.whyLeftOut(file, &submission)})
		}
	}
	if len(used) == 0 && submission.Ungraded == "" {
		submission.Ungraded = whyUngraded(leftOut)
	}
	if submission.Ungraded != "" {
		submission.Kind = grading.UngradedPart
	} else {
		submission.Notes = append(submission.Notes, leftOutNotes(leftOut)...)
	}
	p.schedule(submission, leftOut)
	return nil
}

// read fills in the submission's program or answers, and lists the files that they came from.
func (p *Plan) read(handIn *intake.HandIn, submission *grading.Submission) (used []string, err error) {
	problem := &p.Manifest.Problems[submission.Problem]
	lang := cmp.Or(p.Language, intake.LanguageOf(handIn.Files, p.languages))
	if handIn.Language != "" {
		var unknown error
		lang, unknown = p.languages.Find(handIn.Language)
		if unknown != nil {
			submission.Ungraded = "nothing to grade: " + unknown.Error()
		}
	}
	switch {
	case submission.Ungraded != "":
	case lang == nil && handIn.Line != "":
		err = fmt.Errorf(`%s: expected a "language", or --language for all lines`, handIn.Line)
	case lang == nil && !p.NoAnswers && !problem.Interactive():
		submission.Kind = grading.AnswerPart
		used, err = p.readAnswers(handIn, submission)
	case lang == nil:
	case whyNotAllowed(problem, lang.Name) != "":
		submission.Ungraded = whyNotAllowed(problem, lang.Name)
	default:
		submission.Kind = grading.ProgramPart
		submission.Program, used, err = intake.ReadProgram(handIn.Files, lang, problem.Limits.Source, p.spool)
	}
	return used, err
}

// whyNotAllowed is empty for a language that the problem allows.
func whyNotAllowed(problem *grading.Problem, language string) string {
	if problem.Languages == nil || slices.Contains(problem.Languages, language) {
		return ""
	}
	return fmt.Sprintf("nothing to grade: it is in %s, and the problem allows only %s", language, strings.Join(problem.Languages, ", "))
}

func leftOutNotes(leftOut []LeftOut) (notes []string) {
	for _, file := range leftOut[:min(len(leftOut), NamedLeftOut)] {
		notes = append(notes, fmt.Sprintf("%s is left out: %s.", file.Path, file.Reason))
	}
	if more := len(leftOut) - NamedLeftOut; more > 0 {
		notes = append(notes, fmt.Sprintf("%s left out.", text.Plural(more, "more file")))
	}
	return notes
}

func (p *Plan) whyLeftOut(file intake.File, submission *grading.Submission) string {
	isAnswer := slices.Contains(answerExtensions, file.Ext())
	switch {
	case file.Unusable != "":
		return file.Unusable
	case submission.Program != nil:
		return "not part of a program in " + submission.Program.Language
	case p.Language != nil:
		return "not source code in " + p.Language.Name
	case isAnswer && p.NoAnswers:
		return "no source code, and an answer file needs --data"
	case isAnswer && p.Manifest.Problems[submission.Problem].Interactive():
		return "no source code, which an interactive problem needs"
	case isAnswer:
		return "not named after a dataset (NAME.out for NAME.in)"
	}
	return "neither source code in a known language nor an answer (.out, .ans, .txt)"
}

// NamedLeftOut is how many of the files that are left out a submission's message or notes name.
const NamedLeftOut = 5

func whyUngraded(leftOut []LeftOut) string {
	if len(leftOut) == 0 {
		return "nothing to grade: no file was handed in"
	}
	var reasons []string
	for _, file := range leftOut[:min(len(leftOut), NamedLeftOut)] {
		reasons = append(reasons, file.Path+" is "+file.Reason)
	}
	if len(leftOut) > NamedLeftOut {
		reasons = append(reasons, fmt.Sprintf("and %d more", len(leftOut)-NamedLeftOut))
	}
	return "nothing to grade: " + strings.Join(reasons, "; ")
}

// schedule appends a submission and its tasks.
func (p *Plan) schedule(submission grading.Submission, leftOut []LeftOut) {
	p.Manifest.Submissions = append(p.Manifest.Submissions, submission)
	p.LeftOut = append(p.LeftOut, leftOut)
	problem := &p.Manifest.Problems[submission.Problem]
	for _, part := range p.Manifest.PartsOf(len(p.Manifest.Submissions) - 1) {
		switch program := submission.Program; {
		case part.Kind == grading.UngradedPart, part.Kind == grading.ProgramPart && program.Refused != "":
			p.addPart(grading.NativeLane, part, 0)
		case part.Kind == grading.ProgramPart:
			p.Manifest.Tasks, p.room = append(p.Manifest.Tasks, grading.Task{Lane: program.Language, Parts: []grading.Part{part}}), -1
		case problem.BuiltIn:
			p.addPart(grading.NativeLane, part, problem.Datasets[part.Dataset].Slices[part.Slice].TextSize())
		case problem.Validator != nil:
			p.addPart(problem.Validator.Lane, part, validatorCost+problem.Datasets[part.Dataset].AnswerSize)
		default:
			p.addPart(grading.NativeLane, part, problem.Datasets[part.Dataset].AnswerSize)
		}
	}
}

func (p *Plan) addPart(lane string, part grading.Part, size int64) {
	tasks := p.Manifest.Tasks
	if last := len(tasks) - 1; last >= 0 && tasks[last].Lane == lane && len(tasks[last].Parts) < maxTaskParts && size <= p.room {
		tasks[last].Parts = append(tasks[last].Parts, part)
		p.room -= size
		return
	}
	p.Manifest.Tasks = append(p.Manifest.Tasks, grading.Task{Lane: lane, Parts: []grading.Part{part}})
	p.room = maxTaskInput - size
}

// Kinds reports whether any of the hand-ins is a program, and whether any other may hold answers.
func Kinds(handIns []intake.HandIn, languages language.Set) (programs, answers bool) {
	for i := range handIns {
		isProgram := handIns[i].Line != "" || intake.LanguageOf(handIns[i].Files, languages) != nil
		programs, answers = programs || isProgram, answers || !isProgram && len(answerFiles(&handIns[i])) > 0
	}
	return programs, answers
}
