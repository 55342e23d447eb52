package kernel

import (
	"slices"

	"kernelscope/core/linalg"
)

var coefficients = &Setting{
	Name: "coefficients", Label: "Coefficients", List: true, Default: "1,1,1,1", Min: 0, Max: 1e12,
	Help: "Your own a₀, a₁, … in the sum of aₙ tⁿ, where t = x·x′. None may be negative.",
}

var (
	seriesFamily = &Family{
		Name: "series", Title: "Power series", Settings: []*Setting{coefficients},
		Build: func(v Values, _ Shape) Kernel { return Series{v.Numbers(coefficients)} },
	}
	linearFamily = &Family{
		Name: "linear", Title: "Linear",
		Build: func(_ Values, shape Shape) Kernel { return Linear(shape.Dim) },
	}
	surrogateFamily = &Family{
		Name: "surrogate", Title: "(1 + t + t²)/3",
		Build: func(Values, Shape) Kernel { return Surrogate() },
	}
)

// Series is the sum of Coefficients[n] t^n, none of them negative.
type Series struct{ Coefficients []float64 }

// Linear returns the kernel t / dim.
func Linear(dim int) Series { return Series{[]float64{0, 1 / float64(dim)}} }

// Surrogate returns the kernel (1 + t + t^2) / 3 of the paper's eq 47.
func Surrogate() Series { return Series{[]float64{1. / 3, 1. / 3, 1. / 3}} }

// On implements Kernel.
func (k Series) On(points linalg.Matrix) Gram { return DotGram(points, each(k.ofDot)) }

// At implements Kernel.
func (k Series) At(x []float64) float64 { return k.ofDot(linalg.Dot(x, x)) }

func (k Series) ofDot(t float64) float64 { return linalg.Horner(k.Coefficients, t) }

// Taylor implements Zonal.
func (k Series) Taylor(t, step float64, order int) []float64 {
	dot, result := line(t, step, order), line(0, 0, order)
	for _, coefficient := range slices.Backward(k.Coefficients) {
		result = dot.times(result).affine(1, coefficient)
	}
	return result
}

// Powers implements Zonal.
func (k Series) Powers() Powers {
	highest := [2]int{None, None}
	for n, coefficient := range k.Coefficients {
		if coefficient > 0 {
			highest[n%2] = n
		}
	}
	return Powers{Even: highest[0], Odd: highest[1]}
}
