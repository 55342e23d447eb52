// Package jumps rewrites the jumps in a wasm module that Go has linked. Go sends each one through a table at the top of
// its function. A browser takes that for one loop around everything, compiles it badly, and spends a first visit on
// optimising code that is not hot.
//
// A function of Go's has this form, where local 0 holds the place to go on from:
//
//	loop  block block block  local.get 0  br_table  end (segment) end (segment) end (segment)  end
//
// A jump is i32.const place, local.set 0, br to the loop. Nothing else reads local 0, and a goroutine resumes by calling
// the function with a place. Here a jump forward becomes a plain branch, and a jump back gets a loop of its own, with a
// table for whatever enters that in the middle.
package jumps

import (
	"encoding/binary"
	"slices"
)

// Shorten returns the module with its jumps rewritten.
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
	f, isUsual := parse(code)
	if !isUsual {
		return body
	}
	w := &writer{function: f, out: out}
	w.copy(f.prologue)
	w.writeTable(f.loops())
	w.copy(f.epilogue)
	return w.out
}
