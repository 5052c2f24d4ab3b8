package testkit

import (
	"archive/zip"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Files are contents by path. A path that ends in a slash is an empty folder, and a content of "-> TARGET" a link.
type Files map[string]string

// With returns the files with others added or replaced.
func (f Files) With(others Files) Files {
	all := maps.Clone(f)
	maps.Copy(all, others)
	return all
}

// Write creates the files below a folder.
func (f Files) Write(tb testing.TB, folder string) {
	tb.Helper()
	for name, content := range f {
		path := filepath.Join(folder, name)
		must(tb, os.MkdirAll(filepath.Dir(path), 0o700))
		switch target, isLink := strings.CutPrefix(content, "-> "); {
		case strings.HasSuffix(name, "/"):
			must(tb, os.MkdirAll(path, 0o700))
		case isLink:
			if err := os.Symlink(target, path); err != nil {
				tb.Skipf("this test needs links: %v", err)
			}
		default:
			must(tb, os.WriteFile(path, []byte(content), 0o600))
		}
	}
}

// Zip packs the files. As on macOS and Windows, nothing says how their names are encoded.
func (f Files) Zip(tb testing.TB) string {
	tb.Helper()
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, NonUTF8: true}
		content, isLink := strings.CutPrefix(f[name], "-> ")
		if isLink {
			header.SetMode(fs.ModeSymlink | 0o777)
		}
		entry, err := archive.CreateHeader(header)
		must(tb, err)
		_, err = io.WriteString(entry, content)
		must(tb, err)
	}
	must(tb, archive.Close())
	return packed.String()
}
