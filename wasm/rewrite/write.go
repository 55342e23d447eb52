package rewrite

import (
	"encoding/binary"
	"slices"
)

// A writer puts a function together again. Each span has the form that Go gave the whole: a block for each part.
type writer struct {
	function
	out  []byte
	open []openSpan // outermost first
}

type openSpan struct {
	span
	at int // the part that is being written
}

// blocks returns how many the span has open, its loop included.
func (s openSpan) blocks() int { return len(s.parts) - s.at }

func (s span) partWith(segment int) int {
	return slices.IndexFunc(s.parts, func(part span) bool { return part.holds(segment) })
}

func (w *writer) copy(code []instruction) {
	for _, i := range code {
		w.out = append(w.out, i.bytes...)
	}
}

func (w *writer) write(op byte, operands ...int) {
	w.out = append(w.out, op)
	for _, operand := range operands {
		w.out = binary.AppendUvarint(w.out, uint64(operand))
	}
}

// writeConstant writes one that is not negative. Its last byte must leave the sign bit clear.
func (w *writer) writeConstant(value int) {
	if w.write(opI32Const, value); w.out[len(w.out)-1]&0x40 != 0 {
		w.out[len(w.out)-1] |= 0x80
		w.out = append(w.out, 0)
	}
}

// setPlace readies the table of a loop. Place 0 stands for its start.
func (w *writer) setPlace(loop span, place int) {
	if w.segmentAt[place] == loop.first {
		place = 0
	}
	w.writeConstant(place)
	w.write(opLocalSet, 0)
}

// writeTable writes what a span's loop holds.
func (w *writer) writeTable(s span) {
	for range s.parts {
		w.write(opBlock, noResult)
	}
	from, _ := slices.BinarySearch(w.segmentAt, s.first)
	to, _ := slices.BinarySearch(w.segmentAt, s.last+1)
	if len(s.parts) > 1 {
		w.write(opLocalGet, 0)
		w.write(opI32Eqz)
		w.write(opBrIf, 0)
		w.write(opLocalGet, 0)
		w.writeConstant(from)
		w.write(opI32Sub)
		depths := []int{to - from - 1}
		for _, segment := range w.segmentAt[from:to] {
			depths = append(depths, s.partWith(segment))
		}
		w.write(opBrTable, depths...)
	}
	w.open = append(w.open, openSpan{span: s})
	for at, part := range s.parts {
		if w.open[len(w.open)-1].at = at; at > 0 && part.parts != nil { // the part before may run on into it
			w.writeConstant(0)
			w.write(opLocalSet, 0)
		}
		w.write(opEnd)
		w.writePart(part)
	}
	w.open = w.open[:len(w.open)-1]
}

func (w *writer) writePart(part span) {
	if part.parts != nil {
		w.write(opLoop, noResult)
		w.writeTable(part)
		w.write(opEnd)
		return
	}
	toLoop := -1
	for _, s := range w.open {
		toLoop += s.blocks()
	}
	w.walk(part.first, w.writeJump, func(i instruction, depth int) {
		if i.isBranch() && i.operands[0] >= depth { // to the function's loop, or beyond
			w.write(i.bytes[0], i.operands[0]-w.toLoop(part.first)+toLoop)
		} else {
			w.out = append(w.out, i.bytes...)
		}
	})
}

// writeJump goes by way of the innermost span that holds the place.
func (w *writer) writeJump(place, depth int) {
	level, segment := len(w.open)-1, w.segmentAt[place]
	for ; !w.open[level].holds(segment); level-- {
		depth += w.open[level].blocks()
	}
	s := w.open[level]
	part := s.partWith(segment)
	if part <= s.at {
		w.setPlace(s.span, place)
		w.write(opBr, depth+s.blocks()-1)
		return
	}
	if s.parts[part].parts != nil {
		w.setPlace(s.parts[part], place)
	}
	w.write(opBr, depth+part-s.at-1)
}
