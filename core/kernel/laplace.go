package kernel

import "kernelscope/core/linalg"

var laplaceFamily = &Family{
	Name: "laplace", Title: "Laplace", Settings: []*Setting{Length}, Reach: 10,
	Build: func(v Values, _ Shape) Kernel { return Laplace{Length: v.Number(Length)} },
}

// Laplace is exp(-r / Length).
type Laplace struct {
	radial
	Length float64
}

// On implements Kernel.
func (k Laplace) On(points linalg.Matrix) Gram { return distanceGram(points, k.FromSquares) }

// FromSquares implements Radial.
func (k Laplace) FromSquares(squares []float64) {
	linalg.Sqrt(squares)
	linalg.Decay(squares, 1/k.Length)
}

// GapFromSquares implements Radial.
func (k Laplace) GapFromSquares(squares []float64) {
	linalg.Sqrt(squares)
	linalg.Saturate(squares, 1/k.Length)
}

// LogAt implements Radial.
func (k Laplace) LogAt(r float64) float64 { return -r / k.Length }

// Smoothness implements Radial.
func (Laplace) Smoothness() float64 { return 0.5 }

// Scale implements Radial.
func (k Laplace) Scale() float64 { return k.Length }

// Rescaled implements Radial.
func (Laplace) Rescaled(length float64) Radial { return Laplace{Length: length} }

// Taylor implements Zonal, with r^2 = 2 - 2t.
func (k Laplace) Taylor(t, step float64, order int) []float64 {
	distance := line(t, step, order).affine(-2, 2).pow(0.5)
	return distance.affine(-1/k.Length, 0).exp()
}
