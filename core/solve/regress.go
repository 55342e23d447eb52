package solve

import (
	"context"
	"math"

	"kernelscope/core/linalg"
)

// The accuracy of regression, as shares of a target's root mean square.
const (
	// With a ridge, a prediction at x is within sqrt(k(x,x)) |y - A w| / (2 sqrt(ridge)) of the exact one.
	predictionAccuracy = 1e-6
	// Without one, weights are accepted if they exactly fit targets that have moved by no more than this.
	leastResidual = 1e-7
	// Rounding moves each target by about noise |w|. Past this the weights are refused.
	spoiledTargets = 1e-4
)

// Regress calls visit with the weights A^-1 y of each row y of targets, on the leading block of each of the
// ascending sizes. The visitor may change the weights, but not keep them.
func (s *Solver) Regress(ctx context.Context, targets linalg.Matrix, sizes []int, visit func(weights linalg.Matrix) error) error {
	return s.answer(ctx, targets, sizes, &weightQuestion{Solver: s, targets: targets, sizes: sizes, visit: visit})
}

// Weights returns A^-1 y for each row y of targets.
func (s *Solver) Weights(ctx context.Context, targets linalg.Matrix) (weights linalg.Matrix, err error) {
	err = s.Regress(ctx, targets, []int{targets.Cols}, func(solved linalg.Matrix) error {
		weights = solved.Clone()
		return nil
	})
	return weights, err
}

// Path returns the weights for one target on each leading block, padded with zeros, one size to a row. After a
// Refusal it has the rows of the sizes before that.
func (s *Solver) Path(ctx context.Context, y []float64, sizes []int) (linalg.Matrix, error) {
	path, solved := linalg.New(len(sizes), len(y)), 0
	err := s.Regress(ctx, linalg.FromRows(y), sizes, func(weights linalg.Matrix) error {
		copy(path.Row(solved), weights.Row(0))
		solved++
		return nil
	})
	return path.RowRange(0, solved), err
}

// Perturb turns factored weights into what another rounding of K could have made them: w + A^-1 E w, for a change E
// of each entry by the noise. A result that this moves has too few digits.
func (s *Solver) Perturb(ctx context.Context, weights linalg.Matrix) error {
	change := linalg.New(weights.Rows, weights.Cols)
	for i := range change.Data {
		change.Data[i] = irregular(i)
	}
	for i := range change.Rows {
		linalg.Scale(s.noise()*linalg.Norm(weights.Row(i)), change.Row(i))
	}
	if err := s.factor.Solve(ctx, change); err != nil {
		return err
	}
	for i := range change.Rows {
		linalg.AddScaled(1, change.Row(i), weights.Row(i))
	}
	return nil
}

// irregular is a fixed sequence between -1 and 1 that follows no pattern of a kernel matrix.
func irregular(i int) float64 { return math.Sin(float64(i)*float64(i) + 1) }

type weightQuestion struct {
	*Solver
	targets linalg.Matrix
	sizes   []int
	visit   func(linalg.Matrix) error
	buffer  []float64
}

func (*weightQuestion) flush() {}

// room returns a matrix for the weights of one size. The padding keeps its rows off one cache set.
func (q *weightQuestion) room(at int) linalg.Matrix {
	if q.buffer == nil {
		q.buffer = linalg.Allocate[float64](q.targets.Rows * (q.sizes[len(q.sizes)-1] + rowPadding))
	}
	return linalg.Shape(q.buffer, q.targets.Rows, q.sizes[at]+rowPadding).ColRange(0, q.sizes[at])
}

func (q *weightQuestion) rootMeanSquare(at, target int) float64 {
	return linalg.Norm(q.targets.Row(target)[:q.sizes[at]]) / math.Sqrt(float64(q.sizes[at]))
}

func (q *weightQuestion) fromFactor(ctx context.Context, at int, half linalg.Matrix) error {
	weights := q.room(at)
	weights.CopyFrom(half)
	if err := q.factor.Backward(ctx, weights); err != nil {
		return err
	}
	return q.deliver(at, weights)
}

func (q *weightQuestion) goals(at int) []float64 {
	relative := max(2*math.Sqrt(q.floor/q.largest)*predictionAccuracy, leastResidual)
	goals := make([]float64, q.targets.Rows)
	for i := range goals {
		goals[i] = relative * q.rootMeanSquare(at, i)
	}
	return goals
}

func (q *weightQuestion) fromIterates(at int, columns []*column) error {
	weights := q.room(at)
	for i, c := range columns {
		copy(weights.Row(i), c.x)
	}
	return q.deliver(at, weights)
}

func (q *weightQuestion) deliver(at int, weights linalg.Matrix) error {
	for i := range weights.Rows {
		if !(q.noise()*linalg.Norm(weights.Row(i)) <= spoiledTargets*q.rootMeanSquare(at, i)) {
			return &Refusal{q.sizes[at], Rounding}
		}
	}
	return q.visit(weights)
}
