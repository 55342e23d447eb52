// The loops defined in loops.go. loops_wasm.s includes this once for each precision.

// Each entry of a is first spread over a whole vector, once for all panels, which leaves the inner loop no shuffles.
TEXT TILE(SB), NOSPLIT, $0-8
	MOVD p+0(FP), R0
	MOVD tileArgs_b(R0), R1
	MOVD tileArgs_c(R0), R2
	MOVD tileArgs_panels(R0), R3
	MOVD tileArgs_aCol(R0), R7
	MOVD tileArgs_bRow(R0), R6
	MOVD tileArgs_aRow(R0), R13
	MOVD tileArgs_a(R0), R8
	SUM(R9, R8, R13); SUM(R10, R9, R13); SUM(R11, R10, R13)
	MOVD tileArgs_depth(R0), R4
	MOVD $·spread(SB), R14
	COPY(R5, R14)
	Loop
		SPREAD(R8, 0); SPREAD(R9, 16); SPREAD(R10, 32); SPREAD(R11, 48)
		STEP(R5, 64)
		REPEAT(R4)
	End
	Loop
		COPY(R8, R14)
		MOVD tileArgs_depth(R0), R4
		COPY(R5, R1)
		ZERO(V0); ZERO(V1); ZERO(V2); ZERO(V3); ZERO(V4); ZERO(V5); ZERO(V6); ZERO(V7)
		Loop
			LOAD(R5, 0); Set V8; LOAD(R5, 16); Set V9
			TILE_ROW(0, V0, V1); TILE_ROW(16, V2, V3); TILE_ROW(32, V4, V5); TILE_ROW(48, V6, V7)
			STEP(R8, 64); MOVE(R5, R6)
			REPEAT(R4)
		End
		SPLAT64(R0, tileArgs_alpha); Set V8
		TILE_SCALE(V0, V1); TILE_SCALE(V2, V3); TILE_SCALE(V4, V5); TILE_SCALE(V6, V7)
		MOVD tileArgs_cRow(R0), R13
		ADDR(R0); I32Load $tileArgs_keep
		If
			COPY(R12, R2)
			TILE_KEEP_ROW(V0, V1); TILE_KEEP_ROW(V2, V3); TILE_KEEP_ROW(V4, V5); TILE_KEEP_ROW(V6, V7)
		End
		COPY(R12, R2)
		TILE_STORE_ROW(V0, V1); TILE_STORE_ROW(V2, V3); TILE_STORE_ROW(V4, V5); TILE_STORE_ROW(V6, V7)
		MOVD tileArgs_bPanel(R0), R13
		MOVE(R1, R13)
		MOVD tileArgs_cPanel(R0), R13
		MOVE(R2, R13)
		REPEAT(R3)
	End
	RET

TEXT PASS(SB), NOSPLIT, $0-8
	MOVD p+0(FP), R0
	MOVD passArgs_k(R0), R1
	MOVD passArgs_xRow(R0), R2
	MOVD passArgs_rowSums(R0), R3
	MOVD passArgs_groups(R0), R4
	Loop
		MOVD passArgs_xCol(R0), R5
		MOVD passArgs_yCol(R0), R6
		MOVD passArgs_panels(R0), R7
		SPLAT(R2, 0); Set V0; SPLAT(R2, SIZE); Set V1; SPLAT(R2, (2*SIZE)); Set V2; SPLAT(R2, (3*SIZE)); Set V3
		LOAD(R3, 0); Set V4; LOAD(R3, 16); Set V5; LOAD(R3, 32); Set V6; LOAD(R3, 48); Set V7
		Loop
			PASS_HALF(0); PASS_HALF(16)
			STEP(R1, 128); STEP(R5, 32); STEP(R6, 32)
			REPEAT(R7)
		End
		ADDR(R3); Get V4; STORE(0); ADDR(R3); Get V5; STORE(16); ADDR(R3); Get V6; STORE(32); ADDR(R3); Get V7; STORE(48)
		STEP(R2, (4*SIZE)); STEP(R3, 64)
		REPEAT(R4)
	End
	RET

// The roots of the next block are started before the polynomial of this one, so that the divider works meanwhile.
TEXT PROFILE(SB), NOSPLIT, $0-8
	MOVD p+0(FP), R0
	MOVD profileArgs_values(R0), R1
	MOVD profileArgs_table(R0), R2
	MOVD profileArgs_blocks(R0), R3
	MOVD profileArgs_hasFar(R0), R4
	COPY(R5, R1)
	ABSCISSAS
	Loop
		STEP(R5, 64)
		Get R3; I64Const $1; I64GtS
		If
			ABSCISSAS
		End
		HORNER_START(0, V0, V4, V8); HORNER_START(16, V1, V5, V9); HORNER_START(32, V2, V6, V10); HORNER_START(48, V3, V7, V11)
		MOVD profileArgs_pairs(R0), R7
		STEP(R7, -1)
		COPY(R6, R2)
		Loop
			LOAD(R6, 96); Set V12; HORNER(V4, V0); HORNER(V5, V1); HORNER(V6, V2); HORNER(V7, V3)
			LOAD(R6, 112); Set V12; HORNER(V8, V0); HORNER(V9, V1); HORNER(V10, V2); HORNER(V11, V3)
			STEP(R6, 32)
			REPEAT(R7)
		End
		HORNER_END(0, V4, V8); HORNER_END(16, V5, V9); HORNER_END(32, V6, V10); HORNER_END(48, V7, V11)
		STEP(R1, 64)
		REPEAT(R3)
	End
	RET
