// Package rewrite makes a wasm module that Go has linked run faster, in ways that Go's tools cannot.
package rewrite

import (
	"encoding/binary"
	"slices"
)

// eachFunction returns the module with the code of every function changed.
func eachFunction(module []byte, change func([]instruction) []byte) []byte {
	const header, codeSection = 8, 10
	r := reader{data: module}
	changed := slices.Clone(r.take(header))
	for r.more() {
		id, section := r.take(1)[0], r.sized()
		if id == codeSection {
			section = changeSection(section, change)
		}
		changed = appendSized(append(changed, id), section)
	}
	return changed
}

func appendSized(out, data []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(data))), data...)
}

func changeSection(section []byte, change func([]instruction) []byte) []byte {
	r := reader{data: section}
	changed := binary.AppendUvarint(nil, uint64(r.number()))
	for r.more() {
		locals, code := decodeFunction(r.sized())
		changed = appendSized(changed, slices.Concat(locals, change(code)))
	}
	return changed
}

func decodeFunction(body []byte) (locals []byte, code []instruction) {
	r := reader{data: body}
	for range r.number() { // a count and a type
		r.number()
		r.take(1)
	}
	locals = body[:r.at]
	for r.more() {
		if i := r.instruction(); !i.is(opNop) { // Go's assembler leaves many
			code = append(code, i)
		}
	}
	return locals, code
}
