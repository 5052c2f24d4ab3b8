package intake

import (
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
)

// whyLeftover is told only of a hand-in that holds nothing else.
const whyLeftover = "left behind by a tool"

// toolFolder is a folder that a tool may have filled. A walk cannot know where one hand-in ends and the
// next begins, so it prunes only what is surely the tool's, and leaves the rest to dropLeftovers.
type toolFolder struct {
	rule  *toolRule
	place string
	// spare is set if its sources count only for want of others.
	spare bool
	outer *toolFolder
}

// provenance is what a walk saw of where a file comes from.
type provenance struct {
	// leftover is set for a file, or a whole folder, that was pruned.
	leftover bool
	// tool is the nearest tool's folder around it, and walked is its path as that folder's place counts.
	tool   *toolFolder
	walked string
}

// toolFolderAt gives the nearest tool's folder for what a folder holds.
func toolFolderAt(place string, entries, neighbours []entry, outer *toolFolder) *toolFolder {
	name, rules := path.Base(place), leftovers().Tools
	isSpare := outer != nil && outer.rule.Spare.match(outer.relative(place))
	for i := range rules {
		if rule := &rules[i]; rule.fits(name, entries, neighbours) {
			return &toolFolder{rule, place, isSpare || place != "" && rule.SpareIfNamed.match(name), outer}
		}
	}
	if isSpare {
		return &toolFolder{&toolRule{}, place, true, outer}
	}
	return outer
}

func (r *toolRule) fits(name string, entries, neighbours []entry) bool {
	among := func(wanted patterns, entries []entry) bool {
		return !wanted.given() || slices.ContainsFunc(entries, func(e entry) bool { return wanted.match(e.name) })
	}
	return (!r.Named.given() || r.Named.match(name)) && among(r.Holds, entries) && among(r.Beside, neighbours)
}

func (t *toolFolder) relative(place string) string { return strings.TrimPrefix(place, t.place+"/") }

// isLeftover reports whether the entry at a place is surely a tool's.
func isLeftover(place string, mode fs.FileMode, within *toolFolder) bool {
	name, rules := path.Base(place), leftovers()
	if !mode.IsDir() && rules.Files.match(name) || !mode.IsRegular() && rules.Folders.match(name) {
		return true
	}
	for tool := within; tool != nil; tool = tool.outer {
		if tool.rule.Owns.match(tool.relative(place)) {
			return true
		}
	}
	return false
}

func (f File) isSource() bool { return !f.leftover && leftovers().Sources.match(path.Base(f.Path)) }

// toolFolders lists the tools' folders in a file's Path, from the inside out. A student's own folder is none, whatever its name.
func (f File) toolFolders() (folders []*toolFolder) {
	for tool := f.tool; tool != nil && strings.Count(tool.relative(f.walked), "/") < strings.Count(f.Path, "/"); tool = tool.outer {
		folders = append(folders, tool)
	}
	return folders
}

// spareDepth counts the spare folders in a file's Path.
func (f File) spareDepth() (depth int) {
	for _, tool := range f.toolFolders() {
		if tool.spare {
			depth++
		}
	}
	return depth
}

// withoutLeftovers keeps what is the student's among the files of one hand-in.
func withoutLeftovers(files []File) []File {
	if !slices.ContainsFunc(files, func(f File) bool { return f.leftover || f.tool != nil }) {
		return files
	}
	// The program lies at the least depth that has a source.
	const noProgram = math.MaxInt
	programDepth, holdsSource := noProgram, map[*toolFolder]bool{}
	for _, file := range files {
		if !file.isSource() {
			continue
		}
		for _, tool := range file.toolFolders() {
			holdsSource[tool] = true
		}
		if !leftovers().Support.match(path.Base(file.Path)) {
			programDepth = min(programDepth, file.spareDepth())
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(file File) bool {
		if programDepth == noProgram {
			return file.leftover || file.spareDepth() > 0 && !file.isSource()
		}
		return file.leftover || file.spareDepth() > programDepth || slices.ContainsFunc(file.toolFolders(), func(tool *toolFolder) bool {
			return (tool.spare || tool.rule.Output) && !holdsSource[tool]
		})
	})
}

// dropLeftovers names them only if there is nothing else, so that the hand-in's row can say why it is not graded.
func (h *HandIn) dropLeftovers() {
	if own := withoutLeftovers(h.Files); len(own) > 0 {
		h.noteDropped(own)
		h.Files = own
		return
	}
	for i := range h.Files {
		h.Files[i].Unusable = whyLeftover
	}
}
