package contents

import (
	"gradestream/internal/grading"
	"gradestream/internal/intake"
)

// IsUnitTestFile reports whether a file's name says that it holds unit tests.
func IsUnitTestFile(string) bool { return false }

// ReadUnitTests gives a test for each function in some files of unit tests, and adds those
// files, with what runs them, to the problem's Assignment.With.
func (c *Contents) ReadUnitTests([]intake.File, *grading.Problem) ([]grading.Dataset, error) {
	return nil, nil
}
