// Package html writes the report of a grading as one page that needs no network.
package html

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"
	"text/template"

	"gradestream/internal/grading"
	"gradestream/internal/report"
	"gradestream/internal/score"
)

// maxPromiseWidth is wider than a line of text, since the panel wraps.
const maxPromiseWidth = 300

//go:embed web
var web embed.FS

// pageWriter gathers a grading into the data of a page, whose script draws it.
type pageWriter struct {
	report.Writer
	out      io.Writer
	manifest *grading.Manifest
	grid     *grid
}

// New starts a page. It is written whole, when the writer is closed.
func New(out io.Writer, batch string, manifest *grading.Manifest, filter report.Filter) report.Writer {
	grid := newGrid(batch, manifest, filter)
	return &pageWriter{Writer: report.BySubmission(manifest, filter, grid), out: out, manifest: manifest, grid: grid}
}

func (w *pageWriter) Write(result *grading.Result) error {
	if w.manifest.Kind == grading.Verify {
		for submission, spans := range w.manifest.BySubmission(result) {
			w.grid.promises[submission.Name] = &pagePromise{
				Label: report.Plain(submission.Promise.Label), Broken: report.Shorten(report.Plain(score.BrokenPromise(submission.Promise, spans)), maxPromiseWidth),
			}
		}
	}
	w.grid.toolchains.Add(result)
	return w.Writer.Write(result)
}

func (w *pageWriter) Close() error {
	if err := w.Writer.Close(); err != nil {
		return err
	}
	// Marshal escapes <, > and &, so no text can end the element that holds it.
	data, err := json.Marshal(&w.grid.data)
	if err != nil {
		return err
	}
	style, script := assets("report.css"), assets("common.js", "detail.js", "grid.js", "summary.js", "main.js")
	_, err = strings.NewReplacer(
		"{{title}}", template.HTMLEscapeString(w.grid.data.Batch),
		"{{style-hash}}", sourceHash(style), "{{style}}", style,
		"{{script-hash}}", sourceHash(script), "{{script}}", script,
		"{{data}}", string(data),
	).WriteString(w.out, assets("report.html"))
	return err
}

func assets(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		content, err := web.ReadFile("web/" + name)
		if err != nil {
			panic(err)
		}
		text.Write(content)
	}
	return text.String()
}

// sourceHash names an inline style or script in a content security policy.
func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// pageData is what the page's script reads. Users' text in it has its hidden characters escaped.
type pageData struct {
	Batch string `json:"batch"`
	// Replay is the command that prints the batch.
	Replay string `json:"replay"`
	// Notices say what the page leaves out.
	Notices  []string      `json:"notices,omitempty"`
	Summary  pageSummary   `json:"summary"`
	Problems []pageProblem `json:"problems,omitempty"`
	Rows     []pageRow     `json:"rows,omitempty"`
	// Totals has, for each person with exercises, the cells of a table: name, points, score and note.
	Totals [][]string `json:"totals,omitempty"`
	// Verdicts gives the meaning of the letters in a row's Cells: a, b, c and so on.
	Verdicts []string `json:"verdicts,omitempty"`
	// Texts holds once what many rows share. The first is no text at all.
	Texts []string `json:"texts"`
}

type pageProblem struct {
	Name   string   `json:"name"`
	Limits string   `json:"limits,omitempty"`
	Tests  []string `json:"tests"`
	// Cases counts the cases of each test, unless they are a package's.
	Cases []int `json:"cases,omitempty"`
	Total int   `json:"total"`
}

type pageRow struct {
	Name string `json:"name"`
	// Word is the name as a shell needs it, if that differs.
	Word     string `json:"word,omitempty"`
	ID       string `json:"id,omitempty"`
	Problem  int    `json:"problem,omitempty"`
	Language string `json:"language,omitempty"`
	// Toolchain is an index of Texts.
	Toolchain int `json:"toolchain,omitempty"`
	// Remarks are the notes on the submission as a whole, as indexes of Texts.
	Remarks []int  `json:"remarks,omitempty"`
	Verdict string `json:"verdict"`
	Passed  int    `json:"passed"`
	// Points is the mark in words, and Score its percentage if that is known. Both are for a batch that declares points.
	Points  string       `json:"points,omitempty"`
	Score   *float64     `json:"score,omitempty"`
	Promise *pagePromise `json:"promise,omitempty"`
	// Worst is the most milliseconds and their limit, then the most KiB and their limit.
	Worst []int64 `json:"worst,omitempty"`
	// Cells has a letter for each test. The lists go by test too, with -1 where nothing ran.
	Cells       string     `json:"cells"`
	CasesPassed []int      `json:"casesPassed,omitempty"`
	Millis      []int64    `json:"millis,omitempty"`
	KiB         []int64    `json:"kib,omitempty"`
	Notes       []pageNote `json:"notes,omitempty"`
}

type pagePromise struct {
	Label  string `json:"label"`
	Broken string `json:"broken,omitempty"`
}

// pageNote is about some cases that did not pass. It is a list of numbers because a page may hold 100,000.
type pageNote [noteFields]int

// The fields of a note. From noteMessage on they are indexes of Texts.
const (
	noteTest = iota
	noteFirstCase
	noteCases
	noteVerdict
	noteMessage
	noteInput
	noteExpected
	noteGot
	noteFields
)

// textLeftOut stands in a note for an example that did not fit.
const textLeftOut = -1
