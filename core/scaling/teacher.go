package scaling

import (
	"context"
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/random"
	"kernelscope/core/solve"
	"kernelscope/core/symmetry"
	"kernelscope/core/work"
)

// A Lesson is kernel regression by the student on a Gaussian field whose covariance is the teacher.
type Lesson struct {
	Teacher kernel.Radial
	Student kernel.Kernel
	Seen    int // the teacher depends on this many leading coordinates
	Filter  int // if above 0, it is a sum over patches of so many of them
	Ridge   float64
}

// OnSphere is a lesson on random points of a sphere with Dim + 1 coordinates.
type OnSphere struct {
	Lesson
	Dim, Tests, Repeats int
	Sizes               []int
	Seed                random.Seed
}

const (
	teacherBand = 64  // rows of the teacher's matrix that exist at a time
	testBlock   = 512 // test points whose weights exist at a time
	// The first few test points are done twice, the second time with other rounding. If that moves their errors by
	// more than this share of the mean, the size is refused.
	roundingProbes, roundingShare = 4, 0.01
)

// Run measures the curve.
func (s OnSphere) Run(ctx context.Context, pool work.Pool, watch Watcher) (Curve, error) {
	const blockMatrices = 4 // the kernel rows, their forward solve, the weights, and the teacher's gaps
	n := list.Last(s.Sizes)
	blockBytes := blockMatrices * 8 * n * min(s.Tests, testBlock)
	pool = work.Sharing(pool, solve.FactorBytes(n)+blockBytes)
	return runTrials(ctx, pool, lessonTask, s.Repeats, func(repeat int) lessonJob {
		return lessonJob{s, repeat, work.Share(pool) - blockBytes}
	}, sampled(s.Sizes, 0), watch)
}

type lessonJob struct {
	OnSphere
	Repeat, Budget int
}

var lessonTask = work.Define("lesson", func(ctx context.Context, memory *work.Memory, job lessonJob) (Trial, error) {
	memory.Release()
	sphere := symmetry.Sphere{Dim: job.Dim + 1}
	train := sphere.Sample(job.Seed.Stream("data", job.Repeat), list.Last(job.Sizes))
	test := sphere.Sample(job.Seed.Stream("test", job.Repeat), job.Tests)
	errors, err := job.Errors(ctx, train, test, job.Sizes, job.Budget)
	return Trial{Errors: list.Map(errors, func(e []float64) float64 { return stat.Mean(e, nil) })}.ended(err)
})

// Errors returns the squared error at each test point, averaged exactly over teachers, for prefixes of the training
// points of ascending sizes. After a refusal the sizes before it come back with the error.
func (l Lesson) Errors(ctx context.Context, train, test linalg.Matrix, sizes []int, budget int) (errors [][]float64, failure error) {
	solver := solve.New(solve.System{K: operator.Local(l.Student, train, budget), Ridge: l.Ridge, Method: solve.AlwaysFactor})
	teacher := teaching{gram: l.teacherGaps().On(train.ColRange(0, l.Seen)), train: train.ColRange(0, l.Seen)}
	teacher.isStudent = l.Ridge == 0 && l.Filter == 0 && l.Seen == train.Cols && reflect.DeepEqual(l.Student, l.Teacher)
	errors = make([][]float64, len(sizes))
	for first := 0; first < test.Rows && len(errors) > 0; first += testBlock {
		rows := list.Count(min(first+testBlock, test.Rows))[first:]
		probes := min(roundingProbes, len(rows))
		points := test.Pick(slices.Concat(rows, rows[:probes]))
		toTest := teacher.gaps(points.ColRange(0, l.Seen), train.Rows)
		solved := 0
		err := solver.Regress(ctx, kernel.Matrix(l.Student, points, train), sizes[:len(errors)], func(weights linalg.Matrix) error {
			if err := solver.Perturb(ctx, weights.RowRange(len(rows), weights.Rows)); err != nil {
				return err
			}
			all := teacher.errors(weights, toTest)
			own, again := all[:len(rows)], all[len(rows):]
			moved := floats.Distance(own[:probes], again, 2) / math.Sqrt(float64(probes))
			if !(moved <= roundingShare*stat.Mean(own, nil)+ErrorFloor) {
				return &solve.Refusal{Size: weights.Cols, Cause: solve.Rounding}
			}
			errors[solved] = append(errors[solved], own...)
			solved++
			return nil
		})
		if err != nil {
			errors, failure = errors[:solved], err
		}
	}
	return errors, failure
}

// teacherGaps returns 1 less the teacher. Without pooling the weights of the patches sum to 1, so that goes patch by patch.
func (l Lesson) teacherGaps() kernel.Kernel {
	design := kernel.Design{Patches: kernel.Patches{Dim: l.Seen, Filter: l.Filter, Stride: 1, Pool: 1}}
	return design.Wrap(kernel.Metric(l.Teacher.GapFromSquares))
}

// teaching holds G = 1 - K_T on the coordinates of the training points that the teacher sees.
type teaching struct {
	gram  kernel.Gram
	train linalg.Matrix

	isStudent bool // which then interpolates, with K_T w = 1 - g
}

func (t teaching) gaps(rows linalg.Matrix, cols int) linalg.Matrix {
	g := linalg.New(rows.Rows, cols)
	t.gram.Block(g, rows, 0)
	return g
}

// ownErrors is errors for a teacher that is its own student: 1 - sum w + w.g, which takes no product with G. But
// rounding moves that by about epsilon |w|^2, so it returns nil for errors that are not far larger.
func (t teaching) ownErrors(weights, toTest linalg.Matrix) []float64 {
	const leastError = 1e-5 // for weights of length 1
	if !t.isStudent {
		return nil
	}
	e, squares := make([]float64, weights.Rows), 0.0
	for i := range e {
		w := weights.Row(i)
		e[i], squares = 1-floats.Sum(w)+linalg.Dot(w, toTest.Row(i)), squares+max(1, linalg.Dot(w, w))
	}
	if floats.Sum(e) < leastError*squares {
		return nil
	}
	return e
}

// errors returns (1 - sum w)^2 + 2 w.g - w'Gw for each row w of weights and g of toTest. In this form a tiny error
// keeps its digits.
func (t teaching) errors(weights, toTest linalg.Matrix) []float64 {
	if e := t.ownErrors(weights, toTest); e != nil {
		return e
	}
	e := make([]float64, weights.Rows)
	for i := range e {
		missing := 1 - floats.Sum(weights.Row(i))
		e[i] = missing*missing + 2*linalg.Dot(weights.Row(i), toTest.Row(i))
	}
	buffer, mixed := make([]float64, teacherBand*weights.Cols), linalg.New(weights.Rows, teacherBand)
	for from := 0; from < weights.Cols; from += teacherBand {
		to := min(from+teacherBand, weights.Cols)
		band := linalg.Shape(buffer, to-from, to) // the sum of the bands and their transposes is G
		t.gram.Block(band, t.train.RowRange(from, to), 0)
		for i := range band.Rows {
			linalg.Scale(0.5, band.Row(i)[from:])
		}
		linalg.Mul(mixed.ColRange(0, to-from), weights.ColRange(0, to).N(), band.T())
		for i := range e {
			e[i] -= 2 * linalg.Dot(weights.Row(i)[from:to], mixed.Row(i))
		}
	}
	return e
}

// OnLattice returns the exact curve of ridgeless regression on periodic lattices with these numbers of points a side.
func OnLattice(ctx context.Context, teacher, student kernel.Radial, dim int, sides []int) (Curve, error) {
	var exact Trial
	for _, side := range sides {
		e, err := LatticeError(ctx, teacher, student, dim, side)
		if err != nil {
			return Curve{}, err
		}
		exact.Errors = append(exact.Errors, e)
	}
	sizes := list.Map(sides, func(side int) int { return int(math.Pow(float64(side), float64(dim))) })
	return Summarise(sizes, []Trial{exact}, 0, 0), nil
}
