//go:build goexperiment.simd

#include "go_asm.h"
#include "textflag.h"

// The compiler broadcasts through a register and keeps to 16 of the 32, which leaves its tile at half this one's speed.

// AX and BX walk along a and b, and CX counts down the depth.
#define START MOVQ tileArgs_a(DI), AX; MOVQ R8, BX; MOVQ tileArgs_depth(DI), CX
#define NEXT(step) ADDQ tileArgs_aCol(DI), AX; ADDQ tileArgs_bRow(DI), BX; DECQ CX; JNE step

#define CLEAR(v) VPXORD v, v, v
#define ZERO(a, b, c, d, e, f, g, h) CLEAR(a); CLEAR(b); CLEAR(c); CLEAR(d); CLEAR(e); CLEAR(f); CLEAR(g); CLEAR(h)
#define ROW(a, bLow, bHigh, low, high) MADD bLow, a, low; MADD bHigh, a, high

// DX walks down the rows of c.
#define SCALE(low, high) MUL Z31, low, low; MUL Z31, high, high
#define KEEP(low, high) ADD (DX), low, low; ADD 64(DX), high, high; ADDQ tileArgs_cRow(DI), DX
#define STORE(low, high) MOVE low, (DX); MOVE high, 64(DX); ADDQ tileArgs_cRow(DI), DX

// FINISH writes one panel, and moves on to the next.
#define FINISH(kept, a, b, c, d, e, f, g, h) \
	SCALE(a, b); SCALE(c, d); SCALE(e, f); SCALE(g, h); \
	CMPQ tileArgs_keep(DI), $0; JEQ kept; \
	MOVQ R9, DX; KEEP(a, b); KEEP(c, d); KEEP(e, f); KEEP(g, h); \
kept: \
	MOVQ R9, DX; STORE(a, b); STORE(c, d); STORE(e, f); STORE(g, h); \
	ADDQ R13, R8; ADDQ tileArgs_cPanel(DI), R9; DECQ R10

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
