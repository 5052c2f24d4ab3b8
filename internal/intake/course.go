package intake

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
)

var (
	// Full name, id, and in a flat download the file's own name.
	moodleName = regexp.MustCompile(`(?s)^(.+?)_(\d+)_assignsubmission_[a-z]+(?:_(.*))?$`)
	// Name, user id, then the attachment's id and the file's own name, or a text or link entry.
	canvasName = regexp.MustCompile(`(?s)^(.+?)(?:_LATE|_late)?_([1-9]\d*)_(?:([1-9]\d*)_(.+)|((?:text|link)\.html))$`)
	// Browsers number a second download.
	canvasDownload = regexp.MustCompile(`^submissions[ (\d)-]*\.zip$`)
	// Canvas numbers a file whose name the user has uploaded before.
	reupload = regexp.MustCompile(`(?s)^(.+)-\d{1,3}(\.[^.]+)$`)
)

// person is whom a course system's file name points to.
type person struct{ name, id string }

// upload is an item as a course system named it.
type upload struct {
	person
	file, attachment string
}

func moodleUpload(one *item) (upload, bool) {
	parts := moodleName.FindStringSubmatch(one.name)
	if parts == nil {
		return upload{}, false
	}
	return upload{person: person{parts[1], parts[2]}, file: parts[3]}, true
}

func canvasUpload(one *item) (upload, bool) {
	parts := canvasName.FindStringSubmatch(one.name)
	if parts == nil || one.isFolder {
		return upload{}, false
	}
	return upload{person{parts[1], parts[2]}, cmp.Or(parts[4], parts[5]), parts[3]}, true
}

// isCanvas asks for more than matching names, since hw_1_1001_ana.c and hw_1_1002_ben.c match too and must not be merged.
// savedAsCanvas says that the collection has the file name that Canvas gives a download.
func isCanvas(items []*item, savedAsCanvas bool) bool {
	matches, longIDs := 0, true
	names, nameOfID, seen := map[string]bool{}, map[string]string{}, map[upload]bool{}
	for _, one := range items {
		found, ok := canvasUpload(one)
		if !ok {
			continue
		}
		// The members of a group share an attachment, but one person never has it twice.
		key := upload{person: found.person, attachment: found.attachment}
		if found.attachment != "" && seen[key] {
			return false
		}
		// An id has one name, and a single digit that files share is an exercise's number.
		if name, known := nameOfID[found.id]; known && (name != found.name || len(found.id) == 1) {
			return false
		}
		matches, names[found.name], nameOfID[found.id], seen[key] = matches+1, true, found.name, true
		longIDs = longIDs && (found.attachment == "" || len(found.attachment) >= 3)
	}
	// One name on everything is more likely the assignment's than a student's.
	return 2*matches >= len(items) && (len(names) > 1 || longIDs && (matches == 1 || savedAsCanvas))
}

// groupByPerson makes a hand-in of each person's uploads, and one of each other item.
func groupByPerson(items []*item, canvas bool) []HandIn {
	var handIns []HandIn
	index, namesakes := map[person]int{}, map[string]int{}
	uploads := map[int][]upload{}
	for _, one := range items {
		found, ok := moodleUpload(one)
		if !ok && canvas {
			found, ok = canvasUpload(one)
		}
		if !ok {
			handIns = append(handIns, HandIn{origin: one.name, Files: one.files})
			continue
		}
		at, known := index[found.person]
		if !known {
			at, index[found.person] = len(handIns), len(handIns)
			namesakes[cleanName(found.name)]++
			handIns = append(handIns, HandIn{origin: found.name, ID: found.id})
		}
		for _, file := range one.files {
			if !one.isFolder && canNameFile(found.file) {
				file.Path = cleanName(found.file)
			}
			handIns[at].Files, uploads[at] = append(handIns[at].Files, file), append(uploads[at], found)
		}
	}
	for who, at := range index {
		if namesakes[cleanName(who.name)] > 1 {
			handIns[at].origin = fmt.Sprintf("%s (%s)", who.name, who.id)
		}
		undoReuploads(handIns[at].Files, uploads[at])
	}
	return handIns
}

func canNameFile(name string) bool { return name != "" && name != "." && name != ".." }

// undoReuploads gives Canvas files back the names by which the others include them, and keeps the newest of each.
func undoReuploads(files []File, uploads []upload) {
	byOriginal := map[string][]int{}
	for i, file := range files {
		if uploads[i].attachment != "" {
			original := reupload.ReplaceAllString(file.Path, "$1$2")
			byOriginal[original] = append(byOriginal[original], i)
		}
	}
	for original, twins := range byOriginal {
		// Without part.c beside them, part-1.c and part-2.c are two files. Java's names hold no hyphen.
		if len(twins) > 1 && path.Ext(original) != ".java" && !slices.ContainsFunc(twins, func(i int) bool { return files[i].Path == original }) {
			continue
		}
		newest := slices.MaxFunc(twins, func(a, b int) int {
			x, y := uploads[a].attachment, uploads[b].attachment
			return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
		})
		for _, i := range twins {
			if i != newest {
				files[i].Unusable = "replaced by a later upload"
			}
		}
		files[newest].Path = original
	}
}
