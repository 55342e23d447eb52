package scaling

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
)

// A Lesson is kernel regression by the student on a Gaussian field whose covariance is the radial teacher.
type Lesson struct {
	Teacher, Student kernel.Kernel
	Seen             int // the teacher depends on this many leading coordinates
	Ridge            float64
}

// teacherBand is the height of the bands of the teacher's matrix, of which only the lower triangle is used.
const teacherBand = 64

// Errors returns the squared error at each test point, averaged exactly over teachers, for prefixes of the training
// points of ascending sizes. With w the student's weights and G = 1 - K_T, it is (1 - sum w)^2 + 2 w.g - w'Gw, in which
// a tiny error keeps its digits. If the student cannot be factored, the sizes before that come back with the error.
func (l Lesson) Errors(ctx context.Context, train, test linalg.Matrix, sizes []int) (errors [][]float64, failure error) {
	factor := solve.KernelFactor(l.Student, train, l.Ridge, nil)
	failure = factor.Grow(ctx, sizes[len(sizes)-1])
	n := factor.Rows()
	train = train.RowRange(0, n)
	half := l.Student.Matrix(test, train)
	if err := factor.Forward(ctx, half); err != nil {
		return nil, err
	}

	distances := kernel.NewDistances(train.ColRange(0, l.Seen))
	gaps := func(rows linalg.Matrix, cols int) linalg.Matrix {
		g := linalg.New(rows.Rows, cols)
		distances.Squared(g, rows.ColRange(0, l.Seen), 0)
		l.Teacher.GapOfSquaredDistances(g.Data)
		return g
	}
	toTest := gaps(test, n)
	var bands []linalg.Matrix // their sum with its transpose is G
	for from := 0; from < n; from += teacherBand {
		to := min(from+teacherBand, n)
		band := gaps(train.RowRange(from, to), to)
		for i := range band.Rows {
			linalg.Scale(0.5, band.Row(i)[from:])
		}
		bands = append(bands, band)
	}

	buffer, mixed := make([]float64, test.Rows*(n+8)), linalg.New(test.Rows, teacherBand)
	for _, size := range sizes {
		if size > n {
			break
		}
		w := linalg.Shape(buffer, test.Rows, size+8).ColRange(0, size)
		w.CopyFrom(half.ColRange(0, size))
		if err := factor.Backward(ctx, w); err != nil {
			return nil, err
		}
		e := make([]float64, test.Rows)
		for i := range e {
			missing := 1 - floats.Sum(w.Row(i))
			e[i] = missing*missing + 2*linalg.Dot(w.Row(i), toTest.Row(i))
		}
		for from := 0; from < size; from += teacherBand {
			to := min(from+teacherBand, size)
			linalg.Mul(mixed.ColRange(0, to-from), w.ColRange(0, to).N(), bands[from/teacherBand].View(0, 0, to-from, to).T())
			for i := range e {
				e[i] -= 2 * linalg.Dot(w.Row(i)[from:to], mixed.Row(i))
			}
		}
		errors = append(errors, e)
	}
	return errors, failure
}
