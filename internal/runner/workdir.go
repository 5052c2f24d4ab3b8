package runner

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// placeSources puts the program's files into a working folder, unless their names are taken. An interpreter gets
// copies, since Python follows a link to its script and would look for modules there, away from the test's files.
func (b *Build) placeSources(folder string) error {
	entries, err := os.ReadDir(b.sources())
	if err != nil {
		return err
	}
	place := os.Symlink
	if b.RunsSource() {
		place = copyNew
	}
	for _, entry := range entries {
		err := place(filepath.Join(b.sources(), entry.Name()), filepath.Join(folder, entry.Name()))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// copyNew copies a file or a folder to a name that must be free.
func copyNew(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if !info.IsDir() {
		_, err := writeFile(to, source)
		return err
	}
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	return os.CopyFS(to, os.DirFS(from))
}

// withoutFolder drops a working folder, whose name differs from run to run, from the paths in a program's text.
func withoutFolder(output []byte, folder string) []byte {
	if folder == "" {
		return output
	}
	return bytes.ReplaceAll(output, []byte(folder+"/"), nil)
}
