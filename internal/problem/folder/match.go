package folder

import (
	"io"
	"slices"

	"gradestream/internal/grading"
	"gradestream/internal/text"
)

// binarySample is how much of an answer is searched for bytes that no text has.
const binarySample = 64 << 10

// hasDefaultMatch reports whether nothing says how a test's output is compared.
func (r *reader) hasDefaultMatch(test *grading.Test) bool {
	return r.Match == "" && test.Match == "" && !test.AnyOutput && r.loaded.Validator == nil
}

// chooseExact follows the runner of the NAME.run and NAME.rc layout, which compares with diff. A tolerance asks for tokens.
func (r *reader) chooseExact(test *testFiles, d *draft) {
	isLayout := test.has(roleExit) && slices.ContainsFunc(test.all(roleRun), func(p part) bool { return p.byExtension })
	hasOptions := r.HasTolerance || len(r.loaded.ValidatorArgs)+len(d.ValidatorArgs) > 0
	if isLayout && !hasOptions && r.hasDefaultMatch(&d.Test) {
		d.Match = grading.MatchExact
		r.noteOnce("tests with a .run and a .rc file are matched exactly, as diff would; --match, or match in " + SettingsFile + ", sets another way")
	}
}

// warnOfBinary only warns, since stored batches of such folders must resume as they began.
func (r *reader) warnOfBinary(test *grading.Test) error {
	if !r.hasDefaultMatch(test) {
		return nil
	}
	head, err := io.ReadAll(io.LimitReader(r.Spool.Section(test.Answer), binarySample))
	if text.IsBinary(head) && !text.UnmarkedUTF16(head).IsKnown() {
		r.noteOnce("some answers are binary, and matching by tokens overlooks letter case and white space in them; " +
			"write match: exact in " + SettingsFile + ", or give --match exact")
	}
	return err
}

// noteOnce warns of something about the whole problem.
func (r *reader) noteOnce(note string) {
	note = r.origin() + ": " + note
	if !r.warned[note] {
		r.warned[note] = true
		r.Warn(note)
	}
}
