#include "go_asm.h"
#include "textflag.h"

#define SYS_clone 220
#define SYS_exit_group 94

// The child borrows the parent's stack, so it must never touch it.
// func cloneAndRun(flags uintptr, steps *step) int
TEXT ·cloneAndRun(SB), NOSPLIT|NOFRAME, $0-24
	MOVD flags+0(FP), R0
	MOVD steps+8(FP), R9
	MOVD ZR, R1
	MOVD ZR, R2
	MOVD ZR, R3
	MOVD ZR, R4
	MOVD $SYS_clone, R8
	SVC
	CBZ  R0, next
	MOVD R0, ret+16(FP)
	RET

next:
	MOVD step_number(R9), R8
	MOVD (step_args+0)(R9), R0
	MOVD (step_args+8)(R9), R1
	MOVD (step_args+16)(R9), R2
	MOVD (step_args+24)(R9), R3
	MOVD (step_args+32)(R9), R4
	MOVD (step_args+40)(R9), R5
	SVC
	MOVD R0, step_result(R9)
	MOVD step_least(R9), R10
	CMP  R10, R0
	BLT  fail
	MOVD step_most(R9), R10
	CMP  R10, R0
	BGT  fail
	MOVD step_saveTo(R9), R10
	CBZ  R10, advance
	MOVW R0, (R10)

advance:
	ADD  $step__size, R9
	B    next

fail:
	MOVD $127, R0
	MOVD $SYS_exit_group, R8
	SVC
	B    fail
