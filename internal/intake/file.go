package intake

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"gradestream/internal/blob"
)

// File is one file that a user handed in.
type File struct {
	// Path is relative to what holds the file, with forward slashes.
	Path string
	// Origin names the file in messages.
	Origin string
	Open   func() (io.ReadCloser, error)
	// Unusable, when set, says why the file cannot be read.
	Unusable string
	// LeadsOutside is set for a link to something outside its folder or zip. It is unusable.
	LeadsOutside bool

	// place is the path within a folder or zip, as stored; target is where the content is, past any links.
	place, target string
	// size is known for a file in an archive.
	size int64
	provenance
}

// Read hands the file's content to use. An error names the file.
func (f File) Read(use func(io.Reader) error) error {
	if f.Unusable != "" {
		return fmt.Errorf("%s: %s", f.Origin, f.Unusable)
	}
	r, err := f.Open()
	if err == nil {
		defer r.Close()
		err = use(r)
	}
	if err == nil || errors.Is(err, blob.ErrSpool) {
		return err
	}
	return fmt.Errorf("%s: %w", f.Origin, bareCause(err))
}

// bareCause drops the operation and path, which the caller words better.
func bareCause(err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}

// Ext is the file's extension in lower case, with its dot.
func (f File) Ext() string { return strings.ToLower(path.Ext(f.Path)) }

// Stem is a path without its extension.
func Stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// InMemory is a file that has no other existence.
func InMemory(name string, content []byte) File {
	return File{Path: name, Origin: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }}
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// Datasets lists the dataset files that paths name, each with a Path that tells it
// from the others. With folders set, a folder stands for the .in files below it.
func Datasets(paths []string, folders bool) ([]File, error) {
	var files []File
	for _, name := range paths {
		if !folders || !isFolder(name) {
			files = append(files, Given(name))
			continue
		}
		tree, err := openFolder(name, Env{})
		if err != nil {
			return nil, err
		}
		inside := slices.DeleteFunc(tree.Files, func(f File) bool { return f.Ext() != ".in" })
		if len(inside) == 0 {
			return nil, fmt.Errorf("%s: expected a dataset file, found a folder with no .in file", name)
		}
		files = append(files, inside...)
	}
	origins := make([]string, len(files))
	for i, file := range files {
		origins[i] = file.Origin
	}
	for i, name := range shortestNames(origins) {
		files[i].Path = name
	}
	return files, nil
}
