package intake

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// item is a file or folder of a collection.
type item struct {
	name, place string
	isFolder    bool
	// files have paths relative to a folder. A file's is its name.
	files []File
	// empty lists the places of the empty folders in it.
	empty []string
}

// children lists what a folder holds, in order of names, without what tools left there.
func (it *item) children() []*item {
	byName := map[string]*item{}
	childAt := func(place string, isFolder bool) (*item, string) {
		name, rest, isInside := strings.Cut(strings.TrimPrefix(place, it.place+"/"), "/")
		if byName[name] == nil {
			byName[name] = &item{name: name, place: path.Join(it.place, name), isFolder: isFolder || isInside}
		}
		return byName[name], rest
	}
	for _, place := range it.empty {
		if child, rest := childAt(place, true); rest != "" {
			child.empty = append(child.empty, place)
		}
	}
	for _, file := range it.files {
		child, rest := childAt(file.place, false)
		file.Path = cleanName(child.name)
		if child.isFolder {
			file.Path = cleanName(rest)
		}
		child.files = append(child.files, file)
	}
	children := slices.SortedFunc(maps.Values(byName), func(a, b *item) int { return strings.Compare(a.name, b.name) })
	return slices.DeleteFunc(children, func(child *item) bool {
		// A backup with no original beside it may be all that somebody handed in.
		original := leftovers().Backup.FindStringSubmatch(child.name)
		isOrphan := original != nil && byName[original[1]] == nil && leftovers().Sources.match(original[1])
		return child.isLeftover() && !isOrphan && !hasCourseName(child)
	})
}

// isLeftover reports whether a tool made the item, so that it stands for nobody.
func (it *item) isLeftover() bool {
	if len(it.files) == 0 {
		return strings.HasPrefix(it.name, ".")
	}
	first := it.files[0]
	if !it.isFolder {
		return first.leftover
	}
	first.Path = path.Join("folder", first.Path)
	tools := first.toolFolders()
	if len(tools) == 0 {
		return false
	}
	outermost := tools[len(tools)-1]
	isItself := strings.Count(outermost.relative(first.walked), "/")+1 == strings.Count(first.Path, "/")
	return isItself && outermost.spare && !slices.ContainsFunc(it.files, File.isSource)
}

func (it *item) isPaperwork() bool {
	return !it.isFolder && layout().Paperwork.match(it.name) && !hasCourseName(it)
}

// isPart reports whether the item is named as a part of one person's work is.
func (it *item) isPart() bool {
	rules, name := layout(), it.name
	if !it.isFolder {
		name = Stem(name)
	}
	return rules.ProjectFolders.match(name) || rules.Exercises.match(name) || rules.Parts.match(name)
}

func (it *item) isClone() bool {
	return it.isFolder && slices.ContainsFunc(it.files, func(f File) bool { return f.Path == ".git" || f.Path == ".github" })
}

func (it *item) sources() []File {
	return slices.DeleteFunc(slices.Clone(withoutLeftovers(it.files)), func(f File) bool {
		return !f.isSource() || leftovers().Support.match(path.Base(f.Path))
	})
}

func (it *item) holds(names patterns) bool {
	return slices.ContainsFunc(it.files, func(f File) bool { return !f.leftover && names.match(path.Base(f.Path)) })
}

// holdsWork reports whether there may be something to grade in it.
func (it *item) holdsWork() bool {
	return it.holds(leftovers().Sources) || it.holds(layout().Answers) || it.holds(layout().Archives)
}

func (f File) startsProgram() bool {
	const enough = 64 << 10
	return layout().Start.Match(f.Head(enough))
}

// confineLinks makes the links unusable that leave the item, now that it is known to be one person's.
func (it *item) confineLinks() {
	for i, file := range it.files {
		isInside := it.place == "" || file.target == it.place || strings.HasPrefix(file.target, it.place+"/")
		if file.Unusable == "" && !isInside {
			it.files[i].Unusable = linkLeaves("the submission").Error()
		}
	}
}
