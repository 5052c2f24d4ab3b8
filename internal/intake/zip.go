package intake

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"gradestream/internal/text"
)

const (
	flagEncrypted = 0x1
	flagUTF8      = 0x800
	maxLinkHops   = 40
	maxZipDepth   = 100
	// maxLinkSteps bounds the path elements that one link may lead through.
	maxLinkSteps = 4 * maxZipDepth
	// linkedPerUnpacked is how many times a zip's limit its links may stand for, as groups of tests share files.
	linkedPerUnpacked = 8
)

// maxUnpacked lets repetitive test data through, and stops a bomb before any of it is read.
func maxUnpacked(zipSize int64) int64 { return min(256<<20+100*zipSize, 32<<30) }

// archive is a volume in a zip.
type archive struct {
	origin  string
	files   map[string]*zip.File
	folders map[string][]entry
}

// openZip leaves it to the caller to name the zip in an error.
func openZip(origin string, content *io.SectionReader, limit int64) (*Tree, error) {
	reader, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("not a zip, or a damaged one (%w)", err)
	}
	a := &archive{origin: origin, files: map[string]*zip.File{}, folders: map[string][]entry{".": nil}}
	codePage := codePageOf(reader.File)
	// The reader refuses an entry that is longer than it claims.
	room := uint64(limit)
	for _, file := range reader.File {
		name := entryName(file, codePage)
		if file.UncompressedSize64 > room {
			return nil, fmt.Errorf("with %s it unpacks to more than the limit of %s for a zip of its size; if it is no zip bomb, unpack it first",
				name, humanize.IBytes(uint64(limit)))
		}
		room -= file.UncompressedSize64
		if err := a.add(name, file); err != nil {
			return nil, err
		}
	}
	w := walker{Tree: &Tree{Origin: origin, Name: cleanName(Stem(filepath.Base(origin)))}, volume: a, links: newLinks()}
	if err := w.walk(".", "", []string{"."}); err != nil {
		return nil, err
	}
	if err := a.checkLinkedSize(w.Files, linkedPerUnpacked*uint64(limit)); err != nil {
		return nil, err
	}
	w.enterSoleFolder()
	return w.Tree, nil
}

// checkLinkedSize stops a bomb that holds its content once, under many names.
func (a *archive) checkLinkedSize(files []File, limit uint64) error {
	var size uint64
	for _, file := range files {
		if file.Unusable == "" && file.target != file.place {
			size += a.files[file.target].UncompressedSize64
		}
		if size > limit {
			return fmt.Errorf("with %.100s its links stand for more than the limit of %s for a zip of its size; if it is no zip bomb, unpack it first",
				file.Path, humanize.IBytes(limit))
		}
	}
	return nil
}

// codePageOf judges by all names at once, since one machine wrote them and a short name alone can mislead.
func codePageOf(files []*zip.File) encoding.Encoding {
	var sample []byte
	seen := map[string]bool{}
	for _, file := range files {
		for element := range strings.SplitSeq(file.Name, "/") {
			if !utf8.ValidString(element) && !seen[element] {
				seen[element], sample = true, append(append(sample, element...), '/')
			}
		}
	}
	if sample == nil {
		return encoding.Nop
	}
	return text.LegacyEncoding(sample, charmap.CodePage850)
}

// entryName reads a name as its maker meant it. macOS writes UTF-8 without saying so;
// Windows writes the machine's code page, and some of its tools write backslashes.
func entryName(file *zip.File, codePage encoding.Encoding) string {
	name := file.Name
	if unicode := unicodePath(file); unicode != "" {
		name = unicode
	} else if file.Flags&flagUTF8 == 0 {
		name, _ = codePage.NewDecoder().String(name) // Every byte has a meaning or a stand-in.
	}
	return strings.ReplaceAll(name, `\`, "/")
}

// unicodePath reads Info-ZIP's extra field: a version, the checksum of the plain name, and the name in UTF-8.
func unicodePath(file *zip.File) string {
	const tag, header = 0x7075, 4
	for extra := file.Extra; len(extra) >= header; {
		kind, size := binary.LittleEndian.Uint16(extra), int(binary.LittleEndian.Uint16(extra[2:]))
		if size > len(extra)-header {
			break
		}
		field := extra[header : header+size]
		if kind == tag && size > 5 && binary.LittleEndian.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(file.Name)) {
			return string(field[5:])
		}
		extra = extra[header+size:]
	}
	return ""
}

var absolutePath = regexp.MustCompile(`^(/|[A-Za-z]:/)`)

func (a *archive) add(name string, file *zip.File) error {
	isDir := strings.HasSuffix(name, "/") || file.Mode().IsDir()
	switch {
	case name == "/":
		// Some cloud drives begin their zips with it.
		return nil
	case absolutePath.MatchString(name) || slices.Contains(strings.Split(name, "/"), ".."):
		return fmt.Errorf("the path %s leaves the zip", name)
	case strings.Count(name, "/") > maxZipDepth:
		return fmt.Errorf("the path %.100s… is more than %d folders deep", name, maxZipDepth)
	}
	name = path.Clean(name)
	if isDir {
		return a.addFolder(name)
	}
	if _, isFolder := a.folders[name]; isFolder || a.files[name] != nil {
		return fmt.Errorf("it holds %s twice", name)
	}
	if err := a.addFolder(path.Dir(name)); err != nil {
		return err
	}
	added := entry{name: path.Base(name), mode: file.Mode() & fs.ModeSymlink}
	switch {
	case file.Flags&flagEncrypted != 0:
		added.unusable = "locked with a password"
	case file.Method != zip.Store && file.Method != zip.Deflate:
		added.unusable = fmt.Sprintf("packed by zip method %d, and only store and deflate are read", file.Method)
	case strings.Contains(name, "\x00"):
		added.unusable = "its name holds a NUL character"
	}
	a.files[name], a.folders[path.Dir(name)] = file, append(a.folders[path.Dir(name)], added)
	return nil
}

func (a *archive) addFolder(name string) error {
	if _, known := a.folders[name]; known {
		return nil
	}
	if a.files[name] != nil {
		return fmt.Errorf("it holds %s twice", name)
	}
	parent := path.Dir(name)
	if err := a.addFolder(parent); err != nil {
		return err
	}
	a.folders[name], a.folders[parent] = nil, append(a.folders[parent], entry{name: path.Base(name), mode: fs.ModeDir})
	return nil
}

func (a *archive) list(folder string) ([]entry, error) {
	return slices.SortedFunc(slices.Values(a.folders[folder]), func(x, y entry) int { return strings.Compare(x.name, y.name) }), nil
}

// follow resolves an element at a time, as a kernel does.
func (a *archive) follow(link string) (target string, mode fs.FileMode, err error) {
	target, ahead := path.Dir(link), []string{path.Base(link)}
	for hops, steps := 0, 0; len(ahead) > 0; steps++ {
		next := path.Join(target, ahead[0])
		ahead = ahead[1:]
		if next == ".." {
			return "", 0, linkLeaves(a.origin)
		}
		file := a.files[next]
		if _, isFolder := a.folders[next]; !isFolder && file == nil {
			return "", 0, errBrokenLink
		}
		if file == nil || file.Mode()&fs.ModeSymlink == 0 {
			target = next
			continue
		}
		text, err := a.readLink(next)
		hops++
		switch {
		case err != nil:
			return "", 0, errBrokenLink
		case hops > maxLinkHops, steps+len(ahead)+strings.Count(text, "/") > maxLinkSteps:
			return "", 0, errLinkLoop
		case absolutePath.MatchString(text):
			return "", 0, linkLeaves(a.origin)
		}
		ahead = append(strings.Split(text, "/"), ahead...)
	}
	if a.files[target] == nil {
		mode = fs.ModeDir
	}
	return target, mode, nil
}

func (a *archive) readLink(name string) (string, error) {
	r, err := a.open(name)
	if err != nil {
		return "", err
	}
	defer r.Close()
	target, err := io.ReadAll(io.LimitReader(r, 4096))
	return string(target), err
}

func (a *archive) open(name string) (io.ReadCloser, error) { return a.files[name].Open() }
