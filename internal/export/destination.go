package export

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// File is one file of an export. Its content is read when it is written.
type File struct {
	// Path is made by a namer, and so stays inside the export.
	Path    string
	Content func() ([]byte, error)
}

// ErrOccupied means that writing an export would destroy something else, or mix with it.
var ErrOccupied = errors.New("choose a new name, or remove it first")

// zipComment marks our own zips, which alone may be replaced.
const zipComment = "gradestream export"

// Write puts files in a zip, if name ends so, and otherwise in a folder.
// With replace, the folder may hold earlier versions of these very files.
func Write(name string, files []File, replace bool) error {
	if strings.EqualFold(filepath.Ext(name), ".zip") {
		return writeZip(name, files)
	}
	if err := checkFolder(name, files, replace); err != nil {
		return err
	}
	if err := os.MkdirAll(name, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(name)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range files {
		content, err := file.Content()
		if err != nil {
			return err
		}
		if err := root.MkdirAll(path.Dir(file.Path), 0o777); err != nil {
			return err
		}
		if err := root.WriteFile(file.Path, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func checkFolder(name string, files []File, replace bool) error {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is a file; %w", name, ErrOccupied)
	}
	isOurs := map[string]bool{}
	for _, file := range files {
		isOurs[file.Path] = replace
	}
	return fs.WalkDir(os.DirFS(name), ".", func(found string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (!isOurs[found] || !entry.Type().IsRegular()) {
			return fmt.Errorf("%s already holds %s; %w", name, found, ErrOccupied)
		}
		return err
	})
}

// writeZip gives the zip its name only when it is whole.
func writeZip(name string, files []File) error {
	if _, err := os.Lstat(name); err == nil && !isOurZip(name) {
		return fmt.Errorf("%s exists, and is no earlier export; %w", name, ErrOccupied)
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	partial := fmt.Sprintf("%s.%d.partial", name, os.Getpid())
	out, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(partial)
	if err := errors.Join(pack(out, files), out.Close()); err != nil {
		return err
	}
	return os.Rename(partial, name)
}

func isOurZip(name string) bool {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return false
	}
	defer archive.Close()
	return archive.Comment == zipComment
}

func pack(out io.Writer, files []File) error {
	archive, now := zip.NewWriter(out), time.Now()
	for _, file := range files {
		content, err := file.Content()
		if err != nil {
			return err
		}
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: file.Path, Method: zip.Deflate, Modified: now})
		if err != nil {
			return err
		}
		if _, err := entry.Write(content); err != nil {
			return err
		}
	}
	return errors.Join(archive.SetComment(zipComment), archive.Close())
}
