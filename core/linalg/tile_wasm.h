// The tile of loops.go. loops_wasm.s includes this once for each type.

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
		MOVD tileArgs_cRow(R0), R13
		COPY(R12, R2)
		ADDR(R0); I32Load $tileArgs_keep
		If
			FINISH_ROWS(KEPT)
		Else
			FINISH_ROWS(FRESH)
		End
		MOVD tileArgs_bPanel(R0), R13
		MOVE(R1, R13)
		MOVD tileArgs_cPanel(R0), R13
		MOVE(R2, R13)
		REPEAT(R3)
	End
	RET
