package broker

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Deleting takes room before it gives any: the server appends a note for each message that goes,
// and compaction copies what stays of a block. So a store keeps a file that it can give up.
const (
	reserveName = "reserve"
	// maxReserve is the server's largest block, and room for those notes.
	maxReserve = 9 << 20
	// reserveShare keeps the reserve to one part in so many of a small disk's room.
	reserveShare = 8
	// startingRoom is what a server may have to write as it recovers.
	startingRoom = 64 << 10
)

func reserveSize(store string) int64 {
	info, err := os.Stat(filepath.Join(store, reserveName))
	if err != nil {
		return 0
	}
	return info.Size()
}

// growReserve takes the reserve's share of the room or, if that is more, the size that it had before.
// It does what it can: a store works without a reserve.
func growReserve(store string, before int64) {
	held := reserveSize(store)
	if held >= maxReserve {
		return
	}
	free, err := freeBytes(store)
	room := held + int64(free)
	wanted := min(maxReserve, max(room/reserveShare, before), room)
	if err != nil || wanted <= held {
		return
	}
	if file, err := os.OpenFile(filepath.Join(store, reserveName), os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_ = allocate(file, wanted)
		_ = file.Close()
	}
}

// shrinkReserve gives up so many bytes of the reserve, if there is one.
func shrinkReserve(store string, by int64) {
	_ = os.Truncate(filepath.Join(store, reserveName), max(0, reserveSize(store)-by))
}

// fill allocates by writing, where the system has no quicker way.
func fill(file *os.File, size int64) error {
	_, err := file.WriteAt(make([]byte, size), 0)
	return err
}

// Disk is what a store takes of its disk.
type Disk struct {
	// Used is the size of all its files, of which Reserved is kept for deleting.
	Used, Reserved uint64
	Free           uint64
}

// Disk measures the store. It returns nil for an outside server, which does not tell.
func (c *Conn) Disk() (*Disk, error) {
	if c.store == nil {
		return nil, nil
	}
	free, err := freeBytes(c.store.dir)
	if err != nil {
		return nil, err
	}
	return &Disk{Used: folderSize(c.store.dir), Reserved: uint64(reserveSize(c.store.dir)), Free: free}, nil
}

// folderSize passes over files that go while it counts.
func folderSize(folder string) (total uint64) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.Type().IsRegular() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			total += uint64(info.Size())
		}
		return nil
	})
	return total
}
