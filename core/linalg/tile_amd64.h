// The tile of loops.go for AVX-512. tile_amd64.s includes this once for each type.

TEXT TILE(SB), NOSPLIT, $0-8
	MOVQ p+0(FP), DI
	MOVQ tileArgs_b(DI), R8
	MOVQ tileArgs_c(DI), R9
	MOVQ tileArgs_panels(DI), R10
	MOVQ tileArgs_aRow(DI), R11
	LEAQ (R11)(R11*2), R12
	MOVQ tileArgs_bPanel(DI), R13
	ALPHA(tileArgs_alpha(DI), Z31)

twoPanels:
	CMPQ R10, $2
	JLT  onePanel
	START
	ZERO(Z0, Z1, Z2, Z3, Z4, Z5, Z6, Z7)
	ZERO(Z8, Z9, Z10, Z11, Z16, Z17, Z18, Z19)

twoPanelsStep:
	MOVE (BX), Z20; MOVE 64(BX), Z21; MOVE (BX)(R13*1), Z22; MOVE 64(BX)(R13*1), Z23
	SPLAT (AX), Z24; ROW(Z24, Z20, Z21, Z0, Z1); ROW(Z24, Z22, Z23, Z8, Z9)
	SPLAT (AX)(R11*1), Z25; ROW(Z25, Z20, Z21, Z2, Z3); ROW(Z25, Z22, Z23, Z10, Z11)
	SPLAT (AX)(R11*2), Z26; ROW(Z26, Z20, Z21, Z4, Z5); ROW(Z26, Z22, Z23, Z16, Z17)
	SPLAT (AX)(R12*1), Z27; ROW(Z27, Z20, Z21, Z6, Z7); ROW(Z27, Z22, Z23, Z18, Z19)
	NEXT(twoPanelsStep)
	FINISH(firstFresh, firstWritten, Z0, Z1, Z2, Z3, Z4, Z5, Z6, Z7)
	FINISH(secondFresh, secondWritten, Z8, Z9, Z10, Z11, Z16, Z17, Z18, Z19)
	JMP twoPanels

onePanel:
	TESTQ R10, R10
	JEQ   done
	START
	ZERO(Z0, Z1, Z2, Z3, Z4, Z5, Z6, Z7)

onePanelStep:
	MOVE (BX), Z20; MOVE 64(BX), Z21
	SPLAT (AX), Z24; ROW(Z24, Z20, Z21, Z0, Z1)
	SPLAT (AX)(R11*1), Z25; ROW(Z25, Z20, Z21, Z2, Z3)
	SPLAT (AX)(R11*2), Z26; ROW(Z26, Z20, Z21, Z4, Z5)
	SPLAT (AX)(R12*1), Z27; ROW(Z27, Z20, Z21, Z6, Z7)
	NEXT(onePanelStep)
	FINISH(lastFresh, lastWritten, Z0, Z1, Z2, Z3, Z4, Z5, Z6, Z7)

done:
	VZEROUPPER
	RET
