//go:build !linux

package tuning

// ExpectLargeHeap does nothing on this system.
func ExpectLargeHeap() {}
