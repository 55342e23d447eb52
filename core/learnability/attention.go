package learnability

import (
	"context"
	"errors"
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

// Attending is regression by an attention layer's kernel of each position's previous token. A size counts sequences,
// each of which has a row for every position.
type Attending struct {
	Kernel    kernel.Attention
	Task      symmetry.PreviousToken
	Ridge     float64
	Sequences [][]int
	Sizes     []int
	Level     float64
}

func (a Attending) feature() bound.Feature {
	return bound.Feature{Eigenvalue: math.Exp(a.Task.LogEigenvalue(a.Kernel)), Overlap: a.Task.Overlap(), Ridge: a.Ridge}
}

// rowSizes returns the sizes in rows.
func (a Attending) rowSizes() []int {
	return list.Map(a.Sizes, func(size int) int { return size * a.Task.Context })
}

// Run returns the curve, and where it reaches the level.
func (a Attending) Run(ctx context.Context, pool work.Pool, progress func(float64)) (Example, error) {
	e, err := a.measure(ctx, pool, progress)
	if err != nil {
		return e, err
	}
	err = e.locate(a.Level, solve.SmallSize/a.Task.Context, func(sizes []int) (Example, error) {
		further := a
		further.Sizes, further.Sequences = sizes, a.Sequences[:list.Last(sizes)]
		return further.measure(ctx, pool, unwatched.Progress)
	})
	return e, err
}

// measure finds the learnability, which is the eigenvalue times the sum over the outputs of Phi' A^-1 Y, over the
// overlap. The outputs are independent, so the workers share them out.
func (a Attending) measure(ctx context.Context, pool work.Pool, progress func(float64)) (Example, error) {
	const mostOutputs = 16 // in one job, which bounds its memory
	f, outputs := a.feature(), a.Task.Vocabulary
	e := newExample(f, true, a.Sizes, a.sums())
	jobs := max(min(pool.Workers(), outputs), (outputs+mostOutputs-1)/mostOutputs)
	shares, done := make([]outputShare, jobs), 0.0
	err := attendTask.Each(ctx, pool, jobs, func(i int) attendJob {
		return attendJob{a, i * outputs / jobs, (i + 1) * outputs / jobs, work.Share(pool)}
	}, func(i int, share outputShare) {
		shares[i] = share
		done++
		progress(done / float64(jobs))
	})
	least := slices.MinFunc(shares, func(a, b outputShare) int { return len(a.Totals) - len(b.Totals) })
	e.Refusal = least.Refusal
	for at := range least.Totals {
		e.Cross[at] = f.Cross(floats.Sum(list.Map(shares, func(s outputShare) float64 { return s.Totals[at] })))
	}
	return e, err
}

// sums returns those of Phi and Y over all rows and outputs, at each size.
func (a Attending) sums() []bound.Sums {
	running := make([]bound.Sums, len(a.Sequences)+1)
	phi, y := linalg.New(a.Task.Vocabulary, a.Task.Context), linalg.New(a.Task.Vocabulary, a.Task.Context)
	for i, sequence := range a.Sequences {
		a.Task.Fill(phi, y, sequence, 0)
		running[i+1] = running[i].PlusAll(phi.Data, y.Data)
	}
	return list.Pick(running, a.Sizes)
}

type attendJob struct {
	Attending
	From, To, Budget int
}

// An outputShare is the sum of Phi' A^-1 Y over some outputs, at as many sizes as could be solved.
type outputShare struct {
	Totals  []float64
	Refusal *solve.Refusal
}

var attendTask = work.Define("attend", func(ctx context.Context, memory *work.Memory, j attendJob) (share outputShare, err error) {
	memory.Release()
	outputs, context := j.To-j.From, j.Task.Context
	vectors := linalg.New(2*outputs, len(j.Sequences)*context)
	for i, sequence := range j.Sequences {
		j.Task.Fill(vectors.View(0, i*context, outputs, context), vectors.View(outputs, i*context, outputs, context), sequence, j.From)
	}
	f := j.feature()
	tolerance := slices.Repeat([]float64{Accuracy * f.Overlap / f.Eigenvalue / float64(j.Task.Vocabulary)}, len(j.Sizes))
	forms := list.Map(list.Count(outputs), func(i int) solve.Form { return solve.Form{Left: i, Right: outputs + i, Tolerance: tolerance} })

	k := operator.NewAttention(j.Kernel, j.Sequences, j.Task.Vocabulary, j.Budget)
	err = solve.New(solve.System{K: k, Ridge: j.Ridge}).Forms(ctx, vectors, forms, j.rowSizes(), func(values [][]float64) { share.Totals = list.Map(values, floats.Sum) })
	if refusal, refused := errors.AsType[*solve.Refusal](err); refused {
		refusal.Size = (refusal.Size + context - 1) / context
		return outputShare{share.Totals, refusal}, nil
	}
	return share, err
})

// Flops estimates the work: some dozens of passes, more as the ridge falls, over the rows of all sizes and outputs.
func (a Attending) Flops() float64 {
	const passes, flopsPerCell = 60, 100
	rows := floats.Sum(list.Floats(a.rowSizes()))
	return passes / math.Sqrt(min(1, a.Ridge+1e-3)) * rows * float64(2*a.Task.Vocabulary*a.Task.Context) * flopsPerCell
}
