package rewrite

// Fused returns the module for browsers with relaxed SIMD, whose multiply-add Go's assembler cannot write. A product of
// vectors that a local is added to becomes that one instruction, which may round once, as the native loops do.
func Fused(module []byte) []byte { return eachFunction(module, fuse) }

// Fusions lists the offset and the new value of each byte that Fused changes in a module that has been through Jumps.
// One download then serves browsers with and without the instruction.
func Fusions(module []byte) (edits [][2]int) {
	for offset, value := range Fused(module) {
		if value != module[offset] {
			edits = append(edits, [2]int{offset, int(value)})
		}
	}
	return edits
}

// multiplyAdds gives the fused form of a multiplication and an addition, for float32 and for float64. Nops keep the length.
var multiplyAdds = map[[2]string]string{
	{"\xfd\xe6\x01", "\xfd\xe4\x01"}: "\xfd\x85\x02\x01\x01\x01",
	{"\xfd\xf2\x01", "\xfd\xf0\x01"}: "\xfd\x87\x02\x01\x01\x01",
}

// multiplyAdd returns the fused form of the three instructions that the code starts with, if they have one.
func multiplyAdd(code []instruction) (fused string, found bool) {
	if len(code) < 3 || !code[1].is(opLocalGet) {
		return "", false
	}
	fused, found = multiplyAdds[[2]string{string(code[0].bytes), string(code[2].bytes)}]
	return fused, found
}

func fuse(code []instruction) (out []byte) {
	for len(code) > 0 {
		if fused, found := multiplyAdd(code); found {
			out = append(append(out, code[1].bytes...), fused...)
			code = code[3:]
			continue
		}
		out, code = append(out, code[0].bytes...), code[1:]
	}
	return out
}
