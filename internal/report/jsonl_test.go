package report

import (
	"bytes"
	"encoding/json"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gradestream/internal/grading"
)

func standardEncoder(out io.Writer) *json.Encoder {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder
}

// fill finds fields by reflection, so that one added to Record is tested at once.
func fill(value reflect.Value, random *rand.Rand) {
	switch {
	case value.Kind() == reflect.Struct:
		for _, field := range value.Fields() {
			fill(field, random)
		}
	case random.IntN(4) == 0:
	case value.Kind() == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem(), random)
	case value.Kind() == reflect.Slice:
		length := 1 + random.IntN(3)
		value.Set(reflect.MakeSlice(value.Type(), length, length))
		for i := range length {
			fill(value.Index(i), random)
		}
	case value.Kind() == reflect.Bool:
		value.SetBool(true)
	case value.CanFloat():
		value.SetFloat(random.NormFloat64() * 100)
	case value.CanInt():
		value.SetInt(random.Int64N(2000) - 1000)
	default:
		pieces := []string{"abc", "é", "王", "😀", "\u2028", "\u2029", "\ufffd", "\u202e", "\u009b", "<&>"}
		var text []byte
		for range random.IntN(5) {
			text = append(append(text, byte(random.IntN(256))), pieces[random.IntN(len(pieces))]...)
		}
		value.SetString(string(text))
	}
}

func TestJSONEqualsTheStandardEncoder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var want, piped, shown bytes.Buffer
	forPipe, forTerminal := newJSONEncoder(&piped, false), newJSONEncoder(&shown, true)
	for range 2000 {
		var record, fromPipe, fromTerminal grading.Record
		fill(reflect.ValueOf(&record).Elem(), random)
		must(t, standardEncoder(&want).Encode(record))
		for _, encoder := range []*jsonEncoder{forPipe, forTerminal} {
			must(t, encoder.encode(&record))
			must(t, encoder.Flush())
		}
		must(t, json.Unmarshal(piped.Bytes(), &fromPipe))
		must(t, json.Unmarshal(shown.Bytes(), &fromTerminal))
		if piped.String() != want.String() || !reflect.DeepEqual(fromPipe, fromTerminal) {
			t.Fatalf("pipe:     %sterminal: %swant:     %s", &piped, &shown, &want)
		}
		want.Reset()
		piped.Reset()
		shown.Reset()
	}
}

func BenchmarkJSONL(b *testing.B) {
	const cases = 10_000
	result := &grading.Result{
		Batch: "hw", Output: strings.Repeat("Case 1234: Yes\n", cases),
		Spans: []grading.Span{{Problem: "poker-shuffle", Dataset: "a.in", FirstCase: 1, Cases: cases, Verdict: grading.OK}},
	}
	for range cases {
		result.OutputLines = append(result.OutputLines, 1)
	}
	b.Run("report", func(b *testing.B) {
		w := New(io.Discard, "hw", &grading.Manifest{Kind: grading.Solve}, Options{Format: JSONL})
		for b.Loop() {
			must(b, w.Write(result))
		}
	})
	b.Run("standard", func(b *testing.B) {
		encoder := standardEncoder(io.Discard)
		for b.Loop() {
			for record := range result.Records() {
				if err := encoder.Encode(&record); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}
