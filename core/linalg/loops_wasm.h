// The pass and the profile of loops.go. loops_wasm.s includes this once for each precision.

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
