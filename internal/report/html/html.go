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

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/report"
	"gradestream/internal/score"
)

// maxPromiseWidth is wider than a line of text, since the panel wraps.
const maxPromiseWidth = 300

//go:embed web
var web embed.FS

// The files of each kind are joined in this order.
var (
	styles  = []string{"report.css", "detail.css", "print.css"}
	scripts = []string{
		"common.js", "search.js", "excerpt.js", "message.js", "source.js", "detail.js", "columns.js", "grid.js",
		"filters.js", "summary.js", "tables.js", "address.js", "print.js", "main.js",
	}
)

// pageWriter gathers a grading into the data of a page, whose script draws it.
type pageWriter struct {
	report.Writer
	out      io.Writer
	manifest *grading.Manifest
	grid     *grid
}

// New starts a page. It is written whole, when the writer is closed. read gives the sources; the page does without those that it cannot.
func New(out io.Writer, batch string, manifest *grading.Manifest, filter report.Filter, read blob.ReadFunc) report.Writer {
	grid := newGrid(batch, manifest, filter, read)
	if manifest.Kind == grading.Verify {
		grid.audit = score.NewAudit(manifest)
	}
	return &pageWriter{Writer: report.BySubmission(manifest, filter, grid), out: out, manifest: manifest, grid: grid}
}

func (w *pageWriter) Write(result *grading.Result) error {
	if w.grid.audit != nil {
		for _, review := range w.grid.audit.Add(result) {
			submission := review.Submission
			w.grid.promises[submissionKey{w.manifest.Problems[submission.Problem].Name, submission.Name}] = &pagePromise{
				Label: report.Plain(submission.Promise.Label), Standing: review.Standing, Why: report.Shorten(report.Plain(review.Why), maxPromiseWidth),
			}
		}
	}
	// These are counted before the filter, which must not hide that the batch is unfinished.
	for i := range result.Spans {
		if span := &result.Spans[i]; span.Verdict == grading.Pending && w.manifest.CheckOf(result.Task) == nil {
			w.grid.pending[submissionKey{span.Problem, span.Submission}] = true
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
	style, script := assets(styles...), assets(scripts...)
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
