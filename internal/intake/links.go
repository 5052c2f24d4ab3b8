package intake

import (
	"fmt"
	"io/fs"
)

// Links that fork, two in each folder to the next, let a few entries stand for millions. So what is
// listed by way of links must stay in proportion to what is really there.
const (
	freeLinkedEntries = 10_000
	linkedPerReal     = 50
	// A path counts once more for each pathUnit bytes, since a chain of links makes it longer at each.
	pathUnit = 256
)

// links follows the links of one walk, each once, and bounds what they add to it.
type links struct {
	ends map[string]linkEnd
	// listed holds the real folders that were listed, and real counts their entries.
	listed       map[string]bool
	real, linked int
}

type linkEnd struct {
	target string
	mode   fs.FileMode
	err    error
}

func newLinks() *links { return &links{ends: map[string]linkEnd{}, listed: map[string]bool{}} }

func (l *links) follow(within volume, link string) (target string, mode fs.FileMode, err error) {
	end, known := l.ends[link]
	if !known {
		end.target, end.mode, end.err = within.follow(link)
		l.ends[link] = end
	}
	return end.target, end.mode, end.err
}

// count notes that the real folder dir is listed as prefix.
func (l *links) count(dir, prefix string, entries []entry) error {
	if !l.listed[dir] {
		l.listed[dir] = true
		l.real += len(entries)
	}
	if prefix == "" || prefix == dir {
		return nil
	}
	for _, entry := range entries {
		l.linked += 1 + (len(prefix)+len(entry.name))/pathUnit
	}
	if l.linked > freeLinkedEntries+linkedPerReal*l.real {
		return fmt.Errorf("its links lead to the same folders over and over, as at %.100s; remove them", cleanName(prefix))
	}
	return nil
}
