package kernel

import (
	"math"
	"slices"

	"kernelscope/core/formula"
	"kernelscope/core/linalg"
)

// A compiledFormula evaluates a formula. One that is 0/0 at r = 0, as sin(r)/r is, gets its limit there. It serves one goroutine.
type compiledFormula struct {
	tree      *formula.Node
	function  func(variables []float64) float64
	variables []float64
}

func compile(tree *formula.Node) compiledFormula {
	return compiledFormula{tree, tree.Compile(), make([]float64, 2)}
}

func (c compiledFormula) asWritten(t, r float64) float64 {
	c.variables[dotVariable], c.variables[distanceVariable] = t, r
	return c.function(c.variables)
}

// at takes a formula with such a singularity from its series below a short distance, where it may cancel as written.
// Between two points of squared length s, t = s - r^2/2.
func (c compiledFormula) at(t, r float64) float64 {
	const short = 0.01
	square := t + r*r/2
	if r >= short || !math.IsNaN(c.asWritten(square, 0)) {
		return c.asWritten(t, r)
	}
	if value := c.fromSeries(square, r); !math.IsNaN(value) {
		return value
	}
	if r > 0 {
		return c.asWritten(t, r)
	}
	return c.approach(square)
}

// fromSeries sums the series in r about 0. It is NaN if there is none, or if it has not converged.
func (c compiledFormula) fromSeries(square, r float64) float64 {
	const order, lastTerms = 16, 4
	distance := line(0, 1, order)
	terms := expand(c.tree, path{distance.times(distance).affine(-0.5, square), distance.raised})
	if unknown := slices.IndexFunc(terms, func(term float64) bool { return math.IsNaN(term) || math.IsInf(term, 0) }); unknown >= 0 {
		terms = terms[:unknown]
	}
	if len(terms) <= lastTerms {
		return math.NaN()
	}
	value, earlier := linalg.Horner(terms, r), linalg.Horner(terms[:len(terms)-lastTerms], r)
	if math.Abs(value-earlier) > 1e-14*math.Abs(value) {
		return math.NaN()
	}
	return value
}

// approach finds a limit that has no series, such as that of r^2 log(r), as the value at a tiny distance. Cancellation
// or a pole could spoil that, so it is NaN unless the value at a small distance agrees.
func (c compiledFormula) approach(square float64) float64 {
	const tiny, small, typical, agreement = 1e-60, 1e-6, 0.5, 1e-3
	along := func(r float64) float64 { return c.asWritten(square-r*r/2, r) }
	limit := along(tiny)
	if !(math.Abs(along(small)-limit) <= agreement*max(math.Abs(along(small)), math.Abs(along(typical)))) {
		return math.NaN()
	}
	return limit
}
