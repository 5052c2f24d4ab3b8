package runner

import "syscall"

// detached keeps signals for the terminal's process group away.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func hasLessRoomThan(minFreeSpace uint64, folder string) bool {
	const minFreeFiles = 64
	var disk syscall.Statfs_t
	if syscall.Statfs(folder, &disk) != nil {
		return false
	}
	// A total of zero means that the file system does not count.
	return disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < minFreeSpace || disk.Files > 0 && disk.Ffree < minFreeFiles
}
