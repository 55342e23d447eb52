package linalg

import (
	"math"
	"sync"
)

// GaussRule returns the n-point rule for the symmetric probability measure whose orthonormal polynomials obey
// x p_k = b(k+1) p_(k+1) + b(k) p_(k-1). gonum's rules come from tables, which would weigh on the page's download.
func GaussRule(n int, b func(k float64) float64) (nodes, weights []float64) {
	jacobi := New(n, n)
	for k := 1; k < n; k++ {
		jacobi.Set(k, k-1, b(float64(k)))
	}
	nodes, _ = Eigenvalues(jacobi) // a small finite matrix always converges
	for _, x := range nodes {
		previous, current, sum := 0.0, 1.0, 1.0 // Christoffel's sum keeps the digits of the tiny outer weights
		for k := 1.0; k < float64(n); k++ {
			previous, current = current, (x*current-b(k-1)*previous)/b(k)
			sum += current * current
		}
		weights = append(weights, 1/sum)
	}
	return nodes, weights
}

// Legendre16 returns the 16-point Gauss-Legendre rule on [0, 1].
var Legendre16 = sync.OnceValues(func() (nodes, weights []float64) {
	nodes, weights = GaussRule(16, func(k float64) float64 { return k / math.Sqrt(math.Abs(4*k*k-1)) })
	for i, x := range nodes {
		nodes[i] = (x + 1) / 2
	}
	return nodes, weights
})
