//go:build linux && (amd64 || arm64)

package sandbox

import (
	"maps"

	"golang.org/x/sys/unix"
)

// sharedMemory accounts for shared anonymous mappings. Their pages can be kept without being resident in any
// process, so each counts at its full size, once, for as long as any part of it is mapped.
type sharedMemory struct {
	sizes   map[uint64]int64 // By inode.
	largest int64
}

func (m mapping) isSharedAnonymous() bool { return m.name == "/dev/zero (deleted)" }

// followSharedMapping resumes an mmap, to see what it makes.
func (r *run) followSharedMapping(tid int, call syscallInfo) error {
	caller := r.threads[tid]
	if caller == nil {
		return resumeAfter(tid, skipSyscall(tid, unix.EPERM))
	}
	const beyondAnyMachine = 1 << 46 // Sums must not overflow.
	caller.sharing = int64(min(call.args[1], beyondAnyMachine))
	return unix.PtraceSyscall(tid, 0)
}

func (s *sharedMemory) add(tid int, address uint64, size int64) {
	if s.sizes == nil {
		s.sizes = map[uint64]int64{}
	}
	s.largest = max(s.largest, size)
	mappings, _ := readMappings(tid) // measureShared makes up for a mapping that is missed here.
	for _, m := range mappings {
		if m.holds(address) && m.isSharedAnonymous() {
			s.sizes[m.inode] = max(s.sizes[m.inode], size)
		}
	}
}

func (r *run) isSharing() bool {
	for _, thread := range r.threads {
		if thread.sharing != 0 {
			return true
		}
	}
	return false
}

// measureShared returns the size of the mappings that are left. It is not ok if a process hides its own.
func (r *run) measureShared() (total int64, ok bool) {
	shared, left := &r.shared, map[uint64]int64{}
	for _, process := range r.processes {
		tid, alive := process.liveThread()
		if !alive {
			continue
		}
		mappings, err := readMappings(tid)
		if err != nil && !isGone(err) {
			return 0, false
		}
		for _, m := range mappings {
			if !m.isSharedAnonymous() {
				continue
			}
			size, known := shared.sizes[m.inode]
			switch {
			case known:
			case r.isSharing():
				size = int64(m.end - m.start) // Its call may have yet to return.
			default:
				size = shared.largest // Another thread moved it before we saw it.
				shared.sizes[m.inode] = size
			}
			left[m.inode] = size
		}
	}
	for _, size := range left {
		total += size
	}
	maps.DeleteFunc(shared.sizes, func(inode uint64, _ int64) bool { return left[inode] == 0 })
	return total, true
}
