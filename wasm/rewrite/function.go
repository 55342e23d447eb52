package rewrite

import (
	"cmp"
	"slices"
)

// A function is one of Go's, taken apart. The prologue opens its loop, and the epilogue closes that.
type function struct {
	prologue, epilogue []instruction
	segments           [][]instruction
	segmentAt          []int // by place, ascending
}

func opens(i instruction) bool { return i.is(opBlock) || i.is(opLoop) || i.is(opIf) }

// parse reports whether the code has the usual form.
func parse(code []instruction) (f function, isUsual bool) {
	table := slices.IndexFunc(code, func(i instruction) bool { return i.is(opBrTable) })
	if table < 1 || !isLocalZero(code[table-1], opLocalGet) || !code[table+1].is(opEnd) {
		return f, false
	}
	start := table - 1
	for start > 0 && code[start-1].is(opBlock) {
		start--
	}
	blocks := table - 1 - start
	f.prologue, f.segmentAt = code[:start], code[table].operands
	if start == 0 || !code[start-1].is(opLoop) || !slices.IsSorted(f.segmentAt) || slices.Max(f.segmentAt) >= blocks {
		return f, false
	}
	from, depth := table+2, 0
	for at := from; len(f.segments) < blocks; at++ {
		switch next, blocksLeft := code[at], blocks-1-len(f.segments); {
		case opens(next):
			depth++
		case next.is(opEnd) && depth > 0:
			depth--
		case next.is(opEnd):
			f.segments, f.epilogue, from = append(f.segments, code[from:at]), code[at:], at+1
		case next.is(opBrTable), next.isBranch() && next.operands[0] >= depth && next.operands[0] < depth+blocksLeft:
			return f, false
		}
	}
	return f, true
}

func isLocalZero(i instruction, op byte) bool { return i.is(op) && i.operands[0] == 0 }

// walk visits the jumps of a segment with their place, and its other instructions, each with the blocks that the segment
// has open there.
func (f function) walk(segment int, jump func(place, depth int), other func(i instruction, depth int)) {
	code, depth := f.segments[segment], 0
	for at := 0; at < len(code); at++ {
		next := code[at]
		if rest := code[at+1:]; len(rest) >= 2 && next.is(opI32Const) && isLocalZero(rest[0], opLocalSet) && rest[1].is(opBr) && rest[1].operands[0] == depth+f.toLoop(segment) {
			jump(min(next.operands[0], len(f.segmentAt)-1), depth) // the table's last entry serves all places past it
			at += 2
			continue
		}
		other(next, depth)
		if opens(next) {
			depth++
		} else if next.is(opEnd) {
			depth--
		}
	}
}

// toLoop returns the blocks that Go has between a segment and the function's loop.
func (f function) toLoop(segment int) int { return len(f.segments) - 1 - segment }

// A span is a run of segments. Its parts cover it, in order, and each is either a loop or one segment.
type span struct {
	first, last int
	parts       []span // nil unless it is a loop
}

func (s span) holds(segment int) bool { return s.first <= segment && segment <= s.last }

// loops returns the whole function, with a loop around each jump back.
func (f function) loops() span {
	var backward []span
	for from := range f.segments {
		f.walk(from, func(place, _ int) {
			if to := f.segmentAt[place]; to <= from {
				backward = append(backward, span{first: to, last: from})
			}
		}, func(instruction, int) {})
	}
	slices.SortFunc(backward, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	return divide(0, len(f.segments)-1, backward)
}

// divide makes a span's parts from the sorted jumps back within it. Those that overlap share a loop, inside which the
// ones that do not go to its start get further loops.
func divide(first, last int, backward []span) span {
	s := span{first: first, last: last}
	for at := first; at <= last; at++ {
		count, end := 0, at
		for ; count < len(backward) && backward[count].first <= end; count++ {
			end = max(end, backward[count].last)
		}
		part := span{first: at, last: at}
		if count > 0 {
			part = divide(at, end, slices.DeleteFunc(slices.Clone(backward[:count]), func(jump span) bool { return jump.first == at }))
		}
		s.parts, backward, at = append(s.parts, part), backward[count:], end
	}
	return s
}
