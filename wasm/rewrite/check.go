package rewrite

import (
	"errors"
	"fmt"
	"slices"
)

// Check returns an error if a module, as Go linked it, is not of the form that Jumps and Fused expect. They copy what they
// do not recognise, so another version of Go could otherwise make the site slow without a word.
func Check(module []byte, hasVectorLoops bool) error {
	const leastShare = 0.25 // of the functions, that have jumps; in the site's modules it is about 0.7
	c, err := takeCensus(module)
	switch {
	case err != nil:
		return err
	case c.unparsed > 0:
		return fmt.Errorf("%d of %d functions have a jump table in a loop, but not in the known form", c.unparsed, c.functions)
	case c.unknownJumps > 0:
		return fmt.Errorf("%d branches go to a function's jump table, but not in the known form", c.unknownJumps)
	case float64(c.withJumps) <= leastShare*float64(c.functions):
		return fmt.Errorf("jumps are recognised in only %d of %d functions", c.withJumps, c.functions)
	case hasVectorLoops && c.multiplyAdds == 0:
		return errors.New("no multiply-add is recognised, so none would be fused")
	}
	return nil
}

// A census counts what is recognised in a module, and what is not.
type census struct {
	functions, withJumps, unparsed int
	unknownJumps, multiplyAdds     int
}

func takeCensus(module []byte) (c census, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the module cannot be read after %d functions: %v", c.functions, cause)
		}
	}()
	eachFunction(module, func(code []instruction) []byte {
		c.countJumps(code)
		c.countMultiplyAdds(code)
		c.functions++
		return nil
	})
	return c, nil
}

func (c *census) countJumps(code []instruction) {
	if !hasTableInLoop(code) {
		return
	}
	f, isUsual := parse(code)
	if !isUsual {
		c.unparsed++
		return
	}
	jumps := 0
	for segment := range f.segments {
		f.walk(segment, func(int, int) { jumps++ }, func(i instruction, depth int) {
			if i.isBranch() && i.operands[0] == depth+f.toLoop(segment) {
				c.unknownJumps++
			}
		})
	}
	if jumps > 0 {
		c.withJumps++
	}
}

// hasTableInLoop is false for a function without jumps. Go gives it no loop, and a table only to resume after a call.
func hasTableInLoop(code []instruction) bool {
	table := slices.IndexFunc(code, func(i instruction) bool { return i.is(opBrTable) })
	return table >= 0 && slices.ContainsFunc(code[:table], func(i instruction) bool { return i.is(opLoop) })
}

func (c *census) countMultiplyAdds(code []instruction) {
	for at := range code {
		if _, found := multiplyAdd(code[at:]); found {
			c.multiplyAdds++
		}
	}
}
