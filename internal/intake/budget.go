package intake

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/dustin/go-humanize"
)

const (
	// linkedPerUnpacked is how many times an archive's limit its links may stand for, as groups of tests share files.
	linkedPerUnpacked = 8
	// maxDictionary is the memory that a decoder may ask for. The strongest presets of xz, 7-Zip and WinRAR fit.
	maxDictionary = 256 << 20
	// maxDictionaries bounds their sum, since each takes time to clear, however little is then unpacked.
	maxDictionaries = 1000 * maxDictionary
)

const (
	errLocked     refusal = "locked with a password"
	errVolume     refusal = "one part of an archive that is split into several; pack it as one file"
	errDictionary refusal = "unpacking it takes more memory than the limit; pack it with a dictionary of at most 256 MiB"
)

// refusal is why an archive that may be whole is not read.
type refusal string

func (r refusal) Error() string { return string(r) }

type tooLargeError struct {
	name, what string
	limit      int64
}

func (e tooLargeError) Error() string {
	return fmt.Sprintf("with %.100s %s more than the limit of %s; if it is no zip bomb, unpack it first", cleanName(e.name), e.what, humanize.IBytes(uint64(e.limit)))
}

// maxUnpacked lets repetitive test data through, and stops a bomb.
func maxUnpacked(packedSize int64) int64 { return min(256<<20+100*packedSize, 32<<30) }

// budget is what archives may take, and have taken.
type budget struct {
	limit, bytes int64
	entries      int
	// dictionaries is also spent when a zip's files are read, which any goroutine may do.
	dictionaries atomic.Int64
}

func newBudget(limit int64) *budget { return &budget{limit: limit} }

func (b *budget) spendBytes(name string, size int64) error {
	if size < 0 || size > b.limit-b.bytes {
		return tooLargeError{name: name, what: "it unpacks to", limit: b.limit}
	}
	b.bytes += size
	return nil
}

func (b *budget) spendEntry() error {
	b.entries++
	if b.entries > maxFiles {
		return errTooManyFiles()
	}
	return nil
}

func errTooManyFiles() error {
	return refusal(fmt.Sprintf("holds more files than the limit of %d", maxFiles))
}

func (b *budget) spendDictionary(size int64) error {
	if size > maxDictionary || b.dictionaries.Add(size) > maxDictionaries {
		return errDictionary
	}
	return nil
}

// meter pays for a stream of unknown size as it is read.
type meter struct {
	r      io.Reader
	name   string
	budget *budget
	// isPrepaid is set while the bytes are those of a file whose size was known.
	isPrepaid bool
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	if !m.isPrepaid {
		if err := m.budget.spendBytes(m.name, int64(n)); err != nil {
			return 0, err
		}
	}
	return n, err
}
