package grading

import (
	"errors"
	"iter"
	"strings"

	"gradestream/internal/blob"
)

// Result is one task's outcome, as stored in the public results stream.
// docs/results.md describes its JSON.
type Result struct {
	Version int    `json:"version"`
	Batch   string `json:"batch"`
	BatchID string `json:"batch_id"`
	Task    int    `json:"task"`
	Worker  string `json:"worker,omitempty"`
	// Overflow, when set, holds the whole result, which did not fit one message.
	Overflow *blob.Ref `json:"overflow,omitempty"`
	Spans    []Span    `json:"spans,omitempty"`
	// OutputLines counts, for each solved case, its lines in Output.
	OutputLines []int  `json:"output_lines,omitempty"`
	Output      string `json:"output,omitempty"`
}

// Span is a run of cases of one submission on one dataset. They share its verdict
// and message, except for those listed in Details. A span of no cases is one
// record about the submission as a whole.
type Span struct {
	Problem    string   `json:"problem"`
	Submission string   `json:"submission,omitempty"`
	Dataset    string   `json:"dataset,omitempty"`
	FirstCase  int      `json:"first_case,omitempty"`
	Cases      int      `json:"cases,omitempty"`
	Verdict    Verdict  `json:"verdict"`
	Message    string   `json:"message,omitempty"`
	Details    []Detail `json:"details,omitempty"`
	// KeptOutput is what a solution wrote, on a test that asks for that.
	KeptOutput []byte `json:"kept_output,omitempty"`
	// Rulings are those of a package's own grader. A submission's last span has them all.
	Rulings []GraderRuling `json:"rulings,omitempty"`
	// Findings are those of a check.
	Findings []Finding `json:"findings,omitempty"`
	// Said lists the texts that the submission's promise looks for, and that the validator's message held.
	Said []string `json:"said,omitempty"`
	// OvertimeMillis is what the test took when it was run again with more time, to measure a margin.
	OvertimeMillis int64 `json:"overtime_ms,omitempty"`
	Run
	SubmissionInfo
}

// SubmissionInfo is about the submission as a whole. Each of its spans and records has it.
type SubmissionInfo struct {
	// ID is the person's number in a course system.
	ID string `json:"id,omitempty"`
	// Notes are sentences that say what was chosen, left out or forgiven.
	Notes []string `json:"notes,omitempty"`
}

// These begin the notes that may quote a teacher's file or command.
const (
	WarningNote = "The compiler warns: "
	SetupNote   = "The setup step "
)

// Run is what is known of a program's run on a dataset. Its cases share it.
type Run struct {
	Language string `json:"language,omitempty"`
	// Toolchain is the name and version of the compiler or interpreter.
	Toolchain string `json:"toolchain,omitempty"`
	// Definition is a digest of the language's definition: its commands, flags and allowances.
	Definition string `json:"language_definition,omitempty"`
	// Main is the file or class that was started.
	Main string `json:"main,omitempty"`
	// ExitCode is nil unless the program ended by itself.
	ExitCode *int `json:"exit_code,omitempty"`
	// Score is what a validator gave the test, and ScoreMultiplier the share of its worth. Most give neither.
	Score           *float64 `json:"score,omitempty"`
	ScoreMultiplier *float64 `json:"score_multiplier,omitempty"`
	// TeamMessage is what a validator had to say to the contestant, where the message is for the judges.
	TeamMessage string `json:"team_message,omitempty"`
	// Usage is nil when the program did not run.
	*Usage
}

// Usage is what a run took, beside the limits that held for its language.
type Usage struct {
	CPUMillis       int64 `json:"cpu_ms"`
	WallMillis      int64 `json:"wall_ms"`
	MemoryKiB       int64 `json:"memory_kib"`
	TimeLimitMillis int64 `json:"time_limit_ms"`
	MemoryLimitKiB  int64 `json:"memory_limit_kib"`
}

// Detail is what is known of one case beyond its span.
type Detail struct {
	Case     int     `json:"case,omitempty"`
	Verdict  Verdict `json:"verdict"`
	Input    string  `json:"input,omitempty"`
	Expected *string `json:"expected,omitempty"`
	Got      *string `json:"got,omitempty"`
	Message  string  `json:"message,omitempty"`
	// Place is nil where a failure has none, and in the results of the first release.
	Place *Place `json:"place,omitempty"`
}

// Place is where the checker rejected the output, in both of a detail's excerpts.
type Place struct {
	Expected Mark `json:"expected"`
	Got      Mark `json:"got"`
	// TextOnly is set if a custom validator judged. The place is then only where the two texts first differ.
	TextOnly bool `json:"text_only,omitempty"`
}

// Mark is a stretch of an excerpt. It is empty where something is missing.
type Mark struct {
	// Line is the line on which it starts, counted from 1 in the whole answer or output.
	Line int `json:"line"`
	// Offset and Length count bytes of the excerpt.
	Offset int `json:"offset"`
	Length int `json:"length"`
}

// Record is one case's outcome, as `--format jsonl` prints it.
type Record struct {
	Batch      string `json:"batch"`
	Problem    string `json:"problem"`
	Submission string `json:"submission,omitempty"`
	Dataset    string `json:"dataset,omitempty"`
	Detail
	Run
	SubmissionInfo
	Output string `json:"output,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// Each yields the detail of every case of the span, listed or not.
func (s *Span) Each() iter.Seq[Detail] {
	return func(yield func(Detail) bool) {
		listed := s.Details
		for i := range max(s.Cases, 1) {
			detail := Detail{Case: s.FirstCase + i, Verdict: s.Verdict, Message: s.Message}
			if len(listed) > 0 && listed[0].Case == detail.Case {
				detail, listed = listed[0], listed[1:]
			}
			if !yield(detail) {
				return
			}
		}
	}
}

// Count adds the span's records to counts, by verdict.
func (s *Span) Count(counts map[Verdict]int) {
	if rest := max(s.Cases, 1) - len(s.Details); rest > 0 {
		counts[s.Verdict] += rest
	}
	for i := range s.Details {
		counts[s.Details[i].Verdict]++
	}
}

// Records yields the result's records in order.
func (r *Result) Records() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		output, lines := r.Output, r.OutputLines
		for i := range r.Spans {
			span := &r.Spans[i]
			record := Record{Batch: r.Batch, Problem: span.Problem, Submission: span.Submission, Dataset: span.Dataset, Run: span.Run, SubmissionInfo: span.SubmissionInfo}
			for record.Detail = range span.Each() {
				if len(lines) > 0 {
					record.Output, output = cutLines(output, lines[0])
					lines = lines[1:]
				}
				if !yield(record) {
					return
				}
			}
		}
	}
}

func cutLines(text string, lines int) (head, rest string) {
	rest = text
	for ; lines > 0 && rest != ""; lines-- {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return text[:len(text)-len(rest)], rest
}

// maxSpanCases keeps a damaged count from becoming endless output.
const maxSpanCases = 1 << 28

// Validate reports whether the result is one that a worker could have written.
func (r *Result) Validate() error {
	if len(r.Spans) == 0 {
		return errors.New("it holds no verdict")
	}
	for i := range r.Spans {
		span := &r.Spans[i]
		if span.Verdict == "" || span.Cases < 0 || span.Cases > maxSpanCases {
			return errors.New("a span has no verdict or an impossible number of cases")
		}
		next := span.FirstCase
		for _, detail := range span.Details {
			if detail.Verdict == "" || detail.Case < next || detail.Case >= span.FirstCase+span.Cases {
				return errors.New("a detail has no verdict, is out of order or lies outside its span")
			}
			next = detail.Case + 1
		}
	}
	return nil
}
