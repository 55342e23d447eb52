package jumps

import (
	"slices"
	"testing"
)

func TestOnlyJumpsForwardAreShortened(t *testing.T) {
	jumpTo := func(place, loopDepth byte) []byte { return []byte{opI32Const, place, opLocalSet, 0, opBr, loopDepth} }
	const noResult, f64Const = 0x40, 0x44
	module := func(forward []byte) []byte {
		body := slices.Concat(
			[]byte{0, opLoop, noResult, opBlock, noResult, opBlock, noResult, opBlock, noResult, opLocalGet, 0, opBrTable, 2, 0, 1, 2, opEnd},
			[]byte{f64Const}, jumpTo(2, 2), []byte{0, 0}, // a constant that only looks like a jump
			[]byte{opIf, noResult}, forward, []byte{opEnd, opEnd},
			jumpTo(1, 1), []byte{opEnd},
			jumpTo(0, 0), []byte{opEnd, opEnd})
		return appendSized([]byte("\x00asm\x01\x00\x00\x00\x0a"), appendSized([]byte{1}, body))
	}
	if got, want := Shorten(module(jumpTo(2, 3))), module([]byte{opBr, 2}); !slices.Equal(got, want) {
		t.Errorf("got % x, want % x", got, want)
	}
}
