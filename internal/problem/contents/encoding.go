package contents

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"unicode/utf8"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/text"
)

// maxDecodedSize bounds a test's file that is decoded, which happens in memory.
const maxDecodedSize = 64 << 20

// testDecoder gives a problem's tests their UTF-8 form.
type testDecoder struct {
	intake.Env
	problem *grading.Problem
	// legacy is the one encoding of all files that are neither UTF-8 nor UTF-16. It is unknown if they stay as they are.
	legacy text.Encoding
	// wide names the first file that was taken for UTF-16.
	wide string
}

// DecodeTests adds a UTF-8 form to tests in the spool that are text in another encoding.
// Without --encoding it guesses, unless the problem is strict or its own validator may expect the bytes.
func DecodeTests(env intake.Env, problem *grading.Problem) error {
	env.Encoding = text.EncodingNamed(problem.Overrides.Encoding)
	if problem.BuiltIn || !env.Encoding.IsKnown() && (problem.Overrides.Strict || problem.Validator != nil) {
		return nil
	}
	d := &testDecoder{Env: env, problem: problem}
	needed, err := d.chooseEncoding()
	if err != nil || !needed {
		return err
	}
	for i := range problem.Datasets {
		if err := d.decodeTest(&problem.Datasets[i]); err != nil {
			return err
		}
	}
	if d.wide != "" {
		d.warnf("%s has no BOM, and is taken for UTF-16; --encoding utf-16le or utf-16be confirms that, and --strict keeps the bytes", d.wide)
	}
	return nil
}

func (d *testDecoder) warnf(format string, args ...any) {
	d.Warn(d.problem.Name + ": " + fmt.Sprintf(format, args...))
}

// keepsBytes reports whether a test has no text to decode, or must stay as it was saved.
func (d *testDecoder) keepsBytes(test *grading.Test) bool {
	return test.Unit != nil || d.problem.MatchFor(test) == grading.MatchExact
}

// read gives a file, or nil if it is too large to decode.
func (d *testDecoder) read(ref blob.Ref) ([]byte, error) {
	if ref.Size > maxDecodedSize {
		return nil, nil
	}
	data := make([]byte, ref.Size)
	_, err := io.ReadFull(d.Spool.Section(ref), data)
	return data, err
}

func isLegacyText(data []byte) bool { return !utf8.Valid(data) && !text.IsBinary(data) }

// survey is what a problem's tests show of their encoding.
type survey struct {
	// sample has words of all legacy text, since a short text alone says little. firstLegacy names the first such file.
	sample      []byte
	firstLegacy string
	hasUTF16    bool
	// answersNeedIt is set if an answer is text, but not ASCII. Otherwise the task may be about bytes.
	answersNeedIt bool
}

func (s *survey) add(name string, data []byte) {
	s.hasUTF16 = s.hasUTF16 || text.UnmarkedUTF16(data).IsKnown()
	if isLegacyText(data) && len(s.sample) < maxDecodedSize {
		s.sample, s.firstLegacy = append(s.sample, text.Sample(data)...), cmp.Or(s.firstLegacy, name)
	}
}

// chooseEncoding makes one guess for all tests. It reports whether any needs decoding.
func (d *testDecoder) chooseEncoding() (needed bool, err error) {
	var found survey
	for _, dataset := range d.problem.Datasets {
		if d.keepsBytes(dataset.Test) {
			continue
		}
		answer, err := d.read(dataset.Test.Answer)
		if err != nil {
			return false, err
		}
		found.add("the answer of test "+dataset.Name, answer)
		found.answersNeedIt = found.answersNeedIt || !text.IsASCII(answer) && !text.IsBinary(answer)
		input, err := d.read(dataset.Test.Input)
		if err != nil {
			return false, err
		}
		found.add("the input of test "+dataset.Name, input)
	}
	if found.sample == nil {
		return found.hasUTF16, nil
	}
	chosen, isGuess := d.Encoding.OrGuess(found.sample)
	switch {
	case isGuess && (!found.answersNeedIt || d.problem.Overrides.Strict || d.problem.Validator != nil):
		d.warnf("%s is not %s, and stays as it is; if it is text, --encoding names its encoding", found.firstLegacy, d.Expected())
		return found.hasUTF16, nil
	case isGuess:
		d.warnf("%s is not %s, so the tests are read as %s; if that is wrong, --encoding names their encoding", found.firstLegacy, d.Expected(), chosen)
	}
	d.legacy = chosen
	return true, nil
}

func (d *testDecoder) decodeTest(dataset *grading.Dataset) error {
	test := dataset.Test
	if d.keepsBytes(test) {
		return nil
	}
	input, _, err := d.decodeFile(test.Input, "the input of test "+dataset.Name, !d.problem.CountsSpace(test))
	if err != nil {
		return err
	}
	answer, encoding, err := d.decodeFile(test.Answer, "the answer of test "+dataset.Name, false)
	if err == nil && (input != test.Input || answer != test.Answer) {
		test.Decoded = &grading.DecodedTest{Encoding: encoding.String(), Input: input, Answer: answer}
	}
	return err
}

// decodeFile returns the file itself if it needs no decoding.
func (d *testDecoder) decodeFile(ref blob.Ref, name string, endLine bool) (blob.Ref, text.Encoding, error) {
	data, err := d.read(ref)
	if err != nil {
		return ref, d.legacy, err
	}
	encoding := text.UnmarkedUTF16(data)
	switch {
	case encoding.IsKnown():
		if d.wide == "" && encoding.String() != d.Encoding.String() {
			d.wide = name
		}
	case d.legacy.IsKnown() && (isLegacyText(data) || utf8.Valid(data) && d.legacy.PassesForUTF8(data)):
		encoding = d.legacy
	default:
		return ref, d.legacy, nil
	}
	decoded, err := d.Spool.AddFrom(text.Data(bytes.NewReader(encoding.Decode(data)), endLine))
	decoded.Shared = true
	return decoded, encoding, err
}
