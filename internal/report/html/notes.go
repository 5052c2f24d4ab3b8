package html

import (
	"slices"

	"gradestream/internal/grading"
	"gradestream/internal/report"
)

const (
	// maxNotesPerTest is how many failures of one dataset are listed, beside its shortest.
	maxNotesPerTest = 10
	// sharedBudget is room for inputs and answers. All rows gain by them, so no row is charged.
	sharedBudget = 1_000_000
)

// failureNotes decides which failures the page explains, and keeps count of the page's size.
type failureNotes struct {
	texts   []string
	indexes map[string]int
	// spent is the size of the page's data, and shared its part within sharedBudget.
	spent, shared int
	// leftOut counts the failed cases of which something is missing.
	leftOut int

	// collected holds the current submission's failures, by dataset; unlisted counts its other failed cases.
	collected [][]report.CaseRange
	unlisted  int
}

func newFailureNotes() failureNotes {
	return failureNotes{texts: []string{""}, indexes: map[string]int{}}
}

func (n *failureNotes) forget() { n.collected, n.unlisted = nil, 0 }

func (n *failureNotes) collect(next *report.CaseRange) {
	if next.Verdict.Passed() || next.Verdict == grading.Pending || next.Verdict == grading.Skipped {
		return
	}
	var test *[]report.CaseRange
	if len(n.collected) > 0 {
		test = &n.collected[len(n.collected)-1]
	}
	switch {
	// One note explains a failed build for all tests.
	case test != nil && next.Verdict == grading.CE:
	case test != nil && (*test)[0].Dataset == next.Dataset:
		last := &(*test)[len(*test)-1]
		switch {
		case last.Absorb(next):
		case len(*test) <= maxNotesPerTest:
			*test = append(*test, *next)
		case next.Verdict != grading.PE && next.Input != "" && len(next.Input) < len(last.Input):
			n.unlisted += last.Cases
			*last = *next
		default:
			n.unlisted += next.Cases
		}
	case len(n.collected) < maxColumns:
		n.collected = append(n.collected, []report.CaseRange{*next})
	default:
		n.unlisted += next.Cases
	}
}

// draft is a note that may not fit, or may fit only without its example.
type draft struct {
	*report.CaseRange
	note          pageNote
	listed, whole bool
}

// write spends about allowance bytes on the collected failures: on the whole of the
// first, then on the messages of the others, and then on their examples.
func (n *failureNotes) write(s *report.Summary, allowance int, verdictIndex func(grading.Verdict) int) []pageNote {
	drafts := n.drafts(s, verdictIndex)
	if len(drafts) > 0 {
		// The first failure matters most, so it may borrow from later rows.
		room := min(2*allowance, pageBudget-n.spent)
		left := n.addExample(&drafts[0], n.addMessage(&drafts[0], room))
		allowance -= room - left
	}
	for i := range drafts {
		allowance = n.addMessage(&drafts[i], allowance)
	}
	var notes []pageNote
	for i := range drafts {
		d := &drafts[i]
		allowance = n.addExample(d, allowance)
		if d.listed {
			notes = append(notes, d.note)
		}
		if !d.whole {
			n.leftOut += d.Cases
		}
	}
	n.leftOut += n.unlisted
	return notes
}

func (n *failureNotes) drafts(s *report.Summary, verdictIndex func(grading.Verdict) int) []draft {
	var drafts []draft
	for _, failures := range n.collected {
		test := slices.IndexFunc(s.Datasets, func(o report.DatasetSummary) bool { return o.Name == failures[0].Dataset })
		for i := range failures {
			f := &failures[i]
			d := draft{CaseRange: f, note: pageNote{noteTest: test, noteFirstCase: f.Case, noteCases: f.Cases, noteVerdict: verdictIndex(f.Verdict), noteFields - 1: 0}}
			if f.HasExample() {
				d.note[noteGot] = textLeftOut
			}
			drafts = append(drafts, d)
		}
	}
	return drafts
}

// addMessage lists a note if it fits in room, and returns the room that is left.
func (n *failureNotes) addMessage(d *draft, room int) int {
	// The indexes that it will hold are longer than its zeros.
	const indexesSize = 16
	if d.listed || room <= 0 {
		return room
	}
	size := jsonSize(&d.note) + indexesSize
	cost := size + n.cost(&d.Message)
	if cost > room {
		return room
	}
	n.spent += size
	d.note[noteMessage], d.listed, d.whole = n.intern(&d.Message), true, !d.HasExample()
	return room - cost
}

// addExample completes a listed note if that fits in room, and returns the room that is left.
func (n *failureNotes) addExample(d *draft, room int) int {
	if !d.listed || d.whole {
		return room
	}
	var input *string
	if d.Input != "" {
		input = &d.Input
	}
	place, placeSize := placeOf(&d.Detail), 0
	if place != nil {
		placeSize = jsonSize(&place)
	}
	own, shared := n.cost(d.Got)+placeSize, n.cost(input)+n.cost(d.Expected)
	if n.shared+shared > sharedBudget {
		own, shared = own+shared, 0
	}
	if own > max(room, 0) || n.spent+own+shared > pageBudget {
		return room
	}
	n.shared, n.spent = n.shared+shared, n.spent+placeSize
	d.note = append(d.note, place...)
	d.note[noteInput], d.note[noteExpected], d.note[noteGot], d.whole = n.intern(input), n.intern(d.Expected), n.intern(d.Got), true
	return room - own
}

// cost is what a text would add to the page.
func (n *failureNotes) cost(text *string) int {
	if text == nil || n.indexes[*text] > 0 {
		return 0
	}
	return jsonSize(new(pageText(*text)))
}

// intern puts a text on the page, once, and returns its index.
func (n *failureNotes) intern(text *string) int {
	if text == nil {
		return 0
	}
	if cost := n.cost(text); cost > 0 {
		n.spent += cost
		n.indexes[*text], n.texts = len(n.texts), append(n.texts, pageText(*text))
	}
	return n.indexes[*text]
}
