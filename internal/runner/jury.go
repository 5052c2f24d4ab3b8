package runner

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"gradestream/internal/language"
)

// EntryPoint names the class or the file that is started.
func (b *Build) EntryPoint() string { return cmp.Or(b.place.Class, b.place.Main) }

// placeData puts a validator's data files beside what was compiled. Other judges build in the
// source's folder, so a validator may look for them by the path of its own program.
func (b *Build) placeData(files []language.File) error {
	out, err := os.OpenRoot(b.place.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	for _, file := range files {
		if _, err := out.Lstat(file.Path); !file.AsIs || !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := errors.Join(out.MkdirAll(filepath.Dir(file.Path), 0o700), out.WriteFile(file.Path, file.Content, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// makeExecutable readies all that a build script left. It follows no link.
func makeExecutable(out *os.Root) error {
	return fs.WalkDir(out.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		return out.Chmod(name, 0o700)
	})
}

// commandFromAfar starts the program in a working folder that holds none of its files.
func (b *Build) commandFromAfar(place *language.Place) (language.Command, error) {
	if b.Definition == language.Script() {
		return b.Command([]string{"{tool}", "-c", `exec "$0/run" "$@"`, "{out}"}, place)
	}
	place.Main = filepath.Join(b.sources(), place.Main)
	return b.Command(b.Definition.Run, place)
}
