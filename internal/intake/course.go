package intake

import (
	"fmt"
	"path"
	"slices"
	"time"
)

// person is whom a course system's file name points to. assignment is set where the name tells that too.
type person struct{ name, id, assignment string }

// upload is an item as a course system named it.
type upload struct {
	person
	item             *item
	file, attachment string
	late             bool
	// attempt is the time of handing in as the name has it, where a download holds every attempt.
	// at is that time, or zero if it cannot be read.
	attempt string
	at      time.Time
	// isReceipt is set for what the system itself wrote about an attempt.
	isReceipt bool
}

// hasCourseName reports whether a course system surely named an item. Canvas's names are known only in company.
func hasCourseName(one *item) bool {
	return moodleName.MatchString(one.name) || blackboardName.MatchString(one.name) || brightspaceName.MatchString(one.name) ||
		canvasAnonymous.MatchString(one.name) || !one.isFolder && hasCanvasIDs.MatchString(one.name)
}

// isCourseDownload reports whether a course system named the items, for more than one person.
func isCourseDownload(items []*item) bool {
	people := map[person]bool{}
	for _, found := range readUploads(items, false) {
		people[found.person] = true
	}
	return len(people) > 1
}

// readUploads reads the names of those items that a course system named.
func readUploads(items []*item, savedAsCanvas bool) map[*item]upload {
	systems := []func(*item) (upload, bool){moodleUpload, newBlackboard(items).upload, brightspaceUpload}
	if isCanvas(items, savedAsCanvas) {
		systems = append(systems, canvasUpload)
	}
	uploads := map[*item]upload{}
	for _, one := range items {
		for _, read := range systems {
			if found, ok := read(one); ok {
				found.item = one
				uploads[one] = found
				break
			}
		}
	}
	return uploads
}

// groupByPerson makes a hand-in of each person's uploads, and one of each other item.
// savedAsCanvas says that the collection has the file name that Canvas gives a download.
func (c *class) groupByPerson(items []*item, savedAsCanvas bool) []HandIn {
	uploads, logins := readUploads(items, savedAsCanvas), classroomLogins(items)
	byPerson, namesakes := map[person][]upload{}, map[string]int{}
	for _, one := range items {
		if found, ok := uploads[one]; ok {
			if byPerson[found.person] == nil {
				namesakes[cleanName(found.name)]++
			}
			byPerson[found.person] = append(byPerson[found.person], found)
		}
	}
	var handIns []HandIn
	for _, one := range items {
		found, ok := uploads[one]
		switch own := byPerson[found.person]; {
		case !ok:
			handIns = append(handIns, HandIn{origin: one.name, ID: logins[one], Files: one.files})
		case own[0].item == one:
			handIn := c.handInOf(own)
			if namesakes[cleanName(handIn.origin)] > 1 && handIn.ID != "" {
				handIn.origin = fmt.Sprintf("%s (%s)", handIn.origin, handIn.ID)
			}
			handIns = append(handIns, handIn)
		}
	}
	return handIns
}

// handInOf joins the uploads of one person's last attempt.
func (c *class) handInOf(uploads []upload) HandIn {
	who := uploads[0].person
	handIn := HandIn{origin: who.name, ID: cleanName(who.id)}
	attempts := map[string]bool{}
	for _, one := range uploads {
		attempts[one.attempt] = true
	}
	last := slices.MaxFunc(uploads, func(a, b upload) int { return a.at.Compare(b.at) })
	unordered := len(attempts) > 1 && slices.ContainsFunc(uploads, func(one upload) bool { return one.at.IsZero() })
	if unordered {
		c.remark("cannot tell from the dates which attempt of %s is the last; remove the others", cleanName(who.name))
	} else if len(attempts) > 1 {
		handIn.Notes = []string{fmt.Sprintf("Of %d attempts the last counts, that of %s.", len(attempts), last.at.Format("2006-01-02 15:04"))}
	}
	var ofFile []upload
	for _, one := range uploads {
		if one.isReceipt || !unordered && !one.at.Equal(last.at) {
			c.superseded += len(one.item.files)
			continue
		}
		handIn.Late = handIn.Late || one.late
		for _, file := range one.item.files {
			if !one.item.isFolder && canNameFile(one.file) {
				file.Path = cleanName(one.file)
				file.leftover = isLeftover(file.Path, 0, nil)
			}
			if unordered {
				file.Path = path.Join(cleanName(one.attempt), file.Path)
			}
			handIn.Files, ofFile = append(handIn.Files, file), append(ofFile, one)
		}
	}
	handIn.Notes = append(handIn.Notes, undoReuploads(handIn.Files, ofFile)...)
	for i, file := range handIn.Files {
		if handIn.Attachment == "" || file.Unusable == "" && ofFile[i].attachment != "" {
			handIn.Attachment = ofFile[i].attachment
		}
	}
	return handIn
}

func canNameFile(name string) bool { return name != "" && name != "." && name != ".." }
