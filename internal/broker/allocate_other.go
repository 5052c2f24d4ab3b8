//go:build !linux

package broker

import "os"

func allocate(file *os.File, size int64) error { return fill(file, size) }
