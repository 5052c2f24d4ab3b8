package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/report"
)

const indent = "  "

var meanings = map[grading.Verdict]string{
	grading.AC: "accepted", grading.PE: "presentation error", grading.WA: "wrong answer", grading.TLE: "time limit exceeded",
	grading.MLE: "memory limit exceeded", grading.OLE: "output limit exceeded", grading.RTE: "run-time error",
	grading.CE: "compile error", grading.Skipped: "not run", grading.Invalid: "a fault in the test, not in your work",
	grading.JE: "a fault of the grader, not of your work", grading.Pending: "not judged",
}

// section writes what a person is told of one problem.
type section struct {
	*Feedback
	*censor
	out        *strings.Builder
	problem    *grading.Problem
	submission *grading.Submission
	summary    *report.Summary
}

func (s *section) line(format string, args ...any) {
	s.out.WriteString(report.PlainLines(fmt.Sprintf(format, args...)) + "\n")
}

// block sets text behind a bar, which shows where its blanks and empty lines are.
func (s *section) block(label, content string) {
	if content == "" {
		s.line("%s%s: nothing", indent, label)
		return
	}
	s.line("%s%s:", indent, label)
	for line := range strings.SplitSeq(strings.TrimSuffix(content, "\n"), "\n") {
		s.line("%s| %s", indent+indent, line)
	}
}

func (s *section) write() error {
	summary := s.summary
	s.line("")
	switch {
	case summary.Missing:
		s.line("%s: not handed in, 0/%s points", summary.Problem, report.FormatPoints(summary.Mark().Max))
		return nil
	case s.submission.Kind == grading.UngradedPart:
		s.line("%s: not graded, %s", summary.Problem, pointsOf(summary.Mark()))
		s.line("%s%s", indent, s.scrub(s.submission.Ungraded, "", ""))
	default:
		s.line("%s: %s, %d of %d passed", summary.Problem, pointsOf(summary.Mark()), summary.Passed, summary.Cases)
	}
	for _, note := range s.notes(summary.Notes) {
		s.line("%sNote: %s", indent, note)
	}
	if said, failed := s.failedBuild(); failed {
		s.line("%sCE, so no test was run", indent)
		s.block("the compiler says", s.compilerText(said))
		return nil
	}
	s.writeVerdicts()
	for i := range summary.Datasets {
		if dataset := s.datasetOf(summary.Datasets[i].Name); s.visible[dataset] {
			if err := s.writeVisibleTest(dataset, &summary.Datasets[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *section) datasetOf(name string) *grading.Dataset {
	return s.datasets[problemAndName{s.problem.Name, name}]
}

// failedBuild leaves out a test's own setup step, which works among that test's files.
func (s *section) failedBuild() (said string, failed bool) {
	if len(s.summary.Datasets) == 0 {
		return "", false
	}
	first := s.cases[s.summary.Datasets[0].Name]
	if len(first) == 0 || first[0].Verdict != grading.CE {
		return "", false
	}
	if test := s.datasetOf(first[0].Dataset).Test; test != nil && test.Setup != "" {
		return s.failedSetup(first[0].Message)
	}
	return first[0].Message, true
}

// failedSetup shows a step that is in truth the build: every test has the same, and none has files that it could show.
func (s *section) failedSetup(message string) (said string, failed bool) {
	setup := s.problem.Datasets[0].Test.Setup
	isOwnStep := func(d grading.Dataset) bool { return d.Test.Setup != setup || len(d.Test.Files) > 0 }
	if slices.ContainsFunc(s.problem.Datasets, isOwnStep) || s.problem.Assignment.InputFile != "" || s.summary.Slowest != nil {
		return "", false
	}
	return strings.ReplaceAll(message, setup, "the build"), true
}

func verdictWords(verdict grading.Verdict) string {
	return strings.TrimSuffix(fmt.Sprintf("%s, %s", verdict, meanings[verdict]), ", ")
}

func (s *section) writeVerdicts() {
	if len(s.summary.Datasets) == 0 {
		return
	}
	table := report.NewTable(indent+"TEST", "VERDICT")
	for _, outcome := range s.summary.Datasets {
		words := verdictWords(outcome.Verdict())
		if outcome.Total > 1 {
			words += fmt.Sprintf(" (%d of %d cases passed)", outcome.Passed, outcome.Total)
		}
		table.Add(indent+outcome.Name, words)
	}
	s.line("")
	_ = table.Write(s.out, report.Text) // A builder takes all.
	if subtasks := s.summary.Subtasks(); subtasks != nil {
		s.line("")
		_ = report.SubtaskTable(indent, subtasks).Write(s.out, report.Text)
	}
}

func (s *section) writeVisibleTest(dataset *grading.Dataset, outcome *report.DatasetSummary) (err error) {
	parts, isRead := s.parts[dataset]
	if !isRead {
		parts, err = partsOf(s.problem, dataset.Test, s.read)
		if err != nil {
			return err
		}
		s.parts[dataset] = parts
	}
	failures := s.cases[dataset.Name]
	if parts == nil && failures == nil {
		return nil
	}
	s.line("")
	s.line("Test %s: %s", dataset.Name, verdictWords(outcome.Verdict()))
	var public strings.Builder
	for _, one := range parts {
		s.block(one.label, one.text)
		public.WriteString(one.text)
	}
	for i := range failures {
		s.writeFailure(dataset, &failures[i], public.String())
	}
	return nil
}

func (s *section) writeFailure(dataset *grading.Dataset, failure *report.CaseRange, public string) {
	// What the grader says of its own faults is for the teacher.
	if !failure.Verdict.Clean() || failure.Verdict == grading.Skipped {
		return
	}
	if dataset.Test == nil && failure.Input != "" {
		s.block(fmt.Sprintf("input of case %d", failure.Case), failure.Input)
	}
	if failure.Expected != nil && (dataset.Test == nil || dataset.AnswerSize > maxShownSize) {
		s.block("expected here", *failure.Expected)
	}
	if failure.Got != nil {
		s.block("your output", s.scrub(*failure.Got, public, ""))
	}
	frame := ""
	if dataset.Test != nil && dataset.Test.Unit != nil {
		name := dataset.Test.Unit.Name
		frame = ", in " + name[strings.LastIndexByte(name, '.')+1:]
	}
	if failure.Verdict == grading.CE {
		s.block("the compiler says", s.compilerText(failure.Message))
	} else if failure.Message != "" {
		s.block("what went wrong", s.scrub(cmp.Or(failure.Run.TeamMessage, failure.Message), public, frame))
	}
}
