// Package intake turns files, as people hand them in, into submissions.
package intake

import (
	"fmt"
	"os"
	"path/filepath"
)

// HandIn is what one person handed in.
type HandIn struct {
	Name  string
	Files []File
	// Direct is set for a file named on the command line.
	Direct bool

	// origin is the path that Name is made from.
	origin string
}

// Collect lists the hand-ins that paths name. A folder is a collection, with a
// hand-in for each of its files and sub-folders, unless single is set.
func Collect(paths []string, single bool) ([]HandIn, error) {
	var handIns []HandIn
	for _, name := range paths {
		found, err := collectPath(name, single)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s: holds no submission", name)
		}
		handIns = append(handIns, found...)
	}
	origins := make([]string, len(handIns))
	for i := range handIns {
		origins[i] = handIns[i].origin
	}
	for i, name := range shortestNames(origins) {
		handIns[i].Name = name
	}
	return handIns, nil
}

func collectPath(name string, single bool) ([]HandIn, error) {
	if name != Stdin {
		if _, err := os.Stat(name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, bareCause(err))
		}
	}
	switch {
	case !isFolder(name):
		file := Given(name)
		return []HandIn{{origin: file.Origin, Files: []File{file}, Direct: true}}, nil
	case single:
		files, err := walkFolder(name)
		return []HandIn{{origin: namedFolder(name), Files: files}}, err
	}
	return collectFolder(name)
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

func collectFolder(folder string) ([]HandIn, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder, bareCause(err))
	}
	var handIns []HandIn
	for _, entry := range entries {
		if isLitter(entry.Name()) {
			continue
		}
		handIn := HandIn{origin: filepath.Join(folder, entry.Name())}
		if entry.IsDir() {
			if handIn.Files, err = walkFolder(handIn.origin); err != nil {
				return nil, err
			}
		} else {
			file := Given(handIn.origin)
			if file.Path = cleanName(file.Path); !entry.Type().IsRegular() {
				file.Unusable = "a link or special file, which is not followed"
			}
			handIn.Files = []File{file}
		}
		handIns = append(handIns, handIn)
	}
	return handIns, nil
}
