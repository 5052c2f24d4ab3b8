package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"gradestream/internal/grading"
)

// Nearly all of a solved result is its last two fields, on which encoding/json
// is slower than the solvers. They have a fast path for plain ASCII; every other
// field, and any text that the fast path declines, is left to encoding/json.
const (
	linesKey  = `,"output_lines":[`
	outputKey = `,"output":"`
	// textChunk is how much text is converted at a time, in a buffer on the stack.
	textChunk = 4096
)

// appendResult appends the bytes that encoding/json writes for the result when it does not escape HTML.
func appendResult(dst []byte, r *grading.Result) ([]byte, error) {
	head := *r
	head.OutputLines, head.Output = nil, ""
	out, err := appendStandard(dst, &head)
	if err != nil {
		return dst, err
	}
	out = slices.Grow(out[:len(out)-len("}")], 3*len(r.OutputLines)+len(r.Output)+len(r.Output)/4)
	if len(r.OutputLines) > 0 {
		out = appendCounts(append(out, linesKey...), r.OutputLines)
	}
	if r.Output != "" {
		var plain bool
		out, plain = appendEscaped(append(out, outputKey...), r.Output)
		if !plain {
			return appendStandard(dst, r)
		}
		out = append(out, '"')
	}
	return append(out, '}'), nil
}

func appendStandard(dst []byte, r *grading.Result) ([]byte, error) {
	out := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r); err != nil {
		return dst, err
	}
	return out.Bytes()[:out.Len()-len("\n")], nil
}

func appendCounts(dst []byte, counts []int) []byte {
	for _, count := range counts {
		if 0 <= count && count <= 9 {
			dst = append(dst, '0'+byte(count), ',')
		} else {
			dst = append(strconv.AppendInt(dst, int64(count), 10), ',')
		}
	}
	dst[len(dst)-1] = ']'
	return dst
}

// unmarshalResult reads a result as json.Unmarshal does. The result does not refer to data.
func unmarshalResult(data []byte) (*grading.Result, error) {
	if result, ok := decodePlain(data); ok {
		return result, nil
	}
	result := new(grading.Result)
	if err := json.Unmarshal(data, result); err != nil {
		return nil, err
	}
	return result, nil
}

// decodePlain reads exactly the form that appendResult's fast path writes.
func decodePlain(data []byte) (*grading.Result, bool) {
	head, tail, found := bytes.Cut(data, []byte(linesKey))
	if !found || bytes.HasSuffix(bytes.TrimSpace(head), []byte("{")) {
		return nil, false
	}
	// A head that one brace completes was cut between members of the outermost object.
	result := new(grading.Result)
	if json.Unmarshal(append(slices.Clip(head), '}'), result) != nil {
		return nil, false
	}
	counts, tail, _ := bytes.Cut(tail, []byte("]"))
	var ok bool
	result.OutputLines, ok = parseCounts(counts)
	if !ok || string(tail) == "}" {
		return result, ok
	}
	text, opened := bytes.CutPrefix(tail, []byte(outputKey))
	text, closed := bytes.CutSuffix(text, []byte(`"}`))
	if !opened || !closed {
		return nil, false
	}
	result.Output, ok = unescape(text)
	return result, ok
}

func parseCounts(list []byte) ([]int, bool) {
	const maxDigits = 9 // Fits an int on any platform.
	counts := make([]int, 0, bytes.Count(list, []byte(","))+1)
	count, digits := 0, 0
	for _, b := range list {
		switch {
		case b == ',' && digits > 0:
			counts, count, digits = append(counts, count), 0, 0
		case b < '0' || b > '9' || digits == maxDigits || digits > 0 && count == 0:
			return nil, false
		default:
			count, digits = count*10+int(b-'0'), digits+1
		}
	}
	return append(counts, count), digits > 0
}

// Escapes come every few bytes and at random, so the two loops below look each
// byte up in a table instead of branching on it. An entry's flags are:
const (
	declined = 1 << 31 // the fast path does not handle the byte
	escapes  = 1 << 16 // the byte is written as a pair, or is the backslash that begins one
)

// written holds, for each byte of text, its one or two bytes of JSON. meant holds
// the text for each byte of JSON: from 0 on its own, and from 256 after a backslash.
var written, meant = escapeTables()

func escapeTables() (written [256]uint32, meant [512]uint32) {
	for b := range uint32(256) {
		written[b], meant[b], meant[256+b] = declined, declined, declined
		if ' ' <= b && b <= '~' {
			written[b], meant[b] = b, b
		}
	}
	for b, letter := range map[uint32]uint32{'"': '"', '\\': '\\', '\n': 'n', '\t': 't'} {
		written[b], meant[256+letter] = escapes|letter<<8|'\\', b
	}
	meant['"'], meant['\\'] = declined, escapes
	return written, meant
}

func appendEscaped(dst []byte, text string) (out []byte, plain bool) {
	// Room for every uint16 spares the loop its bounds checks.
	var buf [1<<16 + 1]byte
	for text != "" {
		chunk := text[:min(len(text), textChunk)]
		var size uint16
		var seen uint32
		put := func(b byte) {
			entry := written[b]
			binary.LittleEndian.PutUint16(buf[size:][:2], uint16(entry))
			size, seen = size+1+uint16(entry/escapes), seen|entry
		}
		rest := chunk
		for ; len(rest) >= 4; rest = rest[4:] {
			put(rest[0])
			put(rest[1])
			put(rest[2])
			put(rest[3])
		}
		for i := range len(rest) {
			put(rest[i])
		}
		if seen&declined != 0 {
			return dst, false
		}
		dst, text = append(dst, buf[:size]...), text[len(chunk):]
	}
	return dst, true
}

func unescape(quoted []byte) (text string, plain bool) {
	var out strings.Builder
	out.Grow(len(quoted))
	var buf [textChunk]byte
	var afterBackslash uint32
	for len(quoted) > 0 {
		chunk := quoted[:min(len(quoted), textChunk)]
		var size, seen uint32
		for _, b := range chunk {
			entry := meant[afterBackslash&1<<8|uint32(b)]
			// Taken from the byte alone, so that no lookup waits for the one before.
			afterBackslash = meant[b] / escapes & 1 &^ afterBackslash
			buf[size%textChunk] = byte(entry)
			size += 1 - afterBackslash
			seen |= entry
		}
		if seen&declined != 0 {
			return "", false
		}
		out.Write(buf[:size])
		quoted = quoted[len(chunk):]
	}
	return out.String(), afterBackslash == 0
}
