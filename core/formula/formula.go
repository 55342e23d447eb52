package formula

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/scanner"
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
	"^": math.Pow, "min": math.Min, "max": math.Max,
}

// Parse reads a formula in x1 to x<dim>. Letter case does not matter, and ^ is a power.
func Parse(text string, dim int) (*Formula, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the formula has %d characters, and the limit is %d", len(text), MaxLength)
	}
	c := &compiler{dim: dim, used: map[int]bool{}}
	c.Init(strings.NewReader(strings.NewReplacer("−", "-", "**", " ^").Replace(strings.ToLower(text))))
	c.Mode, c.Error = scanner.ScanIdents|scanner.ScanFloats, func(*scanner.Scanner, string) {} // a bad token is reported where it is used
	c.token = c.Scan()
	f := c.sum()
	if c.token != scanner.EOF {
		c.unexpected()
	}
	if c.err != nil {
		return nil, c.err
	}
	f.Variables = slices.Sorted(maps.Keys(c.used))
	return &f, nil
}

// A compiler reads by recursive descent. After the first error it only unwinds.
type compiler struct {
	scanner.Scanner
	token rune
	dim   int
	used  map[int]bool
	err   error
}

func (c *compiler) fail(format string, args ...any) Formula {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
	c.token = scanner.EOF
	return constant(0)
}

func (c *compiler) unexpected() Formula {
	if c.token == scanner.EOF {
		return c.fail("the formula ends too early")
	}
	return c.fail("cannot read the formula at character %d, %q; write products and powers as in 2*x1*x2^3", c.Column, c.TokenText())
}

// take moves past the next token if it is one of the characters, and returns it.
func (c *compiler) take(characters string) (taken string) {
	if c.token > 0 && strings.ContainsRune(characters, c.token) {
		taken, c.token = string(c.token), c.Scan()
	}
	return taken
}

func (c *compiler) chain(operators string, operand func() Formula) Formula {
	f := operand()
	for operator := c.take(operators); operator != ""; operator = c.take(operators) {
		f = c.apply(operator, f, operand())
	}
	return f
}

func (c *compiler) sum() Formula {
	return c.chain("+-", func() Formula { return c.chain("*/", c.signed) })
}

// signed binds less tightly than a power, so -x^2 is -(x^2), and powers group from the right.
func (c *compiler) signed() Formula {
	if sign := c.take("+-"); sign != "" {
		return c.apply(sign, constant(0), c.signed())
	}
	base := c.atom()
	if c.take("^") != "" {
		return c.apply("^", base, c.signed())
	}
	return base
}

func (c *compiler) atom() Formula {
	text, kind := c.TokenText(), c.token
	value, err := strconv.ParseFloat(text, 64)
	switch {
	case kind == '(':
		if inner := c.arguments(); len(inner) == 1 {
			return inner[0]
		}
		return c.fail("a comma stands outside a function's arguments; the decimal mark is a point")
	case kind != scanner.Ident && (kind != scanner.Int && kind != scanner.Float || err != nil):
		return c.unexpected()
	}
	switch c.token = c.Scan(); {
	case kind != scanner.Ident:
		return constant(value)
	case c.token == '(':
		return c.apply(text, c.arguments()...)
	}
	return c.name(text)
}

func (c *compiler) arguments() (args []Formula) {
	for separator := c.take("("); separator != ""; separator = c.take(",") {
		args = append(args, c.sum())
	}
	if c.take(")") == "" {
		c.unexpected()
	}
	return args
}

func constant(value float64) Formula {
	return Formula{At: func([]float64) float64 { return value }, Polynomial: Polynomial{"": value}}
}

func (c *compiler) name(name string) Formula {
	if value, known := map[string]float64{"pi": math.Pi, "e": math.E}[name]; known {
		return constant(value)
	}
	digits, isCoordinate := strings.CutPrefix(name, "x")
	number, err := strconv.Atoi(digits)
	if !isCoordinate || err != nil || number < 1 || number > c.dim {
		return c.fail("unknown name %s: the coordinates are x1 to x%d", name, c.dim)
	}
	c.used[number-1] = true
	return Formula{At: func(x []float64) float64 { return x[number-1] }, Polynomial: Polynomial{Of(number - 1): 1}}
}

func (c *compiler) apply(name string, args ...Formula) Formula {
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
		return c.fail("%s cannot take %d arguments", name, len(args))
	default:
		return c.fail("unknown name %s: the functions are min, max, %s", name, strings.Join(slices.Sorted(maps.Keys(functions)), ", "))
	}
	if !slices.ContainsFunc(args, func(arg Formula) bool { _, is := arg.Polynomial.constant(); return !is }) {
		return constant(result.At(make([]float64, c.dim)))
	}
	return result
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
