#include "go_asm.h"
#include "textflag.h"

#define SYS_clone 56
#define SYS_exit_group 231

// The child borrows the parent's stack, so it must never touch it.
// func cloneAndRun(flags uintptr, steps *step) int
TEXT ·cloneAndRun(SB), NOSPLIT|NOFRAME, $0-24
	MOVQ flags+0(FP), DI
	MOVQ steps+8(FP), R12
	XORL SI, SI
	XORL DX, DX
	XORL R10, R10
	XORL R8, R8
	MOVQ $SYS_clone, AX
	SYSCALL
	TESTQ AX, AX
	JEQ  next
	MOVQ AX, ret+16(FP)
	RET

next:
	MOVQ step_number(R12), AX
	MOVQ (step_args+0)(R12), DI
	MOVQ (step_args+8)(R12), SI
	MOVQ (step_args+16)(R12), DX
	MOVQ (step_args+24)(R12), R10
	MOVQ (step_args+32)(R12), R8
	MOVQ (step_args+40)(R12), R9
	SYSCALL
	MOVQ AX, step_result(R12)
	CMPQ AX, step_least(R12)
	JLT  fail
	CMPQ AX, step_most(R12)
	JGT  fail
	MOVQ step_saveTo(R12), DI
	TESTQ DI, DI
	JEQ  advance
	MOVL AX, (DI)

advance:
	ADDQ $step__size, R12
	JMP  next

fail:
	MOVQ $127, DI
	MOVQ $SYS_exit_group, AX
	SYSCALL
	JMP  fail
