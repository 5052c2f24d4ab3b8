package report

import (
	"strings"
	"testing"

	"gradestream/internal/grading"
)

// diffOf takes fixtures that have one span for each submission.
func diffOf(t *testing.T, old, current *fixture, format Format) string {
	t.Helper()
	snapshot := func(f *fixture) *Snapshot {
		s := NewSnapshot("hw", &f.manifest)
		f.manifest.Tasks, f.manifest.Problems[0].Datasets[0].Slices = nil, []grading.Slice{{Cases: 6}}
		for i, result := range f.results {
			f.manifest.Tasks = append(f.manifest.Tasks, grading.Task{Parts: []grading.Part{{Submission: i}}})
			s.Add(result)
		}
		return s
	}
	var out strings.Builder
	must(t, WriteDiff(&out, snapshot(old), snapshot(current), Options{Format: format}))
	return out.String()
}

func TestDiffFollowsAStudentWhenANamesakeJoins(t *testing.T) {
	students := func(people ...[3]string) *fixture {
		f := newGrading("sum")
		for i, person := range people {
			f.add(person[0], 0, all(grading.Verdict(person[2]), "")).manifest.Submissions[i].ID = person[1]
		}
		return f
	}
	old := students([3]string{"Ana", "2", "AC"}, [3]string{"Bo", "3", "WA"}, [3]string{"gone.c", "", "AC"})
	current := students([3]string{"Ana (1)", "1", "WA"}, [3]string{"Ana (2)", "2", "AC"}, [3]string{"Bo", "9", "WA"}, [3]string{"new.c", "", "AC"})
	_, rows, _ := strings.Cut(strings.ReplaceAll(diffOf(t, old, current, CSV), "\r", ""), "\n")
	equal(t, rows, "Ana (1),sum,,WA,,0,,6,\nnew.c,sum,,AC,,6,,6,\ngone.c,sum,AC,,6,,6,,\n")
}

func TestDiffNamesAToolchainThatWasMissing(t *testing.T) {
	program := func(span grading.Span) *fixture {
		f := newGrading("sum").add("a.c", 0, span)
		f.manifest.Submissions[0].Program = &grading.Program{Language: "c"}
		return f
	}
	judged := acceptedBut()
	judged.Language, judged.Toolchain = "c", "gcc 12"
	missing, present, waiting := program(all(grading.JE, "install gcc")), program(judged), program(all(grading.Pending, ""))
	for want, got := range map[string]string{
		"toolchain for c: none -> gcc 12": diffOf(t, missing, present, Text),
		"toolchain for c: gcc 12 -> none": diffOf(t, present, missing, Text),
		"the same data":                   diffOf(t, waiting, present, Text),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}
