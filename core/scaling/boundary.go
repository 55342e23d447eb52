package scaling

import (
	"context"
	"math"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/random"
	"kernelscope/core/svm"
	"kernelscope/core/symmetry"
	"kernelscope/core/work"
)

// A Boundary is a support vector machine on standard normal points, whose class is the sign of x1 or, if Round is
// set, whether they lie outside a sphere.
type Boundary struct {
	Kernel              kernel.Kernel
	Cost                float64
	Round               bool
	Dim, Tests, Repeats int
	Sizes               []int
	Seed                random.Seed
}

// A Regime says which theory of the exponent applies.
type Regime int

// The regimes.
const (
	Unknown Regime = iota // the kernel is not radial
	Narrow                // the nearest point decides
	Between
	Wide
	WideSmooth // wide, but without the cusp that the scaling argument needs
	Soft       // the theory is for a hard margin
)

// regimeFactor is how far the length must be from the neighbour distance to count as narrow or wide.
const regimeFactor = 5

// Spacing returns the mean distance from a point to its nearest neighbour, among at most a few hundred.
func (b Boundary) Spacing() float64 {
	probe, _ := b.sample("data", 0, min(list.Last(b.Sizes), 512))
	return NeighbourDistances(kernel.NewDistances(probe).Among(), []int{probe.Rows})[0]
}

// IsNarrow reports whether the kernel is so narrow that a bias would swamp all its terms, and is dropped.
func (b Boundary) IsNarrow(spacing float64) bool {
	radial, isRadial := b.Kernel.(kernel.Radial)
	return isRadial && regimeFactor*radial.Scale() < spacing
}

// Theory returns the regime, and its exponent for infinitely many samples or NaN.
func (b Boundary) Theory(spacing float64) (Regime, float64) {
	radial, isRadial := b.Kernel.(kernel.Radial)
	switch {
	case !isRadial:
		return Unknown, math.NaN()
	case b.IsNarrow(spacing):
		return Narrow, 1 / float64(b.Dim)
	case !math.IsInf(b.Cost, 1):
		return Soft, math.NaN()
	case radial.Scale() <= regimeFactor*spacing:
		return Between, math.NaN()
	case math.IsNaN(MarginExponent(radial, b.Dim)):
		return WideSmooth, math.NaN()
	}
	return Wide, MarginExponent(radial, b.Dim)
}

func (b Boundary) classifier(spacing float64) svm.Classifier {
	return svm.Classifier{Kernel: b.Kernel, Machine: svm.Machine{Cost: b.Cost, Bias: !b.IsNarrow(spacing)}}
}

// RadiusSquared is close to the median of a chi-squared variable, which balances the classes of a round boundary.
func (b Boundary) RadiusSquared() float64 { return float64(b.Dim) - 2./3 }

func (b Boundary) sample(purpose string, repeat, n int) (linalg.Matrix, []float64) {
	x := random.Normals(b.Seed.Stream(purpose, repeat), n, b.Dim)
	return x, symmetry.Pointwise(func(point []float64) float64 {
		if b.Round {
			return math.Copysign(1, linalg.Dot(point, point)-b.RadiusSquared())
		}
		return math.Copysign(1, point[0])
	})(x)
}

// Typical returns some points like those that it trains on.
func (b Boundary) Typical() linalg.Matrix {
	x, _ := b.sample("typical", 0, TypicalPoints)
	return x
}

// Run measures the share of test points that is misclassified.
func (b Boundary) Run(ctx context.Context, pool work.Pool, spacing float64, watch Watcher) (Curve, error) {
	return runTrials(ctx, pool, boundaryTask, b.Repeats, func(repeat int) boundaryJob {
		return boundaryJob{b, b.classifier(spacing), repeat, work.Share(pool)}
	}, sampled(b.Sizes, 0), watch)
}

type boundaryJob struct {
	Boundary       Boundary
	Classifier     svm.Classifier
	Repeat, Budget int
}

var boundaryTask = work.Define("boundary", func(ctx context.Context, memory *work.Memory, job boundaryJob) (Trial, error) {
	memory.Release()
	b := job.Boundary
	var s split
	s.Train, s.Y = b.sample("data", job.Repeat, list.Last(b.Sizes))
	s.Test, s.TestY = b.sample("test", job.Repeat, b.Tests)
	return s.classify(ctx, job.Classifier, operator.Local(job.Classifier.Working(), s.Train, job.Budget), b.Sizes)
})

// A Picture is the first repeat in the plane.
type Picture struct {
	Points    linalg.Matrix
	Classes   []float64
	Support   []int
	Decisions linalg.Matrix // on a square grid from -Edge to Edge: a row for each x1, a column for each x2
	Edge      float64
}

// Picture trains on the first few hundred points, which must have two coordinates.
func (b Boundary) Picture(ctx context.Context, spacing float64, budget int) (Picture, error) {
	const mostPoints, side = 256, 97
	p, c := Picture{Edge: 3}, b.classifier(spacing)
	p.Points, p.Classes = b.sample("data", 0, min(list.Last(b.Sizes), mostPoints))
	margins, err := c.TrainPrefixes(ctx, operator.Local(c.Working(), p.Points, budget), p.Classes, []int{p.Points.Rows})
	if err != nil {
		return p, err
	}
	p.Support, _ = margins[0].Support()
	grid := linalg.New(side*side, 2)
	place := func(i int) float64 { return p.Edge * (2*float64(i)/(side-1) - 1) }
	for i := range grid.Rows {
		copy(grid.Row(i), []float64{place(i / side), place(i % side)})
	}
	decisions, err := c.Decide(ctx, p.Points, margins, grid)
	if !c.Bias { // only the sign is comparable between points
		decisions.Data = list.Map(decisions.Data, func(value float64) float64 { return math.Copysign(1, value) })
	}
	p.Decisions = linalg.Shape(decisions.Data, side, side)
	return p, err
}
