// Package intake turns files, as people hand them in, into submissions.
package intake

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gradestream/internal/text"
)

// HandIn is what one person handed in.
type HandIn struct {
	Name string
	// ID is the person's number in a course system, if the hand-in came from one.
	ID string
	// Late is set if that system marks it so. Attachment is Canvas's id of one of its files, which feedback must name.
	Late       bool
	Attachment string
	// Notes are sentences that say what was chosen or passed over.
	Notes []string
	Files []File
	// Direct is set for a file named on the command line.
	Direct bool
	// Language and Problem are set where JSON Lines name them, and Line then says where.
	Language, Problem, Line string

	// origin is the path that Name is made from, unless it has one.
	origin string
}

// Collect lists the hand-ins that paths name. A folder or zip is a collection, with a
// hand-in for each of its files and sub-folders, unless single is set.
func Collect(paths []string, single bool, env Env) ([]HandIn, error) {
	var handIns []HandIn
	for _, name := range paths {
		env := env.forArgument()
		found, err := collectPath(name, single, env)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s: holds no submission", name)
		}
		for i := range found {
			if err := found[i].unpack(env); err != nil {
				return nil, err
			}
		}
		handIns = append(handIns, found...)
	}
	nameHandIns(handIns)
	return handIns, nil
}

// nameHandIns gives each a name that no other has on its problem.
func nameHandIns(handIns []HandIn) {
	var unnamed []*HandIn
	var origins []string
	for i := range handIns {
		if handIns[i].Name == "" {
			unnamed, origins = append(unnamed, &handIns[i]), append(origins, handIns[i].origin)
		}
	}
	for i, name := range shortestNames(origins) {
		unnamed[i].Name = name
	}
	// The key ends in the name, so that a twin's number does too.
	keys := make([]string, len(handIns))
	for i := range handIns {
		keys[i] = handIns[i].Problem + "/" + handIns[i].Name
	}
	for i, key := range numberTwins(keys) {
		handIns[i].Name = key[len(handIns[i].Problem)+1:]
	}
}

func collectPath(name string, single bool, env Env) ([]HandIn, error) {
	if name != Stdin {
		if _, err := os.Stat(name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, bareCause(err))
		}
	}
	if file := Given(name); !isFolder(name) && !IsArchive(name) {
		return collectFile(file, env)
	}
	tree, err := OpenTree(name, env)
	if err != nil {
		return nil, err
	}
	if tree.isLoneFile {
		return collectFile(tree.Files[0], env)
	}
	if single {
		return []HandIn{{origin: namedFolder(name), Files: tree.Files}}, nil
	}
	return tree.handIns(), nil
}

func collectFile(file File, env Env) ([]HandIn, error) {
	if slices.Contains([]string{".jsonl", ".ndjson"}, file.Ext()) || file.Ext() == "" && opensWithBrace(&file) {
		return readJSONLines(file, env)
	}
	return []HandIn{{origin: file.Origin, Files: []File{file}, Direct: true}}, nil
}

// opensWithBrace looks into what may be a pipe, and leaves the file to be read once from its start.
func opensWithBrace(file *File) bool {
	opened, err := file.Open()
	if err != nil {
		return false
	}
	content := bufio.NewReader(opened)
	file.Open = func() (io.ReadCloser, error) {
		return struct {
			io.Reader
			io.Closer
		}{content, opened}, nil
	}
	head, _ := content.Peek(64)
	return bytes.HasPrefix(bytes.Join(bytes.Fields(text.Source(head)), nil), []byte(`{"`))
}

// handIns splits a collection by its top-level names, or by person where a course system wrote them.
func (t *Tree) handIns() []HandIn {
	byTop := map[string]*item{}
	itemOf := func(place string, isFolder bool) (*item, string) {
		top, rest, isInside := strings.Cut(place, "/")
		if byTop[top] == nil {
			byTop[top] = &item{name: top, isFolder: isFolder || isInside}
		}
		return byTop[top], rest
	}
	for _, folder := range t.empty {
		itemOf(folder, true)
	}
	for _, file := range t.Files {
		owner, rest := itemOf(file.place, false)
		if top, _, _ := strings.Cut(file.target, "/"); file.Unusable == "" && top != owner.name {
			file.Unusable = linkLeaves("the submission").Error()
		}
		if owner.isFolder {
			file.Path = cleanName(rest)
		}
		owner.files = append(owner.files, file)
	}
	items := make([]*item, 0, len(byTop))
	for _, one := range byTop {
		items = append(items, one)
	}
	slices.SortFunc(items, func(a, b *item) int { return strings.Compare(a.name, b.name) })
	handIns := groupByPerson(items, isCanvas(items, canvasDownload.MatchString(filepath.Base(t.Origin))))
	for i := range handIns {
		handIns[i].origin = filepath.Join(t.Origin, handIns[i].origin)
	}
	return handIns
}

// item is a top-level file or folder of a collection.
type item struct {
	name     string
	isFolder bool
	files    []File
}
