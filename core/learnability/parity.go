package learnability

import (
	"context"
	"math"
	"slices"

	"kernelscope/core/bound"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/random"
	"kernelscope/core/solve"
	"kernelscope/core/symmetry"
	"kernelscope/core/work"
)

// Parity is the example of section 4.2: the product of the signs of all coordinates, on corners of the cube.
type Parity struct {
	Kernel kernel.Kernel
	Ridge  float64
	Dim    int
	// Mixing is the share of the inputs that are drawn uniformly. In the rest all coordinates are equal.
	Mixing     float64
	Space      symmetry.Space // that judges: the sphere or the cube
	Eigenvalue float64        // of degree Dim there
	Sizes      []int
	Level      float64
	Seed       random.Seed
}

// LogParitySamples returns the log of eq 20, which holds on the sphere for any zonal kernel of this trace.
func LogParitySamples(dim int, ridge, level, trace float64) float64 {
	sphere := symmetry.Sphere{Dim: dim}
	return math.Log(ridge*level/trace) + sphere.LogMultiplicity(dim) + sphere.LogParityNorm()
}

// logNorm returns the log of the target's mean square under the measure.
func (p Parity) logNorm() float64 {
	if sphere, isSphere := p.Space.(symmetry.Sphere); isSphere {
		return sphere.LogParityNorm()
	}
	return 0
}

// LogSamples returns the log of eq 8, which here holds for any data on the cube.
func (p Parity) LogSamples(level, logEigenvalue float64) float64 {
	return math.Log(p.Ridge*level) + p.logNorm() - logEigenvalue
}

// The error is measured on this many corners: all of them, if there are no more.
const testCornerBits = 10

// Run returns the curve with where it reaches the level, and the mean squared error on the data's own distribution at
// each size.
func (p Parity) Run(ctx context.Context, pool work.Pool, progress func(float64)) (Example, []float64, error) {
	e, weights, err := p.measure(ctx, pool, progress)
	if err != nil {
		return e, nil, err
	}
	losses, err := p.losses(ctx, weights)
	if err != nil {
		return e, nil, err
	}
	err = e.locate(p.Level, solve.SmallSize, func(sizes []int) (Example, error) {
		further := p
		further.Sizes = sizes
		example, _, err := further.measure(ctx, pool, unwatched.Progress)
		return example, err
	})
	return e, losses, err
}

// measure returns the curve, and the weights at each size that could be solved.
func (p Parity) measure(ctx context.Context, pool work.Pool, progress func(float64)) (Example, linalg.Matrix, error) {
	norm := math.Exp(p.logNorm())
	f := bound.Feature{Eigenvalue: p.Eigenvalue, Overlap: math.Sqrt(norm), Ridge: p.Ridge}
	sums := list.Map(list.Floats(p.Sizes), func(n float64) bound.Sums { return bound.Sums{PhiPhi: n / norm, PhiY: n / f.Overlap, YY: n} })
	e := newExample(f, true, p.Sizes, sums)

	train := p.trainingPoints()
	y := symmetry.Pointwise(signProduct)(train)
	k := operator.New(pool, p.Kernel, train)
	defer k.Close()
	weights, err := solve.New(solve.System{K: k, Ridge: p.Ridge, Progress: progress}).Path(ctx, y, p.Sizes)
	for at := range weights.Rows {
		e.Cross[at] = f.Cross(linalg.Dot(weights.Row(at), y) / f.Overlap)
	}
	err = e.ended(err)
	return e, weights, err
}

func (p Parity) losses(ctx context.Context, weights linalg.Matrix) ([]float64, error) {
	test, chances := p.testPoints()
	truth := symmetry.Pointwise(signProduct)(test)
	predictions, err := operator.Predict(ctx, p.Kernel, p.trainingPoints(), weights, test)
	if err != nil {
		return nil, err
	}
	losses := list.NaNs(len(p.Sizes))
	for at := range weights.Rows {
		losses[at] = 0
		for i, predicted := range predictions.Row(at) {
			losses[at] += chances[i] * (predicted - truth[i]) * (predicted - truth[i])
		}
	}
	return losses, nil
}

func signProduct(x []float64) float64 {
	product := 1.0
	for _, v := range x {
		product *= math.Copysign(1, v)
	}
	return product
}

func (p Parity) trainingPoints() linalg.Matrix {
	train := symmetry.Cube{Dim: p.Dim}.Sample(p.Seed.Stream("data", 0), list.Last(p.Sizes))
	rng := p.Seed.Stream("mixing", 0)
	for i := range train.Rows {
		if rng.Float64() >= p.Mixing {
			copy(train.Row(i), slices.Repeat(train.Row(i)[:1], p.Dim))
		}
	}
	return train
}

// testPoints returns the two corners of equal coordinates and then uniform ones, with their chances.
func (p Parity) testPoints() (test linalg.Matrix, chances []float64) {
	side, corners := 1/math.Sqrt(float64(p.Dim)), 1<<min(p.Dim, testCornerBits)
	test = symmetry.Cube{Dim: p.Dim}.Sample(p.Seed.Stream("test", 0), 2+corners)
	for j := range p.Dim {
		test.Set(0, j, side)
		test.Set(1, j, -side)
	}
	for corner := 0; corner < corners && p.Dim <= testCornerBits; corner++ {
		for j := range p.Dim {
			test.Set(2+corner, j, side*float64(1-2*(corner>>j&1)))
		}
	}
	chances = slices.Repeat([]float64{p.Mixing / float64(corners)}, test.Rows)
	chances[0], chances[1] = (1-p.Mixing)/2, (1-p.Mixing)/2
	return test, chances
}
