package blob

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
)

func TestSpoolKeepsEachContentOnceAndLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	spool, err := NewSpool()
	if err != nil {
		t.Fatal(err)
	}
	long := strings.Repeat("0123456", 50_000)
	contents := []string{"one", long, "", "one", long, "two"}
	for i, content := range contents {
		var ref Ref
		if i%2 == 0 {
			ref, err = spool.Add([]byte(content))
		} else {
			ref, err = spool.AddFrom(strings.NewReader(content))
		}
		if err != nil || ref != Of([]byte(content)) {
			t.Fatalf("adding %.10q: %v, %v", content, ref, err)
		}
	}
	for _, content := range contents {
		if got, err := Read(t.Context(), spool, Of([]byte(content))); err != nil || string(got) != content {
			t.Errorf("reading %.10q: %.10q, %v", content, got, err)
		}
	}
	if want := int64(len("one" + long + "two")); spool.size+int64(spool.heldSize) != want {
		t.Errorf("the spool holds %d bytes, want %d", spool.size+int64(spool.heldSize), want)
	}
	if _, err := spool.Open(t.Context(), Of([]byte("absent"))); err == nil {
		t.Error("opened a blob that was never added")
	}
	spool.Close()
	if left, err := os.ReadDir(folder); len(left) > 0 || err != nil {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestJoinReadsPartsUpToTheFirstFailure(t *testing.T) {
	parts, lost := []string{"ab", "", "c"}, errors.New("lost")
	open := func(i int) (io.Reader, error) {
		if i == len(parts) {
			return nil, lost
		}
		return iotest.DataErrReader(strings.NewReader(parts[i])), nil
	}
	for count, wantErr := range map[int]error{3: nil, 4: lost} {
		if got, err := io.ReadAll(Join(count, open)); string(got) != "abc" || !errors.Is(err, wantErr) {
			t.Errorf("%d parts: got %q, %v", count, got, err)
		}
	}
}
