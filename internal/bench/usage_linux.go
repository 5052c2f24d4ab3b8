package main

import (
	"os"
	"syscall"
	"time"
)

func costOf(state *os.ProcessState, wall time.Duration) cost {
	c := cost{wall: wall, cpu: state.UserTime() + state.SystemTime()}
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		c.peak = usage.Maxrss << 10
	}
	return c
}
