//go:build nextformats

package wire

// raisedBy makes a build that stands for a later release, which tests run on the stores of earlier ones.
const raisedBy = 1
