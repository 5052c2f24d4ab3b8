package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"gradestream/internal/grading"
)

// encoder buffers records in one format. It keeps no record that it is given.
type encoder interface {
	encode(*grading.Record) error
	Flush() error
}

// caseWriter prints a batch as one record per case.
type caseWriter struct {
	batch  string
	filter Filter
	encoder
	// current lives here so that a record costs no allocation.
	current grading.Record
}

func (w *caseWriter) Write(result *grading.Result) error {
	for w.current = range result.Records() {
		if !w.filter.keepsRecord(&w.current) {
			continue
		}
		w.current.Batch = w.batch
		if err := w.encode(&w.current); err != nil {
			return err
		}
	}
	return w.Flush()
}

func (w *caseWriter) Close() error { return w.Flush() }

// answerWriter prints solved cases as the problem's statement does.
type answerWriter struct {
	out  io.Writer
	opts Options
}

func (w *answerWriter) Write(result *grading.Result) error {
	text := result.Output
	if !w.opts.Filter.keepsAll() {
		var kept strings.Builder
		for record := range result.Records() {
			if w.opts.Filter.keepsRecord(&record) {
				kept.WriteString(record.Output)
			}
		}
		text = kept.String()
	}
	if text == "" {
		return nil
	}
	if w.opts.Terminal {
		text = PlainLines(text)
	}
	_, err := io.WriteString(w.out, text)
	return err
}

func (w *answerWriter) Close() error { return nil }

// Stream prints records of any batches, each with its cursor.
type Stream struct {
	filter  Filter
	encoder encoder
	current grading.Record
}

// NewStream starts a stream of records.
func NewStream(out io.Writer, opts Options) *Stream {
	stream := &Stream{filter: opts.Filter}
	switch opts.Format {
	case JSONL:
		stream.encoder = newJSONEncoder(out, opts.Terminal)
	case CSV:
		stream.encoder = newCSVEncoder(out, streamColumns, opts.Terminal)
	default:
		stream.encoder = &lineEncoder{newTextWriter(out, opts.Color)}
	}
	return stream
}

// Write buffers a record, if the filter keeps it.
func (s *Stream) Write(record grading.Record) error {
	s.current = record
	if !s.filter.keepsRecord(&s.current) {
		return nil
	}
	return s.encoder.encode(&s.current)
}

// Flush writes what is buffered.
func (s *Stream) Flush() error { return s.encoder.Flush() }

// lineEncoder writes a record as a line of text that starts with its cursor.
type lineEncoder struct{ textWriter }

func (e *lineEncoder) encode(record *grading.Record) error {
	one := CaseRange{Dataset: record.Dataset, Detail: record.Detail, Cases: 1}
	what := one.cause()
	if what == "" {
		what = Shorten(Plain(strings.TrimSuffix(record.Output, "\n")), maxCauseWidth)
	}
	place := one.place()
	if record.Verdict == grading.CE {
		place = fmt.Sprintf("%s case %d", record.Dataset, record.Case)
	}
	_, err := fmt.Fprintln(e.out, joinFilled(Gap,
		Plain(record.Cursor), Plain(record.Batch), Plain(record.Problem), Plain(record.Submission),
		Plain(place), e.verdict(record.Verdict), Plain(what)))
	return err
}

func newBuffer(out io.Writer) *bufio.Writer { return bufio.NewWriterSize(out, bufferSize) }
