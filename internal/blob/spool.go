package blob

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// ErrSpool marks a failure of the temporary file, which is no fault of the input.
var ErrSpool = errors.New("cannot keep the input in a temporary file (set TMPDIR to a folder with room)")

// maxHeld is how much stays in memory before the file is used.
const maxHeld = 64 << 20

// Spool keeps checked input until it is published, so that memory stays
// bounded and a file that changes meanwhile cannot differ from its hash.
// Adding is for one goroutine; once that is done, any number may read.
type Spool struct {
	file    *os.File
	size    int64
	offsets map[string]int64
	// held are the blobs that are in memory, of heldSize bytes in all.
	held     map[string][]byte
	heldSize int
	buf      []byte
	closers  []io.Closer
}

// NewSpool creates an empty spool in the temporary folder.
func NewSpool() (*Spool, error) {
	file, err := os.CreateTemp("", "gradestream-spool-")
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSpool, err)
	}
	// Unlinked at once where the system allows, so that not even a kill leaves it behind.
	_ = os.Remove(file.Name())
	return &Spool{file: file, offsets: map[string]int64{}, held: map[string][]byte{}, buf: make([]byte, 128<<10)}, nil
}

// Add keeps data.
func (s *Spool) Add(data []byte) (Ref, error) {
	ref := Of(data)
	if s.Has(ref) {
		return ref, nil
	}
	if s.heldSize+len(data) <= maxHeld {
		s.held[ref.Hash], s.heldSize = bytes.Clone(data), s.heldSize+len(data)
		return ref, nil
	}
	if _, err := s.file.WriteAt(data, s.size); err != nil {
		return ref, fmt.Errorf("%w: %w", ErrSpool, err)
	}
	s.keep(ref)
	return ref, nil
}

// AddFrom keeps all that r gives.
func (s *Spool) AddFrom(r io.Reader) (Ref, error) {
	hash := sha256.New()
	var size int64
	for {
		n, err := r.Read(s.buf)
		hash.Write(s.buf[:n])
		if _, err := s.file.WriteAt(s.buf[:n], s.size+size); err != nil {
			return Ref{}, fmt.Errorf("%w: %w", ErrSpool, err)
		}
		size += int64(n)
		if errors.Is(err, io.EOF) {
			ref := Ref{Hash: hex.EncodeToString(hash.Sum(nil)), Size: size}
			s.keep(ref)
			return ref, nil
		}
		if err != nil {
			return Ref{}, err
		}
	}
}

// keep leaves a second copy where the next addition overwrites it.
func (s *Spool) keep(ref Ref) {
	if !s.Has(ref) {
		s.offsets[ref.Hash] = s.size
		s.size += ref.Size
	}
}

// Open reads a blob that was added.
func (s *Spool) Open(_ context.Context, ref Ref) (io.Reader, error) {
	if ref.Text != "" {
		return strings.NewReader(ref.Text), nil
	}
	if !s.Has(ref) {
		return nil, fmt.Errorf("blob %.12s is not in the spool", ref.Hash)
	}
	return s.Section(ref), nil
}

// Has reports whether a blob was added.
func (s *Spool) Has(ref Ref) bool {
	_, known := s.offsets[ref.Hash]
	return known || s.held[ref.Hash] != nil || ref.Size == 0
}

// Section gives random access to a blob that was added.
func (s *Spool) Section(ref Ref) *io.SectionReader {
	if data := s.held[ref.Hash]; data != nil {
		return io.NewSectionReader(bytes.NewReader(data), 0, ref.Size)
	}
	return io.NewSectionReader(s.file, s.offsets[ref.Hash], ref.Size)
}

// CloseWith keeps a file, such as a zip whose entries are read later, open for as long as the spool.
func (s *Spool) CloseWith(file io.Closer) { s.closers = append(s.closers, file) }

// Close frees the spool's disk space.
func (s *Spool) Close() {
	for _, closer := range s.closers {
		_ = closer.Close()
	}
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}
