package rewrite

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// In these functions a call records its operand and tosses a coin.
const opCall = 0x10

// anyFunction draws one in Go's form, whose segments may jump anywhere, go on, or leave through a block around the loop.
func anyFunction(t *rapid.T) (body []byte, places int) {
	var segmentAt []int
	segments := rapid.IntRange(1, 60).Draw(t, "segments")
	for segment := range segments {
		segmentAt = append(segmentAt, slices.Repeat([]int{segment}, rapid.IntRange(1, 3).Draw(t, "places"))...)
	}
	w := &writer{out: []byte{0, opBlock, noResult, opLoop, noResult}}
	for range segments {
		w.write(opBlock, noResult)
	}
	w.write(opLocalGet, 0)
	w.write(opBrTable, append([]int{len(segmentAt) - 1}, segmentAt...)...)
	for segment := range segments {
		toLoop := segments - 1 - segment
		w.write(opEnd)
		w.write(opCall, segment)
		w.write(opIf, noResult)
		if to := 2*segment + rapid.IntRange(-12, 12).Draw(t, "jump"); to >= 0 && to < len(segmentAt) {
			w.writeConstant(to)
			w.write(opLocalSet, 0)
			w.write(opBr, 1+toLoop)
		} else if to%4 == 0 {
			w.write(opBr, 2+toLoop)
		}
		w.write(opEnd)
	}
	return append(w.out, opEnd, opCall, 126, opEnd, opCall, 127, opEnd), len(segmentAt)
}

// trace interprets a function from a place, and returns its first calls.
func trace(body []byte, place int, coins *rand.Rand) (calls []int) {
	_, code := decodeFunction(body)
	var open, stack []int
	pop := func() (top int) {
		top, stack = stack[len(stack)-1], stack[:len(stack)-1]
		return top
	}
	at := 0
	branch := func(depth int) {
		start := open[len(open)-1-depth]
		open, at = open[:len(open)-1-depth], start-1
		for level := 0; !code[start].is(opLoop) && (at < start || level > 0); {
			if at++; opens(code[at]) {
				level++
			} else if code[at].is(opEnd) {
				level--
			}
		}
	}
	for ; at < len(code)-1 && len(calls) < 100; at++ {
		switch i := code[at]; i.bytes[0] {
		case opBlock, opLoop, opIf:
			if open = append(open, at); i.is(opIf) && pop() == 0 {
				branch(0)
			}
		case opEnd:
			open = open[:len(open)-1]
		case opBr, opBrIf:
			if i.is(opBr) || pop() != 0 {
				branch(i.operands[0])
			}
		case opBrTable:
			branch(i.operands[min(uint(pop()), uint(len(i.operands)-1))])
		case opCall:
			calls, stack = append(calls, i.operands[0]), append(stack, coins.IntN(2))
		case opI32Const:
			stack = append(stack, i.operands[0]-int(i.bytes[len(i.bytes)-1]&0x40)<<(7*len(i.bytes)-13))
		case opLocalGet:
			stack = append(stack, place)
		case opLocalSet:
			place = pop()
		case opI32Eqz:
			stack = append(stack, map[bool]int{true: 1}[pop() == 0])
		case opI32Sub:
			stack = append(stack, -pop()+pop())
		}
	}
	return calls
}

func TestARewrittenFunctionTakesTheSamePath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body, places := anyFunction(t)
		locals, code := decodeFunction(body)
		rewritten := slices.Concat(locals, directJumps(code))
		if slices.Equal(rewritten, body) {
			t.Fatal("it is left as it was")
		}
		for place := range places {
			coins := func() *rand.Rand { return rand.New(rand.NewPCG(1, uint64(place))) }
			if got, want := trace(rewritten, place, coins()), trace(body, place, coins()); !slices.Equal(got, want) {
				t.Fatalf("from place %d it goes through %v, not %v", place, got, want)
			}
		}
	})
}
