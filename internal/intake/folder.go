package intake

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// folder is a volume on disk.
type folder struct{ origin, root string }

func openFolder(name string, env Env) (*Tree, error) {
	root, err := filepath.Abs(name)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, bareCause(err))
	}
	w := walker{Tree: &Tree{Origin: name, Name: cleanName(filepath.Base(namedFolder(name)))}, volume: folder{name, root}, links: newLinks(), prune: env.prune}
	if err := w.walk(".", "", []string{"."}); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return w.Tree, nil
}

// namedFolder gives "." and ".." their real names.
func namedFolder(folder string) string {
	if base := filepath.Base(folder); base == "." || base == ".." {
		if absolute, err := filepath.Abs(folder); err == nil {
			return absolute
		}
	}
	return folder
}

func (f folder) list(dir string) ([]entry, error) {
	found, err := os.ReadDir(filepath.Join(f.root, dir))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, bareCause(err))
	}
	entries := make([]entry, len(found))
	for i, one := range found {
		entries[i] = entry{name: one.Name(), mode: one.Type()}
	}
	return entries, nil
}

func (f folder) follow(link string) (target string, mode fs.FileMode, err error) {
	link = filepath.Join(f.root, link)
	end, err := filepath.EvalSymlinks(link)
	if err != nil {
		return "", 0, errBrokenLink
	}
	target, err = filepath.Rel(f.root, end)
	if err != nil || !filepath.IsLocal(target) {
		return "", 0, linkLeaves(f.origin)
	}
	info, err := os.Stat(end)
	if err != nil {
		return "", 0, errBrokenLink
	}
	return filepath.ToSlash(target), info.Mode(), nil
}

func (f folder) open(file string) (io.ReadCloser, error) { return os.Open(filepath.Join(f.root, file)) }
