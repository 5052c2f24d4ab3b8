//go:build linux && (amd64 || arm64)

package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// entrySize is the least that a file or folder counts for, so that empty ones are bounded too.
const entrySize = 4096

type fileID struct{ device, inode uint64 }

// diskTally adds up files, each once.
type diskTally struct {
	seen  map[fileID]bool
	total int64
}

func (d *diskTally) add(info fs.FileInfo) {
	stat := info.Sys().(*syscall.Stat_t)
	size := max(stat.Size, entrySize)
	if id := (fileID{stat.Dev, stat.Ino}); d.seen[id] {
		size = entrySize
	} else {
		d.seen[id] = true
	}
	d.total += min(size, 1<<62-d.total)
}

// linklessFS opens the folders under one, and follows no symbolic link that a program swaps in during a walk.
// The top folder may itself be a link, as in a grant.
type linklessFS string

func (top linklessFS) Open(name string) (fs.File, error) {
	start, err := unix.Open(string(top), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: string(top), Err: err}
	}
	defer unix.Close(start)
	path := filepath.Join(string(top), name)
	fd, err := unix.Openat2(start, name, &unix.OpenHow{Flags: unix.O_DIRECTORY | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

// diskUsage measures folders, and the unlinked files on their file systems that the given threads hold open.
func diskUsage(folders []string, tids []int) (int64, error) {
	tally := diskTally{seen: map[fileID]bool{}}
	devices := map[uint64]bool{}
	for _, folder := range folders {
		err := fs.WalkDir(linklessFS(folder), ".", func(_ string, entry fs.DirEntry, err error) error {
			var info fs.FileInfo
			if err == nil {
				info, err = entry.Info()
			}
			if err == nil {
				tally.add(info)
				devices[info.Sys().(*syscall.Stat_t).Dev] = true
			}
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
				return nil
			}
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	for _, tid := range tids {
		descriptors, _ := os.ReadDir(procPath(tid, "fd")) // The thread may have ended.
		for _, descriptor := range descriptors {
			info, err := os.Stat(procPath(tid, "fd/"+descriptor.Name()))
			if err != nil || !info.Mode().IsRegular() {
				continue
			}
			if stat := info.Sys().(*syscall.Stat_t); stat.Nlink == 0 && devices[stat.Dev] && !tally.seen[fileID{stat.Dev, stat.Ino}] {
				tally.add(info)
			}
		}
	}
	return tally.total, nil
}

func (r *run) limitsDisk() bool { return r.spec.Limits.Disk > 0 && len(r.spec.Write) > 0 }

// checkDisk walks without the lock, so that a large folder does not hold up the program.
func (r *run) checkDisk() {
	if !r.limitsDisk() {
		return
	}
	r.mu.Lock()
	var tids []int
	for _, process := range r.processes {
		if tid, alive := process.liveThread(); alive {
			tids = append(tids, tid)
		}
	}
	r.mu.Unlock()

	used, err := diskUsage(r.spec.Write, tids)

	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case errors.Is(err, fs.ErrPermission), errors.Is(err, unix.ENAMETOOLONG):
		r.exceed(Disk) // The program has made a folder that could hide any amount.
	case err != nil:
		r.fail(err)
	case used-r.diskAtStart > r.spec.Limits.Disk:
		r.exceed(Disk)
	}
}
