package broker

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A block is a row of records: length (4 bytes), sequence (8), time (8), the subject's length (2),
// subject, headers and data, and a checksum (8).
const (
	recordHeaderSize = 22
	emptyRecordSize  = recordHeaderSize + 8
	// hasHeadersBit is set in the length.
	hasHeadersBit = 1 << 31
	// These are set in the sequence: of a record that only holds its place, and of the note that a message was deleted.
	placeholderBit = 1 << 63
	tombstoneBit   = 1 << 62
)

// block is a file of a stream's messages.
type block struct{ stream, path string }

// without returns the block's content less the messages that are gone, and how much shorter that is.
func (b block) without(gone func(sequence uint64) bool) (kept []byte, saved int, err error) {
	content, err := os.ReadFile(b.path)
	if err != nil {
		return nil, 0, err
	}
	// lastGone is the last message so far, if that is gone.
	var lastGone []byte
	for rest := content; len(rest) > 0; {
		size := 0
		if len(rest) >= emptyRecordSize {
			size = int(binary.LittleEndian.Uint32(rest) &^ hasHeadersBit)
		}
		if size < emptyRecordSize || size > len(rest) {
			return nil, 0, fmt.Errorf("%s is damaged at byte %d", b.path, len(content)-len(rest))
		}
		record := rest[:size]
		rest = rest[size:]
		switch sequence := binary.LittleEndian.Uint64(record[4:]); {
		case sequence&tombstoneBit != 0:
			kept = append(kept, record...)
		case sequence&placeholderBit != 0, gone(sequence):
			lastGone = record
		default:
			kept, lastGone = append(kept, record...), nil
		}
	}
	if lastGone != nil {
		// Otherwise the stream would give out that sequence again, and cursors would skip results.
		kept = append(kept, b.placeholderFor(lastGone)...)
	}
	return kept, len(content) - len(kept), nil
}

func (b block) placeholderFor(record []byte) []byte {
	header := make([]byte, recordHeaderSize)
	binary.LittleEndian.PutUint32(header, emptyRecordSize)
	binary.LittleEndian.PutUint64(header[4:], binary.LittleEndian.Uint64(record[4:])|placeholderBit)
	copy(header[12:20], record[12:20])
	checksum := newChecksum(b.stream + "-" + strings.TrimSuffix(filepath.Base(b.path), blockSuffix))
	checksum.Write(header[4:20])
	return checksum.Sum(header)
}

func (b block) replace(content []byte) error {
	// The index goes first, since it would describe the old block.
	folder := filepath.Dir(b.path)
	if err := os.RemoveAll(filepath.Join(folder, indexName)); err != nil {
		return err
	}
	syncFolder(folder)
	return replaceFile(b.path, content)
}
