package learnability

import (
	"math"

	"kernelscope/core/bound"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/random"
	"kernelscope/core/symmetry"
)

// A Manifold is the example of section 4.1. The kernel is x.x'/d and the measure N(0, I), but the data has
// x1 ~ N(0, d) and all else 0. The target is x1.
type Manifold struct {
	Dim   int
	Ridge float64
}

// LogSamples returns the log of eq 8 with the expected norms: of the data on the line, and of data drawn from the measure.
func (m Manifold) LogSamples(level float64) (onLine, spreadOut float64) {
	d := float64(m.Dim)
	demand := bound.Demand{Ridge: m.Ridge, Level: level, Overlap: 1, FeatureNorm: 1, TargetNorm: 1}
	spreadOut = demand.LogPaperSamples(-math.Log(d))
	return spreadOut - math.Log(d), spreadOut
}

// Run returns the curve, and where it reaches a level.
func (m Manifold) Run(sizes []int, level float64, seed random.Seed) (Example, error) {
	e := m.measure(sizes, seed)
	err := e.locate(level, list.Last(sizes), func(further []int) (Example, error) { return m.measure(further, seed), nil })
	return e, err
}

// measure needs no solver: the kernel matrix has rank one, so exact regression is S/(S + ridge), where S sums x1^2/d.
func (m Manifold) measure(sizes []int, seed random.Seed) Example {
	d := float64(m.Dim)
	x1 := random.Normals(seed.Stream("data", 0), 1, list.Last(sizes)).Data
	linalg.Scale(math.Sqrt(d), x1)
	sums := list.Pick(bound.Running(x1, x1), sizes)
	e := newExample(bound.Feature{Eigenvalue: 1 / d, Overlap: 1, Ridge: m.Ridge}, true, sizes, sums)
	e.Cross = list.Map(sums, func(s bound.Sums) float64 { return s.YY / (s.YY + d*m.Ridge) })
	return e
}

// Predicted returns the learnability that is predicted for data drawn from the measure.
func (m Manifold) Predicted(sizes []int) []float64 {
	d := float64(m.Dim)
	linear := symmetry.Eigenspace{LogEigenvalue: -math.Log(d), LogDimension: math.Log(d)}
	prediction := bound.NewEffectiveRidge(symmetry.Spectrum{Spaces: []symmetry.Eigenspace{linear}, Trace: 1}, m.Ridge)
	return list.Map(list.Floats(sizes), func(n float64) float64 { return 1 / (1 + d*prediction.Kappa(n)) })
}
