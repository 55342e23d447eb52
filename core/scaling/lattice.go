package scaling

import (
	"context"
	"math"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// A spectrum is a radial kernel's Fourier transform on the unit torus, up to a factor.
type spectrum struct {
	at func(squaredFrequency float64) float64
	// Far out on a lattice of spacing m it is amplitude |j|^-power. The amplitude of a Gaussian is 0.
	amplitude, power float64
}

func torusSpectrum(k kernel.Radial, dim, m int) spectrum {
	rate := 2 * math.Pi * math.Pi * k.Scale() * k.Scale()
	if math.IsInf(k.Smoothness(), 1) {
		return spectrum{at: func(k2 float64) float64 { return math.Exp(-rate * k2) }}
	}
	nu := k.Smoothness()
	power := float64(dim) + 2*nu
	return spectrum{
		at:        func(k2 float64) float64 { return math.Exp(-power / 2 * math.Log(1+rate*k2/nu)) },
		amplitude: math.Pow(rate*float64(m*m)/nu, -power/2), power: power,
	}
}

// tail integrates amplitude |j|^-power outside the cube of half-width reach + 1/2.
func tail(amplitude, power float64, dim, reach int) float64 {
	if amplitude == 0 {
		return 0
	}
	nodes, weights := linalg.Legendre16()
	var face func(axes int, square float64) float64
	face = func(axes int, square float64) float64 {
		if axes == 0 {
			return math.Pow(square, -power/2)
		}
		sum := 0.0
		for i, u := range nodes {
			sum += 2 * weights[i] * face(axes-1, square+u*u)
		}
		return sum
	}
	d := float64(dim)
	return amplitude * 2 * d * face(dim-1, 1) * math.Pow(float64(reach)+0.5, d-power) / (power - d)
}

// The limits of a lattice. A smoother student's spectrum underflows; a teacher may also be Gaussian.
const (
	MaxLatticeDim        = 3
	MaxLatticeSmoothness = 8
)

// LatticeError returns the exact mean squared error of ridgeless regression on a periodic lattice of m^dim points,
// for a teacher of unit variance.
func LatticeError(ctx context.Context, teacher, student kernel.Radial, dim, m int) (float64, error) {
	reach := [...]int{1: 32, 2: 8, 3: 5}[dim]
	s, t := torusSpectrum(student, dim, m), torusSpectrum(teacher, dim, m)
	tails := [4]float64{
		tail(s.amplitude, s.power, dim, reach), tail(s.amplitude*s.amplitude, 2*s.power, dim, reach),
		tail(t.amplitude, t.power, dim, reach), tail(t.amplitude*s.amplitude, t.power+s.power, dim, reach),
	}
	total, variance := 0.0, 0.0
	for q, copies := range frequencies(dim, m) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		sums := tails // of S, S^2, T and T S over the aliases of q
		var visit func(axis, square int, moved bool)
		visit = func(axis, square int, moved bool) {
			if axis < dim {
				for j := -reach; j <= reach; j++ {
					visit(axis+1, square+(q[axis]+m*j)*(q[axis]+m*j), moved || j != 0)
				}
			} else if moved {
				sk, tk := s.at(float64(square)), t.at(float64(square))
				sums = [4]float64{sums[0] + sk, sums[1] + sk*sk, sums[2] + tk, sums[3] + tk*sk}
			}
		}
		visit(0, 0, false)
		square := float64(q[0]*q[0] + q[1]*q[1] + q[2]*q[2])
		sq, tq := s.at(square), t.at(square)
		a, b, c, d := sums[0]/sq, sums[1]/sq/sq, sums[2], sums[3]/sq
		u := 1 + a
		total += copies * (tq*(a*a+b)/(u*u) + c*(1+(1+b)/(u*u)) - 2*d/u)
		variance += copies * (tq + c)
	}
	return total / variance, nil
}

// frequencies visits the lattice's frequencies up to signs and order, each with the number that it stands for.
func frequencies(dim, m int) func(func(q [MaxLatticeDim]int, copies float64) bool) {
	return func(yield func([MaxLatticeDim]int, float64) bool) {
		var q [MaxLatticeDim]int
		var visit func(axis, from, equal int, copies float64) bool
		visit = func(axis, from, equal int, copies float64) bool {
			if axis == dim {
				return yield(q, copies)
			}
			for q[axis] = from; 2*q[axis] <= m; q[axis]++ {
				run, signs := 1, 2.0
				if axis > 0 && q[axis] == from {
					run = equal + 1
				}
				if q[axis] == 0 || 2*q[axis] == m {
					signs = 1
				}
				if !visit(axis+1, q[axis], run, copies*signs*float64(axis+1)/float64(run)) {
					return false
				}
			}
			return true
		}
		visit(0, 0, 0, 1)
	}
}
