package intake

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// folder is a volume on disk.
type folder struct {
	origin, root string
	// contest, if set, is the folder around a package, whose files the package may link to.
	contest string
}

// contestAround gives a package's parent if that says that it is a contest. Its problems often share a header.
func contestAround(root string) string {
	for _, settings := range []string{"contest.yaml", "problems.yaml"} {
		if _, err := os.Stat(filepath.Join(filepath.Dir(root), settings)); err == nil {
			return filepath.Dir(root)
		}
	}
	return ""
}

// mayLinkTo leaves out hidden files, where a contest keeps its passwords and its Git settings.
func (f folder) mayLinkTo(end string) bool {
	inside, err := filepath.Rel(f.contest, end)
	if f.contest == "" || err != nil || !filepath.IsLocal(inside) || strings.Contains("/"+filepath.ToSlash(inside), "/.") {
		return false
	}
	info, err := os.Stat(end)
	return err == nil && info.Mode().IsRegular()
}

func openFolder(name string, env Env) (*Tree, error) {
	root, err := filepath.Abs(name)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, bareCause(err))
	}
	within := folder{origin: name, root: root}
	if !env.prune {
		within.contest = contestAround(root)
	}
	w := walker{Tree: &Tree{Origin: name, Name: cleanName(filepath.Base(namedFolder(name)))}, volume: within, links: newLinks(), prune: env.prune}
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
	if err != nil || !filepath.IsLocal(target) && !f.mayLinkTo(end) {
		return "", 0, linkLeaves(f.origin)
	}
	info, err := os.Stat(end)
	if err != nil {
		return "", 0, errBrokenLink
	}
	return filepath.ToSlash(target), info.Mode(), nil
}

func (f folder) open(file string) (io.ReadCloser, error) { return os.Open(filepath.Join(f.root, file)) }
