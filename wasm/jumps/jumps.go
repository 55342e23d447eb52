// Package jumps shortens the jumps in a wasm module that Go has linked. Go sends each one through a table at the top of
// its function, though a jump forward could leave its block directly. The browser takes each of those for a loop, and so
// spends a first visit on optimising code that is not hot.
//
// A function of Go's has this form, where local 0 picks the code to go on with:
//
//	loop  block block block  local.get 0  br_table  end (code 0) end (code 1) end (code 2)  end
//
// and a jump is i32.const place, local.set 0, br to the loop. Nothing else reads local 0.
package jumps

import (
	"encoding/binary"
	"slices"
)

// Shorten returns the module with its jumps forward made direct.
func Shorten(module []byte) []byte {
	const header, codeSection = 8, 10
	r := reader{data: module}
	shortened := slices.Clone(r.take(header))
	for r.more() {
		id, section := r.take(1)[0], r.sized()
		if id == codeSection {
			section = shortenAll(section)
		}
		shortened = appendSized(append(shortened, id), section)
	}
	return shortened
}

func appendSized(out, data []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(data))), data...)
}

func shortenAll(section []byte) []byte {
	r := reader{data: section}
	shortened := binary.AppendUvarint(nil, uint64(r.number()))
	for r.more() {
		shortened = appendSized(shortened, shortenFunction(r.sized()))
	}
	return shortened
}

func shortenFunction(body []byte) []byte {
	r := reader{data: body}
	for range r.number() { // the locals, by type
		r.number()
		r.take(1)
	}
	out := slices.Clone(body[:r.at])
	var code []instruction
	for r.more() {
		code = append(code, r.instruction())
	}
	var f function
	for at := 0; at < len(code); at++ {
		if depth, found := f.directJump(code[at:]); found {
			out = binary.AppendUvarint(append(out, opBr), uint64(depth))
			at += jumpLength - 1
			continue
		}
		f.follow(code, at)
		out = append(out, code[at].bytes...)
	}
	return out
}

// A function is what is known of one at some place in its code. Blocks are named by where they start.
type function struct {
	open    []int // the blocks that have not ended, outermost first
	loop    int
	targets []int // the block that the table leaves, for each place; nil until the table has come
}

func (f *function) follow(code []instruction, at int) {
	switch next := code[at]; {
	case next.is(opLoop) && f.targets == nil:
		f.loop = at
		fallthrough
	case next.is(opBlock), next.is(opLoop), next.is(opIf):
		f.open = append(f.open, at)
	case next.is(opEnd) && len(f.open) > 0:
		f.open = f.open[:len(f.open)-1]
	case next.is(opBrTable) && f.targets == nil && isLocalZero(code[at-1], opLocalGet):
		for _, depth := range next.operands {
			f.targets = append(f.targets, f.block(depth))
		}
	}
}

// block returns the one that a branch of some depth names, or -1 for the function itself.
func (f *function) block(depth int) int {
	if depth >= len(f.open) {
		return -1
	}
	return f.open[len(f.open)-1-depth]
}

const jumpLength = 3 // instructions

// directJump returns the depth of the one branch that does what a jump forward at the start of some code does.
func (f *function) directJump(code []instruction) (depth int, found bool) {
	isJump := f.targets != nil && len(code) >= jumpLength && code[0].is(opI32Const) && isLocalZero(code[1], opLocalSet) && code[2].is(opBr)
	if !isJump || f.block(code[2].operands[0]) != f.loop {
		return 0, false
	}
	place := min(code[0].operands[0], len(f.targets)-1) // the last entry serves all places past it
	level, found := slices.BinarySearch(f.open, f.targets[place])
	return len(f.open) - 1 - level, found
}

func isLocalZero(i instruction, op byte) bool { return i.is(op) && i.operands[0] == 0 }
