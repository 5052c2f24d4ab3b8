package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Gap parts the columns of text.
const Gap = "  "

// Table is a small table, held in memory until it is written.
type Table struct{ rows [][]string }

// NewTable starts a table with a row of headers.
func NewTable(headers ...string) *Table { return &Table{rows: [][]string{headers}} }

// Add appends a row. Cells that are left out are empty.
func (t *Table) Add(cells ...string) {
	row := make([]string, max(len(cells), len(t.rows[0])))
	copy(row, cells)
	t.rows = append(t.rows, row)
}

// Write prints the table as aligned text or as CSV.
func (t *Table) Write(out io.Writer, format Format) error {
	switch format {
	case Text:
		return t.writeText(out)
	case CSV:
		return t.writeCSV(out)
	default:
		return fmt.Errorf("a table cannot be written as %q; use text or csv", format)
	}
}

// WriteForSpreadsheet prints the table as CSV, with a byte order mark if some cell needs one.
func (t *Table) WriteForSpreadsheet(out io.Writer) error {
	if slices.ContainsFunc(t.rows, func(row []string) bool { return !isASCII(strings.Join(row, "")) }) {
		if _, err := io.WriteString(out, byteOrderMark); err != nil {
			return err
		}
	}
	return t.writeCSV(out)
}

func (t *Table) writeText(out io.Writer) error {
	var widths []int
	for _, row := range t.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], display.StringWidth(Plain(cell)))
		}
	}
	text := newTextWriter(out, false)
	for _, row := range t.rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cell = Plain(cell)
			cells[i] = cell + padding(cell, widths[i])
		}
		text.line(strings.Join(cells, Gap))
	}
	return text.Flush()
}

func (t *Table) writeCSV(out io.Writer) error {
	csv := newCSVWriter(out, false)
	for _, row := range t.rows {
		for _, cell := range row {
			csv.add(Plain(cell))
		}
		if err := csv.endRow(); err != nil {
			return err
		}
	}
	return csv.Flush()
}
