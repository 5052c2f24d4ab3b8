package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gradestream/internal/grading"
)

// formulaStarts are the signs that open a formula, with the full-width forms that East Asian spreadsheets accept.
const formulaStarts = "=+-@＝＋－＠"

// escapeFormula puts an apostrophe before a cell that a spreadsheet could take for a formula.
func escapeFormula(cell string) string {
	if cell == "" {
		return cell
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || hidden(r) }))
	if cell[0] == '\t' || cell[0] == '\r' || strings.ContainsRune(formulaStarts, first) {
		return "'" + cell
	}
	return cell
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

var plainPunctuation = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "…", "...")

// toASCII spells out compilers' quotes and our ellipsis, and escapes all else that is not ASCII.
func toASCII(s string) string {
	if isASCII(s) {
		return s
	}
	var text strings.Builder
	for _, r := range plainPunctuation.Replace(s) {
		if r < utf8.RuneSelf {
			text.WriteRune(r)
		} else {
			text.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return text.String()
}

// csvWriter writes guarded CSV. A failed write is also reported by flush.
type csvWriter struct {
	out      *csv.Writer
	terminal bool
	// ascii keeps a file without a BOM readable in any code page.
	ascii bool
	row   []string
}

func newCSVWriter(out io.Writer, terminal bool) csvWriter {
	return csvWriter{out: csv.NewWriter(newBuffer(out)), terminal: terminal}
}

func (s *csvWriter) add(cell string) {
	if s.terminal {
		cell = PlainLines(cell)
	}
	if s.ascii {
		cell = toASCII(cell)
	}
	s.row = append(s.row, escapeFormula(cell))
}

func (s *csvWriter) endRow() error {
	err := s.out.Write(s.row)
	s.row = s.row[:0]
	return err
}

func (s *csvWriter) Flush() error {
	s.out.Flush()
	return s.out.Error()
}

// column is a CSV column about a T. Columns are a public interface: add new ones at the end.
type column[T any] struct {
	name string
	cell func(*T) string
}

// csvEncoder writes a header, then a row for each T.
type csvEncoder[T any] struct {
	csvWriter
	columns []column[T]
}

func newCSVEncoder[T any](out io.Writer, columns []column[T], terminal bool) *csvEncoder[T] {
	e := &csvEncoder[T]{csvWriter: newCSVWriter(out, terminal), columns: columns}
	for _, column := range columns {
		e.add(column.name)
	}
	_ = e.endRow() // The header only fills the buffer.
	return e
}

func (e *csvEncoder[T]) encode(value *T) error {
	for _, column := range e.columns {
		e.add(column.cell(value))
	}
	return e.endRow()
}

type recordColumn = column[grading.Record]

var (
	batchColumn      = recordColumn{"batch", func(r *grading.Record) string { return r.Batch }}
	problemColumn    = recordColumn{"problem", func(r *grading.Record) string { return r.Problem }}
	submissionColumn = recordColumn{"submission", func(r *grading.Record) string { return r.Submission }}
	datasetColumn    = recordColumn{"dataset", func(r *grading.Record) string { return r.Dataset }}
	caseColumn       = recordColumn{"case", caseNumber}
	verdictColumn    = recordColumn{"verdict", func(r *grading.Record) string { return string(r.Verdict) }}
	outputColumn     = recordColumn{"output", func(r *grading.Record) string { return strings.TrimSuffix(r.Output, "\n") }}
	messageColumn    = recordColumn{"message", func(r *grading.Record) string { return r.Message }}
	cursorColumn     = recordColumn{"cursor", func(r *grading.Record) string { return r.Cursor }}

	solveColumns  = []recordColumn{batchColumn, problemColumn, datasetColumn, caseColumn, verdictColumn, outputColumn, messageColumn}
	streamColumns = []recordColumn{
		batchColumn, problemColumn, submissionColumn, datasetColumn, caseColumn, verdictColumn, outputColumn, messageColumn, cursorColumn,
	}
)

func caseNumber(r *grading.Record) string {
	if r.Case == 0 {
		return ""
	}
	return strconv.Itoa(r.Case)
}
