package wire

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gradestream/internal/grading"
)

func decodesLikeStandard(t *testing.T, data []byte) {
	t.Helper()
	want := new(grading.Result)
	wantErr := json.Unmarshal(data, want)
	got, err := unmarshalResult(data)
	if (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
		t.Fatalf("unmarshalResult(%q) = %+v, %v; want %+v, %v", data, got, err, want, wantErr)
	}
}

func encodesLikeStandard(t *testing.T, r *grading.Result) []byte {
	t.Helper()
	const before = "kept"
	want := bytes.NewBufferString(before)
	encoder := json.NewEncoder(want)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r); err != nil {
		t.Fatal(err)
	}
	got, err := appendResult([]byte(before), r)
	if err != nil || string(got)+"\n" != want.String() {
		t.Fatalf("appendResult = %q, %v; want %q", got, err, want)
	}
	return got[len(before):]
}

// solvedResult resembles a slice of the rolling table.
func solvedResult(rng *rand.Rand, cases int) *grading.Result {
	r := &grading.Result{Version: 1, Batch: "b", Spans: []grading.Span{{Problem: "p", FirstCase: 1, Cases: cases, Verdict: grading.OK}}}
	var text []byte
	for range cases {
		n := 1 + rng.IntN(10)
		r.OutputLines = append(r.OutputLines, n)
		for range n {
			for range n {
				text = append(text, byte(' '+rng.IntN(95)))
			}
			text = append(text, '\n')
		}
	}
	r.Output = string(text)
	return r
}

func TestCodecEqualsEncodingJSON(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	odd := []string{"", "", "", "\t", "\r", "\x00", "\x7f", "\xff", "é", "\u2028", `\`, `"`, `\n`, `"}`, ",", "0", "-", "]", linesKey, outputKey}
	for range 2000 {
		r := solvedResult(rng, rng.IntN(1<<rng.IntN(9)))
		at := rng.IntN(len(r.Output) + 1)
		r.Output = r.Output[:at] + odd[rng.IntN(len(odd))] + r.Output[at:]
		r.Worker = odd[rng.IntN(len(odd))]
		if rng.IntN(8) == 0 {
			r.OutputLines = append(r.OutputLines, int(rng.Uint64())>>rng.IntN(64))
		}
		data := encodesLikeStandard(t, r)
		decodesLikeStandard(t, data)
		at = rng.IntN(len(data))
		decodesLikeStandard(t, []byte(string(data[:at])+odd[rng.IntN(len(odd))]+string(data[at+rng.IntN(2):])))
	}
}

func TestPlainResultsTakeTheFastPath(t *testing.T) {
	for _, text := range []string{"", "a\t\"b\"\n", strings.Repeat(`\`, 3*textChunk), "x" + strings.Repeat("\n", 3*textChunk)} {
		want := &grading.Result{OutputLines: []int{0, 7, 1234}, Output: text}
		if _, plain := appendEscaped(nil, text); !plain {
			t.Errorf("writing %.20q left the fast path", text)
		}
		if got, plain := decodePlain(encodesLikeStandard(t, want)); !plain || !reflect.DeepEqual(got, want) {
			t.Errorf("reading %.20q left the fast path or changed it", text)
		}
	}
}

func FuzzCodec(f *testing.F) {
	for _, head := range []string{`{"task":1`, `{ `, `{"spans":[{"cases":1`, `{"output":"x","batch":"b"`, `null`} {
		for _, counts := range []string{"1,10", "", "01", "1,", "-1", "99999999999999999999"} {
			for _, end := range []string{`}`, `}]}`, outputKey + `a\n\\\""}`, outputKey + `\"}`, outputKey + `}`, outputKey + `\u003c","new":"x"}`} {
				f.Add([]byte(head + linesKey + counts + "]" + end))
			}
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		decodesLikeStandard(t, data)
		decodesLikeStandard(t, encodesLikeStandard(t, &grading.Result{OutputLines: []int{len(data)}, Output: string(data)}))
	})
}

func BenchmarkCodec(b *testing.B) {
	r := solvedResult(rand.New(rand.NewPCG(1, 2)), 10_000)
	data, err := appendResult(nil, r)
	if err != nil {
		b.Fatal(err)
	}
	var buf []byte
	for _, way := range []struct {
		name string
		run  func() error
	}{
		{"encode/fast", func() (err error) { buf, err = appendResult(buf[:0], r); return err }},
		{"encode/standard", func() (err error) { buf, err = appendStandard(buf[:0], r); return err }},
		{"decode/fast", func() error { _, err := unmarshalResult(data); return err }},
		{"decode/standard", func() error { return json.Unmarshal(data, new(grading.Result)) }},
	} {
		b.Run(way.name, func(b *testing.B) {
			b.SetBytes(int64(len(r.Output)))
			for b.Loop() {
				if err := way.run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
