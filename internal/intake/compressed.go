package intake

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

const magicXZ = "\xfd7zXZ\x00"

var (
	errChecksum = errors.New("wrong checksum")
	errHeader   = errors.New("bad header")
)

type decompressor func(packed *io.SectionReader, limits *budget) (io.Reader, error)

// decompressorOf is nil for what is not a compressed stream.
func decompressorOf(head []byte) decompressor {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b\x08")):
		return openGzip
	case bytes.HasPrefix(head, []byte("BZh")):
		return openBzip2
	case bytes.HasPrefix(head, []byte(magicXZ)):
		return openXZ
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		return openZstd
	}
	return nil
}

func openGzip(packed *io.SectionReader, _ *budget) (io.Reader, error) {
	r, err := gzip.NewReader(packed)
	return paddedReader{r, gzip.ErrHeader}, err
}

func openBzip2(packed *io.SectionReader, _ *budget) (io.Reader, error) {
	return paddedReader{bzip2.NewReader(packed), bzip2.StructuralError("bad magic value in continuation file")}, nil
}

func openZstd(packed *io.SectionReader, _ *budget) (io.Reader, error) {
	// Without concurrency it starts no goroutine, and need not be closed.
	return zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxDictionary))
}

func openXZ(packed *io.SectionReader, limits *budget) (io.Reader, error) {
	if err := checkXZ(io.NewSectionReader(packed, 0, packed.Size()), limits); err != nil {
		return nil, err
	}
	return xz.ReaderConfig{DictCap: lzma.MinDictCap}.NewReader(bufio.NewReader(packed))
}

// paddedReader ends where something other than a stream follows a whole one, as the zeros do that BSD tar adds.
type paddedReader struct {
	r          io.Reader
	errPadding error
}

func (p paddedReader) Read(into []byte) (int, error) {
	n, err := p.r.Read(into)
	if errors.Is(err, p.errPadding) {
		return n, io.EOF
	}
	return n, err
}

// checkedReader holds a file to the size and checksum that its archive gives, where the library does not.
type checkedReader struct {
	r          io.Reader
	left       int64
	want, have uint32
	// mayLackSum takes a checksum of 0 for none.
	mayLackSum bool
}

func (c *checkedReader) Read(p []byte) (n int, err error) {
	defer catchPanic(&err)
	if c.left == 0 {
		if c.have != c.want && (c.want != 0 || !c.mayLackSum) {
			return 0, errChecksum
		}
		return 0, io.EOF
	}
	n, err = c.r.Read(p[:min(int64(len(p)), c.left)])
	c.left, c.have = c.left-int64(n), crc32.Update(c.have, crc32.IEEETable, p[:n])
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if c.left > 0 {
		return n, io.ErrUnexpectedEOF
	}
	return n, nil
}

// fields reads headers. After its first error it gives zeros.
type fields struct {
	r   *bufio.Reader
	err error
}

func (f *fields) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *fields) bytes(n int) []byte {
	data := make([]byte, n)
	if f.err == nil {
		_, f.err = io.ReadFull(f.r, data)
	}
	return data
}

func (f *fields) byte() byte { return f.bytes(1)[0] }

func (f *fields) skip(n int) {
	if f.err == nil {
		_, f.err = f.r.Discard(n)
	}
}

// checkXZ pays for the dictionary of each block before the library, which has no limit, allocates up to 4 GiB for it.
func checkXZ(packed io.Reader, limits *budget) error {
	f := &fields{r: bufio.NewReader(packed)}
	for f.err == nil {
		start, err := f.r.Peek(4)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if bytes.Equal(start, make([]byte, 4)) {
			f.skip(4) // Padding between streams.
			continue
		}
		header := f.bytes(12)
		if !bytes.HasPrefix(header, []byte(magicXZ)) {
			f.fail(errHeader)
		}
		checkSize := 0
		if kind := header[7] & 0xf; kind > 0 {
			checkSize = 4 << ((kind - 1) / 3)
		}
		for words := f.byte(); words != 0; words = f.byte() {
			checkXZBlockHeader(f, int(words), limits)
			f.skip(paddingOf(skipLZMA2(f)) + checkSize)
		}
		skipXZIndexAndFooter(f)
	}
	return f.err
}

func paddingOf(size int) int { return -size & 3 }

func checkXZBlockHeader(f *fields, words int, limits *budget) {
	const filterCount, hasPackedSize, hasSize, lzma2 = 0x03, 0x40, 0x80, 0x21
	header := bytes.NewBuffer(f.bytes(4*words + 3))
	flags := header.Next(1)[0]
	for _, flag := range []byte{hasPackedSize, hasSize} {
		if flags&flag != 0 {
			_, _ = binary.ReadUvarint(header) // A bad one leaves no filter to read.
		}
	}
	filter := header.Next(3)
	if flags&filterCount != 0 || len(filter) < 3 || filter[0] != lzma2 {
		f.fail(refusal("packed with an xz filter other than LZMA2, which is not read"))
		return
	}
	f.fail(spendLZMA2Dictionary(filter[2], limits))
}

func spendLZMA2Dictionary(code byte, limits *budget) error {
	size, err := lzma.DecodeDictCap(code)
	if err != nil {
		return err
	}
	return limits.spendDictionary(size)
}

// skipLZMA2 passes over chunks, each of which says how long it is, and returns their size.
func skipLZMA2(f *fields) (size int) {
	const compressed, withProperties = 0x80, 0xc0
	for control := f.byte(); control != 0; control = f.byte() {
		if control >= compressed {
			f.skip(2) // The unpacked size.
			size += 2
		}
		length := int(binary.BigEndian.Uint16(f.bytes(2))) + 1
		if control >= withProperties {
			length++
		}
		f.skip(length)
		size += 3 + length
	}
	return size + 1
}

func skipXZIndexAndFooter(f *fields) {
	const checksumAndFooter = 4 + 12
	size := 1
	number := func() (value uint64) {
		for shift := 0; ; shift += 7 {
			next := f.byte()
			size++
			value |= uint64(next&0x7f) << shift
			if next < 0x80 {
				return value
			}
		}
	}
	for records := number(); records > 0 && f.err == nil; records-- {
		number()
		number()
	}
	f.skip(paddingOf(size) + checksumAndFooter)
}
