package plan

import (
	"bytes"
	"io"
	"unicode/utf8"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/text"
)

// decoderFor prefers the encoding of a problem's tests, so that a string in a source and in an answer are read alike.
func (p *Plan) decoderFor(problem int) intake.Decoder {
	likely, known := p.testEncodings[problem]
	if !known {
		for _, dataset := range p.Manifest.Problems[problem].Datasets {
			if test := dataset.Test; test != nil && test.Decoded != nil && (!likely.IsKnown() || likely.IsUTF16()) {
				likely = text.EncodingNamed(test.Decoded.Encoding)
			}
		}
		p.testEncodings[problem] = likely
	}
	return intake.Decoder{Given: p.Encoding, Likely: likely}
}

// decodeAnswer reads a stored answer file anew if it is in another encoding than its test's answer.
func (p *Plan) decodeAnswer(h *handIn, path string, answer grading.Answer, dataset *grading.Dataset) (grading.Answer, error) {
	problem := &p.Manifest.Problems[h.submission.Problem]
	mayGuess := !problem.Overrides.Strict && problem.Validator == nil
	if dataset.Test == nil || len(answer.Pieces) != 1 || !mayGuess && !p.Encoding.IsKnown() || problem.MatchFor(dataset.Test) == grading.MatchExact {
		return answer, nil
	}
	piece := answer.Pieces[0]
	saved := []byte(piece.Text)
	if piece.Text == "" {
		saved = make([]byte, piece.Size)
		if _, err := io.ReadFull(p.spool.Section(piece), saved); err != nil {
			return answer, err
		}
	}
	isWide := text.UnmarkedUTF16(saved).IsKnown()
	if !isWide && (utf8.Valid(saved) || text.IsBinary(saved)) {
		return answer, nil
	}
	// If the test's answer is not UTF-8 either, the judge compares the two in its encoding.
	right, err := io.ReadAll(p.spool.Section(dataset.Test.Answer))
	isComparable := utf8.Valid(right) && !text.IsBinary(right) || isWide && dataset.Test.Decoded != nil
	if err != nil || !isComparable {
		return answer, err
	}
	return p.cutAnswer(bytes.NewReader(h.decoder.DecodeAnswer(path, saved)), problem, dataset)
}
