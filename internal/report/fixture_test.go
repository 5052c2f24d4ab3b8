package report

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gradestream/internal/report/reporttest"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	if *update {
		must(t, os.WriteFile(path, []byte(got), 0o600))
	}
	want, err := os.ReadFile(path)
	must(t, err)
	equal(t, got, string(want))
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func render(t *testing.T, f *reporttest.Batch, opts Options) string {
	t.Helper()
	var out strings.Builder
	f.Write(t, New(&out, "hw", &f.Manifest, opts))
	return out.String()
}
