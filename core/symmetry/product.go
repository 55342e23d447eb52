package symmetry

import (
	"math"
	"math/rand/v2"
	"slices"

	"kernelscope/core/formula"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// A product is a measure with independent, identically distributed coordinates. Its eigenfunctions are products of
// one orthonormal function of each coordinate, and their degree is the sum of those functions' levels.
type product struct {
	dim, maxLevel  int
	levels         func(x float64, out []float64) // fills out with the functions of level 0, 1, ... at x
	nodes, weights []float64                      // a rule that integrates x^n times such a function
}

// table returns each coordinate's functions up to a level, and the product of those of level 0. The functions are
// divided by that of level 0, so that a product needs only the coordinates of higher level.
func (p product) table(point []float64, table linalg.Matrix) (ground float64) {
	ground = 1
	for i, x := range point {
		row := table.Row(i)
		p.levels(x, row)
		base := row[0]
		if base == 0 {
			return 0
		}
		ground *= base
		for level := range row {
			row[level] /= base
		}
	}
	return ground
}

// products evaluates the eigenfunctions whose levels are the exponents of the monomials.
func (p product) products(dst, x linalg.Matrix, indices []formula.Monomial, degree int) {
	powers, table := make([][]formula.Power, len(indices)), linalg.New(p.dim, degree+1)
	for j, index := range indices {
		powers[j] = index.Powers()
	}
	for i := range x.Rows {
		ground := p.table(x.Row(i), table)
		for j := range powers {
			value := ground
			for _, power := range powers[j] {
				value *= table.At(power.Variable, power.Exponent)
			}
			dst.Set(i, j, value)
		}
	}
}

func (p product) basis(dst, x linalg.Matrix, degree int) {
	p.products(dst, x, monomials(list.Count(p.dim), degree, p.maxLevel), degree)
}

// monomials lists those of one degree in the variables, with no exponent above maxExponent.
func monomials(variables []int, degree, maxExponent int) (all []formula.Monomial) {
	if degree == 0 {
		return []formula.Monomial{""}
	}
	for i, v := range variables {
		head := formula.Of(v)
		for exponent := 1; exponent <= min(degree, maxExponent); exponent, head = exponent+1, head+formula.Of(v) {
			for _, tail := range monomials(variables[i+1:], degree-exponent, maxExponent) {
				all = append(all, head+tail)
			}
		}
	}
	return all
}

func (p product) random(rng *rand.Rand, degree int) Feature {
	terms := formula.Polynomial{}
	for range randomTerms {
		var variables []int
		for len(variables) < degree {
			if v := rng.IntN(p.dim); p.maxLevel > 1 || !slices.Contains(variables, v) {
				variables = append(variables, v)
			}
		}
		terms.Add(formula.Of(variables...), rng.NormFloat64())
	}
	feature, _ := p.feature(terms, degree)
	return feature
}

// feature returns a sum of eigenfunctions of one degree, scaled to unit norm, and the norm it had.
func (p product) feature(terms formula.Polynomial, degree int) (Feature, float64) {
	var powers [][]formula.Power
	var weights []float64
	for index, weight := range terms.Terms() {
		powers, weights = append(powers, index.Powers()), append(weights, weight)
	}
	norm := linalg.Norm(weights)
	if norm == 0 {
		return Feature{}, 0
	}
	at := func(x linalg.Matrix) []float64 {
		table := linalg.New(p.dim, degree+1)
		return Pointwise(func(point []float64) (sum float64) {
			ground := p.table(point, table)
			for j, term := range weights {
				for _, power := range powers[j] {
					term *= table.At(power.Variable, power.Exponent)
				}
				sum += term
			}
			return ground * sum / norm
		})(x)
	}
	return Feature{degree, at, formula.Polynomial{}.AddScaled(1/norm, terms)}, norm
}

// A graded holds the coefficients of s^0, s^1, ... in a generating function whose s counts levels.
type graded []float64

// times multiplies g in place by the series with the coefficients a[n] b[n].
func (g graded) times(a, b []float64) {
	for n := len(g) - 1; n >= 0; n-- {
		sum := 0.0
		for j := 0; j <= n; j++ {
			sum += g[n-j] * a[j] * b[j]
		}
		g[n] = sum
	}
}

// moments returns the overlap of x^n, for each n up to top, with the function of each level up to degree.
func (p product) moments(top, degree int) linalg.Matrix {
	moments, values := linalg.New(top+1, degree+1), make([]float64, degree+1)
	magnitudes := moments.Clone()
	for i, node := range p.nodes {
		p.levels(node, values)
		for n, power := 0, p.weights[i]; n <= top; n, power = n+1, power*node {
			for level, value := range values {
				moments.Row(n)[level] += power * value
				magnitudes.Row(n)[level] += math.Abs(power * value)
			}
		}
	}
	for i, magnitude := range magnitudes.Data {
		if math.Abs(moments.Data[i]) < 1e-13*magnitude {
			moments.Data[i] = 0
		}
	}
	return moments
}

// project is Space.Project. A monomial's part of one degree is one coefficient of a product over coordinates.
func (p product) project(poly formula.Polynomial, degree int) (Feature, float64) {
	moments := p.moments(poly.Degree(), degree)
	if moments.Cols > 2 && moments.At(0, 2) != 0 || moments.At(0, 0) < 1-1e-13 {
		return p.projectOnBells(poly, moments, degree)
	}
	// The function of level 0 is the constant, so only the coordinates of a monomial take part in its expansion.
	terms := formula.Polynomial{}
	for m, c := range poly.Terms() {
		expandLevels(terms, moments, m.Powers(), "", c, degree)
	}
	return p.feature(terms, degree)
}

// expandLevels adds every way to share the remaining degree among the monomial's remaining coordinates.
func expandLevels(terms formula.Polynomial, moments linalg.Matrix, powers []formula.Power, index formula.Monomial, weight float64, degree int) {
	if len(powers) == 0 {
		if degree == 0 {
			terms.Add(index, weight)
		}
		return
	}
	for level, moment := range moments.Row(powers[0].Exponent)[:degree+1] {
		if moment != 0 {
			expandLevels(terms, moments, powers[1:], index, weight*moment, degree-level)
		}
		index += formula.Of(powers[0].Variable)
	}
}

// projectOnBells is project where the constant is no eigenfunction, so that every coordinate takes part in every term.
func (p product) projectOnBells(poly formula.Polynomial, moments linalg.Matrix, degree int) (Feature, float64) {
	place := map[int]int{} // of each variable that the polynomial mentions
	for m := range poly.Terms() {
		for _, v := range m {
			if _, seen := place[int(v)]; !seen {
				place[int(v)] = len(place)
			}
		}
	}
	var exponents [][]int
	var weights []float64
	for m, c := range poly.Terms() {
		row := make([]int, len(place))
		for _, v := range m {
			row[place[int(v)]]++
		}
		exponents, weights = append(exponents, row), append(weights, c)
	}
	one := func() graded { return append(graded{1}, make(graded, degree)...) }

	others, term, square, magnitude := one(), one(), 0.0, 0.0
	for range p.dim - len(place) {
		others.times(moments.Row(0), moments.Row(0))
	}
	for a := range weights {
		for b := range weights {
			copy(term, others)
			for i, exponent := range exponents[a] {
				term.times(moments.Row(exponent), moments.Row(exponents[b][i]))
			}
			square += weights[a] * weights[b] * term[degree]
			magnitude += math.Abs(weights[a] * weights[b] * term[degree])
		}
	}
	if !(square > 1e-12*magnitude) {
		return Feature{}, 0
	}
	mentioned, values := linalg.New(len(place), degree+1), make([]float64, degree+1)
	at := Pointwise(func(point []float64) (sum float64) {
		others := one()
		for v, x := range point {
			if i, found := place[v]; found {
				p.levels(x, mentioned.Row(i))
			} else {
				p.levels(x, values)
				others.times(moments.Row(0), values)
			}
		}
		for a, weight := range weights {
			copy(term, others)
			for i, exponent := range exponents[a] {
				term.times(moments.Row(exponent), mentioned.Row(i))
			}
			sum += weight * term[degree]
		}
		return sum / math.Sqrt(square)
	})
	return Feature{Degree: degree, At: at}, math.Sqrt(square)
}
