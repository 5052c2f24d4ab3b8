package intake

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gradestream/internal/text"
)

// maxClassDepth bounds the folders around a class.
const maxClassDepth = 12

// class is a collection, split by person.
type class struct {
	origin  string
	handIns []HandIn
	// remarks say what was chosen.
	remarks []string
	// paperwork lists the files that are nobody's, and superseded counts the files of earlier attempts and the receipts.
	paperwork  []string
	superseded int
}

// class finds the people in a collection.
func (t *Tree) class() *class {
	c := &class{origin: t.Origin}
	root := &item{name: cmp.Or(t.Root, t.Name), isFolder: true, files: t.Files, empty: t.empty}
	if items := root.children(); isProject(items) && len(classFolders(items, 0)) == 0 {
		c.remark("taken for one student's project, since it holds %s; if these are students, give each with --single", listNames(namesOf(items)))
		c.handIns = []HandIn{{origin: filepath.Join(namedFolder(t.Origin), t.Root), Files: t.Files}}
	} else {
		c.add(root, 0)
	}
	if len(c.paperwork) > 0 {
		c.remark("not taken for a student's: %s", listNames(c.paperwork))
	}
	return c
}

func (c *class) remark(format string, args ...any) {
	c.remarks = append(c.remarks, c.origin+": "+fmt.Sprintf(format, args...))
}

// add makes hand-ins of what a folder holds.
func (c *class) add(folder *item, depth int) {
	items := folder.children()
	inner := classFolders(items, depth)
	// Documents beside the class are about it, and not in it.
	onlyAround := len(inner) > 0 && !slices.ContainsFunc(items, func(it *item) bool { return !inner[it] && (it.isFolder || it.holdsWork()) })
	var people []*item
	for _, it := range items {
		switch {
		case inner[it]:
			c.add(it, depth+1)
		case onlyAround, it.isPaperwork():
			c.paperwork = append(c.paperwork, it.place)
		default:
			it.confineLinks()
			people = append(people, it)
		}
	}
	found := c.groupByPerson(people, canvasDownload.MatchString(filepath.Base(c.origin)))
	switch {
	case depth > 0 && len(found) > 0:
		c.remark("%s is taken for a class of %s; if it is one student's, give it with --single", cleanName(folder.place), text.Plural(len(found), "hand-in"))
	case len(inner) == 0 && len(found) == 1 && found[0].ID == "" && mayHidePeople(people[0]):
		c.remark("%s is taken for one student; if it holds a class, give that folder itself", cleanName(people[0].place))
	default:
		if several := slices.DeleteFunc(slices.Clone(people), func(it *item) bool { return !mayHoldSeveral(it) }); len(several) > 0 {
			c.remark("taken for one student each, though they hold several programs: %s; if they hold a class, give those folders themselves", listNames(namesOf(several)))
		}
	}
	for _, handIn := range found {
		handIn.origin = filepath.Join(c.origin, folder.place, handIn.origin)
		c.handIns = append(c.handIns, handIn)
	}
}

func isHandNamed(it *item) bool { return !hasCourseName(it) && !it.isPaperwork() }

func mayHidePeople(it *item) bool {
	return it.isFolder && (len(it.sources()) > 1 || len(it.files) > 1 && it.holds(layout().Archives)) && !hasCourseName(it)
}

// classFolders picks the items that hold a class, and so are no student.
func classFolders(items []*item, depth int) map[*item]bool {
	if depth == maxClassDepth {
		return nil
	}
	candidates := 0
	for _, it := range items {
		if it.isFolder && !it.isPart() || it.holdsWork() {
			candidates++
		}
	}
	hasRoster, found := slices.ContainsFunc(items, (*item).isPaperwork), map[*item]bool{}
	maps.Copy(found, groupFolders(items, candidates))
	for _, it := range items {
		if !it.isFolder || hasCourseName(it) {
			continue
		}
		isContainer := layout().Containers.match(it.name)
		// Among others, a folder is a student's unless its name or a course system says otherwise.
		mayBeClass := candidates == 1 && !layout().ProjectFolders.match(it.name) || isContainer || layout().Exercises.match(it.name)
		inside := it.children()
		switch {
		case isCourseDownload(inside) && (mayBeClass || !slices.ContainsFunc(inside, isHandNamed)):
			found[it] = true
		case !mayBeClass:
		case len(classFolders(inside, depth+1)) > 0, arePeople(inside, isContainer || hasRoster && candidates == 1):
			found[it] = true
		case isContainer && hasRoster && candidates == 1 && len(inside) == 1 && inside[0].isFolder && !inside[0].isPart():
			found[it] = true
		}
	}
	return found
}

// arePeople reports whether most items are whole hand-ins, and not parts of one.
// expected says that their folder's name, or a roster beside it, suggests a class.
func arePeople(items []*item, expected bool) bool {
	if !expected && slices.ContainsFunc(items, func(it *item) bool { return layout().BuildFiles.match(it.name) }) {
		return false
	}
	sources, owners := make([][]File, len(items)), map[string]int{}
	for i, it := range items {
		sources[i] = it.sources()
		for _, file := range sources[i] {
			owners[file.Path]++
		}
	}
	// Parts of one program do not each start it, nor have the same files.
	showsWhole := func(file File) bool { return owners[file.Path] > 1 || file.startsProgram() }
	folders, files, parts := 0, 0, 0
	for i, it := range items {
		hasSource := len(sources[i]) > 0
		isWhole := slices.ContainsFunc(sources[i], showsWhole) || it.isClone() || it.holds(layout().Archives) ||
			!hasSource && it.isFolder && it.holdsWork() || !hasSource && expected && (it.isFolder || it.holds(layout().Answers))
		switch {
		case isWhole && !it.isPart() && it.isFolder:
			folders++
		case isWhole && !it.isPart():
			files++
		case hasSource:
			parts++
		}
	}
	// One student's folder often holds a second program, and seldom a third.
	whole := folders + files
	return whole > parts && (folders >= 2 || whole >= 3 || whole == 2 && expected)
}

// isProject reports whether items can only be the parts of one person's work.
func isProject(items []*item) bool {
	rules := layout()
	hasBuildFile := slices.ContainsFunc(items, func(it *item) bool { return rules.BuildFiles.match(it.name) })
	telling, strangers, idle := 0, 0, 0
	for _, it := range items {
		switch {
		case it.isFolder && !it.holdsWork() && !it.isPart() && (len(it.files) == 0 || it.files[0].tool == nil):
			// It may be a student's who handed in nothing to run.
			idle++
		case !it.holdsWork(), rules.BuildFiles.match(it.name):
		case it.isFolder && (rules.ProjectFolders.match(it.name) || rules.Exercises.match(it.name)):
			telling++
		case it.isPart(), it.isFolder && len(it.sources()) == 0 && hasBuildFile:
		case it.isFolder, !it.files[0].isSource():
			return false
		case it.files[0].startsProgram():
			strangers++
		}
	}
	return telling > 0 && strangers <= 1 && idle <= telling
}

func namesOf(items []*item) (names []string) {
	for _, it := range items {
		names = append(names, it.name)
	}
	return names
}

func listNames(names []string) string {
	const most = 5
	list := cleanName(strings.Join(names[:min(len(names), most)], ", "))
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return list
}

// seeThroughArchive splits a class that came as the only archive in its folder or archive.
func (c *class) seeThroughArchive(env Env) error {
	if len(c.handIns) != 1 || c.handIns[0].ID != "" || len(c.handIns[0].Files) != 1 {
		return nil
	}
	unpacked, archive := c.handIns[0], c.handIns[0].Files[0]
	// If it is a student's, it is unpacked again, and warned of then.
	env.Warn = func(string) {}
	if err := unpacked.unpack(env); err != nil {
		return err
	}
	root := &item{isFolder: true, files: unpacked.Files}
	items, isContainer := root.children(), layout().Containers.match(Stem(path.Base(archive.Path)))
	if len(items) == 1 && !items[0].isFolder || !isCourseDownload(items) && !arePeople(items, isContainer) && len(classFolders(items, 0)) == 0 {
		return nil
	}
	inner := (&Tree{Origin: archive.Origin, Files: unpacked.Files}).class()
	c.remark("%s is taken for a class; if it is one student's, give it with --single", archive.Path)
	c.handIns, c.remarks = inner.handIns, append(c.remarks, inner.remarks...)
	return nil
}
