package formula

import (
	"math"
	"slices"
)

// A Node is a formula as it was typed: a leaf, or a function or operator with its operands.
type Node struct {
	Name     string
	Operands []*Node
	Value    float64 // of a Constant
	Index    int     // of a Variable, from 0
}

// The names of the leaves.
const (
	Constant = "constant"
	Variable = "variable"
)

func constant(value float64) *Node { return &Node{Name: Constant, Value: value} }

var functions = map[string]func(float64) float64{
	"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh,
	"asin": math.Asin, "acos": math.Acos, "atan": math.Atan, "exp": math.Exp, "log": math.Log,
	"sqrt": math.Sqrt, "abs": math.Abs, "erf": math.Erf,
	"relu": func(x float64) float64 { return max(x, 0) },
	"sign": func(x float64) float64 {
		if x == 0 {
			return 0
		}
		return math.Copysign(1, x)
	},
}

var operators = map[string]func(a, b float64) float64{
	"+": func(a, b float64) float64 { return a + b }, "-": func(a, b float64) float64 { return a - b },
	"*": func(a, b float64) float64 { return a * b }, "/": func(a, b float64) float64 { return a / b },
	"^": math.Pow, "min": math.Min, "max": math.Max,
}

// Function returns the one that a node with one operand names.
func Function(name string) func(float64) float64 { return functions[name] }

// Compile returns the formula as a function of its variables.
func (n *Node) Compile() func(x []float64) float64 {
	switch value, index := n.Value, n.Index; {
	case n.Name == Constant:
		return func([]float64) float64 { return value }
	case n.Name == Variable:
		return func(x []float64) float64 { return x[index] }
	case len(n.Operands) == 1:
		function, inner := functions[n.Name], n.Operands[0].Compile()
		return func(x []float64) float64 { return function(inner(x)) }
	}
	operator, left, right := operators[n.Name], n.Operands[0].Compile(), n.Operands[1].Compile()
	return func(x []float64) float64 { return operator(left(x), right(x)) }
}

// Variables lists those that it mentions, ascending.
func (n *Node) Variables() (indices []int) {
	if n.Name == Variable {
		return []int{n.Index}
	}
	for _, operand := range n.Operands {
		indices = append(indices, operand.Variables()...)
	}
	slices.Sort(indices)
	return slices.Compact(indices)
}

// Uses reports whether it mentions a variable.
func (n *Node) Uses(index int) bool { return slices.Contains(n.Variables(), index) }

// DegreeIn returns its degree as a polynomial in some quantity, of which each variable is a given power, or +Inf if
// it is not written as one.
func (n *Node) DegreeIn(powers ...float64) float64 {
	if degree := n.degreeIn(powers); degree == math.Floor(degree) {
		return degree
	}
	return math.Inf(1)
}

// degreeIn may be a fraction, for a product or power that is still to make it whole.
func (n *Node) degreeIn(powers []float64) float64 {
	switch n.Name {
	case Constant:
		return 0
	case Variable:
		return powers[n.Index]
	case "+", "-":
		return max(n.Operands[0].DegreeIn(powers...), n.Operands[1].DegreeIn(powers...))
	case "*":
		return n.Operands[0].degreeIn(powers) + n.Operands[1].degreeIn(powers)
	case "/", "^":
		left, right := n.Operands[0].degreeIn(powers), n.Operands[1]
		if right.Name == Constant && n.Name == "/" {
			return left
		}
		if right.Name == Constant && right.Value >= 1 && right.Value == math.Floor(right.Value) {
			return left * right.Value
		}
	}
	return math.Inf(1)
}
