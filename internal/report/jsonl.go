package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"gradestream/internal/grading"
)

// jsonEncoder writes the bytes that encoding/json would without HTML escaping,
// but uses no reflection. A test fails if a field of Record is missing here.
type jsonEncoder struct {
	out      *bufio.Writer
	terminal bool
	line     []byte
}

func newJSONEncoder(out io.Writer, terminal bool) *jsonEncoder {
	return &jsonEncoder{out: newBuffer(out), terminal: terminal}
}

func (e *jsonEncoder) encode(r *grading.Record) error {
	e.line = e.line[:0]
	e.text(`{"batch":`, r.Batch)
	e.text(`,"problem":`, r.Problem)
	e.optionalText(`,"submission":`, r.Submission)
	e.optionalText(`,"dataset":`, r.Dataset)
	e.optionalNumber(`,"case":`, int64(r.Case))
	e.text(`,"verdict":`, string(r.Verdict))
	e.optionalText(`,"input":`, r.Input)
	if r.Expected != nil {
		e.text(`,"expected":`, *r.Expected)
	}
	if r.Got != nil {
		e.text(`,"got":`, *r.Got)
	}
	e.optionalText(`,"message":`, r.Message)
	if r.Place != nil {
		e.place(r.Place)
	}
	e.optionalText(`,"language":`, r.Language)
	e.optionalText(`,"toolchain":`, r.Toolchain)
	e.optionalText(`,"language_definition":`, r.Definition)
	e.optionalText(`,"main":`, r.Main)
	if r.ExitCode != nil {
		e.number(`,"exit_code":`, int64(*r.ExitCode))
	}
	e.optionalFloat(`,"score":`, r.Score)
	e.optionalFloat(`,"score_multiplier":`, r.ScoreMultiplier)
	e.optionalText(`,"team_message":`, r.TeamMessage)
	if r.Usage != nil {
		e.number(`,"cpu_ms":`, r.CPUMillis)
		e.number(`,"wall_ms":`, r.WallMillis)
		e.number(`,"memory_kib":`, r.MemoryKiB)
		e.number(`,"time_limit_ms":`, r.TimeLimitMillis)
		e.number(`,"memory_limit_kib":`, r.MemoryLimitKiB)
	}
	e.optionalText(`,"id":`, r.ID)
	e.optionalList(`,"notes":[`, r.Notes)
	e.optionalText(`,"output":`, r.Output)
	e.optionalText(`,"cursor":`, r.Cursor)
	e.line = append(e.line, "}\n"...)
	_, err := e.out.Write(e.line)
	return err
}

func (e *jsonEncoder) place(place *grading.Place) {
	e.mark(`,"place":{"expected":{"line":`, place.Expected)
	e.mark(`,"got":{"line":`, place.Got)
	if place.TextOnly {
		e.line = append(e.line, `,"text_only":true`...)
	}
	e.line = append(e.line, '}')
}

func (e *jsonEncoder) mark(opening string, mark grading.Mark) {
	e.number(opening, int64(mark.Line))
	e.number(`,"offset":`, int64(mark.Offset))
	e.number(`,"length":`, int64(mark.Length))
	e.line = append(e.line, '}')
}

func (e *jsonEncoder) Flush() error { return e.out.Flush() }

func (e *jsonEncoder) optionalNumber(key string, value int64) {
	if value != 0 {
		e.number(key, value)
	}
}

func (e *jsonEncoder) optionalFloat(key string, value *float64) {
	if value != nil {
		written, _ := json.Marshal(*value) // It was JSON before.
		e.line = append(append(e.line, key...), written...)
	}
}

func (e *jsonEncoder) number(key string, value int64) {
	e.line = strconv.AppendInt(append(e.line, key...), value, 10)
}

func (e *jsonEncoder) optionalText(key, value string) {
	if value != "" {
		e.text(key, value)
	}
}

func (e *jsonEncoder) optionalList(opening string, values []string) {
	for _, value := range values {
		e.text(opening, value)
		opening = ","
	}
	if len(values) > 0 {
		e.line = append(e.line, ']')
	}
}

var jsonEscapes = [utf8.RuneSelf]string{'"': `\"`, '\\': `\\`, '\b': `\b`, '\f': `\f`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

func (e *jsonEncoder) text(key, value string) {
	line := append(append(e.line, key...), '"')
	copied := 0
	for i := 0; i < len(value); {
		if c := value[i]; c >= ' ' && c <= '~' && c != '"' && c != '\\' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(value[i:])
		switch {
		case r < utf8.RuneSelf && jsonEscapes[r] != "":
			line = append(append(line, value[copied:i]...), jsonEscapes[r]...)
			copied = i + size
		case r < ' ', r == '\u2028', r == '\u2029', r == utf8.RuneError && size == 1, e.terminal && hidden(r):
			line = fmt.Appendf(append(line, value[copied:i]...), `\u%04x`, r)
			copied = i + size
		}
		i += size
	}
	e.line = append(append(line, value[copied:]...), '"')
}
