package intake

import (
	"path"
	"slices"
	"strings"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/text"
)

// noteDropped remembers the files that are not among those kept.
func (h *HandIn) noteDropped(kept []File) {
	if len(kept) == len(h.Files) {
		return
	}
	isKept := map[string]bool{}
	for _, file := range kept {
		isKept[file.Origin] = true
	}
	for _, file := range h.Files {
		if !isKept[file.Origin] {
			h.dropped = append(h.dropped, file)
		}
	}
}

// IsLoneSource reports whether the hand-in is one file given by name or in JSON Lines, which may have been a pipe.
func (h *HandIn) IsLoneSource() bool {
	return len(h.Files) == 1 && len(h.dropped) == 0 && (h.Direct || h.Line != "")
}

// StillHolds reports whether the sources that the first release took from the hand-in are all there, unchanged.
func (h *HandIn) StillHolds(sources []grading.SourceFile) bool {
	files := slices.Concat(h.Files, h.dropped)
	for _, source := range sources {
		if at := slices.IndexFunc(files, func(file File) bool { return file.wasStoredAs(source) }); at >= 0 {
			files = slices.Delete(files, at, at+1)
			continue
		}
		// What is surely a tool's is neither listed nor read, so it is enough that it is there.
		if !slices.ContainsFunc(files, func(file File) bool {
			return file.leftover && strings.Contains("/"+source.Path+"/", "/"+file.Path+"/")
		}) {
			return false
		}
	}
	return true
}

// wasStoredAs passes over folders and names that are not ASCII, which releases take from an archive differently.
func (f File) wasStoredAs(source grading.SourceFile) bool {
	name, storedName := Stem(path.Base(f.Path)), Stem(path.Base(source.Path))
	if f.Unusable != "" || name != storedName && text.IsASCII([]byte(storedName)) {
		return false
	}
	// Cleaning shrinks UTF-16 with CRLF to a quarter at best.
	return blob.Of(text.FirstReading(f.Head(4*source.Content.Size+8))).Hash == source.Content.Hash
}
