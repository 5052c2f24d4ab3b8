package plan

import (
	"fmt"
	"slices"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/text"
)

// concern is a reason for a teacher to look at a hand-in.
type concern int

// The concerns, the gravest first.
const (
	concernUndecided concern = iota
	concernLanguage
	concernNothing
	concernNoExercise
	concernExerciseName
	concernStart
	concernFitted
	concernInterpreter
	concernEncoding
	concernUnwrapped
	concernAttempts
	concernLeftOut
	concernCount
)

// concernTexts follow a count of submissions.
var concernTexts = [concernCount]string{
	concernUndecided:    "UNGRADED, since it is not clear which files are the program; --main names the start",
	concernLanguage:     "UNGRADED, in a language that is not run",
	concernNothing:      "UNGRADED, with nothing to grade",
	concernNoExercise:   "UNGRADED, since no file is named after the exercise",
	concernExerciseName: "with an exercise's name spelt otherwise",
	concernStart:        "with a start that was chosen among several",
	concernFitted:       "with files that were fitted to the teacher's files or commands",
	concernInterpreter:  "run with another interpreter than the #! line names",
	concernEncoding:     "with a file whose encoding was guessed; --encoding names it",
	concernUnwrapped:    "with source code in a notebook or a .txt file",
	concernAttempts:     "with earlier attempts that do not count",
	concernLeftOut:      "with files that are left out",
}

// concerned counts the submissions with one concern, and names the first.
type concerned struct {
	count int
	first []string
}

const namedConcerned = 3

func (p *Plan) countConcerns(h *handIn) {
	slices.Sort(h.concerns)
	for _, about := range slices.Compact(h.concerns) {
		group := &p.concerned[about]
		group.count++
		if group.count <= namedConcerned {
			group.first = append(group.first, p.TitleOf(&h.submission))
		}
	}
}

// TitleOf names a submission, and its exercise if it is for one.
func (p *Plan) TitleOf(submission *grading.Submission) string {
	if problem := &p.Manifest.Problems[submission.Problem]; problem.Assignment.ExerciseOf != "" {
		return submission.Name + " (" + problem.Name + ")"
	}
	return submission.Name
}

// Concerns has a line for each kind of thing that needs a teacher's eye, however large the class.
func (p *Plan) Concerns() (lines []string) {
	for about, group := range p.concerned {
		if group.count == 0 {
			continue
		}
		names := strings.Join(group.first, ", ")
		if more := group.count - len(group.first); more > 0 {
			names += fmt.Sprintf(" and %d more", more)
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", text.Plural(group.count, "submission"), concernTexts[about], names))
	}
	return lines
}
