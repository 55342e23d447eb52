package rewrite

// Jumps returns the module with direct jumps. Go sends each one through a table at the top of its function. A browser
// takes that for one loop around everything, compiles it badly, and spends a first visit on optimising code that is
// not hot.
//
// A function of Go's has this form, where local 0 holds the place to go on from:
//
//	loop  block block block  local.get 0  br_table  end (segment) end (segment) end (segment)  end
//
// A jump is i32.const place, local.set 0, br to the loop, and a goroutine resumes by calling the function with a place.
// Here a jump forward becomes a plain branch, and a jump back gets a loop of its own, with a table for whatever enters
// that in the middle.
//
// That changes what local 0 holds. Besides the table, only an indirect call reads it, to keep the callee's index while
// it pushes an argument. It has set the local itself two instructions before, so it never sees a place.
//
// A function of any other form is copied. Check tells whether that loses anything.
func Jumps(module []byte) []byte { return eachFunction(module, directJumps) }

func directJumps(code []instruction) []byte {
	f, isUsual := parse(code)
	w := &writer{function: f}
	if !isUsual {
		w.copy(code)
		return w.out
	}
	w.copy(f.prologue)
	w.writeTable(f.loops())
	w.copy(f.epilogue)
	return w.out
}

// WithGosJumps returns the module without its nops, as Jumps does and Fusions needs, but otherwise as it is.
func WithGosJumps(module []byte) []byte {
	return eachFunction(module, func(code []instruction) []byte {
		var w writer
		w.copy(code)
		return w.out
	})
}
