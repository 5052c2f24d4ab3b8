//go:build !nextformats

package wire

const raisedBy = 0
