package intake

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gradestream/internal/text"

	"golang.org/x/text/unicode/norm"
)

const maxNameSize = 1024

// cleanName makes a name valid UTF-8, with accents composed as everyone but macOS writes them.
func cleanName(name string) string {
	return norm.NFC.String(text.Excerpt([]byte(name), maxNameSize))
}

// shortestNames names each path by its last element, with as many folders in
// front as tell it from its twins. Equal paths are numbered.
func shortestNames(paths []string) []string {
	elements := make([][]string, len(paths))
	// distinct counts, for each ending, the different paths that have it.
	distinct, seen := map[string]int{}, map[string]bool{}
	for i, name := range paths {
		name = cleanName(filepath.ToSlash(filepath.Clean(name)))
		elements[i] = strings.Split(name, "/")
		if !seen[name] {
			seen[name] = true
			for from := range elements[i] {
				distinct[strings.Join(elements[i][from:], "/")]++
			}
		}
	}
	names := make([]string, len(paths))
	for i := range paths {
		for from := range slices.Backward(elements[i]) {
			names[i] = strings.Join(elements[i][from:], "/")
			if distinct[names[i]] == 1 {
				break
			}
		}
	}
	return numberTwins(names)
}

func numberTwins(names []string) []string {
	taken, copies := map[string]bool{}, map[string]int{}
	for _, name := range names {
		taken[name] = true
	}
	for i, name := range names {
		copies[name]++
		if copies[name] == 1 {
			continue
		}
		for number := copies[name]; taken[names[i]]; number++ {
			names[i] = fmt.Sprintf("%s (%d)", name, number)
		}
		taken[names[i]] = true
	}
	return names
}

// sharedPrefix is the longest beginning of all names that ends in a separator.
func sharedPrefix(names []string, separator string) string {
	if len(names) == 0 {
		return ""
	}
	prefix := names[0]
	for _, name := range names {
		for !strings.HasPrefix(name, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	return prefix[:strings.LastIndex(prefix, separator)+1]
}
