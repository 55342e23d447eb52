package formula

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// MaxLength is the longest formula that is read, in bytes.
const MaxLength = 4000

// A Formula is a function of a point.
type Formula struct {
	At         func(x []float64) float64
	Polynomial Polynomial // nil if it is none
	Variables  []int      // those it mentions, ascending and counted from 0
}

var functions = map[string]func(float64) float64{
	"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "tanh": math.Tanh, "exp": math.Exp, "log": math.Log,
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
	"^": math.Pow, "**": math.Pow, "min": math.Min, "max": math.Max,
}

// Parse reads a formula in x1 to x<dim>. Letter case does not matter, and ^ is a power.
func Parse(text string, dim int) (*Formula, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the formula has %d characters, and the limit is %d", len(text), MaxLength)
	}
	tree, err := parser.Parse(strings.ToLower(strings.ReplaceAll(text, "−", "-")))
	if located := new(file.Error); errors.As(err, &located) {
		return nil, fmt.Errorf("cannot read the formula at character %d: %s (products need a *, as in 2*x1*x2)", located.Column+1, located.Message)
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the formula: %w", err)
	}
	c := compiler{dim: dim, used: map[int]bool{}}
	f, err := c.compile(tree.Node)
	f.Variables = slices.Sorted(maps.Keys(c.used))
	return &f, err
}

type compiler struct {
	dim  int
	used map[int]bool
}

func constant(value float64) Formula {
	return Formula{At: func([]float64) float64 { return value }, Polynomial: Polynomial{"": value}}
}

func (c compiler) compile(node ast.Node) (Formula, error) {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return constant(float64(n.Value)), nil
	case *ast.FloatNode:
		return constant(n.Value), nil
	case *ast.IdentifierNode:
		return c.name(n.Value)
	case *ast.UnaryNode:
		return c.apply(n.Operator, &ast.IntegerNode{}, n.Node)
	case *ast.BinaryNode:
		return c.apply(n.Operator, n.Left, n.Right)
	case *ast.BuiltinNode:
		return c.apply(n.Name, n.Arguments...)
	case *ast.CallNode:
		if callee, named := n.Callee.(*ast.IdentifierNode); named {
			return c.apply(callee.Value, n.Arguments...)
		}
	}
	return Formula{}, errors.New("a formula may hold only numbers, coordinates, arithmetic and functions")
}

func (c compiler) name(name string) (Formula, error) {
	if value, known := map[string]float64{"pi": math.Pi, "e": math.E}[name]; known {
		return constant(value), nil
	}
	digits, isCoordinate := strings.CutPrefix(name, "x")
	number, err := strconv.Atoi(digits)
	if !isCoordinate || err != nil || number < 1 || number > c.dim {
		return Formula{}, fmt.Errorf("unknown name %s: the coordinates are x1 to x%d", name, c.dim)
	}
	c.used[number-1] = true
	return Formula{At: func(x []float64) float64 { return x[number-1] }, Polynomial: Polynomial{Of(number - 1): 1}}, nil
}

func (c compiler) apply(name string, nodes ...ast.Node) (Formula, error) {
	args := make([]Formula, len(nodes))
	for i, node := range nodes {
		var err error
		if args[i], err = c.compile(node); err != nil {
			return Formula{}, err
		}
	}
	var result Formula
	switch function, operator := functions[name], operators[name]; {
	case function != nil && len(args) == 1:
		inner := args[0].At
		result.At = func(x []float64) float64 { return function(inner(x)) }
	case operator != nil && len(args) == 2:
		left, right := args[0].At, args[1].At
		result.At = func(x []float64) float64 { return operator(left(x), right(x)) }
		result.Polynomial = expand(name, args[0].Polynomial, args[1].Polynomial)
	case function != nil || operator != nil:
		return Formula{}, fmt.Errorf("%s cannot take %d arguments", name, len(args))
	default:
		return Formula{}, fmt.Errorf("unknown name %s: the functions are min, max, %s", name, strings.Join(slices.Sorted(maps.Keys(functions)), ", "))
	}
	if !slices.ContainsFunc(args, func(arg Formula) bool { _, is := arg.Polynomial.constant(); return !is }) {
		return constant(result.At(make([]float64, c.dim))), nil
	}
	return result, nil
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
	case (operator == "^" || operator == "**") && byConstant && value == math.Round(value) && value >= 0 && value <= maxDegree:
		power := Polynomial{"": 1}
		for range int(value) {
			power = power.times(a)
		}
		return power
	}
	return nil
}
