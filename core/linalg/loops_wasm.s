//go:build goexperiment.simd

#include "go_asm.h"
#include "textflag.h"

// The loops are assembly because the compiler turns each backward jump in wasm into a trip through a dispatch table.

#define ADDR(ptr) Get ptr; I32WrapI64
#define LOAD(ptr, off) ADDR(ptr); V128Load $off
#define STEP(reg, by) Get reg; I64Const $by; I64Add; Set reg
#define MOVE(reg, by) Get reg; Get by; I64Add; Set reg
#define SUM(to, a, b) Get a; Get b; I64Add; Set to
#define COPY(to, from) Get from; Set to
#define REPEAT(count) STEP(count, -1); Get count; I32WrapI64; BrIf $0
#define ZERO(v) I32Const $0; I32x4Splat; Set v

// With one operand the assembler drops an offset or a lane.
#define STORE(off) V128Store $0, $off

// acc += a b. A local added to a product is the form that rewrite.Fused looks for.
#define MADD(acc, a, b) Get a; Get b; MUL; Get acc; ADD; Set acc

#define SPREAD(a, off) ADDR(R5); SPLAT(a, 0); STORE(off); MOVE(a, R7)
#define TILE_ROW(off, lo, hi) LOAD(R8, off); Set V10; MADD(lo, V10, V8); MADD(hi, V10, V9)

// These write alpha, in V8, times a sum to R12 + off, where KEPT adds what is there.
#define FRESH(off) STORE(off)
#define KEPT(off) LOAD(R12, off); ADD_RESULTS; STORE(off)
#define FINISH_FLOATS(write, lo, hi) ADDR(R12); Get lo; Get V8; MUL; write(0); ADDR(R12); Get hi; Get V8; MUL; write(16)
#define WIDEN F64x2ConvertLowI32x4S; Get V8; F64x2Mul
#define FINISH_WHOLE(write, off, v) ADDR(R12); Get v; WIDEN; write(off); ADDR(R12); Get v; I64x2ExtractLane $0, $1; I64x2Splat; WIDEN; write((off+16))
#define FINISH_ROW(write, lo, hi) FINISH(write, lo, hi); MOVE(R12, R13)
#define FINISH_ROWS(write) \
	FINISH_ROW(write, V0, V1); Get R13; I32WrapI64; \
	If; FINISH_ROW(write, V2, V3); FINISH_ROW(write, V4, V5); FINISH_ROW(write, V6, V7); End

#define PASS_ROW(off, x, sum) LOAD(R1, off); Set V10; MADD(sum, V10, V8); MADD(V9, V10, x)
#define PASS_HALF(off) \
	LOAD(R5, off); Set V8; LOAD(R6, off); Set V9; \
	PASS_ROW(off, V0, V4); PASS_ROW((32+off), V1, V5); PASS_ROW((64+off), V2, V6); PASS_ROW((96+off), V3, V7); \
	ADDR(R6); Get V9; STORE(off)

// Replaces the t at R5 + off with z, in two parts so that the second root is taken only when it counts.
#define ROOT(op, off) ZERO(V0); Get V0; LOAD(R2, 0); LOAD(R5, off); op; MAX; SQRT
#define NEAR(off) ROOT(SUB, off); LOAD(R2, 16); MUL; LOAD(R2, 48); ADD
#define NEAR_ONLY(off) ADDR(R5); NEAR(off); STORE(off)
#define NEAR_AND_FAR(off) ADDR(R5); NEAR(off); ROOT(ADD, off); LOAD(R2, 32); MUL; ADD; STORE(off)
#define ABSCISSAS \
	Get R4; I32WrapI64; If; NEAR_AND_FAR(0); NEAR_AND_FAR(16); NEAR_AND_FAR(32); NEAR_AND_FAR(48); \
	Else; NEAR_ONLY(0); NEAR_ONLY(16); NEAR_ONLY(32); NEAR_ONLY(48); End

// Odd and even powers run as two Horner chains in z squared.
#define HORNER_START(off, square, odd, even) \
	LOAD(R1, off); Tee square; Get square; MUL; Set square; LOAD(R2, 64); Set odd; LOAD(R2, 80); Set even
#define HORNER(acc, square) Get acc; Get square; MUL; Get V12; ADD; Set acc
#define HORNER_END(off, odd, even) ADDR(R1); LOAD(R1, off); Get odd; MUL; Get even; ADD; STORE(off)

#define FINISH(write, lo, hi) FINISH_FLOATS(write, lo, hi)
#define ADD_RESULTS ADD

#define TILE ·tile64
#define PASS ·pass64
#define PROFILE ·profile64
#define SIZE 8
#define MUL F64x2Mul
#define ADD F64x2Add
#define SUB F64x2Sub
#define SQRT F64x2Sqrt
#define MAX F64x2Pmax
#define SPLAT(ptr, off) ADDR(ptr); F64Load $off; F64x2Splat
#define SPLAT64(ptr, off) SPLAT(ptr, off)
#include "tile_wasm.h"
#include "loops_wasm.h"

#undef TILE
#undef PASS
#undef PROFILE
#undef SIZE
#undef MUL
#undef ADD
#undef SUB
#undef SQRT
#undef MAX
#undef SPLAT
#undef SPLAT64

#define TILE ·tile32
#define PASS ·pass32
#define PROFILE ·profile32
#define SIZE 4
#define MUL F32x4Mul
#define ADD F32x4Add
#define SUB F32x4Sub
#define SQRT F32x4Sqrt
#define MAX F32x4Pmax
#define SPLAT(ptr, off) ADDR(ptr); F32Load $off; F32x4Splat
#define SPLAT64(ptr, off) ADDR(ptr); F64Load $off; F32DemoteF64; F32x4Splat
#include "tile_wasm.h"
#include "loops_wasm.h"

#undef TILE
#undef MUL
#undef ADD
#undef SPLAT
#undef SPLAT64
#undef FINISH
#undef ADD_RESULTS

#define TILE ·tilePairs
#define MUL I32x4DotI16x8S
#define ADD I32x4Add
#define SPLAT(ptr, off) ADDR(ptr); I32Load $off; I32x4Splat
#define SPLAT64(ptr, off) ADDR(ptr); F64Load $off; F64x2Splat
#define FINISH(write, lo, hi) FINISH_WHOLE(write, 0, lo); FINISH_WHOLE(write, 32, hi)
#define ADD_RESULTS F64x2Add
#include "tile_wasm.h"

// As lookUpScalar. R1 runs up to R3, and a piece takes 32 bytes.
#define COEFFICIENT(power) ADDR(R4); F64Load $(pieces_cubics+8*power)
#define LOOK_UP \
	Get F16; ADDR(R1); F64Load $0; F64Sub; Tee F17; I64ReinterpretF64; I64Const $const_pieceShift; I64ShrU; I64Const $const_firstPiece; I64Sub; \
	Tee R4; I64Const $const_pieceCount; I64GeU; BrIf $1; \
	Get R4; I64Const $5; I64Shl; Get R0; I64Add; Set R4; \
	ADDR(R1); COEFFICIENT(3); Get F17; F64Mul; COEFFICIENT(2); F64Add; Get F17; F64Mul; COEFFICIENT(1); F64Add; Get F17; F64Mul; COEFFICIENT(0); F64Add; F64Store $0; \
	STEP(R1, 8); Get R1; Get R3; I64GeU; BrIf $1

TEXT ·lookUp(SB), NOSPLIT, $0-32
	MOVD p+0(FP), R0
	MOVD values+8(FP), R1
	MOVD count+16(FP), R3
	COPY(R2, R1)
	Get R3; I64Const $3; I64Shl; Get R1; I64Add; Set R3
	ADDR(R0); F64Load $pieces_edge; Set F16
	Block
		Loop
			LOOK_UP; LOOK_UP; LOOK_UP; LOOK_UP
			Br $0
		End
	End
	Get R1; Get R2; I64Sub; I64Const $3; I64ShrU; Set R1
	MOVD R1, done+24(FP)
	RET
