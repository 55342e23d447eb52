// Package formula reads a typed function of x1, x2, ..., and expands it if it is a polynomial.
package formula

import (
	"iter"
	"maps"
	"math"
	"slices"
)

// A Monomial lists its variables in ascending order, one rune for each factor, counted from 0.
type Monomial string

// Of returns the product of the given variables.
func Of(variables ...int) Monomial {
	factors := make([]rune, len(variables))
	for i, v := range variables {
		factors[i] = rune(v)
	}
	slices.Sort(factors)
	return Monomial(factors)
}

// Times multiplies two monomials.
func (m Monomial) Times(other Monomial) Monomial {
	factors := []rune(m + other)
	slices.Sort(factors)
	return Monomial(factors)
}

// Degree counts the factors.
func (m Monomial) Degree() int { return len([]rune(m)) }

// A Power is one variable of a monomial with its exponent.
type Power struct{ Variable, Exponent int }

// Powers groups equal factors.
func (m Monomial) Powers() []Power {
	var powers []Power
	for _, v := range m {
		if n := len(powers); n > 0 && powers[n-1].Variable == int(v) {
			powers[n-1].Exponent++
		} else {
			powers = append(powers, Power{int(v), 1})
		}
	}
	return powers
}

// A Polynomial maps monomials to their coefficients.
type Polynomial map[Monomial]float64

// Terms visits the terms in a fixed order, so that sums round the same way in every run.
func (p Polynomial) Terms() iter.Seq2[Monomial, float64] {
	return func(yield func(Monomial, float64) bool) {
		for _, m := range slices.Sorted(maps.Keys(p)) {
			if !yield(m, p[m]) {
				return
			}
		}
	}
}

// Add adds to one coefficient. A sum that cancels to rounding level is dropped.
func (p Polynomial) Add(m Monomial, coefficient float64) {
	if p[m] += coefficient; math.Abs(p[m]) <= 1e-13*math.Abs(coefficient) {
		delete(p, m)
	}
}

// AddScaled adds scale times other to p, and returns p.
func (p Polynomial) AddScaled(scale float64, other Polynomial) Polynomial {
	for m, c := range other {
		p.Add(m, scale*c)
	}
	return p
}

// Degree returns the highest degree of a term.
func (p Polynomial) Degree() (degree int) {
	for m := range p {
		degree = max(degree, m.Degree())
	}
	return degree
}

// Laplacian returns the sum of the second derivatives.
func (p Polynomial) Laplacian() Polynomial {
	result := Polynomial{}
	for m, c := range p.Terms() {
		factors, at := []rune(m), 0
		for _, power := range m.Powers() {
			if n := power.Exponent; n >= 2 {
				result.Add(Monomial(factors[:at])+Monomial(factors[at+2:]), c*float64(n*(n-1)))
			}
			at += power.Exponent
		}
	}
	return result
}

// IsTractable reports whether its repeated Laplacians, which projecting it takes, have not many more terms than it.
func (p Polynomial) IsTractable() bool {
	const spare, perTerm = 50000, 8
	terms := 0.0
	for m := range p {
		own := 1.0
		for _, power := range m.Powers() {
			own *= float64(power.Exponent/2 + 1)
		}
		terms += own
	}
	return terms <= spare+perTerm*float64(len(p))
}

// Function compiles the polynomial for evaluation at many points.
func (p Polynomial) Function() func(x []float64) float64 {
	var coefficients []float64
	var factors [][]rune
	for m, c := range p.Terms() {
		coefficients, factors = append(coefficients, c), append(factors, []rune(m))
	}
	return func(x []float64) (sum float64) {
		for i, term := range coefficients {
			for _, v := range factors[i] {
				term *= x[v]
			}
			sum += term
		}
		return sum
	}
}

// Past these sizes a formula is treated as any other function.
const (
	maxDegree   = 40
	maxProducts = 200000
)

// times returns nil if either factor is nil or the product is too large.
func (p Polynomial) times(q Polynomial) Polynomial {
	if p == nil || q == nil || len(p)*len(q) > maxProducts || p.Degree()+q.Degree() > maxDegree {
		return nil
	}
	product := Polynomial{}
	for m, a := range p.Terms() {
		for n, b := range q {
			product.Add(m.Times(n), a*b)
		}
	}
	return product
}

func (p Polynomial) constant() (value float64, is bool) { return p[""], p != nil && p.Degree() == 0 }
