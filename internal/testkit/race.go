//go:build race

package testkit

// Race is set when the test, and so the commands that it runs, has the race detector.
const Race = true
