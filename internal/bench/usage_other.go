//go:build !linux

package main

import (
	"os"
	"time"
)

func costOf(state *os.ProcessState, wall time.Duration) cost {
	return cost{wall: wall, cpu: state.UserTime() + state.SystemTime()}
}
