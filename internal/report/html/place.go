package html

import (
	"strings"
	"unicode/utf16"

	"gradestream/internal/grading"
	"gradestream/internal/report"
)

// pageText spells out hidden characters, but for the carriage return, which the page draws.
func pageText(text string) string {
	parts := strings.Split(text, "\r")
	for i, part := range parts {
		parts[i] = report.PlainLines(part)
	}
	return strings.Join(parts, "\r")
}

// placeOf gives a detail's place as the script reads it: the line, start and end of the mark in the expected
// text, the same in the output, and a 1 if that is only a difference in text. It is nil if there is none.
func placeOf(detail *grading.Detail) pageNote {
	if detail.Place == nil || detail.Expected == nil || detail.Got == nil {
		return nil
	}
	place := append(markIn(*detail.Expected, detail.Place.Expected), markIn(*detail.Got, detail.Place.Got)...)
	if detail.Place.TextOnly {
		place = append(place, 1)
	}
	return place
}

func markIn(text string, mark grading.Mark) pageNote {
	// The script counts UTF-16 units of the page's text. A damaged result may point anywhere.
	index := func(offset int) int {
		before := text[:min(max(offset, 0), len(text))]
		return len(utf16.Encode([]rune(pageText(before))))
	}
	return pageNote{mark.Line, index(mark.Offset), index(mark.Offset + mark.Length)}
}
