package text

import (
	"path"
	"slices"
	"strings"
)

// MatchesPath reports whether a pattern matches a path, or a folder that it lies in. ** stands for any folders.
func MatchesPath(pattern, name string) bool {
	return pattern == name || matchesParts(strings.Split(path.Clean(pattern), "/"), strings.Split(name, "/"))
}

func matchesParts(pattern, name []string) bool {
	// reached[i] is set if the pattern so far matches the first i parts of the name.
	reached := make([]bool, len(name)+1)
	reached[0] = true
	for _, part := range pattern {
		next := make([]bool, len(reached))
		for i := range next {
			if part == "**" {
				next[i] = reached[i] || i > 0 && next[i-1]
			} else if i > 0 && reached[i-1] {
				next[i], _ = path.Match(part, name[i-1])
			}
		}
		reached = next
	}
	return slices.Contains(reached, true)
}
