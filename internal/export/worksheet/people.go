package worksheet

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// roster finds people among a file's rows.
type roster struct {
	*layout
	byID map[string]*row
	// byName goes by the person's name, and byOther by any other cell, such as a group, a login or an address.
	byName, byOther map[string][]*row
}

func newRoster(l *layout) *roster {
	r := &roster{layout: l, byID: map[string]*row{}, byName: map[string][]*row{}, byOther: map[string][]*row{}}
	add := func(index map[string][]*row, key string, person *row) {
		if rows := index[key]; key != "" && (rows == nil || rows[len(rows)-1] != person) {
			index[key] = append(rows, person)
		}
	}
	for _, person := range l.people {
		r.byID[l.idOf(person)] = person
		add(r.byName, keyOf(l.nameOf(person)), person)
		// Canvas runs the words of a name together in the names of files.
		add(r.byName, squashed(l.nameOf(person)), person)
		for column := range min(l.grade, len(person.cells)) {
			if !slices.Contains(l.names, column) && (!l.isMoodle || column != l.id) {
				mailbox, _, _ := strings.Cut(person.at(column), "@")
				add(r.byOther, inOrder(person.at(column)), person)
				add(r.byOther, inOrder(mailbox), person)
			}
		}
	}
	return r
}

// wordsOf splits a name, and leaves out its letter case, accents and punctuation.
func wordsOf(name string) []string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) && r < 0x370 || strings.ContainsRune("'’", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(name))
	return strings.FieldsFunc(plain, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
}

// keyOf is the same for a name's words in any order.
func keyOf(name string) string { return strings.Join(slices.Sorted(slices.Values(wordsOf(name))), " ") }

// inOrder keeps Lab 1 Team 2 from Lab 2 Team 1.
func inOrder(name string) string { return strings.Join(wordsOf(name), " ") }

func squashed(name string) string { return strings.Join(wordsOf(name), "") }

// match is the rows that a grade belongs in: one, or those of a team.
type match struct {
	rows []*row
	byID bool
	// doubt says why there is no row, or why the one found may be wrong.
	doubt string
}

func (r *roster) find(grade *Grade) match {
	named, others := lookUp(r.byName, keyOf, grade.Name), lookUp(r.byOther, inOrder, grade.Name)
	var numbered *row
	for _, id := range grade.IDs {
		numbered = cmp.Or(r.byID[id], numbered)
	}
	switch {
	case numbered != nil && (r.isCanvas || slices.Contains(named, numbered)):
		return match{rows: []*row{numbered}, byID: true}
	case r.isCanvas && named != nil && grade.IsFromCanvas:
		// Canvas gives a person one id for good.
		return match{doubt: fmt.Sprintf("line %d has the name, and another id", named[0].line)}
	case r.isMoodle && named == nil && others != nil:
		// A team's id is its group's, and may be some participant's number too.
		return match{rows: others}
	case numbered != nil && named != nil:
		return match{doubt: fmt.Sprintf("line %d has the id, and line %d the name", numbered.line, named[0].line)}
	case numbered != nil:
		return match{rows: []*row{numbered}, byID: true, doubt: r.otherName(numbered, grade.Name)}
	case len(named) == 1:
		return match{rows: named}
	case named == nil && len(others) == 1:
		return match{rows: others}
	case len(named)+len(others) > 1:
		return match{doubt: "several rows have that name"}
	}
	return match{}
}

// lookUp also tries a name without its extension, since a lone file is named whole.
func lookUp(index map[string][]*row, key func(string) string, name string) []*row {
	if rows := index[key(name)]; rows != nil {
		return rows
	}
	return index[key(strings.TrimSuffix(name, path.Ext(name)))]
}

// otherName is empty if a row's name is like the given one.
func (r *roster) otherName(person *row, name string) string {
	theirs := wordsOf(r.nameOf(person) + " " + person.at(r.id))
	if slices.ContainsFunc(wordsOf(name), func(word string) bool { return slices.Contains(theirs, word) }) {
		return ""
	}
	return fmt.Sprintf("line %d has the same id, and the name %s", person.line, r.nameOf(person))
}
