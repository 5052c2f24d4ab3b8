package e2e

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

// Each zip in testdata/stores is an embedded store that a release wrote, beside the
// JSONL that its batches printed. It stands for stores that exist: never change one.
func TestReleasedStoresReplayAndRejudge(t *testing.T) {
	site := programSite(t, "gcc", "python3")
	released, err := zip.OpenReader("testdata/stores/format-1.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer released.Close()
	if err := os.CopyFS(site.Dir, released); err != nil {
		t.Fatal(err)
	}
	site.Setenv("GRADESTREAM_STORE", filepath.Join(site.Dir, "store"))
	printed, _ := fs.Glob(released, "*.jsonl")
	if len(printed) < 7 {
		t.Fatalf("the fixture holds only %v", printed)
	}
	for _, name := range printed {
		want, err := fs.ReadFile(released, name)
		if err != nil {
			t.Fatal(err)
		}
		batch := strings.TrimSuffix(name, ".jsonl")
		testkit.SameText(t, site.Output("replay", batch, "--format", "jsonl"), string(want))
		// This reads every stored input, answer, source and validator.
		if batch != "solved" {
			site.Output("rejudge", batch, "--batch", batch+"-again", "--time-limit", "20s")
			expectChanges(t, site, batch, batch+"-again")
		}
	}
}
