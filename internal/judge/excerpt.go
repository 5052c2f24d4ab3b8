package judge

import (
	"bytes"
	"io"
	"math"
	"os"
	"unicode/utf8"

	"gradestream/internal/check"
	"gradestream/internal/grading"
	"gradestream/internal/text"
)

// excerptAround shows a file from its start, or from shortly before a spot that lies further in.
func excerptAround(file io.ReaderAt, spot check.Spot) (string, grading.Mark) {
	const context, linesShown = 60, 10
	buf := make([]byte, testExcerpt+1)
	n, _ := file.ReadAt(buf, 0) // A failed read only shortens the example.
	if head := buf[:min(spot.At, int64(n))]; shownSize(head) < testExcerpt/2 && bytes.Count(head, []byte{'\n'}) < linesShown {
		return markedExcerpt(buf[:n], spot, testExcerpt)
	}
	before := min(spot.At, context)
	n, _ = file.ReadAt(buf, spot.At-before)
	head := buf[:min(int(before), n)]
	cut, start := "…\n", bytes.LastIndexByte(head, '\n')+1
	if start == 0 {
		cut = "…"
		for start < min(len(head), utf8.UTFMax-1) && !utf8.RuneStart(head[start]) {
			start++
		}
	}
	spot.At = before - int64(start)
	excerpt, mark := markedExcerpt(buf[start:n], spot, testExcerpt-context)
	mark.Offset += len(cut)
	return cut + excerpt, mark
}

// markedExcerpt is text.Excerpt, and finds a spot of the data in it. The mark holds whole characters.
func markedExcerpt(data []byte, spot check.Spot, limit int) (string, grading.Mark) {
	start := min(int(spot.At), len(data))
	end := min(start+spot.Size, len(data))
	inCharacter := func(at int) bool { return 0 < at && at < len(data) && !utf8.RuneStart(data[at]) }
	for range utf8.UTFMax - 1 {
		if inCharacter(start) {
			start--
		}
		if inCharacter(end) {
			end++
		}
	}
	excerpt := text.Excerpt(data, limit)
	start, end = min(shownSize(data[:start]), len(excerpt)), min(shownSize(data[:end]), len(excerpt))
	return excerpt, grading.Mark{Line: spot.Line, Offset: start, Length: end - start}
}

// shownSize is the size of data in an excerpt, which spells out the bytes that are not UTF-8.
func shownSize(data []byte) int {
	if utf8.Valid(data) {
		return len(data)
	}
	return len(text.Excerpt(data, math.MaxInt))
}

func excerptOfEnd(file *os.File) string {
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	buf := make([]byte, min(info.Size(), testExcerpt))
	n, _ := file.ReadAt(buf, info.Size()-int64(len(buf))) // A failed read only shortens the example.
	return text.Excerpt(bytes.TrimSpace(buf[:n]), testExcerpt)
}
