package runner

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"gradestream/internal/language"
	"gradestream/internal/sandbox"
)

// toolData is what build tools and libraries read beside their own code.
var toolData = sync.OnceValue(func() (paths []string) {
	for _, pattern := range []string{
		"/etc/fonts", "/etc/matplotlibrc", "/usr/share/fonts", "/usr/share/fontconfig", "/usr/share/matplotlib",
		"/usr/share/awk", "/usr/share/cmake*", "/usr/share/java", "/usr/share/perl*", "/usr/share/python*",
	} {
		matches, _ := filepath.Glob(pattern) // The patterns are valid.
		paths = append(paths, matches...)
	}
	return paths
})

// WorkDir makes a folder for a Job's Dir. Its parent is private too, and holds the job's HOME and TMPDIR.
func (r *Runner) WorkDir() (path string, remove func(), err error) {
	parent, remove, err := r.Folder("work")
	if err != nil {
		return "", nil, err
	}
	path = filepath.Join(parent, "work")
	if err := os.Mkdir(path, 0o700); err != nil {
		remove()
		return "", nil, err
	}
	return path, remove, nil
}

// makeWorkspace lets a job write in its WorkDir. What runtimes keep in HOME stays out of a listing of that.
func makeWorkspace(spec *sandbox.Spec, place *language.Place, job Job) error {
	parent := filepath.Dir(job.Dir)
	spec.Write, spec.Workspace, place.Tmp = []string{parent}, parent, filepath.Join(parent, "tmp")
	spec.Read = append(spec.Read, toolData()...)
	spec.Limits.Disk = sizeOf(parent) + job.Output + job.Room
	if err := os.Mkdir(place.Tmp, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// placeSources puts the program's files into a working folder, unless their names are taken. An interpreter gets
// copies, since Python follows a link to its script and would look for modules there, away from the test's files.
func (b *Build) placeSources(job Job) error {
	if b.RunsSource() || job.Workspace {
		return b.CopyTo(job.Dir, job.Unplaced)
	}
	entries, err := os.ReadDir(b.sources())
	if err != nil {
		return err
	}
	for _, entry := range entries {
		err := os.Symlink(filepath.Join(b.sources(), entry.Name()), filepath.Join(job.Dir, entry.Name()))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// CopyTo copies the build's files into a folder, but for one path and those whose names are taken.
// It follows no link, since a command of the submission's may have made them.
func (b *Build) CopyTo(folder, except string) error {
	target, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer target.Close()
	return fs.WalkDir(os.DirFS(b.sources()), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if there, err := target.Lstat(name); err == nil || name == except {
			if entry.IsDir() && (there == nil || !there.IsDir()) {
				return fs.SkipDir
			}
			return nil
		}
		return copyEntry(filepath.Join(b.sources(), name), entry, target, name)
	})
}

func copyEntry(from string, entry fs.DirEntry, target *os.Root, name string) error {
	switch entry.Type() {
	case fs.ModeDir:
		return target.Mkdir(name, 0o700)
	case fs.ModeSymlink:
		link, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return target.Symlink(link, name)
	case 0:
		return copyFile(from, target, name)
	}
	return nil
}

// copyFile keeps the time of the last change, by which make knows what is built.
func copyFile(from string, target *os.Root, name string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	file, err := target.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Close(), target.Chtimes(name, info.ModTime(), info.ModTime()))
}

// unlock gives the owner back the use of everything in a folder, which a program may have taken away.
func unlock(folder string) {
	_ = filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // The rest can still be unlocked.
		}
		if info, err := entry.Info(); err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		} else if err == nil && entry.Type().IsRegular() {
			_ = os.Chmod(name, info.Mode().Perm()|0o600)
		}
		return nil
	})
}

func removeAll(folder string) {
	if os.RemoveAll(folder) != nil {
		unlock(folder)
		_ = os.RemoveAll(folder)
	}
}

// withoutFolder drops a working folder, whose name differs from run to run, from the paths in a program's text.
func withoutFolder(output []byte, folder string) []byte {
	if folder == "" {
		return output
	}
	return bytes.ReplaceAll(output, []byte(folder+"/"), nil)
}
