package kernel

import "kernelscope/core/linalg"

// Length is the setting that all radial families share.
var Length = &Setting{
	Name: "length", Label: "Length σ", Default: "1", Min: 1e-9, Max: 1e12, Slider: [2]float64{0.1, 100}, Log: true,
	Help:   "The distance over which the kernel falls off.",
	Suited: func(s Spread) float64 { return s.Distance }, Rule: "the median distance between rows",
}

// radial holds what is the same for all radial families.
type radial struct{}

// At implements Kernel.
func (radial) At([]float64) float64 { return 1 }

// Powers implements Zonal.
func (radial) Powers() Powers { return Powers{Endless, Endless} }

// distanceGram is the Gram of a function of the squared distance.
func distanceGram(points linalg.Matrix, fromSquares func([]float64)) Gram {
	distances := NewDistances(points)
	return stripGram(func(dst, rows linalg.Matrix, firstCol int) {
		distances.Squared(dst, rows, firstCol)
		for i := range dst.Rows {
			fromSquares(dst.Row(i))
		}
	})
}

// A Metric is any function of the squared distance, in the form of a kernel. It need not be positive semidefinite,
// and it stays in its address space.
type Metric func(squares []float64)

// On implements Kernel.
func (m Metric) On(points linalg.Matrix) Gram { return distanceGram(points, m) }

// At implements Kernel.
func (m Metric) At([]float64) float64 {
	value := []float64{0}
	m(value)
	return value[0]
}

// AsMetric returns the function of the squared distance that a kernel is, if it is one.
func AsMetric(k Kernel) (Metric, bool) {
	switch k := k.(type) {
	case Metric:
		return k, true
	case Radial:
		return k.FromSquares, true
	}
	return nil, false
}
