//go:build linux && (amd64 || arm64)

package sandbox

import (
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

// A rule is the BPF code that decides one system call. Every path through it returns.
type rule []unix.SockFilter

// A policy maps system calls to rules. Any other call fails with ENOSYS, which makes libraries fall back.
type policy map[uint32]rule

var (
	allow   = decide(unix.SECCOMP_RET_ALLOW)
	trace   = decide(unix.SECCOMP_RET_TRACE)
	refuse  = failWith(unix.EPERM)
	missing = failWith(unix.ENOSYS)
	pretend = failWith(0) // The call does nothing and returns 0.
)

// A reason tells the supervisor why the filter stopped a call, where its number differs between architectures.
type reason uint32

const (
	startsProcess reason = iota + 1
	writesFirstArg
	writesSecondArg
	opensNetwork
	changesFile
	locksFile
	readsFile
	namesFile
	usesGroups
	sharesMemory
)

func traceAs(why reason) rule { return decide(unix.SECCOMP_RET_TRACE | uint32(why)) }

// Offsets into struct seccomp_data, on a little-endian machine.
const (
	numberOffset = 0
	archOffset   = 4
)

func low(arg uint32) uint32  { return 16 + 8*arg }
func high(arg uint32) uint32 { return low(arg) + 4 }

func decide(action uint32) rule      { return rule{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }
func failWith(errno unix.Errno) rule { return decide(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

func load(offset uint32) rule {
	return rule{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

// branch compares the accumulator with value. A conditional jump reaches only 255 instructions, hence the second.
func branch(comparison uint16, value uint32, then, otherwise rule) rule {
	return slices.Concat(rule{
		{Code: unix.BPF_JMP | comparison | unix.BPF_K, K: value, Jt: 1},
		{Code: unix.BPF_JMP | unix.BPF_JA, K: uint32(len(then))},
	}, then, otherwise)
}

// ifMasked takes then if the word at offset, under mask, is one of values.
func ifMasked(offset, mask uint32, values []uint32, then, otherwise rule) rule {
	code := append(load(offset), unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: mask})
	for i, value := range values {
		code = append(code, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: uint8(len(values) - i)})
	}
	code = append(code, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JA, K: uint32(len(then))})
	return slices.Concat(code, then, otherwise)
}

func ifOneOf(offset uint32, values []uint32, then, otherwise rule) rule {
	return ifMasked(offset, ^uint32(0), values, then, otherwise)
}

func ifEqual(offset, value uint32, then, otherwise rule) rule {
	return slices.Concat(load(offset), branch(unix.BPF_JEQ, value, then, otherwise))
}

func ifNull(arg uint32, then, otherwise rule) rule {
	return ifEqual(low(arg), 0, ifEqual(high(arg), 0, then, otherwise), otherwise)
}

func ifAtLeast(offset, value uint32, then, otherwise rule) rule {
	return slices.Concat(load(offset), branch(unix.BPF_JGE, value, then, otherwise))
}

func (p policy) set(decision rule, numbers ...uint32) {
	for _, number := range numbers {
		p[number] = decision
	}
}

// A span is a run of system call numbers that share a rule, up to the next span.
type span struct {
	first    uint32
	decision rule
}

// assemble builds a binary search, because the kernel evaluates a new filter for every number at each launch.
// The last span is open-ended and so refuses the x32 calls.
func (p policy) assemble() rule {
	var spans []span
	for number := range slices.Max(slices.Collect(maps.Keys(p))) + 2 {
		decision, listed := p[number]
		if !listed {
			decision = missing
		}
		if number == 0 || !slices.Equal(decision, spans[len(spans)-1].decision) {
			spans = append(spans, span{number, decision})
		}
	}
	return ifEqual(archOffset, auditArch, slices.Concat(load(numberOffset), search(spans)), missing)
}

func search(spans []span) rule {
	if len(spans) == 1 {
		return spans[0].decision
	}
	middle := len(spans) / 2
	above, below := search(spans[middle:]), search(spans[:middle])
	if len(below) > 255 {
		return branch(unix.BPF_JGE, spans[middle].first, above, below)
	}
	jump := unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K, K: spans[middle].first, Jt: uint8(len(below))}
	return slices.Concat(rule{jump}, below, above)
}
