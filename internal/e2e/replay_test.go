package e2e

import (
	"slices"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

func TestReplayPrintsTheOriginalBytesWithoutTheFiles(t *testing.T) {
	d := pokerDataset(3000, 20)
	for _, format := range []string{"text", "jsonl", "csv"} {
		t.Run(format, func(t *testing.T) {
			site := newSite(t)
			input, answer := site.Write("in/a.in", d.input), site.Write("in/ana.out", strings.Replace(d.answer, "No", "Yes", 3))
			solved := site.Output("solve", poker, input, "--batch", "solved", "--format", format)
			graded := site.Output("grade", poker, answer, "--data", input, "--batch", "graded", "--format", format)
			if solved == "" || graded == "" {
				t.Fatal("a command printed nothing")
			}
			site.Remove("in")
			testkit.SameText(t, site.Output("replay", "solved", "--format", format), solved)
			testkit.SameText(t, site.Output("replay", "graded", "--format", format), graded)
		})
	}
}

func TestRepeatingABatchAddsNoResult(t *testing.T) {
	site := newSite(t)
	d := rollingDataset(2000)
	args := []string{"solve", rolling, site.Write("a.in", d.input), "--batch", "hw"}
	site.Output(args...)
	stream := site.Output("replay", "--all")
	if records := strings.Count(stream, "\n"); records != 2000 {
		t.Fatalf("the stream holds %d records", records)
	}
	testkit.SameText(t, site.Output(args...), d.answer)
	site.Write("a.in", rollingSample.input)
	site.Submit(args...).Exits(2).Says("hw")
	testkit.SameText(t, site.Output("replay", "--all"), stream)
}

func TestReplayAllSaysWhyItIsNotClean(t *testing.T) {
	site := newSite(t)
	site.Submit("solve", poker).Stdin("1\n0 1 1 1 1\n").Exits(3)
	site.Output("grade", poker, site.Write("ana.out", pokerSample.answer), "--data", site.Write("a.in", pokerSample.input))
	site.Submit("replay", "--all").Exits(3).Says("1 record with INVALID")
	site.Submit("replay", "--all", "--submission", "ana.out").Exits(0)
}

func TestFollowContinuesAfterACursor(t *testing.T) {
	site := newSite(t)
	site.Output("solve", rolling, site.Write("a.in", rollingDataset(2000).input))
	stream := site.Output("replay", "--all")
	lines, records := slices.Collect(strings.Lines(stream)), testkit.JSONLines[record](t, stream)
	for _, read := range []int{1, 1234, len(lines)} {
		testkit.SameText(t, site.Output("replay", "--all", "--after", records[read-1].Cursor), strings.Join(lines[read:], ""))
	}

	const read = 100
	follower := site.Submit("replay", "--all", "--after", records[read-1].Cursor, "--follow").Start()
	awaitRecords := func(count int) {
		follower.Await(&follower.Stdout, "print every record", func(text string) bool { return strings.Count(text, "\n") >= count })
	}
	awaitRecords(len(lines) - read)
	site.Submit("solve", poker).Stdin(pokerSample.input).Exits(0)
	awaitRecords(len(lines) - read + 3)
	testkit.SameText(t, strings.Join(lines[:read], "")+follower.Stdout.String(), site.Output("replay", "--all"))
}
