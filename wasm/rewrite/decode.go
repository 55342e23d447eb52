package rewrite

import (
	"encoding/binary"
	"fmt"
)

// The opcodes that have a part in jumps.
const (
	opNop                          = 0x01
	opBlock, opLoop, opIf, opEnd   = 0x02, 0x03, 0x04, 0x0b
	opBr, opBrIf, opBrTable        = 0x0c, 0x0d, 0x0e
	opLocalGet, opLocalSet         = 0x20, 0x21
	opI32Const, opI32Eqz, opI32Sub = 0x41, 0x45, 0x6b

	noResult = 0x40 // the type of a block
)

// A reader goes through a module's bytes. Past their end, and at an unknown opcode, it panics; Check makes that an error.
type reader struct {
	data []byte
	at   int
}

func (r *reader) more() bool { return r.at < len(r.data) }

func (r *reader) take(n int) []byte {
	r.at += n
	return r.data[r.at-n : r.at]
}

// number reads one in LEB128. A signed one is right unless it is negative.
func (r *reader) number() int {
	value, n := binary.Uvarint(r.data[r.at:])
	if n <= 0 { // the ten bytes of a negative i64
		n = binary.MaxVarintLen64
	}
	r.at += n
	return int(value)
}

func (r *reader) sized() []byte { return r.take(r.number()) }

// An instruction has its bytes, and its operands if they are numbers.
type instruction struct {
	bytes    []byte
	operands []int
}

func (i instruction) is(op byte) bool { return i.bytes[0] == op }

func (i instruction) isBranch() bool { return i.is(opBr) || i.is(opBrIf) }

// instruction reads one of those that Go's assembler writes.
func (r *reader) instruction() instruction {
	start, numbers, fixed := r.at, 0, 0
	switch op := r.take(1)[0]; {
	case op == opBrTable:
		numbers = r.number() + 1
	case op == 0x11, op >= 0x28 && op <= 0x3e: // call_indirect, loads and stores
		numbers = 2
	case op >= opBlock && op <= opIf, op == opBr, op == opBrIf, op == 0x10, op >= opLocalGet && op <= 0x24, op >= 0x3f && op <= 0x42:
		numbers = 1 // a type, a label, a function, a variable, a memory or a whole constant
	case op == 0x43:
		fixed = 4
	case op == 0x44:
		fixed = 8
	case op == 0xfc:
		numbers = prefixedOperands(r.number())
	case op == 0xfd:
		numbers, fixed = vectorOperands(r.number())
	case op <= opNop, op == 0x05, op == opEnd, op == 0x0f, op == 0x1a, op == 0x1b, op >= 0x45 && op <= 0xc4:
	default:
		panic(fmt.Sprintf("unknown opcode %#x", op))
	}
	operands := make([]int, numbers)
	for i := range operands {
		operands[i] = r.number()
	}
	r.take(fixed)
	return instruction{r.data[start:r.at], operands}
}

func prefixedOperands(op int) (numbers int) {
	switch {
	case op <= 7: // conversions that saturate
		return 0
	case op == 10: // memory.copy
		return 2
	case op == 11: // memory.fill
		return 1
	}
	panic(fmt.Sprintf("unknown opcode 0xfc %#x", op))
}

func vectorOperands(op int) (numbers, fixed int) {
	switch {
	case op <= 0x0b, op == 0x5c, op == 0x5d: // loads and the store
		return 2, 0
	case op <= 0x0d: // a constant and a shuffle
		return 0, 16
	case op >= 0x15 && op <= 0x22: // one lane
		return 0, 1
	case op >= 0x54 && op <= 0x5b: // one lane in memory
		return 2, 1
	}
	return 0, 0
}
