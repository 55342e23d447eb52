package learnability

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/bound"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/solve"
	"kernelscope/core/symmetry"
	"kernelscope/core/work"
)

// Copying is the example of section 4.3: regression of a sequence's one-hot tokens on the sequence itself.
type Copying struct {
	Kernel    kernel.Kernel
	Action    symmetry.CopyingAction // of that kernel
	Ridge     float64
	Sequences [][]int
	Sizes     []int
	Level     float64
}

// outputsAtOnce is how many of the outputs are solved together. All share one factor.
const outputsAtOnce = 128

// Run returns the curve, and where it reaches the level.
func (c Copying) Run(ctx context.Context, pool work.Pool, progress func(float64)) (Example, error) {
	e, err := c.measure(ctx, pool, progress)
	if err != nil {
		return e, err
	}
	err = e.locate(c.Level, solve.SmallSize, func(sizes []int) (Example, error) {
		further := c
		further.Sizes, further.Sequences = sizes, c.Sequences[:list.Last(sizes)]
		return further.measure(ctx, pool, unwatched.Progress)
	})
	return e, err
}

// measure finds the learnability, which is the sum over the outputs of (K Phi)' A^-1 Y, over the overlap.
func (c Copying) measure(ctx context.Context, pool work.Pool, progress func(float64)) (Example, error) {
	f := bound.Feature{Eigenvalue: c.Action.Gain(), Overlap: c.Action.Overlap(), Ridge: c.Ridge}
	x := c.Action.Points(c.Sequences)
	smoothed, sums := c.evaluate(x.Cols)
	e := newExample(f, c.Action.IsEigenfunction(), c.Sizes, list.Pick(sums, c.Sizes))
	if math.IsNaN(f.Eigenvalue) {
		return e, nil
	}

	k := operator.New(pool, c.Kernel, x)
	defer k.Close()
	solver := solve.New(solve.System{K: k, Ridge: c.Ridge, Progress: progress})
	tolerance := slices.Repeat([]float64{Accuracy * f.Overlap / float64(x.Cols)}, len(c.Sizes))
	totals := make([]float64, len(c.Sizes)) // as far as every output is solved
	for first := 0; first < x.Cols && len(totals) > 0; first += outputsAtOnce {
		outputs := min(outputsAtOnce, x.Cols-first)
		vectors := linalg.New(2*outputs, x.Rows)
		targets := vectors.RowRange(outputs, 2*outputs)
		vectors.RowRange(0, outputs).CopyTransposed(smoothed.ColRange(first, first+outputs))
		targets.CopyTransposed(x.ColRange(first, first+outputs))
		linalg.Scale(math.Sqrt(float64(c.Action.Context)), targets.Data)
		forms := list.Map(list.Count(outputs), func(i int) solve.Form { return solve.Form{Left: i, Right: outputs + i, Tolerance: tolerance} })

		var solved [][]float64
		err := solver.Forms(ctx, vectors, forms, c.Sizes[:len(totals)], func(values [][]float64) { solved = values })
		if err := e.ended(err); err != nil {
			return e, err
		}
		totals = totals[:len(solved)]
		floats.Add(totals, list.Map(solved, floats.Sum))
	}
	for at, total := range totals {
		e.Cross[at] = total / f.Overlap
	}
	return e, nil
}

// evaluate returns K Phi, a row for each sequence, and the sums of Phi and Y over each prefix.
func (c Copying) evaluate(outputs int) (smoothed linalg.Matrix, sums []bound.Sums) {
	smoothed, sums = linalg.New(len(c.Sequences), outputs), make([]bound.Sums, len(c.Sequences)+1)
	phi, y := make([]float64, outputs), make([]float64, outputs)
	for i, sequence := range c.Sequences {
		c.Action.Smoothed(smoothed.Row(i), sequence)
		c.Action.Feature(phi, sequence)
		c.Action.Target(y, sequence)
		sums[i+1] = sums[i].PlusAll(phi, y)
	}
	return smoothed, sums
}

// Flops estimates the work: a factor, and a solve with it for each output.
func (c Copying) Flops() float64 {
	n := float64(len(c.Sequences))
	return n * n * (n/3 + float64(3*c.Action.Context*c.Action.Vocabulary))
}
