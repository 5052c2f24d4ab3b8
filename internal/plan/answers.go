package plan

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/text"
)

// maxInlineAnswer is the size up to which an answer rides in the manifest, which saves a synced write for each.
const maxInlineAnswer = 100

// answerExtensions are in order of preference.
var answerExtensions = []string{".out", ".ans", ".txt"}

// answerFiles picks the files of a hand-in that may be answers, the likeliest first.
func (p *Plan) answerFiles(h *handIn) []intake.File {
	files := slices.DeleteFunc(slices.Clone(h.files), func(file intake.File) bool { return !p.takesAsAnswer(h, file) })
	slices.SortStableFunc(files, func(a, b intake.File) int {
		return cmp.Compare(slices.Index(answerExtensions, a.Ext()), slices.Index(answerExtensions, b.Ext()))
	})
	return files
}

// takesAsAnswer has no need to tell answers from a program's saved output where the problem asks for answers.
func (p *Plan) takesAsAnswer(h *handIn, file intake.File) bool {
	if p.Manifest.Problems[h.submission.Problem].SubmitAnswer {
		return looksLikeAnswer(h.HandIn, file)
	}
	return p.mayAnswer(h.HandIn, file)
}

// hasNamedAnswer reports whether a hand-in holds an answer that is named after one of a problem's tests.
func hasNamedAnswer(problem *grading.Problem, handIn *intake.HandIn) bool {
	return slices.ContainsFunc(handIn.Files, func(file intake.File) bool {
		isItsTest := func(dataset grading.Dataset) bool {
			return path.Base(dataset.Name) == intake.Stem(path.Base(file.Path))
		}
		return looksLikeAnswer(handIn, file) && slices.ContainsFunc(problem.Datasets, isItsTest)
	})
}

// givesAnswers reports whether a package's own submission is answers to a problem that asks for them.
func (p *Plan) givesAnswers(problem *grading.Problem, handIn *intake.HandIn) bool {
	isLone := len(handIn.Files) == 1 && len(problem.Datasets) == 1 && !hasSource(handIn, p.languages) && looksLikeAnswer(handIn, handIn.Files[0])
	return problem.SubmitAnswer && handIn.Language == "" && (isLone || hasNamedAnswer(problem, handIn))
}

// matchAnswers finds each dataset's answer among files; a dataset without one gets nil.
func matchAnswers(problem *grading.Problem, files []intake.File) []*intake.File {
	matched := make([]*intake.File, len(problem.Datasets))
	if len(problem.Datasets) == 1 && len(files) == 1 {
		matched[0] = &files[0]
		return matched
	}
	sameBase := map[string]int{}
	for d := range problem.Datasets {
		sameBase[path.Base(problem.AnswerStem(d))]++
	}
	for d := range problem.Datasets {
		stem := problem.AnswerStem(d)
		if sameBase[path.Base(stem)] == 1 {
			stem = path.Base(stem)
		}
		if at := slices.IndexFunc(files, func(f intake.File) bool {
			return strings.HasSuffix("/"+intake.Stem(f.Path), "/"+stem)
		}); at >= 0 {
			matched[d] = &files[at]
		}
	}
	return matched
}

func (p *Plan) readAnswers(h *handIn) error {
	problem := &p.Manifest.Problems[h.submission.Problem]
	answers := make([]grading.Answer, len(problem.Datasets))
	for d, file := range matchAnswers(problem, p.answerFiles(h)) {
		if file == nil {
			answers[d].Missing = true
			continue
		}
		h.used = append(h.used, file.Path)
		if err := file.Read(func(r io.Reader) (err error) {
			answers[d], err = p.cutAnswer(r, problem, &problem.Datasets[d])
			if err == nil {
				answers[d], err = p.decodeAnswer(h, file.Path, answers[d], &problem.Datasets[d])
			}
			return err
		}); err != nil {
			return err
		}
	}
	if len(h.used) > 0 {
		h.submission.Answers = answers
	}
	return nil
}

// cutAnswer stores an answer as a piece for each slice of its dataset. The last piece takes whatever is left.
func (p *Plan) cutAnswer(r io.Reader, problem *grading.Problem, dataset *grading.Dataset) (grading.Answer, error) {
	if problem.BuiltIn {
		r = text.Clean(r)
	} else if problem.MatchFor(dataset.Test) != grading.MatchExact {
		r = text.Data(r, false)
	}
	limited := &io.LimitedReader{R: r, N: problem.Limits.OutputFor(dataset) + 1}
	clean := p.answerBuffer
	clean.Reset(limited)
	var answer grading.Answer
	if whole, err := clean.Peek(maxInlineAnswer + 1); err != nil && !errors.Is(err, io.EOF) {
		return answer, err
	} else if err != nil && len(dataset.Slices) <= 1 && limited.N > 0 && utf8.Valid(whole) {
		piece := blob.Of(whole)
		piece.Text = string(whole)
		return grading.Answer{Pieces: []blob.Ref{piece}}, nil
	}
	for i := range max(len(dataset.Slices), 1) {
		lines := math.MaxInt
		if i < len(dataset.Slices)-1 {
			lines = dataset.Slices[i].AnswerLines
		}
		piece, err := p.spool.AddFrom(&firstLines{source: clean, left: lines})
		if err != nil {
			return answer, err
		}
		answer.Pieces = append(answer.Pieces, piece)
	}
	if limited.N == 0 {
		return grading.Answer{TooLong: true}, nil
	}
	return answer, nil
}

// firstLines reads a number of lines and leaves the rest in its source.
type firstLines struct {
	source *bufio.Reader
	left   int
}

func (f *firstLines) Read(p []byte) (int, error) {
	if f.left == 0 {
		return 0, io.EOF
	}
	data, err := f.source.Peek(min(len(p), f.source.Size()))
	if len(data) == 0 || err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	if lines := bytes.Count(data, []byte{'\n'}); lines < f.left {
		f.left -= lines
	} else {
		end := 0
		for ; f.left > 0; f.left-- {
			end += bytes.IndexByte(data[end:], '\n') + 1
		}
		data = data[:end]
	}
	return f.source.Discard(copy(p, data))
}
