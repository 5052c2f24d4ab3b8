package intake

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"

	"github.com/ulikunitz/xz/lzma"
)

const (
	flagEncrypted = 0x1
	flagUTF8      = 0x800
	methodLZMA    = 14
)

// zipMethods are the methods beside store, deflate and LZMA.
var zipMethods = map[uint16]decompressor{12: openBzip2, 93: openZstd, 95: openXZ}

// listZip unpacks nothing, since a zip's files can be read in any order.
func (u *unpacker) listZip(content *io.SectionReader) error {
	reader, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("not a zip, or a damaged one (%w)", err)
	}
	for _, file := range reader.File {
		packed := &packedFile{
			name: file.Name, isUTF8: file.Flags&flagUTF8 != 0, mode: file.Mode() & (fs.ModeSymlink | fs.ModeDir),
			size: int64(min(file.UncompressedSize64, math.MaxInt64)), open: file.Open,
		}
		if name := unicodePath(file); name != "" {
			packed.name, packed.isUTF8 = name, true
		}
		switch {
		case file.Flags&flagEncrypted != 0:
			packed.unusable = errLocked.Error()
		case file.Method == methodLZMA || zipMethods[file.Method] != nil:
			packed.open = func() (io.ReadCloser, error) { return openRareMethod(content, file, u.budget) }
		case file.Method != zip.Store && file.Method != zip.Deflate:
			packed.unusable = fmt.Sprintf("packed by zip method %d, which is not read; pack it with deflate", file.Method)
		}
		// The readers refuse an entry that is longer than it claims.
		if err := u.add(packed, nil); err != nil {
			return err
		}
	}
	return nil
}

// openRareMethod reads a file that archive/zip cannot.
func openRareMethod(content *io.SectionReader, file *zip.File, limits *budget) (_ io.ReadCloser, err error) {
	defer catchPanic(&err)
	offset, err := file.DataOffset()
	if err != nil {
		return nil, err
	}
	packed, size := io.NewSectionReader(content, offset, int64(file.CompressedSize64)), int64(file.UncompressedSize64)
	var r io.Reader
	if file.Method == methodLZMA {
		r, err = openZipLZMA(packed, size)
	} else {
		r, err = zipMethods[file.Method](packed, limits)
	}
	if err != nil {
		return nil, err
	}
	return io.NopCloser(&checkedReader{r: r, left: size, want: file.CRC32}), nil
}

// openZipLZMA turns the zip's header for LZMA into that of a .lzma file.
func openZipLZMA(packed io.Reader, size int64) (io.Reader, error) {
	var stored struct {
		Version, Length uint16
		Properties      byte
		Dictionary      uint32
	}
	if err := binary.Read(packed, binary.LittleEndian, &stored); err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	dictionary := min(int64(stored.Dictionary), size)
	if dictionary > maxDictionary {
		return nil, errDictionary
	}
	header := binary.LittleEndian.AppendUint32([]byte{stored.Properties}, uint32(dictionary))
	header = binary.LittleEndian.AppendUint64(header, uint64(size))
	return lzma.NewReader(bufio.NewReader(io.MultiReader(bytes.NewReader(header), packed)))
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
