package kernel

import (
	"math"
	"slices"
	"strings"

	"kernelscope/core/formula"
	"kernelscope/core/linalg"
)

// A path gives a formula's variables as series in one quantity.
type path struct {
	t        series
	distance func(power float64) series // r to a power
}

// onUnitVectors is the path on which r^2 = 2 - 2t. A root that is squared again would leave its rounding behind, so a
// power of r is taken in one step.
func onUnitVectors(t series) path {
	return path{t, func(power float64) series { return t.affine(-2, 2).raised(power / 2) }}
}

// expand runs a formula along a path.
func expand(n *formula.Node, along path) series {
	switch {
	case n.Name == formula.Constant:
		return line(n.Value, 0, len(along.t)-1)
	case n.Name == formula.Variable && n.Index == dotVariable:
		return along.t
	case n.Name == formula.Variable:
		return along.distance(1)
	case len(n.Operands) == 1:
		return expand(n.Operands[0], along).through(n.Name)
	}
	left, right := n.Operands[0], n.Operands[1]
	if n.Name == "^" && right.Name == formula.Constant && left.Name == formula.Variable && left.Index == distanceVariable {
		return along.distance(right.Value)
	}
	f, g := expand(left, along), expand(right, along)
	switch n.Name {
	case "+":
		return f.plus(1, g)
	case "-":
		return f.plus(-1, g)
	case "*":
		return f.times(g)
	case "/":
		return f.over(g)
	case "^":
		if right.Name == formula.Constant {
			return f.raised(right.Value)
		}
		return f.through("log").times(g).exp()
	}
	if (n.Name == "max") == (f[0] > g[0]) { // min and max are one or the other, up to their kink
		return f
	}
	return g
}

// plus returns f + scale g.
func (f series) plus(scale float64, g series) series {
	sum := f.affine(1, 0)
	linalg.AddScaled(scale, g, sum)
	return sum
}

// over returns f/g. A power that both start with is cancelled, and as many of the last coefficients are then not known.
func (f series) over(g series) series {
	for f[0] == 0 && g[0] == 0 {
		f, g = slices.Concat(f[1:], series{math.NaN()}), slices.Concat(g[1:], series{math.NaN()})
	}
	return f.times(g.pow(-1))
}

// raised multiplies out a whole power, which also serves a series that starts at 0.
func (f series) raised(p float64) series {
	if p < 0 || p > checkedOrder || p != math.Floor(p) {
		return f.pow(p)
	}
	product := line(1, 0, len(f)-1)
	for range int(p) {
		product = f.times(product)
	}
	return product
}

// through applies a named function g, by the chain rule with g'.
func (f series) through(name string) series {
	start, square := formula.Function(name)(f[0]), f.times(f)
	switch name {
	case "exp":
		return f.exp()
	case "sqrt":
		return f.pow(0.5)
	case "log":
		return chain(start, f.pow(-1), f)
	case "erf":
		return chain(start, square.affine(-1, 0).exp().affine(2/math.SqrtPi, 0), f)
	case "asin":
		return chain(start, square.affine(-1, 1).pow(-0.5), f)
	case "acos":
		return chain(start, square.affine(-1, 1).pow(-0.5).affine(-1, 0), f)
	case "atan":
		return chain(start, square.affine(1, 1).pow(-1), f)
	case "sin", "cos", "tan", "sinh", "cosh", "tanh":
		return f.trigonometric(name)
	}
	// abs, relu and sign are straight on either side of their kink.
	slope := formula.Function(name)(2*math.Copysign(1, f[0])) - formula.Function(name)(math.Copysign(1, f[0]))
	straight := f.affine(slope*math.Copysign(1, f[0]), 0)
	straight[0] = start
	return straight
}

// trigonometric builds the sine and the cosine together, since each is the other's derivative.
func (f series) trigonometric(name string) series {
	sine, cosine, sign := make(series, len(f)), make(series, len(f)), -1.0
	sine[0], cosine[0] = math.Sincos(f[0])
	if strings.HasSuffix(name, "h") {
		sine[0], cosine[0], sign = math.Sinh(f[0]), math.Cosh(f[0]), 1
	}
	for n := 1; n < len(f); n++ {
		for j := 1; j <= n; j++ {
			slope := float64(j) * f[j] / float64(n)
			sine[n] += slope * cosine[n-j]
			cosine[n] += sign * slope * sine[n-j]
		}
	}
	switch name {
	case "sin", "sinh":
		return sine
	case "cos", "cosh":
		return cosine
	}
	return sine.times(cosine.pow(-1))
}
