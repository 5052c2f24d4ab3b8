package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
)

// The server gives room back by whole blocks of 8 MiB. It rewrites a block that is mostly deleted
// only after minutes, longer than most commands run, and never a stream's last block.

const (
	// While a disk has plentyOfRoom, a stream is left alone unless one part in wasteShare of it is
	// deleted: compaction reads all of it.
	plentyOfRoom = 1 << 30
	wasteShare   = 10
	// minSaving is a page. Less frees nothing.
	minSaving = 4 << 10
)

// ErrStoreInUse means that another process runs the store's server, so that its files cannot be rewritten.
var ErrStoreInUse = errors.New("another command is using the store")

// ReleaseReserve makes room for deleting on a full disk. The reserve is taken back by the function that it returns.
func (c *Conn) ReleaseReserve() (restore func()) {
	if c.store == nil {
		return func() {}
	}
	before := reserveSize(c.store.dir)
	shrinkReserve(c.store.dir, before)
	return func() { growReserve(c.store.dir, before) }
}

// CompactAndClose gives the room of deleted messages back to the disk, and closes the connection.
// An outside server does that in its own time. ErrStoreInUse is returned only where room is short.
func (c *Conn) CompactAndClose(ctx context.Context) error {
	defer c.Close()
	if c.store == nil {
		return nil
	}
	free, err := freeBytes(c.store.dir)
	if err != nil {
		return err
	}
	wasteful, err := c.wastefulStreams(ctx, free < plentyOfRoom)
	if err != nil {
		return err
	}
	c.Conn.Close()
	err = c.store.compact(ctx, wasteful)
	if errors.Is(err, ErrStoreInUse) && free >= plentyOfRoom {
		return nil
	}
	return err
}

// wastefulStreams may be out of date by the time it is used. That does no harm: what is deleted stays so.
func (c *Conn) wastefulStreams(ctx context.Context, roomIsShort bool) ([]*jetstream.StreamInfo, error) {
	js, err := jetstream.New(c.Conn)
	if err != nil {
		return nil, err
	}
	var wasteful []*jetstream.StreamInfo
	for _, config := range c.store.streams {
		size := folderSize(filepath.Join(streamsFolder(c.store.dir), config.Name, blocksFolder))
		// A message that was overwritten has no tombstone, and would return if only its successor's block were rewritten.
		if size < minSaving || config.MaxMsgsPerSubject > 0 {
			continue
		}
		stream, err := js.Stream(ctx, config.Name)
		if err != nil {
			return nil, err
		}
		waste := size - min(size, stream.CachedInfo().State.Bytes)
		if waste < minSaving || !roomIsShort && waste < size/wasteShare {
			continue
		}
		info, err := stream.Info(ctx, jetstream.WithDeletedDetails(true))
		if err != nil {
			return nil, err
		}
		wasteful = append(wasteful, info)
	}
	return wasteful, nil
}

// compact stops the server and keeps the lock.
func (d *storeDialer) compact(ctx context.Context, streams []*jetstream.StreamInfo) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	if len(streams) == 0 {
		return nil
	}
	if d.host == nil {
		return ErrStoreInUse
	}
	d.host.stop()
	err := rewriteBlocks(ctx, d.dir, streams)
	// This start rebuilds the indexes, which the next command would otherwise wait for.
	srv, startErr := d.startServer()
	if startErr == nil {
		stopServer(srv)
	}
	d.host = nil
	return errors.Join(err, startErr, d.lock.Unlock())
}

func rewriteBlocks(ctx context.Context, store string, streams []*jetstream.StreamInfo) error {
	type rewrite struct {
		block
		gone func(uint64) bool
		size int
	}
	var rewrites []rewrite
	var failure error
	for _, stream := range streams {
		slices.Sort(stream.State.Deleted)
		gone := func(sequence uint64) bool {
			_, listed := slices.BinarySearch(stream.State.Deleted, sequence)
			return listed || sequence < stream.State.FirstSeq
		}
		folder := filepath.Join(streamsFolder(store), stream.Config.Name, blocksFolder)
		files, err := os.ReadDir(folder)
		failure = cmp.Or(failure, err)
		for _, file := range files {
			if filepath.Ext(file.Name()) == temporarySuffix {
				// A compaction was killed.
				_ = os.Remove(filepath.Join(folder, file.Name()))
			}
			if filepath.Ext(file.Name()) != blockSuffix || ctx.Err() != nil {
				continue
			}
			b := block{stream: stream.Config.Name, path: filepath.Join(folder, file.Name())}
			kept, saved, err := b.without(gone)
			failure = cmp.Or(failure, err)
			if saved >= minSaving {
				rewrites = append(rewrites, rewrite{b, gone, len(kept)})
			}
		}
	}
	// Each makes room for the copy of the next.
	slices.SortFunc(rewrites, func(a, b rewrite) int { return cmp.Compare(a.size, b.size) })
	for _, next := range rewrites {
		kept, _, err := next.without(next.gone)
		if err != nil || ctx.Err() != nil {
			return cmp.Or(err, context.Cause(ctx))
		}
		if err := next.replace(kept); err != nil {
			return fmt.Errorf("copy the %d KiB that stay of a file: %w", next.size>>10, err)
		}
	}
	return cmp.Or(failure, context.Cause(ctx))
}
