package learnability

import (
	"context"
	"math"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/random"
	"kernelscope/core/solve"
	"kernelscope/core/symmetry"
	"kernelscope/core/work"
)

// A Target is the function to be learned, with its parts of the degrees that are followed.
type Target struct {
	Values func(Draw) []float64 // nil if each part is its own target
	Parts  []Part
	Absent []int // the degrees that were looked at, and of which no part was found

	// Of a formula:
	Sampled bool    // its parts are estimates, so a small one may be missed
	Beyond  []int   // the degrees, other than 0, that it is known to have but that are not among Parts
	LeftOut float64 // where those cannot be listed, the variance of what Parts leave, as a share of the target's
}

// A Part is a target's projection on one degree, scaled to unit norm.
type Part struct {
	symmetry.Feature
	Overlap      float64 // NaN if it is not known, or cannot be told from 0
	Estimate     float64 // of the overlap, if that was sampled
	OverlapError float64 // the standard error of that estimate; 0 if the overlap is exact
}

// exactly is a part with a known overlap. Its feature is zero if there is no such part.
func exactly(phi symmetry.Feature, overlap float64) (Part, error) {
	return Part{Feature: phi, Overlap: overlap}, nil
}

func project(values func(Draw) []float64, degrees []int, find func(degree int) (Part, error)) (Target, error) {
	t := Target{Values: values}
	for _, degree := range degrees {
		part, err := find(degree)
		if err != nil {
			return t, err
		}
		if part.At == nil {
			t.Absent = append(t.Absent, degree)
		} else {
			t.Parts = append(t.Parts, part)
		}
	}
	return t, nil
}

// Harmonics gives each degree a random target of its own.
func Harmonics(space symmetry.Space, seed random.Seed, degrees []int) (Target, error) {
	return project(nil, degrees, func(degree int) (Part, error) {
		if math.IsInf(space.LogMultiplicity(degree), -1) {
			return Part{}, nil
		}
		return exactly(space.Random(seed.Stream("harmonic", degree), degree), 1)
	})
}

// MaxQuadraticDim returns the highest dimension of a quadratic target, or of one that is known only by its values.
// On the sphere a quadratic is projected as a matrix, and elsewhere term by term.
func MaxQuadraticDim(space symmetry.Space) int {
	if _, isSphere := space.(symmetry.Sphere); isSphere {
		return 2000
	}
	return 32
}

// RandomQuadratic is the target of eq 45.
func RandomQuadratic(space symmetry.Space, dim int, seed random.Seed, degrees []int) (Target, error) {
	q := symmetry.RandomQuadratic(seed.Stream("quadratic", 0), dim)
	values := func(d Draw) []float64 { return q.At(d.X) }
	return project(values, degrees, func(degree int) (Part, error) { return exactly(q.Project(space, degree)) })
}

// FromValues takes the features of a target that has values only on the data from a quadratic fit to the first draw
// (eq 47 to 50). Their overlaps stay unknown.
func FromValues(ctx context.Context, pool work.Pool, space symmetry.Space, first Draw, values func(Draw) []float64, degrees []int) (Target, error) {
	weights, err := surrogateWeights(ctx, pool, first.X, values(first))
	if err != nil {
		return Target{}, err
	}
	q := symmetry.SurrogateQuadratic(first.X, weights)
	return project(values, degrees, func(degree int) (Part, error) {
		phi, _ := q.Project(space, degree)
		return Part{Feature: phi, Overlap: math.NaN(), Estimate: math.NaN(), OverlapError: math.NaN()}, nil
	})
}

const (
	surrogateRidge       = 1e-3
	mostSurrogateColumns = 2000
)

func surrogateWeights(ctx context.Context, pool work.Pool, x linalg.Matrix, y []float64) ([]float64, error) {
	monomials := (x.Cols + 1) * (x.Cols + 2) / 2
	if x.Cols >= 2 && monomials < min(x.Rows, mostSurrogateColumns) && operator.HasUnitRows(x) {
		return surrogateWeightsByFeatures(ctx, pool.Budget(), x, y)
	}
	k := operator.New(pool, kernel.Surrogate(), x)
	defer k.Close()
	weights, err := solve.New(solve.System{K: k, Ridge: surrogateRidge}).Weights(ctx, linalg.FromRows(y))
	return weights.Data, err
}

// surrogateWeightsByFeatures uses that on unit vectors the kernel is exactly U U', so that the fit is a small linear
// one. The weights are its residuals over the ridge.
func surrogateWeightsByFeatures(ctx context.Context, budget int, x linalg.Matrix, y []float64) ([]float64, error) {
	sphere := symmetry.Sphere{Dim: x.Cols}
	spectrum, err := sphere.Spectrum(kernel.Surrogate(), 2)
	if err != nil {
		return nil, err
	}
	u, _ := symmetry.MercerColumns(sphere, spectrum, x, mostSurrogateColumns)
	normal, residual := operator.NewDense(linalg.Product(u.T(), u.N()), budget), linalg.FromRows(y)
	solver := solve.New(solve.System{K: normal, Ridge: surrogateRidge, Method: solve.AlwaysFactor})
	coefficients, err := solver.Weights(ctx, linalg.Product(residual.N(), u.N()))
	if err != nil {
		return nil, err
	}
	linalg.MulAdd(residual, -1, coefficients.N(), u.T())
	linalg.Scale(1/surrogateRidge, residual.Data)
	return residual.Data, nil
}
