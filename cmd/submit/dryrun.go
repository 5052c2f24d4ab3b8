package main

import (
	"cmp"
	"fmt"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/problem"
	"gradestream/internal/report"
	"gradestream/internal/text"
)

// plannedSubmission is a line of `--dry-run --format jsonl`.
type plannedSubmission struct {
	Submission string `json:"submission"`
	ID         string `json:"id,omitempty"`
	Problem    string `json:"problem"`
	// Language is "answers" for answer files, and empty when there is nothing to grade.
	Language string            `json:"language,omitempty"`
	Files    []string          `json:"files,omitempty"`
	LeftOut  []problem.LeftOut `json:"left_out,omitempty"`
	Message  string            `json:"message,omitempty"`
}

func planned(plan *problem.Plan, index int) plannedSubmission {
	submission := &plan.Manifest.Submissions[index]
	graded := &plan.Manifest.Problems[submission.Problem]
	one := plannedSubmission{Submission: submission.Name, ID: submission.ID, Problem: graded.Name, LeftOut: plan.LeftOut[index], Message: submission.Ungraded}
	if program := submission.Program; program != nil {
		one.Language, one.Message = program.Language, program.Refused
		for _, file := range program.Files {
			one.Files = append(one.Files, file.Path)
		}
	}
	missing := 0
	for _, answer := range submission.Answers {
		one.Language = "answers"
		if answer.Missing {
			missing++
			one.Message = fmt.Sprintf("no answer to %d of %s", missing, text.Plural(len(graded.Datasets), "dataset"))
		}
	}
	return one
}

// printPlan shows what a grading would do. It touches no broker.
func (a *app) printPlan(plan *problem.Plan) error {
	for i := range plan.Manifest.Problems {
		p := &plan.Manifest.Problems[i]
		limit := cmp.Or(report.TimeLimitOf(p), "a time limit that would be inferred")
		a.console.say("%s: %s, %s, %s of memory", p.Name, text.Plural(len(p.Datasets), "dataset"), limit, text.Size(p.Limits.Memory))
	}
	rows := make([]plannedSubmission, len(plan.Manifest.Submissions))
	for i := range rows {
		rows[i] = planned(plan, i)
	}
	return printList(a, rows, []string{"submission", "id", "problem", "language", "files", "note"}, func(row plannedSubmission) []string {
		var notes []string
		if row.Message != "" {
			notes = append(notes, row.Message)
		}
		for _, file := range row.LeftOut {
			// The message has named the first few.
			if row.Language != "" || !strings.Contains(row.Message, file.Path+" is "+file.Reason) {
				notes = append(notes, file.Path+" is left out: "+file.Reason)
			}
		}
		return []string{row.Submission, row.ID, row.Problem, cmp.Or(row.Language, string(grading.Ungraded)), strings.Join(row.Files, " "), strings.Join(notes, "; ")}
	})
}
