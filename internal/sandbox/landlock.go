//go:build linux && (amd64 || arm64)

package sandbox

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	readAccess = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR | unix.LANDLOCK_ACCESS_FS_EXECUTE
	overwrite  = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	// No symbolic links or pipes: whoever collects the files afterwards could be misled or blocked by one.
	writeAccess = readAccess | overwrite | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR
	fileAccess = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE | overwrite
)

// /dev/zero is read-only because a shared writable mapping of it is memory that no process accounts for.
var readableDevices = []string{"/dev/zero", "/dev/urandom", "/dev/random"}

func landlockABI() (int, error) {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0, errno
	}
	return int(abi), nil
}

type ruleset struct {
	fd      int
	handled uint64
}

func newRuleset(abi int) (ruleset, error) {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_REFER - 1}
	if abi >= 2 {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if abi >= 3 {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if abi >= 4 {
		attr.Handled_access_net = unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	if abi >= 6 {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return ruleset{}, fmt.Errorf("create a Landlock ruleset: %w", errno)
	}
	return ruleset{fd: int(fd), handled: attr.Handled_access_fs}, nil
}

func (r ruleset) grantSpec(spec Spec, streams *streams) error {
	if spec.Workspace != "" {
		if err := r.grantPaths(unix.LANDLOCK_ACCESS_FS_MAKE_SYM, spec.Workspace); err != nil {
			return err
		}
	}
	return errors.Join(
		r.grantPaths(unix.LANDLOCK_ACCESS_FS_READ_FILE|overwrite, "/dev/null"),
		r.grantPaths(unix.LANDLOCK_ACCESS_FS_READ_FILE, readableDevices...),
		r.grantPaths(readAccess, spec.Path),
		r.grantPaths(readAccess, spec.Read...),
		r.grantPaths(writeAccess, spec.Write...),
		r.grantStream(unix.LANDLOCK_ACCESS_FS_READ_FILE, streams.child[0]),
		r.grantStream(unix.LANDLOCK_ACCESS_FS_READ_FILE|overwrite, streams.child[1]),
	)
}

func (r ruleset) grantPaths(access uint64, paths ...string) error {
	for _, path := range paths {
		fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if access != writeAccess && (errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR)) {
			continue
		}
		if err == nil {
			err = r.grant(access, fd)
			if errors.Is(err, unix.EINVAL) {
				err = r.grant(access&fileAccess, fd) // Not a folder.
			}
			unix.Close(fd)
		}
		if err != nil {
			return fmt.Errorf("grant access to %s: %w", path, err)
		}
	}
	return nil
}

// grantStream lets /dev/stdin or /dev/stdout be opened if it is a named file. Landlock ignores pipes and buffers.
func (r ruleset) grantStream(access uint64, fd int) error {
	if _, regular := statRegular(fd); !regular {
		return nil
	}
	if err := r.grant(access, fd); err != nil && !errors.Is(err, unix.EBADFD) {
		return fmt.Errorf("grant access to a standard stream: %w", err)
	}
	return nil
}

func (r ruleset) grant(access uint64, fd int) error {
	attr := unix.LandlockPathBeneathAttr{Allowed_access: access & r.handled, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r.fd), unix.LANDLOCK_RULE_PATH_BENEATH,
		uintptr(unsafe.Pointer(&attr)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
