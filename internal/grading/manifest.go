package grading

import (
	"path"
	"slices"
	"strings"
	"time"
)

// Kind says what a batch asks for.
type Kind string

// The kinds of batch.
const (
	Solve Kind = "solve"
	Grade Kind = "grade"
)

// NativeLane carries the tasks that need no toolchain. Every other lane is named after a language.
const NativeLane = "native"

// Manifest is everything a batch consists of, and how it is cut into tasks.
// It holds no clock time and no path, so the same command gives the same bytes:
// that is how a resumed batch is recognised.
type Manifest struct {
	Version     int          `json:"version"`
	Kind        Kind         `json:"kind"`
	FailFast    bool         `json:"fail_fast,omitempty"`
	Problems    []Problem    `json:"problems"`
	Submissions []Submission `json:"submissions,omitempty"`
	Tasks       []Task       `json:"tasks"`
}

// Problem is a built-in problem or a package, with the data of one batch.
type Problem struct {
	Name     string    `json:"name"`
	BuiltIn  bool      `json:"built_in,omitempty"`
	Limits   Limits    `json:"limits"`
	Datasets []Dataset `json:"datasets"`
}

// AnswerStem is the name, without its extension, of an answer file for a dataset.
func (p *Problem) AnswerStem(dataset int) string {
	name := p.Datasets[dataset].Name
	if p.BuiltIn {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// Limits bound one run of a program.
type Limits struct {
	Time time.Duration `json:"time_ns"`
	// LanguageTime replaces Time for the languages that it names.
	LanguageTime map[string]time.Duration `json:"language_time_ns,omitempty"`
	Memory       int64                    `json:"memory_bytes"`
	Output       int64                    `json:"output_bytes"`
	// The rest bound a program's compiling. A batch without programs may lack them.
	Source        int64         `json:"source_bytes,omitempty"`
	CompileTime   time.Duration `json:"compile_time_ns,omitempty"`
	CompileMemory int64         `json:"compile_memory_bytes,omitempty"`
}

// TimeFor is the CPU time limit of a language.
func (l Limits) TimeFor(language string) time.Duration {
	if limit, ok := l.LanguageTime[language]; ok {
		return limit
	}
	return l.Time
}

// OutputFor is the output limit on a dataset: a right answer always fits.
func (l Limits) OutputFor(d *Dataset) int64 { return max(l.Output, 2*d.AnswerSize) }

// Dataset is one input file.
type Dataset struct {
	Name       string `json:"name"`
	Cases      int    `json:"cases"`
	AnswerSize int64  `json:"answer_size"`
	// Slices hold a built-in problem's cases in their clean form.
	Slices []Slice `json:"slices,omitempty"`
}

// Slice is a run of whole cases of a dataset.
type Slice struct {
	Input       Blob `json:"input"`
	FirstCase   int  `json:"first_case"`
	Cases       int  `json:"cases"`
	AnswerLines int  `json:"answer_lines"`
}

// Submission is one hand-in: answers, a program, or nothing that can be graded.
type Submission struct {
	Name    string `json:"name"`
	Problem int    `json:"problem,omitempty"`
	// Answers has one entry for each of the problem's datasets.
	Answers []Answer `json:"answers,omitempty"`
	Program *Program `json:"program,omitempty"`
	// Ungraded says why there is nothing to grade.
	Ungraded string `json:"ungraded,omitempty"`
}

// Program is source code in one language.
type Program struct {
	Language string       `json:"language"`
	Files    []SourceFile `json:"files,omitempty"`
	// Refused, when set, is why the program is CE without being compiled. No file is stored then.
	Refused string `json:"refused,omitempty"`
}

// SourceFile is a file of a program, as UTF-8 with LF line ends.
type SourceFile struct {
	// Path is relative, with forward slashes.
	Path    string `json:"path"`
	Content Blob   `json:"content"`
}

func (p *Program) blobs() []Blob {
	blobs := make([]Blob, len(p.Files))
	for i, file := range p.Files {
		blobs[i] = file.Content
	}
	return blobs
}

// Answer is what a submission gave for one dataset.
type Answer struct {
	// Pieces are the answer's lines, cut where the dataset's slices are.
	Pieces []Blob `json:"pieces,omitempty"`
	// Missing is set when the submission has no file for the dataset.
	Missing bool `json:"missing,omitempty"`
	// TooLong is set, and nothing is stored, when the file passes the output limit.
	TooLong bool `json:"too_long,omitempty"`
}

// Task is the work behind one queue message.
type Task struct {
	Lane  string `json:"lane"`
	Parts []Part `json:"parts"`
}

// Part is one slice of one dataset, to solve or to hold against a submission's
// answer. For any other submission it is the whole of it.
type Part struct {
	Submission int `json:"submission,omitempty"`
	Dataset    int `json:"dataset,omitempty"`
	Slice      int `json:"slice,omitempty"`
}

// SubmissionOf returns the part's submission, or nil in a batch that solves.
func (m *Manifest) SubmissionOf(part Part) *Submission {
	if m.Kind == Solve {
		return nil
	}
	return &m.Submissions[part.Submission]
}

// ProblemOf returns the problem that a part belongs to.
func (m *Manifest) ProblemOf(part Part) *Problem {
	if s := m.SubmissionOf(part); s != nil {
		return &m.Problems[s.Problem]
	}
	return &m.Problems[0]
}

// Outline returns the spans that a part's result must consist of, without verdicts.
func (m *Manifest) Outline(part Part) []Span {
	problem, submission := m.ProblemOf(part), m.SubmissionOf(part)
	span := Span{Problem: problem.Name}
	if submission != nil {
		span.Submission = submission.Name
		if submission.Ungraded != "" {
			return []Span{span}
		}
	}
	if submission != nil && submission.Program != nil {
		spans := make([]Span, len(problem.Datasets))
		for i := range problem.Datasets {
			span.Dataset, span.FirstCase, span.Cases = problem.Datasets[i].Name, 1, problem.Datasets[i].Cases
			spans[i] = span
			spans[i].Language = submission.Program.Language
		}
		return spans
	}
	dataset := &problem.Datasets[part.Dataset]
	slice := dataset.Slices[part.Slice]
	span.Dataset, span.FirstCase, span.Cases = dataset.Name, slice.FirstCase, slice.Cases
	return []Span{span}
}

// Uniform gives every case of a task the same verdict and message.
func (m *Manifest) Uniform(task int, verdict Verdict, message string) []Span {
	var spans []Span
	for _, part := range m.Tasks[task].Parts {
		spans = append(spans, m.Outline(part)...)
	}
	for i := range spans {
		spans[i].Verdict, spans[i].Message = verdict, message
	}
	return spans
}

// Covers reports whether spans hold exactly the cases of a task.
func (m *Manifest) Covers(task int, spans []Span) bool {
	return slices.EqualFunc(m.Uniform(task, Pending, ""), spans, func(want, got Span) bool {
		return want.Submission == got.Submission && want.Dataset == got.Dataset &&
			want.FirstCase == got.FirstCase && want.Cases == got.Cases
	})
}

// CasesOf counts the cases of a task.
func (m *Manifest) CasesOf(task int) int {
	cases := 0
	for _, span := range m.Uniform(task, Pending, "") {
		cases += span.Cases
	}
	return cases
}

// Lanes lists the lanes that the batch's tasks use.
func (m *Manifest) Lanes() []string {
	var lanes []string
	for _, task := range m.Tasks {
		if !slices.Contains(lanes, task.Lane) {
			lanes = append(lanes, task.Lane)
		}
	}
	return lanes
}

// CommonBlobs lists the blobs that any task of a grading may need.
func (m *Manifest) CommonBlobs() []Blob {
	if m.Kind == Solve {
		return nil
	}
	var blobs []Blob
	for _, problem := range m.Problems {
		for _, dataset := range problem.Datasets {
			for _, slice := range dataset.Slices {
				blobs = append(blobs, slice.Input)
			}
		}
	}
	return blobs
}

// BlobsOf lists the blobs that a task needs beside the common ones.
func (m *Manifest) BlobsOf(task int) []Blob {
	var blobs []Blob
	for _, part := range m.Tasks[task].Parts {
		switch submission := m.SubmissionOf(part); {
		case submission == nil:
			blobs = append(blobs, m.Problems[0].Datasets[part.Dataset].Slices[part.Slice].Input)
		case submission.Program != nil:
			blobs = append(blobs, submission.Program.blobs()...)
		case submission.Answers != nil:
			// All pieces, since a wrong one is PE or WA by the whole answer.
			blobs = append(blobs, submission.Answers[part.Dataset].Pieces...)
		}
	}
	return blobs
}
