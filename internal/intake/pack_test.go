package intake

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/binary"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"gradestream/internal/blob"
)

//go:embed testdata/archives
var madeByTools embed.FS

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func madeByTool(name string) string {
	return string(must(madeByTools.ReadFile("testdata/archives/" + name)))
}

func newSpool(tb testing.TB) *blob.Spool {
	tb.Helper()
	spool := must(blob.NewSpool())
	tb.Cleanup(spool.Close)
	return spool
}

func listPacked(name string, packed []byte, limit int64, spool *blob.Spool) (*Tree, error) {
	content := io.NewSectionReader(bytes.NewReader(packed), 0, int64(len(packed)))
	return openArchive(name, name, content, newBudget(limit), Env{Spool: spool, Warn: func(string) {}})
}

// tarEntry is a plain file unless its header says otherwise.
type tarEntry struct {
	tar.Header
	content string
}

func plain(name, content string) tarEntry {
	return tarEntry{tar.Header{Name: name, Size: int64(len(content)), Format: tar.FormatGNU}, content}
}

func special(kind byte, name, link string) tarEntry {
	return tarEntry{Header: tar.Header{Typeflag: kind, Name: name, Linkname: link}}
}

// tarOf stops where an entry is shorter than it claims.
func tarOf(entries ...tarEntry) string {
	var packed strings.Builder
	writer := tar.NewWriter(&packed)
	for _, entry := range entries {
		must(0, writer.WriteHeader(&entry.Header))
		must(io.WriteString(writer, entry.content))
	}
	_ = writer.Close()
	return packed.String()
}

func tarOfFiles(content files) string {
	var entries []tarEntry
	for _, name := range slices.Sorted(maps.Keys(content)) {
		entries = append(entries, plain(name, content[name]))
	}
	return tarOf(entries...)
}

func compressed(content string, wrap func(io.Writer) io.WriteCloser) string {
	var packed strings.Builder
	writer := wrap(&packed)
	must(io.WriteString(writer, content))
	must(0, writer.Close())
	return packed.String()
}

func gzipOf(content string) string {
	return compressed(content, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
}

// xzOf writes several blocks.
func xzOf(content string) string {
	return compressed(content, func(w io.Writer) io.WriteCloser {
		return must(xz.WriterConfig{DictCap: 4096, BlockSize: 1000}.NewWriter(w))
	})
}

func zstdOf(content string) string {
	return compressed(content, func(w io.Writer) io.WriteCloser { return must(zstd.NewWriter(w)) })
}

func zipWithXZOf(content files) string {
	var packed strings.Builder
	writer := zip.NewWriter(&packed)
	for name, data := range content {
		raw := xzOf(data)
		must(io.WriteString(must(writer.CreateRaw(&zip.FileHeader{
			Name: name, Method: 95, CRC32: crc32.ChecksumIEEE([]byte(data)), UncompressedSize64: uint64(len(data)), CompressedSize64: uint64(len(raw)),
		})), raw))
	}
	must(0, writer.Close())
	return packed.String()
}

func checksum(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(data))
}

// rarOf writes RAR 5 without compression, or with the flags for it that compression gives.
func rarOf(content files, compression uint64, continues bool) string {
	packed := []byte(magicRar + "\x01\x00")
	block := func(tail []byte, numbers ...uint64) {
		var body []byte
		for _, number := range numbers {
			body = binary.AppendUvarint(body, number)
		}
		sized := slices.Concat(binary.AppendUvarint(nil, uint64(len(body)+len(tail))), body, tail)
		packed = slices.Concat(packed, checksum(sized), sized)
	}
	var volume uint64
	if continues {
		volume = 1
	}
	block(nil, 1, 0, volume)
	for _, name := range slices.Sorted(maps.Keys(content)) {
		const file, hasData, hasChecksum, unix = 2, 2, 4, 1
		data := []byte(content[name])
		tail := append(binary.AppendUvarint(checksum(data), compression), unix, byte(len(name)))
		block(append(tail, name...), file, hasData, uint64(len(data)), hasChecksum, uint64(len(data)), 0o644)
		packed = append(packed, data...)
	}
	block(nil, 5, 0, volume)
	return string(packed)
}

// sevenZipOf writes a 7z with the given header, and right checksums.
func sevenZipOf(data, header string) string {
	start := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(len(data))), uint64(len(header)))
	start = append(start, checksum([]byte(header))...)
	return magicSevenZip + "\x00\x04" + string(checksum(start)) + string(start) + data + header
}
