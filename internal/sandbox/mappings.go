//go:build linux && (amd64 || arm64)

package sandbox

import (
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
)

// A mapping is a line of /proc/PID/maps that has a name.
type mapping struct {
	start, end, inode uint64
	name              string
}

func (m mapping) holds(address uint64) bool { return m.start <= address && address < m.end }

// readMapsFile is bounded, as a program can make the file hundreds of megabytes long.
func readMapsFile(tid int) ([]byte, error) {
	const longest = 4 << 20
	file, err := os.Open(procPath(tid, "maps"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, longest))
	if len(text) == longest {
		return nil, errors.New("the list of mappings is too long")
	}
	return text, err
}

func readMappings(tid int) ([]mapping, error) {
	text, err := readMapsFile(tid)
	var mappings []mapping
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line) // Range, access, offset, device, inode and name.
		if len(fields) < 6 {
			continue
		}
		first, last, _ := strings.Cut(fields[0], "-")
		start, _ := strconv.ParseUint(first, 16, 64)
		end, _ := strconv.ParseUint(last, 16, 64)
		inode, _ := strconv.ParseUint(fields[4], 10, 64)
		mappings = append(mappings, mapping{start, end, inode, strings.Join(fields[5:], " ")})
	}
	return mappings, err
}
