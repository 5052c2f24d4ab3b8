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

// The zips in testdata/stores stand for stores that exist: never change one.
func TestReleasedStoresReplayAndRejudge(t *testing.T) {
	t.Parallel()
	for _, build := range builds {
		t.Run(build.name, func(t *testing.T) { replayAndRejudgeReleasedStore(t, build.site(t)) })
	}
}

func replayAndRejudgeReleasedStore(t *testing.T, site *testkit.Site) {
	t.Helper()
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
		wantOldFields(t, site.Output("replay", batch, "--format", "jsonl"), string(want))
		// This reads every stored input, answer, source and validator.
		if batch != "solved" {
			site.Output("rejudge", batch, "--batch", batch+"-again", "--time-limit", "20s")
			expectChanges(t, site, batch, batch+"-again")
		}
	}
}
