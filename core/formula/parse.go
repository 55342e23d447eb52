package formula

import (
	"errors"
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

// ParseIn reads a formula in the named variables.
func ParseIn(text string, variables ...string) (*Node, error) {
	return parse(text, func(name string) (int, error) {
		if at := slices.Index(variables, name); at >= 0 {
			return at, nil
		}
		return 0, errors.New("the variables are " + strings.Join(variables, " and "))
	})
}

// parse takes a function that numbers the variables. Letter case does not matter, and ^ is a power.
func parse(text string, variable func(name string) (int, error)) (*Node, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the formula has %d characters, and the limit is %d", len(text), MaxLength)
	}
	p := &parser{variable: variable}
	p.Init(strings.NewReader(strings.NewReplacer("−", "-", "**", " ^").Replace(strings.ToLower(text))))
	p.Mode, p.Error = scanner.ScanIdents|scanner.ScanFloats, func(*scanner.Scanner, string) {} // a bad token is reported where it is used
	p.token = p.Scan()
	tree := p.sum()
	if p.token != scanner.EOF {
		p.unexpected()
	}
	return tree, p.err
}

// A parser reads by recursive descent. After the first error it only unwinds.
type parser struct {
	scanner.Scanner
	token    rune
	variable func(name string) (int, error)
	err      error
}

func (p *parser) fail(format string, args ...any) *Node {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.token = scanner.EOF
	return constant(0)
}

func (p *parser) unexpected() *Node {
	if p.token == scanner.EOF {
		return p.fail("the formula ends too early")
	}
	return p.fail("cannot read the formula at character %d, %q; write a product with * and a power with ^", p.Column, p.TokenText())
}

// take moves past the next token if it is one of the characters, and returns it.
func (p *parser) take(characters string) (taken string) {
	if p.token > 0 && strings.ContainsRune(characters, p.token) {
		taken, p.token = string(p.token), p.Scan()
	}
	return taken
}

func (p *parser) chain(operators string, operand func() *Node) *Node {
	tree := operand()
	for operator := p.take(operators); operator != ""; operator = p.take(operators) {
		tree = p.apply(operator, tree, operand())
	}
	return tree
}

func (p *parser) sum() *Node {
	return p.chain("+-", func() *Node { return p.chain("*/", p.signed) })
}

// signed binds less tightly than a power, so -x^2 is -(x^2), and powers group from the right.
func (p *parser) signed() *Node {
	if sign := p.take("+-"); sign != "" {
		return p.apply(sign, constant(0), p.signed())
	}
	base := p.atom()
	if p.take("^") != "" {
		return p.apply("^", base, p.signed())
	}
	return base
}

func (p *parser) atom() *Node {
	text, kind := p.TokenText(), p.token
	value, err := strconv.ParseFloat(text, 64)
	switch {
	case kind == '(':
		if inner := p.arguments(); len(inner) == 1 {
			return inner[0]
		}
		return p.fail("a comma stands outside a function's arguments; the decimal mark is a point")
	case kind != scanner.Ident && (kind != scanner.Int && kind != scanner.Float || err != nil):
		return p.unexpected()
	}
	switch p.token = p.Scan(); {
	case kind != scanner.Ident:
		return constant(value)
	case p.token == '(':
		return p.apply(text, p.arguments()...)
	}
	return p.name(text)
}

func (p *parser) arguments() (args []*Node) {
	for separator := p.take("("); separator != ""; separator = p.take(",") {
		args = append(args, p.sum())
	}
	if p.take(")") == "" {
		p.unexpected()
	}
	return args
}

func (p *parser) name(name string) *Node {
	if value, known := map[string]float64{"pi": math.Pi, "e": math.E}[name]; known {
		return constant(value)
	}
	index, err := p.variable(name)
	if err != nil {
		return p.fail("unknown name %s: %s", name, err)
	}
	return &Node{Name: Variable, Index: index}
}

// apply works out at once what has no variable in it.
func (p *parser) apply(name string, operands ...*Node) *Node {
	switch isFunction, isOperator := functions[name] != nil, operators[name] != nil; {
	case !isFunction && !isOperator:
		return p.fail("unknown name %s: the functions are min, max, %s", name, strings.Join(slices.Sorted(maps.Keys(functions)), ", "))
	case isFunction && len(operands) != 1 || isOperator && len(operands) != 2:
		return p.fail("%s cannot take %d arguments", name, len(operands))
	}
	tree := &Node{Name: name, Operands: operands}
	if slices.ContainsFunc(operands, func(n *Node) bool { return n.Name != Constant }) {
		return tree
	}
	return constant(tree.Compile()(nil))
}
