package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

// A fit on centres regresses all rows on the kernel's values at a few of them (Nystrom's method). It suits a wide
// kernel, whose noise must be averaged over more rows than a neighbourhood has.

const (
	// MostCentres is the limit, and the number of first rows among which they are picked.
	MostCentres = 2000
	// A row that the centres explain but for this share of its variance would add only rounding.
	leastUnexplained = 1e-13
)

// A basis is centres c with the Cholesky factor L of their kernel matrix. The features of a point are L^-1 k(c, x),
// whose dot products approximate the kernel, and then a 1 if there is an intercept.
type basis struct {
	Kernel         kernel.Kernel
	Points, Factor linalg.Matrix
	Intercept      bool
}

// newBasis picks centres in turn, each time the row that those before explain least.
func newBasis(x linalg.Matrix, settings Settings, centres int) basis {
	head := x.RowRange(0, min(x.Rows, MostCentres))
	floor := leastUnexplained * slices.Max(kernel.Diagonal(settings.Kernel, head))
	picked, factor := linalg.PivotedCholesky(kernel.Matrix(settings.Kernel, head, head), centres, floor)
	return basis{settings.Kernel, head.Pick(picked), factor, settings.Intercept}
}

func (b basis) size() int {
	if b.Intercept {
		return b.Points.Rows + 1
	}
	return b.Points.Rows
}

// features visits those of successive blocks of rows, and for each row the part of k(x, x) that they leave out.
func (b basis) features(ctx context.Context, x linalg.Matrix, visit func(first int, features linalg.Matrix, unexplained []float64)) error {
	return operator.Cross(ctx, b.Kernel, x, b.Points, func(first int, cross linalg.Matrix) error {
		linalg.SolveLower(b.Factor, cross)
		features, unexplained := linalg.New(cross.Rows, b.size()), kernel.Diagonal(b.Kernel, x.RowRange(first, first+cross.Rows))
		for i := range cross.Rows {
			copied := copy(features.Row(i), cross.Row(i))
			floats.AddConst(1, features.Row(i)[copied:])
			unexplained[i] = max(0, unexplained[i]-linalg.Dot(cross.Row(i), cross.Row(i)))
		}
		visit(first, features, unexplained)
		return nil
	})
}

// moments are the normal equations of the features F, with each row counted as often as it occurs.
type moments struct {
	Normal, Targets linalg.Matrix // the lower triangle of F'F, and y'F for each output
	Squares         float64       // y'y of the first output
}

type momentsJob struct {
	Basis basis
	Sample
}

var momentsTask = work.Define("moments", func(ctx context.Context, memory *work.Memory, j momentsJob) (moments, error) {
	memory.Release()
	m := moments{Normal: linalg.New(j.Basis.size(), j.Basis.size()), Targets: linalg.New(j.Y.Rows, j.Basis.size())}
	weights, y := list.Map(j.Counts, math.Sqrt), j.Y.Clone()
	for output := range y.Rows {
		floats.Mul(y.Row(output), weights)
	}
	m.Squares = linalg.Dot(y.Row(0), y.Row(0))
	return m, j.Basis.features(ctx, j.X, func(first int, features linalg.Matrix, _ []float64) {
		for i := range features.Rows {
			linalg.Scale(weights[first+i], features.Row(i))
		}
		linalg.MulAddLower(m.Normal, 1, features.T(), features.N())
		linalg.MulAdd(m.Targets, 1, y.ColRange(first, first+features.Rows).N(), features.N())
	})
})

// A centreFit is the regression of a sample on a basis.
type centreFit struct {
	basis
	moments
	rows   int
	levels []float64 // taken off each output first, which keeps the digits of one that is far from 0

	ridge, amplitude     float64
	factor, coefficients linalg.Matrix
}

// gather sums the moments of a sample over the workers, in shares that do not depend on their number.
func gather(ctx context.Context, pool work.Pool, b basis, s Sample, progress func(float64)) (*centreFit, error) {
	const shares = 4
	f := &centreFit{basis: b, rows: s.X.Rows, levels: make([]float64, s.Y.Rows)}
	if b.Intercept {
		f.levels, s.Y = Constant(s.Y, 1).Data, lessMeans(s.Y)
	}
	parts, done := make([]moments, min(shares, f.rows)), 0.0
	err := momentsTask.Each(ctx, pool, len(parts), func(i int) momentsJob {
		return momentsJob{b, s.Slice(i*f.rows/len(parts), (i+1)*f.rows/len(parts))}
	}, func(i int, part moments) {
		parts[i] = part
		done++
		progress(done / float64(len(parts)))
	})
	if err != nil {
		return nil, err
	}
	f.moments = parts[0]
	for _, part := range parts[1:] {
		linalg.AddScaled(1, part.Normal.Data, f.Normal.Data)
		linalg.AddScaled(1, part.Targets.Data, f.Targets.Data)
		f.Squares += part.Squares
	}
	return f, nil
}

// solve sets the coefficients (F'F + ridge I)^-1 F'y. The intercept carries no penalty.
func (f *centreFit) solve(ridge float64) error {
	f.ridge, f.factor, f.coefficients = ridge, f.Normal.Clone(), f.Targets.Clone()
	for i := range f.Points.Rows {
		f.factor.Row(i)[i] += ridge
	}
	if ridge == 0 || linalg.Cholesky(f.factor, ridge/2) < f.factor.Rows {
		return &solve.Refusal{Size: f.rows, Cause: solve.Singular}
	}
	linalg.SolveLower(f.factor, f.coefficients)
	f.amplitude = 1
	if explained := linalg.Dot(f.coefficients.Row(0), f.coefficients.Row(0)); f.Intercept {
		f.amplitude = max(0, f.Squares-explained) / ridge / float64(f.rows) // the most likely, as in a process
	}
	linalg.SolveLowerTransposed(f.factor, f.coefficients)
	return nil
}

// predict gives a point the variance that the centres leave out, and that of the coefficients.
func (f *centreFit) predict(ctx context.Context, x linalg.Matrix) (Prediction, error) {
	p := Prediction{Means: linalg.New(len(f.levels), x.Rows)}
	err := f.features(ctx, x, func(first int, features linalg.Matrix, unexplained []float64) {
		linalg.Mul(p.Means.ColRange(first, first+features.Rows), f.coefficients.N(), features.T())
		if len(f.levels) > 1 {
			return
		}
		linalg.SolveLower(f.factor, features)
		for i, variance := range unexplained {
			variance += f.ridge * linalg.Dot(features.Row(i), features.Row(i))
			p.Variances, p.Noises = append(p.Variances, f.amplitude*variance), append(p.Noises, f.amplitude*f.ridge)
		}
	})
	for output, level := range f.levels {
		floats.AddConst(level, p.Means.Row(output))
	}
	return p, err
}

func (Centres) fit(context.Context, work.Pool, *Model, solve.Method, func(float64)) error { return nil }

func (Centres) takesAllWorkers(work.Pool, Sample) bool { return true }

func (c Centres) predict(ctx context.Context, m *Model, x linalg.Matrix, _ bool) (Prediction, error) {
	if err := c.regress(ctx, work.NewLocal(1, 0), m, func(float64) {}); err != nil {
		return Prediction{}, err
	}
	return m.centres.predict(ctx, x)
}

func (c Centres) predictOn(ctx context.Context, pool work.Pool, m *Model, x linalg.Matrix, progress func(float64)) (Prediction, error) {
	if x.Rows == 0 {
		return Prediction{Means: linalg.New(m.Y.Rows, 0)}, nil
	}
	if err := c.regress(ctx, pool, m, progress); err != nil {
		return Prediction{}, err
	}
	return m.Predict(ctx, x)
}

// regress does so again if the model has been moved.
func (c Centres) regress(ctx context.Context, pool work.Pool, m *Model, progress func(float64)) error {
	if m.centres != nil {
		return nil
	}
	f, err := gather(ctx, pool, newBasis(m.X, m.Settings, c.Count), m.Sample, progress)
	if err != nil {
		return err
	}
	if err := f.solve(m.Ridge); err != nil {
		return err
	}
	m.centres = f
	return nil
}
