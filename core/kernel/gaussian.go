package kernel

import (
	"math"

	"kernelscope/core/linalg"
)

var gaussianFamily = &Family{
	Name: "gaussian", Title: "Gaussian", Settings: []*Setting{Length}, Reach: 0.5,
	Build: func(v Values, _ Shape) Kernel { return Gaussian{Length: v.Number(Length)} },
}

// Gaussian is exp(-r^2 / (2 Length^2)).
type Gaussian struct {
	radial
	Length float64
}

// Rate returns the b in exp(-b r^2).
func (k Gaussian) Rate() float64 { return 1 / (2 * k.Length * k.Length) }

// On implements Kernel.
func (k Gaussian) On(points linalg.Matrix) Gram { return distanceGram(points, k.FromSquares) }

// FromSquares implements Radial.
func (k Gaussian) FromSquares(squares []float64) { linalg.Decay(squares, k.Rate()) }

// GapFromSquares implements Radial.
func (k Gaussian) GapFromSquares(squares []float64) { linalg.Saturate(squares, k.Rate()) }

// LogAt implements Radial.
func (k Gaussian) LogAt(r float64) float64 { return -r * r * k.Rate() }

// Smoothness implements Radial.
func (Gaussian) Smoothness() float64 { return math.Inf(1) }

// Scale implements Radial.
func (k Gaussian) Scale() float64 { return k.Length }

// Rescaled implements Radial.
func (Gaussian) Rescaled(length float64) Radial { return Gaussian{Length: length} }

// Taylor implements Zonal, with r^2 = 2 - 2t.
func (k Gaussian) Taylor(t, step float64, order int) []float64 {
	return line(t, step, order).affine(2*k.Rate(), -2*k.Rate()).exp()
}
