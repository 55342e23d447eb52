// Package kernel evaluates kernels: on blocks of points anywhere, and as power series in the cosine between unit
// vectors, which is what spectra are computed from. No kernel is rescaled to k(x, x) = 1.
package kernel

import (
	"math"

	"kernelscope/core/linalg"
)

// Family names a kernel's formula. Below, t = x.x' and r = |x - x'|.
type Family string

// The families.
const (
	NTK        Family = "ntk"        // neural tangent kernel of a fully connected network
	NNGP       Family = "nngp"       // that network's covariance at initialisation
	Gaussian   Family = "gaussian"   // exp(-r^2 / (2 Length^2))
	Laplace    Family = "laplace"    // exp(-r / Length)
	Matern     Family = "matern"     // 2^(1-Nu)/Gamma(Nu) z^Nu BesselK(Nu, z), with z = sqrt(2 Nu) r / Length
	Polynomial Family = "polynomial" // (Gamma t + Offset)^Power
	Series     Family = "series"     // the sum of Coefficients[n] t^n
)

// Activation names a network's nonlinearity.
type Activation string

// The activations.
const (
	ReLU Activation = "relu"
	Erf  Activation = "erf"
)

// A Kernel is a family with its parameters. Those of other families are ignored.
type Kernel struct {
	Family Family

	// Depth counts hidden layers. Every layer has both variances, and the first sees t / InputScale.
	Activation                     Activation
	Depth                          int
	WeightVar, BiasVar, InputScale float64

	Length, Nu float64

	Power         int
	Gamma, Offset float64

	Coefficients []float64
}

// Linear returns the kernel t / dim.
func Linear(dim int) Kernel {
	return Kernel{Family: Series, Coefficients: []float64{0, 1 / float64(dim)}}
}

// Surrogate returns the kernel (1 + t + t^2) / 3 of the paper's eq 47.
func Surrogate() Kernel {
	return Kernel{Family: Series, Coefficients: []float64{1. / 3, 1. / 3, 1. / 3}}
}

// IsRadial reports whether the kernel depends on distance alone.
func (k Kernel) IsRadial() bool {
	return k.Family == Gaussian || k.Family == Laplace || k.Family == Matern
}

// Degree returns the kernel's degree as a polynomial in t, and whether it is one.
func (k Kernel) Degree() (degree int, finite bool) {
	if k.Family == Polynomial {
		return k.Power, true
	}
	return len(k.Coefficients) - 1, k.Family == Series
}

// Diagonal returns k(x, x) for a point of the given squared norm.
func (k Kernel) Diagonal(squaredNorm float64) float64 {
	switch k.Family {
	case NTK, NNGP:
		variance := k.firstLayer(squaredNorm)
		tangent := variance
		for range k.Depth {
			next, slope := k.layerDiagonal(variance)
			variance, tangent = next, next+k.WeightVar*slope*tangent
		}
		if k.Family == NTK {
			return tangent
		}
		return variance
	case Polynomial, Series:
		return k.ofDot(squaredNorm)
	default:
		return 1
	}
}

// Zonal returns the kernel between unit vectors with dot product t.
func (k Kernel) Zonal(t float64) float64 { return k.Taylor(t, 0, 0)[0] }

func (k Kernel) ofDot(t float64) float64 {
	if k.Family == Series {
		return linalg.Horner(k.Coefficients, t)
	}
	result := 1.0
	for base, power := k.Gamma*t+k.Offset, k.Power; power > 0; base, power = base*base, power/2 {
		if power%2 == 1 {
			result *= base
		}
	}
	return result
}

func (k Kernel) firstLayer(dot float64) float64 { return k.WeightVar*dot/k.InputScale + k.BiasVar }

// layerDiagonal returns the next layer's variance, and the mean square of the activation's derivative.
func (k Kernel) layerDiagonal(variance float64) (next, slope float64) {
	if k.Activation == ReLU {
		return k.WeightVar*variance/2 + k.BiasVar, 0.5
	}
	return k.WeightVar*2/math.Pi*math.Asin(2*variance/(1+2*variance)) + k.BiasVar, 4 / math.Pi / math.Sqrt(1+4*variance)
}

// CosineSlack is how far below 1 rounding can leave the cosine of a point with itself. The cusp of a ReLU or Laplace
// kernel would turn that 1e-16 into 1e-8, so a cosine this close counts as 1.
func CosineSlack(dim int) float64 { return (8 + 2*math.Sqrt(float64(dim))) * 0x1p-52 }
