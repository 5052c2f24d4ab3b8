package intake

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"

	"github.com/ulikunitz/xz/lzma"
)

// The library allocates by the counts and dictionary sizes that a 7z claims, and running out of memory
// is no panic that could be caught. So the header is checked first, as 7-Zip's 7zFormat.txt lays it out.

const (
	idEnd           = 0x00
	idHeader        = 0x01
	idMainStreams   = 0x04
	idFiles         = 0x05
	idPackInfo      = 0x06
	idUnpackInfo    = 0x07
	idSubStreams    = 0x08
	idSize          = 0x09
	idCRC           = 0x0a
	idFolder        = 0x0b
	idUnpackSize    = 0x0c
	idStreamCounts  = 0x0d
	idEncodedHeader = 0x17

	coderCopy  = "\x00"
	coderLZMA  = "\x03\x01\x01"
	coderLZMA2 = "\x21"
	coderPPMd  = "\x03\x04\x01"
	coderAES   = "\x06\xf1\x07\x01"

	sevenZipStartSize = 32
	maxSevenZipHeader = 64 << 20
	// maxCoders is what BCJ2, the longest chain, takes with room to spare.
	maxCoders = 8
)

// sevenZipHeader reads a header, and keeps what it takes to find one that is itself compressed.
type sevenZipHeader struct {
	fields
	budget *budget

	packedAt, size uint64
	coders         []sevenZipCoder
}

type sevenZipCoder struct {
	id         string
	properties []byte
}

func checkSevenZip(content *io.SectionReader, limits *budget) (isEmpty bool, err error) {
	start := make([]byte, sevenZipStartSize)
	if _, err := content.ReadAt(start, 0); err != nil {
		return false, err
	}
	from := func(offset uint64) *bufio.Reader {
		at := sevenZipStartSize + int64(min(offset, uint64(content.Size())))
		return bufio.NewReader(io.NewSectionReader(content, at, content.Size()))
	}
	offset, size := binary.LittleEndian.Uint64(start[12:]), binary.LittleEndian.Uint64(start[20:])
	if size == 0 {
		return true, nil
	}
	h := &sevenZipHeader{fields: fields{r: from(offset)}, budget: limits}
	id := h.byte()
	if id == idEncodedHeader {
		h.streams()
		if h.err != nil {
			return false, h.err
		}
		decoded, err := h.decode(from(h.packedAt))
		if err != nil {
			return false, err
		}
		h.r = bufio.NewReader(io.LimitReader(decoded, int64(h.size)))
		id = h.byte()
	}
	h.want(id, idHeader)
	id = h.byte()
	if id == idMainStreams {
		h.streams()
		id = h.byte()
	}
	if id != idEnd {
		h.want(id, idFiles)
		h.count()
	}
	return false, h.err
}

// decode opens a compressed header.
func (h *sevenZipHeader) decode(packed io.Reader) (io.Reader, error) {
	if len(h.coders) != 1 {
		return nil, errHeader
	}
	if h.size > maxSevenZipHeader {
		return nil, errTooManyFiles()
	}
	if err := h.budget.spendBytes("its header", int64(h.size)); err != nil {
		return nil, err
	}
	switch coder := h.coders[0]; coder.id {
	case coderCopy:
		return packed, nil
	case coderLZMA:
		header := binary.LittleEndian.AppendUint64(coder.properties, h.size)
		return lzma.NewReader(io.MultiReader(bytes.NewReader(header), packed))
	case coderLZMA2:
		return lzma.Reader2Config{DictCap: max(int(h.size), lzma.MinDictCap)}.NewReader2(packed)
	}
	return nil, errHeader
}

func (h *sevenZipHeader) want(id, wanted byte) {
	if id != wanted {
		h.fail(errHeader)
	}
}

// number begins with as many set bits as bytes follow.
func (h *sevenZipHeader) number() uint64 {
	first := h.byte()
	more := bits.LeadingZeros8(^first)
	value := uint64(first&(0x7f>>more)) << (8 * more)
	for i, next := range h.bytes(more) {
		value |= uint64(next) << (8 * i)
	}
	return value
}

func (h *sevenZipHeader) numberUpTo(limit int, tooMany error) int {
	value := h.number()
	if value > uint64(limit) {
		h.fail(tooMany)
		return 0
	}
	return int(value)
}

func (h *sevenZipHeader) count() int { return h.numberUpTo(maxFiles, errTooManyFiles()) }

func (h *sevenZipHeader) skipNumbers(count int) {
	for i := 0; i < count && h.err == nil; i++ {
		h.number()
	}
}

func (h *sevenZipHeader) skipChecksums(count int) {
	defined := count
	if h.byte() == 0 {
		defined = 0
		for i, flags := range h.bytes((count + 7) / 8) {
			defined += bits.OnesCount8(flags >> max(8*(i+1)-count, 0))
		}
	}
	h.skip(4 * defined)
}

func (h *sevenZipHeader) streams() {
	id := h.byte()
	if id == idPackInfo {
		h.packInfo()
		id = h.byte()
	}
	var folders int
	if id == idUnpackInfo {
		folders = h.unpackInfo()
		id = h.byte()
	}
	if id == idSubStreams {
		h.subStreams(folders)
		id = h.byte()
	}
	h.want(id, idEnd)
}

func (h *sevenZipHeader) packInfo() {
	h.packedAt = h.number()
	count, id := h.count(), h.byte()
	if id == idSize {
		h.skipNumbers(count)
		id = h.byte()
	}
	if id == idCRC {
		h.skipChecksums(count)
		id = h.byte()
	}
	h.want(id, idEnd)
}

// unpackInfo returns the number of folders, which is 7z's word for solid blocks.
func (h *sevenZipHeader) unpackInfo() (folders int) {
	h.want(h.byte(), idFolder)
	folders = h.count()
	h.want(h.byte(), 0) // They are not stored elsewhere.
	outputs := 0
	for i := 0; i < folders && h.err == nil; i++ {
		outputs += h.folder()
	}
	h.want(h.byte(), idUnpackSize)
	h.skipNumbers(outputs - 1)
	h.size = h.number()
	id := h.byte()
	if id == idCRC {
		h.skipChecksums(folders)
		id = h.byte()
	}
	h.want(id, idEnd)
	return folders
}

func (h *sevenZipHeader) folder() (outputs int) {
	const idLength, hasManyStreams, hasProperties, maxProperties = 0x0f, 0x10, 0x20, 255
	inputs := 0
	h.coders = nil
	for range h.numberUpTo(maxCoders, errHeader) {
		flags := h.byte()
		coder := sevenZipCoder{id: string(h.bytes(int(flags & idLength)))}
		in, out := 1, 1
		if flags&hasManyStreams != 0 {
			in, out = h.numberUpTo(maxCoders, errHeader), h.numberUpTo(maxCoders, errHeader)
		}
		if flags&hasProperties != 0 {
			coder.properties = h.bytes(h.numberUpTo(maxProperties, errHeader))
		}
		h.fail(coder.check(h.budget))
		h.coders, inputs, outputs = append(h.coders, coder), inputs+in, outputs+out
	}
	bindings := outputs - 1
	if bindings < 0 || inputs <= bindings {
		h.fail(errHeader)
	}
	h.skipNumbers(2 * bindings)
	if packed := inputs - bindings; packed > 1 {
		h.skipNumbers(packed)
	}
	return outputs
}

func (c sevenZipCoder) check(limits *budget) error {
	switch c.id {
	case coderAES:
		return errLocked
	case coderLZMA, coderPPMd:
		if len(c.properties) != 5 {
			return errHeader
		}
		return limits.spendDictionary(int64(binary.LittleEndian.Uint32(c.properties[1:])))
	case coderLZMA2:
		if len(c.properties) != 1 {
			return errHeader
		}
		return spendLZMA2Dictionary(c.properties[0], limits)
	}
	return nil
}

func (h *sevenZipHeader) subStreams(folders int) {
	files, sizes, id := folders, 0, h.byte()
	if id == idStreamCounts {
		files = 0
		for i := 0; i < folders && h.err == nil; i++ {
			count := h.numberUpTo(maxFiles-files, errTooManyFiles())
			files, sizes = files+count, sizes+max(count-1, 0)
		}
		id = h.byte()
	}
	if id == idSize {
		h.skipNumbers(sizes)
		id = h.byte()
	}
	if id == idCRC {
		h.skipChecksums(files)
		id = h.byte()
	}
	h.want(id, idEnd)
}
