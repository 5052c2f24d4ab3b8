//go:build !linux

package config

// ExpectLargeHeap does nothing on this system.
func ExpectLargeHeap() {}
