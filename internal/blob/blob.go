// Package blob names content by its hash, and keeps it in a spool until it is published.
package blob

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
)

// Ref names stored bytes by their content.
type Ref struct {
	Hash string `json:"sha256"`
	Size int64  `json:"size"`
	// Shared blobs are stored once for all batches; the others go with their batch.
	Shared bool `json:"shared,omitempty"`
	// Text, if set, is the content itself, which then is not stored on its own.
	Text string `json:"text,omitempty"`
}

// Of names data.
func Of(data []byte) Ref {
	sum := sha256.Sum256(data)
	return Ref{Hash: hex.EncodeToString(sum[:]), Size: int64(len(data))}
}

// Source gives the content of one batch's blobs.
type Source interface {
	// Open reads a blob. Content that does not match its hash gives an error before its end.
	Open(ctx context.Context, ref Ref) (io.Reader, error)
}

// Read reads a whole blob into memory.
func Read(ctx context.Context, source Source, ref Ref) ([]byte, error) {
	return ReadInto(ctx, source, ref, nil)
}

// ReadFunc reads a whole blob of one batch.
type ReadFunc func(Ref) ([]byte, error)

// ReaderOf binds Read to a source.
func ReaderOf(ctx context.Context, source Source) ReadFunc {
	return func(ref Ref) ([]byte, error) { return Read(ctx, source, ref) }
}

// ReadInto is Read, reusing buf where it is large enough.
func ReadInto(ctx context.Context, source Source, ref Ref, buf []byte) ([]byte, error) {
	r, err := source.Open(ctx, ref)
	if err != nil {
		return nil, err
	}
	if int64(cap(buf)) < ref.Size {
		buf = make([]byte, ref.Size)
	}
	buf = buf[:ref.Size]
	if _, err := io.ReadFull(r, buf); err != nil {
		return nil, fmt.Errorf("read blob %.12s: %w", ref.Hash, err)
	}
	return buf, nil
}

// Concat reads blobs one after another.
func Concat(ctx context.Context, source Source, list []Ref) io.Reader {
	return Join(len(list), func(i int) (io.Reader, error) { return source.Open(ctx, list[i]) })
}

// Join reads a number of parts one after another, opening each only when it is reached.
func Join(parts int, open func(part int) (io.Reader, error)) io.Reader {
	return &joined{open: open, parts: parts}
}

type joined struct {
	open        func(int) (io.Reader, error)
	next, parts int
	current     io.Reader
}

func (j *joined) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if j.current == nil {
			if j.next == j.parts {
				return 0, io.EOF
			}
			j.current, err = j.open(j.next)
			if err != nil {
				return 0, err
			}
			j.next++
		}
		n, err = j.current.Read(p)
		if errors.Is(err, io.EOF) {
			j.current, err = nil, nil
		}
	}
	return n, err
}

// FirstOf reads each blob from first if that has it, and else from second.
func FirstOf(first, second Source) Source { return fallback{first, second} }

type fallback struct{ first, second Source }

func (f fallback) Open(ctx context.Context, ref Ref) (io.Reader, error) {
	if r, err := f.first.Open(ctx, ref); err == nil {
		return r, nil
	}
	return f.second.Open(ctx, ref)
}
