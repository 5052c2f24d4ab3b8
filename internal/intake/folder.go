package intake

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxFiles bounds one folder or zip.
const maxFiles = 1_000_000

// isLitter reports whether a name is one that systems and tools leave in folders.
func isLitter(name string) bool {
	litter := []string{"__MACOSX", ".DS_Store", ".git", ".gitkeep", ".gitignore", "Thumbs.db", "desktop.ini", "__pycache__"}
	return slices.Contains(litter, name) || strings.HasPrefix(name, "._")
}

// walkFolder lists the files below a folder in order of their names. Links that leave it are unusable.
func walkFolder(folder string) ([]File, error) {
	root, err := filepath.EvalSymlinks(folder)
	if err == nil {
		root, err = filepath.Abs(root)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder, bareCause(err))
	}
	w := walker{origin: folder, root: root}
	err = w.walk(root, "", []string{root})
	return w.files, err
}

type walker struct {
	origin, root string
	files        []File
}

// walk lists the real folder dir as prefix. above holds the real folders that lead to it, to notice loops.
func (w *walker) walk(dir, prefix string, above []string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(w.origin, prefix), bareCause(err))
	}
	for _, entry := range entries {
		if isLitter(entry.Name()) {
			continue
		}
		if len(w.files) >= maxFiles {
			return fmt.Errorf("%s: holds more files than the limit of %d", w.origin, maxFiles)
		}
		name, target, mode := path.Join(prefix, entry.Name()), filepath.Join(dir, entry.Name()), entry.Type()
		file := File{Path: cleanName(name), Origin: filepath.Join(w.origin, name)}
		if mode&fs.ModeSymlink != 0 {
			target, mode, file.Unusable = w.follow(target, above)
		}
		switch {
		case file.Unusable != "":
		case mode.IsDir():
			if err := w.walk(target, name, append(above, target)); err != nil {
				return err
			}
			continue
		case !mode.IsRegular():
			file.Unusable = "not a plain file"
		default:
			file.Open = func() (io.ReadCloser, error) { return os.Open(target) }
		}
		w.files = append(w.files, file)
	}
	return nil
}

func (w *walker) follow(link string, above []string) (target string, mode fs.FileMode, unusable string) {
	target, err := filepath.EvalSymlinks(link)
	if err != nil {
		return "", 0, "a link that leads nowhere"
	}
	if inside, err := filepath.Rel(w.root, target); err != nil || !filepath.IsLocal(inside) {
		return "", 0, "a link that leaves " + w.origin
	}
	info, err := os.Stat(target)
	if err != nil || slices.Contains(above, target) {
		return "", 0, "a link that leads in a circle"
	}
	return target, info.Mode(), ""
}
