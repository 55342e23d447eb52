//go:build goexperiment.simd

#include "go_asm.h"
#include "textflag.h"

// The compiler broadcasts through a register and keeps to 16 of the 32, which leaves its tile at half this one's speed.

// AX and BX walk along a and b, and CX counts down the depth.
#define START MOVQ tileArgs_a(DI), AX; MOVQ R8, BX; MOVQ tileArgs_depth(DI), CX
#define NEXT(step) ADDQ tileArgs_aCol(DI), AX; ADDQ tileArgs_bRow(DI), BX; DECQ CX; JNE step

#define CLEAR(v) VPXORD v, v, v
#define ZERO(a, b, c, d, e, f, g, h) CLEAR(a); CLEAR(b); CLEAR(c); CLEAR(d); CLEAR(e); CLEAR(f); CLEAR(g); CLEAR(h)

// These write alpha, in Z31, times a sum to DX + off, where KEPT adds what is there.
#define FRESH(off, v) MUL Z31, v, v; MOVE v, off(DX)
#define KEPT(off, v) MUL Z31, v, v; ADD off(DX), v, v; MOVE v, off(DX)
#define FINISH_ROW(write, low, high) WRITE_ROW(write, low, high); ADDQ tileArgs_cRow(DI), DX
#define FINISH_ROWS(write, written, a, b, c, d, e, f, g, h) \
	FINISH_ROW(write, a, b); CMPQ DX, R9; JEQ written; \
	FINISH_ROW(write, c, d); FINISH_ROW(write, e, f); FINISH_ROW(write, g, h)

// FINISH writes one panel, and moves on to the next.
#define FINISH(fresh, written, a, b, c, d, e, f, g, h) \
	MOVQ R9, DX; CMPQ tileArgs_keep(DI), $0; JEQ fresh; \
	FINISH_ROWS(KEPT, written, a, b, c, d, e, f, g, h); JMP written; \
fresh: \
	FINISH_ROWS(FRESH, written, a, b, c, d, e, f, g, h); \
written: \
	ADDQ R13, R8; ADDQ tileArgs_cPanel(DI), R9; DECQ R10

#define ROW(a, bLow, bHigh, low, high) MADD bLow, a, low; MADD bHigh, a, high
#define WRITE_ROW(write, low, high) write(0, low); write(64, high)

#define TILE ·wideTile64
#define MOVE VMOVUPD
#define SPLAT VBROADCASTSD
#define MADD VFMADD231PD
#define MUL VMULPD
#define ADD VADDPD
#define ALPHA(from, to) VBROADCASTSD from, to
#include "tile_amd64.h"

#undef TILE
#undef MOVE
#undef SPLAT
#undef MADD
#undef MUL
#undef ADD
#undef ALPHA

#define TILE ·wideTile32
#define MOVE VMOVUPS
#define SPLAT VBROADCASTSS
#define MADD VFMADD231PS
#define MUL VMULPS
#define ADD VADDPS
#define ALPHA(from, to) VCVTSD2SS from, X0, X0; VBROADCASTSS X0, to
#include "tile_amd64.h"

#undef TILE
#undef MUL
#undef ADD
#undef ALPHA
#undef ROW
#undef WRITE_ROW

#define TILE ·tilePairs
#define MUL VMULPD
#define ADD VADDPD
#define ALPHA(from, to) VBROADCASTSD from, to
#define ROW(a, bLow, bHigh, low, high) VPMADDWD bLow, a, Z28; VPADDD Z28, low, low; VPMADDWD bHigh, a, Z29; VPADDD Z29, high, high
#define WRITE_HALF(write, off, half, v) VEXTRACTI64X4 $half, v, Y28; VCVTDQ2PD Y28, Z28; write(off, Z28)
#define WRITE_ROW(write, low, high) WRITE_HALF(write, 0, 0, low); WRITE_HALF(write, 64, 1, low); WRITE_HALF(write, 128, 0, high); WRITE_HALF(write, 192, 1, high)
#include "tile_amd64.h"
