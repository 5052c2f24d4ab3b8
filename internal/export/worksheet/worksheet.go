// Package worksheet fills grades into a file that was downloaded from a course system:
// Moodle's grading worksheet or Canvas's gradebook. Every other byte of the file stays as it is.
package worksheet

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gradestream/internal/score"
)

// Grade is one person's, or one team's.
type Grade struct {
	Name string
	IDs  []string
	// IsFromCanvas says that the ids are Canvas's.
	IsFromCanvas bool
	score.Mark
}

// Request says what to fill.
type Request struct {
	// File is the downloaded file's content.
	File   []byte
	Grades []Grade
	// Column is the title of the column. Where it is empty and Canvas has several, one of LikelyTitles decides.
	Column       string
	LikelyTitles []string
}

// Filled is the file with its grades, and all that its teacher should know of them.
type Filled struct {
	File []byte
	// Column is the title of the one that was filled, and Max the grade that full points give. It is empty if the file has none.
	Column, Max string
	Rows        int
	// NotInFile names those with a grade and no row, and NotGraded those with a row and no hand-in.
	NotInFile, NotGraded []string
	// ByName lists those who were not found by an id, Doubtful those whose id has another name,
	// Replaced those who had another grade, and Excused those whom Canvas excuses.
	ByName, Doubtful, Replaced, Excused []string
}

// Fill enters the grades, scaled to the file's maximum. The row of a grade that is not known stays as it is.
func Fill(req Request) (*Filled, error) {
	t, err := readTable(req.File)
	if err != nil {
		return nil, err
	}
	l, err := t.readLayout(req.Column, req.LikelyTitles)
	if err != nil {
		return nil, err
	}
	filled := &Filled{Column: t.rows[0].at(l.grade), Max: l.max}
	owners := filled.assignRows(newRoster(l), req.Grades)
	numbers, mark := map[*row]string{}, l.decimalMark(t)
	for _, person := range l.people {
		name := cmp.Or(l.nameOf(person), person.at(l.id))
		grade, old := owners[person], person.at(l.grade)
		switch {
		case grade == nil:
			filled.NotGraded = append(filled.NotGraded, name)
		case !grade.Known:
		case strings.EqualFold(old, "EX"):
			filled.Excused = append(filled.Excused, name)
		default:
			number := scaled(grade.Mark, l.max)
			numbers[person] = strings.Replace(number, ".", mark, 1)
			if old != "" && old != "-" && !isSameNumber(old, number) {
				filled.Replaced = append(filled.Replaced, fmt.Sprintf("%s (was %s)", name, old))
			}
		}
	}
	filled.Rows = len(numbers)
	filled.File, err = t.with(l.grade, numbers)
	return filled, err
}

func isSameNumber(a, b string) bool {
	x, ok := parseNumber(a)
	y, _ := parseNumber(b)
	return ok && x == y
}

// assignRows gives no row to two. An id goes before a name, and of two names neither does.
func (f *Filled) assignRows(people *roster, grades []Grade) map[*row]*Grade {
	matches, claims := make([]match, len(grades)), map[*row][]*match{}
	for i := range grades {
		matches[i] = people.find(&grades[i])
		for _, person := range matches[i].rows {
			claims[person] = append(claims[person], &matches[i])
		}
	}
	owners := map[*row]*Grade{}
	for i := range grades {
		grade, found := &grades[i], &matches[i]
		isRival := func(other *match) bool { return other != found && (other.byID || !found.byID) }
		rows := slices.DeleteFunc(slices.Clone(found.rows), func(person *row) bool { return slices.ContainsFunc(claims[person], isRival) })
		doubt := found.doubt
		if len(rows) < len(found.rows) {
			doubt = "another hand-in has the same row"
		}
		label := grade.Name
		if doubt != "" {
			label += " (" + doubt + ")"
		}
		switch {
		case len(rows) == 0:
			f.NotInFile = append(f.NotInFile, label)
		case doubt != "":
			f.Doubtful = append(f.Doubtful, label)
		case !found.byID:
			f.ByName = append(f.ByName, label)
		}
		for _, person := range rows {
			owners[person] = grade
		}
	}
	return owners
}

// scaled has two decimals. Moodle skips a grade above the maximum, and only full points reach that.
func scaled(mark score.Mark, maximum string) string {
	most, _ := parseNumber(maximum)
	if most == 0 || mark.Max == 0 {
		return strconv.FormatFloat(mark.Points, 'f', 2, 64)
	}
	hundredths := math.Round(mark.Points / mark.Max * most * 100)
	highest := math.Floor(most*100 + 1e-6)
	if percent, _ := mark.Percent(); percent < 100 {
		highest = max(highest-1, 0)
	}
	return strconv.FormatFloat(min(hundredths, highest)/100, 'f', 2, 64)
}
