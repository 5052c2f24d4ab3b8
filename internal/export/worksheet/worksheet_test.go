package worksheet

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"gradestream/internal/score"
)

func grade(name, id string, points float64) Grade {
	return Grade{Name: name, IDs: strings.Fields(id), Mark: score.Mark{Points: points, Max: 3, Known: points >= 0}}
}

var class = []Grade{grade("Ana Lee", "11", 3), grade("Bo Müller", "12", 1), grade("Cy", "13", -1)}

// In a sheet, <x> is a cell that is empty before, and x after.
var filledCell = regexp.MustCompile(`<([^>]*)>`)

func beforeAndAfter(sheet string) (before, after string) {
	return filledCell.ReplaceAllString(sheet, ""), filledCell.ReplaceAllString(sheet, "$1")
}

const moodle = `Identifier,"Full name",Status,Grade,"Maximum Grade","Feedback comments"
"Participant 12","Bo Müller","Submitted, late",<3.33>,10.00,"two
lines, and a ""quote"""
"Participant 11","Ana Lee",Submitted,<10.00>,10.00,=1+1
"Participant 13",Cy,Submitted,,10.00,
`

func TestOnlyTheGradesChange(t *testing.T) {
	for name, c := range map[string]struct {
		sheet, column string
		grades        []Grade
	}{
		"Moodle":             {sheet: moodle},
		"saved on Windows":   {sheet: "\ufeff" + strings.ReplaceAll(moodle, "\n", "\r\n") + ",,,\r\n\x1a"},
		"saved on a Mac":     {sheet: strings.ReplaceAll(moodle, "\n", "\r")},
		"Windows-1252":       {sheet: strings.ReplaceAll(moodle, "ü", "\xfc")},
		"German":             {sheet: "ID,Name,Gruppe,Bewertung,Bestwertung\nTeilnehmer/in12,Bo Müller,1,<\"33,33\">,\"100,00\"\nTeilnehmer/in11,Ana Lee,1,<\"100,00\">,\"100,00\""},
		"saved by Excel":     {sheet: "sep=;\nIdentifiant;Nom;Note;Note maximale\nParticipant 12;Bo Müller;<6,67>;20\n"},
		"Japanese, and tabs": {sheet: "ID\t氏名\t評点\t最大評点\n参加者11\tAna Lee\t<1000.00>\t1,000.00\n"},
		"blind marking":      {sheet: "Identifier,Status,Grade,Maximum grade\nParticipant 5,Submitted,<1.00>,3.00\n", grades: []Grade{grade("Participant", "5", 1)}},
		"teams": {
			sheet:  "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 1,Ana,Team B,<3.00>,3.00\nParticipant 2,Bo,Team A,<1.00>,3.00\nParticipant 3,Cy,Team A,<1.00>,3.00\n",
			grades: []Grade{grade("Team A", "1", 1), grade("Team B", "2", 3)},
		},
		"without ids": {
			sheet:  "Identifier,Full name,Email,Grade,Maximum Grade\nParticipant 1,Ana Lée,al@x.example,<3.00>,3.00\nParticipant 2,Bo,b7@x.example,<1.00>,3.00\nParticipant 3,Cy,,,3.00\nParticipant 4,Cy,,,3.00\n",
			grades: []Grade{grade("lee_ana", "", 3), grade("b7.py", "", 1), grade("Cy", "", 3)},
		},
		"an id of one and the name of another": {
			sheet: "Identifier,Full name,Grade,Maximum Grade\nParticipant 11,Bo,,3.00\nParticipant 2,Ana Lee,,3.00\n",
		},
		"teams with the same words": {
			sheet:  "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 1,Ana,Lab 1 Team 2,<3.00>,3.00\nParticipant 2,Bo,Lab 2 Team 1,,3.00\n",
			grades: []Grade{grade("Lab 1 Team 2", "7", 3)},
		},
		"a list with running numbers": {sheet: "No,Name,HW\n11,Bo Müller,<1.00>\n12,Ana Lee,<3.00>\n", column: "HW"},
		"a namesake in Canvas": {
			sheet:  "Student,ID,Section,HW (1)\n\"Lee, Ana\",99,A,\n",
			grades: []Grade{{Name: "leeana", IDs: []string{"11"}, IsFromCanvas: true, Mark: class[0].Mark}},
		},
		"nearly full": {sheet: "Identifier,Full name,Grade,Maximum Grade\nParticipant 1,A,<0.99>,1.00\n", grades: []Grade{grade("A", "1", 2.9999)}},
		"Canvas": {
			sheet:  "Student,ID,SIS User ID,Section,Quiz (1),Lab 2 (2),Current Score\n,,,,,Manual Posting,\n    Points Possible,,,,5.00,30.00,(read only)\n\"Lee, Ana\",11,12,A,4.00,<30.00>,80\nX,12,11,A,,EX,\n",
			column: "lab 2",
		},
		"Canvas, by the batch's name": {sheet: "LastName,FirstName,ID,Section,HW 1 (1),HW 2 (2)\nLee,Ana,11,A,<3.00>,\n"},
		"a list with short rows":      {sheet: "name,note,mark\nAna Lee<,,3.00>\n", column: "Mark"},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := beforeAndAfter(c.sheet)
			if c.grades == nil {
				c.grades = class
			}
			filled, err := Fill(Request{File: []byte(before), Grades: c.grades, Column: c.column, LikelyTitles: []string{"hw1"}})
			if err != nil || string(filled.File) != after {
				t.Fatalf("got %+v, %v; want %q", filled, err, after)
			}
		})
	}
}

func TestUTF16StaysUTF16(t *testing.T) {
	before, after := beforeAndAfter(moodle)
	encode := func(text string) []byte {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
		return encoded
	}
	if filled, err := Fill(Request{File: encode(before), Grades: class}); err != nil || !bytes.Equal(filled.File, encode(after)) {
		t.Errorf("got %+v, %v", filled, err)
	}
}

func TestAllThatIsUnusualIsListed(t *testing.T) {
	const sheet = "Identifier,Full name,Grade,Maximum Grade\nParticipant 11,Zoe Ng,2.00,3.00\nParticipant 2,Bo Muller,1.00,3.00\nParticipant 3,Di,,3.00\n"
	filled, err := Fill(Request{File: []byte(sheet), Grades: class})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(filled.Doubtful, filled.ByName, filled.Replaced, filled.NotInFile, filled.NotGraded)
	if want := "[Ana Lee (line 2 has the same id, and the name Zoe Ng)] [Bo Müller] [Zoe Ng (was 2.00)] [Cy] [Di]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	for sheet, want := range map[string]string{
		"PK\x03\x04":          "found a workbook",
		"Identifier,Grade\n":  "a row for each person",
		"a,b\n1,2\n\n\"3,4\n": "line 4: a quote is not closed",
		"a,b\n1,2\n":          "name the column with --column",
		"Identifier,Full name,Grade,Scale\nParticipant 1,A,,\"no, yes\"\n": "scale of words",
		"ID,Name,Bewertung,Skala\nTeilnehmer/in1,A,,\"nein, ja\"\n":        "maximum in points",
		"Student,ID,Section,A (1),B (2)\nX,1,A,,\n":                        `which to fill: "A (1)", "B (2)"`,
	} {
		if _, err := Fill(Request{File: []byte(sheet), Grades: class}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", sheet, err, want)
		}
	}
}

func TestAScaleIsRefusedInAnyLanguage(t *testing.T) {
	const sheet = "ID,Name,Bewertung,Skala\nTeilnehmer/in11,Ana Lee,,\"nein\nja\"\n"
	if _, err := Fill(Request{File: []byte(sheet), Grades: class, Column: "Bewertung"}); err == nil || !strings.Contains(err.Error(), "scale of words") {
		t.Errorf("got %v", err)
	}
}

func FuzzFillKeepsAFileWithoutGrades(f *testing.F) {
	before, _ := beforeAndAfter(moodle)
	f.Add([]byte(before), "")
	f.Add([]byte("Student;ID;A (1)\n;;5\nAna Lee;11"), "A")
	f.Fuzz(func(t *testing.T, sheet []byte, column string) {
		_, _ = Fill(Request{File: sheet, Grades: class, Column: column})
		filled, err := Fill(Request{File: sheet, Column: column})
		if err == nil && utf8.Valid(sheet) && !bytes.Equal(filled.File, sheet) {
			t.Errorf("got %q", filled.File)
		}
	})
}
