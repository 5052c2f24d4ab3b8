package e2e

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

// fields is a line of JSONL with whatever fields it has, so that none of an old release's is overlooked.
type fields map[string]json.RawMessage

// measuredFields differ from run to run, or from machine to machine.
var measuredFields = []string{"cpu_ms", "wall_ms", "memory_kib", "memory_limit_kib", "toolchain"}

// wantOldFields checks that each record has the fields and values of an old release's. It may have more fields.
func wantOldFields(t *testing.T, got, old string) {
	t.Helper()
	compareRecords(t, got, old, nil)
}

// wantOldOutcomes is wantOldFields for records of separate runs, whose measurements differ.
func wantOldOutcomes(t *testing.T, got, old string) {
	t.Helper()
	compareRecords(t, got, old, measuredFields)
}

func compareRecords(t *testing.T, got, old string, varying []string) {
	t.Helper()
	gotRecords, oldRecords := testkit.JSONLines[fields](t, got), testkit.JSONLines[fields](t, old)
	if len(oldRecords) == 0 || len(gotRecords) != len(oldRecords) {
		t.Fatalf("got %d records, want %d:\n%.2000s", len(gotRecords), len(oldRecords), got)
	}
	for i, oldRecord := range oldRecords {
		for name, want := range oldRecord {
			value, present := gotRecords[i][name]
			if !present {
				t.Errorf("batch %s, record %d: %s is missing", oldRecord["batch"], i+1, name)
			} else if !slices.Contains(varying, name) && !bytes.Equal(value, want) {
				t.Errorf("batch %s, record %d: %s is %s, want %s", oldRecord["batch"], i+1, name, value, want)
			}
		}
	}
}

// wantOldColumns checks that each row starts with an old release's cells. More columns may follow.
func wantOldColumns(t *testing.T, got, old string) {
	t.Helper()
	gotRows, err := csv.NewReader(strings.NewReader(got)).ReadAll()
	succeeds(t, err)
	oldRows, err := csv.NewReader(strings.NewReader(old)).ReadAll()
	succeeds(t, err)
	if len(oldRows) == 0 || len(gotRows) != len(oldRows) {
		t.Fatalf("got %d rows, want %d:\n%.2000s", len(gotRows), len(oldRows), got)
	}
	for i, want := range oldRows {
		row := gotRows[i]
		if len(row) < len(want) || !slices.Equal(row[:len(want)], want) {
			t.Errorf("row %d is %q, want it to start with %q", i+1, row, want)
		}
	}
}

// judgedCase names a record within its batch.
type judgedCase struct {
	Submission, Dataset string
	Case                int
}

// wantResultsKept checks that what was judged before is still there, down to its measurements.
func wantResultsKept(t *testing.T, got, before string) {
	t.Helper()
	lines := map[judgedCase]string{}
	for line := range strings.Lines(got) {
		lines[testkit.JSONLines[judgedCase](t, line)[0]] = line
	}
	for line := range strings.Lines(before) {
		old := testkit.JSONLines[record](t, line)[0]
		if old.Verdict != "PENDING" {
			wantOldFields(t, lines[judgedCase{old.Submission, old.Dataset, old.Case}], line)
		}
	}
}
