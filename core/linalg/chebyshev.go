package linalg

import "math"

// Chebyshev holds the coefficients of a sum of Chebyshev polynomials on [-1, 1].
type Chebyshev []float64

// Interpolate returns the series of n terms that agrees with f at the n Chebyshev nodes.
func Interpolate(f func(z float64) float64, n int) Chebyshev {
	cosines := make([]float64, 4*n) // cos(pi i / 2n); a table keeps the argument small, and so exact
	for i := range cosines {
		cosines[i] = math.Cos(math.Pi * float64(i) / float64(2*n))
	}
	series := make(Chebyshev, n)
	for k := range n {
		value := 2 * f(cosines[2*k+1]) / float64(n)
		for i := range series {
			series[i] += value * cosines[i*(2*k+1)%(4*n)]
		}
	}
	series[0] /= 2
	return series
}

// Powers returns the same polynomial's coefficients of z^0, z^1, ... They are well conditioned only if the series
// falls off faster than 2.4^-n.
func (c Chebyshev) Powers() []float64 {
	n := len(c)
	powers, previous, current := make([]float64, n), make([]float64, n+2), make([]float64, n+2)
	current[0], previous[1] = 1, 1 // T(-1) = T(1)
	for _, weight := range c {
		for j := range n {
			powers[j] += weight * current[j]
		}
		for j := n; j > 0; j-- {
			previous[j] = 2*current[j-1] - previous[j]
		}
		previous[0] = -previous[0]
		previous, current = current, previous
	}
	return powers
}

// Horner evaluates the polynomial with the given coefficients of z^0, z^1, ...
func Horner(powers []float64, z float64) float64 {
	sum := 0.0
	for j := len(powers) - 1; j >= 0; j-- {
		sum = sum*z + powers[j]
	}
	return sum
}
