package grading

import (
	"bytes"
	"regexp"
)

// CompilePattern reads an answer that is a regular expression. The line ends after it are no part of it,
// and ^ and $ match at each line, since output nearly always ends in a line end.
func CompilePattern(answer []byte) (*regexp.Regexp, error) {
	pattern := string(bytes.ReplaceAll(bytes.TrimRight(answer, "\r\n"), []byte("\r\n"), []byte("\n")))
	// Compiled bare first, so that an error quotes only what its author wrote.
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, err
	}
	return regexp.Compile("(?m)" + pattern)
}
