package formula

import (
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
)

// A Formula is a function of a point.
type Formula struct {
	At         func(x []float64) float64
	Polynomial Polynomial // nil if it is none
	Variables  []int      // those it mentions, ascending and counted from 0
}

// Parse reads a formula in x1 to x<dim>.
func Parse(text string, dim int) (*Formula, error) {
	tree, err := parse(text, func(name string) (int, error) {
		digits, isCoordinate := strings.CutPrefix(name, "x")
		number, err := strconv.Atoi(digits)
		if !isCoordinate || err != nil || number < 1 || number > dim {
			return 0, fmt.Errorf("the coordinates are x1 to x%d", dim)
		}
		return number - 1, nil
	})
	if err != nil {
		return nil, err
	}
	return &Formula{At: tree.Compile(), Polynomial: tree.polynomial(), Variables: tree.Variables()}, nil
}

// polynomial multiplies the formula out, or returns nil if it is none.
func (n *Node) polynomial() Polynomial {
	switch {
	case n.Name == Constant:
		return Polynomial{"": n.Value}
	case n.Name == Variable:
		return Polynomial{Of(n.Index): 1}
	case len(n.Operands) == 1:
		return nil
	}
	return expand(n.Name, n.Operands[0].polynomial(), n.Operands[1].polynomial())
}

// expand returns the polynomial that an operator makes of two others, or nil.
func expand(operator string, a, b Polynomial) Polynomial {
	value, byConstant := b.constant()
	switch {
	case a == nil || b == nil:
	case operator == "+":
		return maps.Clone(a).AddScaled(1, b)
	case operator == "-":
		return maps.Clone(a).AddScaled(-1, b)
	case operator == "*":
		return a.times(b)
	case operator == "/" && byConstant && value != 0:
		return Polynomial{}.AddScaled(1/value, a)
	case operator == "^" && byConstant && value == math.Round(value) && value >= 0 && value <= maxDegree:
		power := Polynomial{"": 1}
		for range int(value) {
			power = power.times(a)
		}
		return power
	}
	return nil
}
