package learnability

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/random"
	"kernelscope/core/symmetry"
	"kernelscope/core/work"
)

// Points are what training sets are drawn from: a measure, or the prepared rows of a table.
type Points interface {
	Dim() int
	// Available is the size of the largest training set.
	Available() int
	// Draw returns the first n training points of one repeat, and HeldOut the points that no repeat trains on.
	// Both are on the support of the space.
	Draw(space symmetry.Space, n, repeat int) (Draw, error)
	HeldOut(space symmetry.Space) (Draw, error)
}

// A Draw is some points, in order, with the rows of the table that they came from if there is one.
type Draw struct {
	X    linalg.Matrix
	Rows []int
}

// Generated points are drawn afresh for each repeat.
type Generated struct {
	From        symmetry.Space
	Coordinates int
	Held        int
	Seed        random.Seed
}

// Dim implements Points.
func (g Generated) Dim() int { return g.Coordinates }

// Available implements Points.
func (Generated) Available() int { return math.MaxInt32 }

// Draw implements Points.
func (g Generated) Draw(space symmetry.Space, n, repeat int) (Draw, error) {
	return g.sample(space, n, "data", repeat)
}

// HeldOut implements Points.
func (g Generated) HeldOut(space symmetry.Space) (Draw, error) {
	return g.sample(space, g.Held, "held-out", 0)
}

func (g Generated) sample(space symmetry.Space, n int, purpose string, repeat int) (Draw, error) {
	if err := dataset.CheckSize(n, g.Coordinates); err != nil {
		return Draw{}, err
	}
	x := g.From.Sample(g.Seed.Stream(purpose, repeat), n)
	return Draw{X: x}, space.Place(x, 0)
}

// Prepared holds the coordinates of a table's rows. It is not changed once made.
type Prepared struct {
	Transform  *dataset.Transform
	Kept, Held Draw
	floor      float64 // centring leaves rounding where a row equals the mean
}

// Prepare fits the preparation to the rows of the selection that are not held out.
func Prepare(ctx context.Context, pool work.Pool, s *dataset.Selection, preparation dataset.Preparation, held []int) (*Prepared, error) {
	const centringRounding = 1e-12
	sortedHeld := slices.Sorted(slices.Values(held))
	p := &Prepared{Held: Draw{Rows: held}}
	p.Kept.Rows = list.Filter(s.Rows, func(row int) bool {
		_, isHeld := slices.BinarySearch(sortedHeld, row)
		return !isHeld
	})
	var err error
	p.Transform, p.Kept.X, err = preparation.Coordinates(ctx, pool, s, p.Kept.Rows)
	if err != nil {
		return nil, err
	}
	if preparation.Standardise || preparation.Components > 0 {
		p.floor = centringRounding * linalg.Norm(p.Kept.X.Data) / math.Sqrt(float64(p.Kept.X.Rows))
	}
	p.Held.X, err = p.Transform.Coordinates(ctx, s, held)
	return p, err
}

// Rows are prepared rows, which each repeat takes in another order.
type Rows struct {
	*Prepared
	Order random.Order
}

// Dim implements Points.
func (r Rows) Dim() int { return r.Kept.X.Cols }

// Available implements Points.
func (r Rows) Available() int { return r.Kept.X.Rows }

// Draw implements Points.
func (r Rows) Draw(space symmetry.Space, n, repeat int) (Draw, error) {
	order := r.Order.Of(list.Count(r.Available()), "shuffle", repeat)[:n]
	return r.place(space, Draw{r.Kept.X.Pick(order), list.Pick(r.Kept.Rows, order)})
}

// HeldOut implements Points.
func (r Rows) HeldOut(space symmetry.Space) (Draw, error) {
	return r.place(space, Draw{r.Held.X.Clone(), r.Held.Rows})
}

// place makes a symmetry.LengthError name the row of the table.
func (r Rows) place(space symmetry.Space, d Draw) (Draw, error) {
	err := space.Place(d.X, r.floor)
	if short, is := errors.AsType[*symmetry.LengthError](err); is {
		short.Row = d.Rows[short.Row]
	}
	return d, err
}

// EmpiricalSpectrum returns the modes of K/P on the points, with their shares of a target's variance. Those are NaN if
// the target is nil or constant.
func EmpiricalSpectrum(k kernel.Kernel, x linalg.Matrix, y []float64) ([]linalg.Mode, error) {
	matrix, centred := kernel.Matrix(k, x, x), slices.Clone(y)
	linalg.Scale(1/float64(x.Rows), matrix.Data)
	varies := len(y) > 0 && slices.Min(y) < slices.Max(y)
	if varies {
		floats.AddConst(-stat.Mean(y, nil), centred)
	}
	modes, err := linalg.Modes(matrix, centred)
	for i := 0; i < len(modes) && !varies; i++ {
		modes[i].Share = math.NaN()
	}
	return modes, err
}
