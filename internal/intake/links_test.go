package intake

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// member is a file, or a link to what its content names.
type member struct {
	name, content string
	isLink        bool
}

func listZipOf(tb testing.TB, members []member) (*Tree, error) {
	tb.Helper()
	packed := packMembers(tb, members)
	return listPacked("x.zip", packed, 1<<20, nil)
}

func packMembers(tb testing.TB, members []member) []byte {
	tb.Helper()
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name}
		if m.isLink {
			header.SetMode(fs.ModeSymlink)
		}
		content, err := writer.CreateHeader(header)
		if err != nil {
			tb.Skip("no zip can hold this name:", err)
		}
		_, _ = io.WriteString(content, m.content) // A folder takes no content.
	}
	if err := writer.Close(); err != nil {
		tb.Fatal(err)
	}
	return packed.Bytes()
}

func listFolderOf(tb testing.TB, members []member) (*Tree, error) {
	tb.Helper()
	if runtime.GOOS == "windows" {
		tb.Skip("links need a privilege here")
	}
	root := tb.TempDir()
	for _, m := range members {
		name := filepath.Join(root, m.name)
		err := os.MkdirAll(filepath.Dir(name), 0o700)
		if err == nil && m.isLink {
			err = os.Symlink(m.content, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(m.content), 0o600)
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	return openFolder(root, Env{})
}

// chainOfFolders links each folder to the next under each of the names.
func chainOfFolders(folders int, names ...string) []member {
	members := []member{{name: fmt.Sprint("d", folders, "/file")}}
	for i := range folders {
		for _, name := range names {
			members = append(members, member{fmt.Sprint("d", i, "/", name), fmt.Sprint("../d", i+1), true})
		}
	}
	return members
}

func TestLinksMayShareFoldersButNotMultiplyThem(t *testing.T) {
	var shared []member
	for i := range 150 {
		shared = append(shared, member{name: fmt.Sprint("common/", i)}, member{fmt.Sprint("student", i, "/common"), "../common", true})
	}
	for name, list := range map[string]func(testing.TB, []member) (*Tree, error){"zip": listZipOf, "folder": listFolderOf} {
		t.Run(name, func(t *testing.T) {
			if tree, err := list(t, shared); err != nil || len(tree.Files) != 151*150 {
				t.Errorf("a folder that a whole class links to is not listed in full: %v", err)
			}
			for _, bomb := range [][]member{chainOfFolders(14, "a", "b"), chainOfFolders(100, strings.Repeat("n", 250))} {
				if _, err := list(t, bomb); err == nil || !strings.Contains(err.Error(), "the same folders over and over") {
					t.Errorf("%d links: got %v", len(bomb)-1, err)
				}
			}
		})
	}
}

func TestLinksCannotMultiplyAZipsContent(t *testing.T) {
	members := []member{{name: "big", content: strings.Repeat("x", 900_000)}}
	for i := range 20 {
		members = append(members, member{fmt.Sprint("link", i), "big", true})
	}
	if _, err := listZipOf(t, members[:5]); err != nil {
		t.Error(err)
	}
	if _, err := listZipOf(t, members); err == nil || !strings.Contains(err.Error(), "its links stand for more than") {
		t.Errorf("got %v", err)
	}
}

func TestRamblingLinkIsNotFollowed(t *testing.T) {
	tree, err := listZipOf(t, []member{{name: "file"}, {"link", strings.Repeat("./", 2000) + "file", true}})
	if err != nil || tree.Files[1].Unusable != errLinkLoop.Error() {
		t.Errorf("got %+v, %v", tree, err)
	}
}
