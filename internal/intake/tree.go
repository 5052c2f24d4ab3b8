package intake

import (
	"cmp"
	"errors"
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

// Tree is the content of a folder or zip.
type Tree struct {
	// Origin names the folder or zip in messages.
	Origin string
	// Name is the folder's name, or the zip's without its extension.
	Name string
	// Root is the sole folder of a zip, which the paths leave out.
	Root string
	// Files are in order of their names.
	Files []File

	// empty lists the folders that hold nothing, which may still stand for somebody.
	empty []string
	// isLoneFile is set for one compressed file, such as sum.py.gz.
	isLoneFile bool
}

// OpenTree lists a folder or an archive. An archive stays open as long as the spool.
func OpenTree(name string, env Env) (*Tree, error) {
	switch info, err := os.Stat(name); {
	case err != nil:
		// Opening it will say why.
	case info.IsDir():
		return openFolder(name, env)
	case !info.Mode().IsRegular():
		// Opening a pipe waits for a writer, and a zip is read from its end.
		return nil, fmt.Errorf("%s: expected a folder or a zip, found a pipe or a device", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, bareCause(err))
	}
	env.Spool.CloseWith(file)
	info, err := file.Stat()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, bareCause(err))
	}
	tree, err := openArchive(name, filepath.Base(name), io.NewSectionReader(file, 0, info.Size()), newBudget(maxUnpacked(info.Size())), env)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return tree, nil
}

// isLitter reports whether a name is one that systems and tools leave in folders.
func isLitter(name string) bool {
	litter := []string{"__MACOSX", ".DS_Store", ".git", ".gitkeep", ".gitignore", "Thumbs.db", "desktop.ini", "__pycache__"}
	return slices.Contains(litter, name) || strings.HasPrefix(name, "._")
}

// volume is a folder or zip. Its paths are relative to its root, which is ".".
type volume interface {
	list(folder string) ([]entry, error)
	// follow returns where a link ends, past all other links, or else why it is not followed.
	follow(link string) (target string, mode fs.FileMode, err error)
	open(file string) (io.ReadCloser, error)
}

type entry struct {
	name     string
	mode     fs.FileMode
	unusable string
}

// Why a link is not followed.
var (
	errBrokenLink = errors.New("a link that leads nowhere")
	errLinkLoop   = errors.New("a link that leads in a circle")
	errLinkLeaves = errors.New("a link that leaves")
)

func linkLeaves(what string) error { return fmt.Errorf("%w %s", errLinkLeaves, what) }

type walker struct {
	*Tree
	volume volume
	links  *links
	seen   int
	// prune lists what tools left as one unusable file each, and does not look inside.
	prune bool
	// tool and listed are the nearest tool's folder and the entries of the folder that is being walked.
	tool   *toolFolder
	listed []entry
}

// walk lists the real folder dir as prefix. above holds the real folders that lead to it, to notice loops.
func (w *walker) walk(dir, prefix string, above []string) error {
	entries, err := w.volume.list(dir)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool {
		// It shows that a folder is somebody's clone.
		return isLitter(e.name) && (!w.prune || e.name != ".git")
	})
	if w.prune {
		outer, neighbours := w.tool, w.listed
		w.tool, w.listed = toolFolderAt(prefix, entries, neighbours, outer), entries
		defer func() { w.tool, w.listed = outer, neighbours }()
	}
	if err := w.links.count(dir, prefix, entries); err != nil {
		return err
	}
	if len(entries) == 0 && prefix != "" {
		w.empty = append(w.empty, prefix)
	}
	for _, entry := range entries {
		w.seen++
		if w.seen > maxFiles {
			return fmt.Errorf("holds more files than the limit of %d", maxFiles)
		}
		name, mode := path.Join(prefix, entry.name), entry.mode
		file := File{Path: cleanName(name), Origin: filepath.Join(w.Origin, name), Unusable: entry.unusable, place: name, target: path.Join(dir, entry.name)}
		file.provenance = provenance{leftover: w.prune && isLeftover(name, mode, w.tool), tool: w.tool, walked: name}
		if file.leftover {
			file.Unusable = whyLeftover
		} else if mode&fs.ModeSymlink != 0 {
			file.target, mode, err = w.links.follow(w.volume, file.target)
			if err != nil {
				file.Unusable, file.LeadsOutside = err.Error(), errors.Is(err, errLinkLeaves)
			}
		}
		switch target := file.target; {
		case file.Unusable != "":
		case slices.Contains(above, target):
			file.Unusable = errLinkLoop.Error()
		case mode.IsDir():
			if err := w.walk(target, name, append(above, target)); err != nil {
				return err
			}
			continue
		case !mode.IsRegular():
			file.Unusable = "not a plain file"
		default:
			file.Open = func() (io.ReadCloser, error) { return w.volume.open(target) }
		}
		w.Files = append(w.Files, file)
	}
	return nil
}

// places lists the paths of the files and of the empty folders.
func (t *Tree) places() []string {
	places := slices.Clone(t.empty)
	for _, file := range t.Files {
		if !file.isTopLeftover() {
			places = append(places, file.place)
		}
	}
	return places
}

func (f File) isTopLeftover() bool { return f.leftover && !strings.Contains(f.place, "/") }

// enterSoleFolder takes a zip's only top-level folder for its root, unless that is one student's.
func (t *Tree) enterSoleFolder() {
	root := ""
	for _, place := range t.places() {
		top, _, isInside := strings.Cut(place, "/")
		root = cmp.Or(root, top)
		if top != root || !isInside {
			return
		}
	}
	if root == "" || hasCourseName(&item{name: root, isFolder: true}) {
		return
	}
	t.Files = slices.DeleteFunc(t.Files, File.isTopLeftover)
	for i := range t.Files {
		file := &t.Files[i]
		file.place, file.target = strings.TrimPrefix(file.place, root+"/"), strings.TrimPrefix(file.target, root+"/")
		file.Path = cleanName(file.place)
	}
	for i, folder := range t.empty {
		t.empty[i] = strings.TrimPrefix(folder, root+"/")
	}
	t.Root = root
}
