//go:build linux && (amd64 || arm64)

package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// addWorkspaceRules loosens the policy for a run with a workspace. The supervisor or Landlock keeps each call inside.
func (p policy) addWorkspaceRules(spawn bool) {
	p.set(traceAs(changesFile), unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT,
		unix.SYS_UTIMENSAT, unix.SYS_TRUNCATE)
	p[unix.SYS_FLOCK] = traceAs(locksFile)
	locks := []uint32{unix.F_GETLK, unix.F_SETLK, unix.F_SETLKW, unix.F_OFD_GETLK, unix.F_OFD_SETLK, unix.F_OFD_SETLKW}
	p[unix.SYS_FCNTL] = ifOneOf(low(1), locks, traceAs(locksFile), p[unix.SYS_FCNTL])
	// The only sockets are connected pairs.
	p.set(allow, unix.SYS_SYMLINKAT, unix.SYS_SHUTDOWN, unix.SYS_GETSOCKNAME, unix.SYS_GETPEERNAME)
	// Tools that copy files accept a file system without extended attributes, but not a kernel without them.
	p.set(failWith(unix.EOPNOTSUPP), unix.SYS_GETXATTR, unix.SYS_LGETXATTR, unix.SYS_FGETXATTR,
		unix.SYS_LISTXATTR, unix.SYS_LLISTXATTR, unix.SYS_FLISTXATTR, unix.SYS_SETXATTR, unix.SYS_LSETXATTR,
		unix.SYS_FSETXATTR, unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR)
	// timeout(1) and the sanitizers turn off core dumps, which are off already.
	p[unix.SYS_SETRLIMIT] = ifEqual(low(0), unix.RLIMIT_CORE, pretend, p[unix.SYS_SETRLIMIT])
	setCore := ifEqual(low(0), 0, ifNull(3, pretend, p[unix.SYS_PRLIMIT64]), refuse)
	p[unix.SYS_PRLIMIT64] = ifEqual(low(1), unix.RLIMIT_CORE, setCore, p[unix.SYS_PRLIMIT64])
	p[unix.SYS_PRCTL] = ifEqual(low(0), unix.PR_SET_DUMPABLE, pretend, p[unix.SYS_PRCTL])
	p.set(traceAs(usesGroups), unix.SYS_SETSID, unix.SYS_SETPGID, unix.SYS_GETSID, unix.SYS_GETPGID)
	p[unix.SYS_MMAP] = mmapRule(traceAs(sharesMemory))

	// Few reads need to stop: shm_open adds O_NOFOLLOW, and only a forked child needs a copy of its maps.
	read := traceAs(readsFile)
	if !spawn {
		read = ifMasked(low(2), unix.O_NOFOLLOW, []uint32{0}, allow, read)
	}
	p[unix.SYS_OPENAT] = openRule(2, read, writesSecondArg)
	p.set(traceAs(namesFile), unix.SYS_LINKAT, unix.SYS_UNLINKAT)
	p.addArchWorkspaceRules()
}

// resolveWorkspace gives the workspace the name by which /proc shows it.
func resolveWorkspace(spec Spec) (string, error) {
	if !slices.Contains(spec.Write, spec.Workspace) {
		return "", fmt.Errorf("the workspace %s is not among the writable folders", spec.Workspace)
	}
	folder, err := filepath.Abs(spec.Workspace)
	if err != nil {
		return "", err
	}
	folder, err = filepath.EvalSymlinks(folder)
	if err != nil {
		return "", fmt.Errorf("find the workspace: %w", err)
	}
	return folder, nil
}

// inWorkspace takes a link in /proc to an open file.
func (r *run) inWorkspace(link string) bool {
	name := make([]byte, unix.PathMax)
	n, err := unix.Readlink(link, name)
	return err == nil && strings.HasPrefix(string(name[:n])+"/", r.spec.Workspace+"/")
}

func descriptorLink(tid int, fd uint64) string {
	if int32(fd) == unix.AT_FDCWD {
		return procPath(tid, "cwd")
	}
	return procPath(tid, "fd/"+strconv.Itoa(int(int32(fd))))
}

// checkLock keeps locks off the files that other runs share.
func (r *run) checkLock(tid int, call syscallInfo) error {
	if r.inWorkspace(descriptorLink(tid, call.args[0])) {
		return nil
	}
	return skipSyscall(tid, unix.EPERM)
}

// changeFile makes a call that Landlock does not check on the program's behalf. It opens the file once, and both
// checks and changes it through that descriptor, so the program cannot swap in another.
func (r *run) changeFile(tid int, call syscallInfo) error {
	err := r.applyChange(tid, withFolderArg(call))
	if err == nil {
		return returnFromSyscall(tid, 0)
	}
	errno, ok := errors.AsType[unix.Errno](err)
	if !ok {
		return err
	}
	return skipSyscall(tid, errno)
}

func (r *run) applyChange(tid int, call syscallInfo) error {
	fd, err := openTarget(tid, call)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	file := "/proc/self/fd/" + strconv.Itoa(fd)
	if !r.inWorkspace(file) {
		return unix.EPERM
	}
	switch call.value {
	case unix.SYS_FCHMOD:
		return r.changeMode(file, uint32(call.args[1]))
	case unix.SYS_FCHMODAT:
		return r.changeMode(file, uint32(call.args[2]))
	case unix.SYS_UTIMENSAT:
		return changeTimes(tid, file, uintptr(call.args[2]))
	case unix.SYS_TRUNCATE:
		size := int64(call.args[1])
		if over(size, largestFile(r.spec)) {
			r.exceed(Disk)
			return unix.EFBIG
		}
		return unix.Truncate(file, size)
	default:
		return nil // Files keep their owner.
	}
}

// changeMode sets no special bits, and leaves folders open to the worker, which has to measure and remove them.
func (r *run) changeMode(file string, mode uint32) error {
	var target, workspace unix.Stat_t
	if err := errors.Join(unix.Stat(file, &target), unix.Stat(r.spec.Workspace, &workspace)); err != nil {
		return err
	}
	switch {
	case target.Dev == workspace.Dev && target.Ino == workspace.Ino:
		return nil // It stays private.
	case target.Mode&unix.S_IFMT == unix.S_IFLNK:
		return unix.EOPNOTSUPP
	case target.Mode&unix.S_IFMT == unix.S_IFDIR:
		mode |= 0o700
	}
	return unix.Chmod(file, mode&0o777)
}

func changeTimes(tid int, file string, address uintptr) error {
	if address == 0 {
		return unix.UtimesNanoAt(unix.AT_FDCWD, file, nil, 0)
	}
	var times [2]unix.Timespec
	if _, err := unix.PtracePeekData(tid, address, unsafe.Slice((*byte)(unsafe.Pointer(&times)), unsafe.Sizeof(times))); err != nil {
		return unix.EFAULT
	}
	return unix.UtimesNanoAt(unix.AT_FDCWD, file, times[:], 0)
}

// openTarget opens, with O_PATH, the file that a call names.
func openTarget(tid int, call syscallInfo) (int, error) {
	folder, address, flags := call.args[0], call.args[1], uint64(0)
	switch call.value {
	case unix.SYS_FCHMOD, unix.SYS_FCHOWN:
		return openDescriptor(tid, folder)
	case unix.SYS_TRUNCATE:
		folder, address = workingFolder, call.args[0]
	case unix.SYS_FCHOWNAT:
		flags = call.args[4]
	case unix.SYS_UTIMENSAT:
		if address == 0 {
			return openDescriptor(tid, folder)
		}
		flags = call.args[3]
	}
	name, err := readWholePath(tid, uintptr(address))
	if err != nil {
		return 0, err
	}
	if name == "" && flags&unix.AT_EMPTY_PATH != 0 {
		return openDescriptor(tid, folder)
	}
	return openPath(tid, folder, name, flags&unix.AT_SYMLINK_NOFOLLOW == 0)
}

// workingFolder is AT_FDCWD as a register holds it.
const workingFolder = 1<<64 + unix.AT_FDCWD

func openDescriptor(tid int, descriptor uint64) (int, error) {
	fd, err := unix.Open(descriptorLink(tid, descriptor), unix.O_PATH|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOENT) {
		return 0, unix.EBADF
	}
	return fd, err
}

func openPath(tid int, folder uint64, name string, follow bool) (int, error) {
	// The C library changes a mode through this name when it must not follow a link.
	if number, found := strings.CutPrefix(name, "/proc/self/fd/"); found {
		if descriptor, err := strconv.ParseUint(number, 10, 31); err == nil {
			return openDescriptor(tid, descriptor)
		}
	}
	start := unix.AT_FDCWD
	if !filepath.IsAbs(name) {
		var err error
		start, err = openDescriptor(tid, folder)
		if err != nil {
			return 0, err
		}
		defer unix.Close(start)
	}
	// Other links in /proc would lead to the worker's own files.
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_MAGICLINKS}
	if !follow {
		how.Flags |= unix.O_NOFOLLOW
	}
	return unix.Openat2(start, name, &how)
}

// readWholePath reads in small pieces, as each word costs a system call.
func readWholePath(tid int, address uintptr) (string, error) {
	var name []byte
	for len(name) < unix.PathMax {
		piece := make([]byte, 32)
		n, err := unix.PtracePeekData(tid, address+uintptr(len(name)), piece)
		text, _, ended := bytes.Cut(piece[:n], []byte{0})
		name = append(name, text...)
		if ended {
			return string(name), nil
		}
		if err != nil {
			return "", unix.EFAULT
		}
	}
	return "", unix.ENAMETOOLONG
}
