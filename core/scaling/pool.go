package scaling

import (
	"context"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/random"
	"kernelscope/core/solve"
	"kernelscope/core/svm"
	"kernelscope/core/work"
)

// A Learner is ridge regression or, if Cost is above 0, a support vector machine on targets of +-1.
type Learner struct {
	Kernel      kernel.Kernel
	Ridge, Cost float64
}

func (l Learner) classifier() svm.Classifier {
	return svm.Classifier{Kernel: l.Kernel, Machine: svm.Machine{Cost: l.Cost, Bias: true}}
}

// working returns the kernel whose matrix the learner needs.
func (l Learner) working() kernel.Kernel {
	if l.Cost > 0 {
		return l.classifier().Working()
	}
	return l.Kernel
}

// OnData is a learning curve on given points, from which each repeat draws its training and test points.
type OnData struct {
	Learner
	X              dataset.Block
	Y              []float64
	Tests, Repeats int
	Sizes          []int
	Seed           random.Seed
}

// Run measures the curve, and the distances between neighbours along it. As many repeats run at once as the budget
// allows. If it does not hold even one factor, they take turns, and each iterates on all the workers.
func (d OnData) Run(ctx context.Context, pool work.Pool, watch Watcher) (Curve, error) {
	n := list.Last(d.Sizes)
	summarise := sampled(d.Sizes, float64(n+d.Tests)/float64(d.X.Rows))
	if d.Cost > 0 || n <= solve.MaxFactored(pool.Budget()) {
		if d.Cost == 0 {
			pool = work.Sharing(pool, solve.FactorBytes(n))
		}
		return runTrials(ctx, pool, dataTask, d.Repeats, func(repeat int) dataJob {
			return dataJob{d.Learner, d.draw(repeat), d.Sizes, work.Share(pool)}
		}, summarise, watch)
	}
	var trials []Trial
	var curve Curve
	for repeat := range d.Repeats {
		job := dataJob{Learner: d.Learner, Draw: d.draw(repeat), Sizes: d.Sizes}
		t, err := job.runSharded(ctx, job.split(linalg.New(job.Draw.X.Rows, d.X.Cols)), pool, solve.Fastest)
		if err != nil {
			return curve, err
		}
		trials = append(trials, t)
		curve = summarise(trials)
		watch(curve)
	}
	return curve, nil
}

// A draw is a repeat's test points, and after them its training points.
type draw struct {
	X     dataset.Block
	Y     linalg.Vector
	Tests int
}

func (d OnData) draw(repeat int) draw {
	rows := d.Seed.Stream("split", repeat).Perm(d.X.Rows)[:d.Tests+list.Last(d.Sizes)]
	return draw{d.X.Pick(rows), list.Pick(d.Y, rows), d.Tests}
}

type dataJob struct {
	Learner
	Draw   draw
	Sizes  []int
	Budget int
}

// split writes the draw's points into a matrix, and divides them.
func (job dataJob) split(room linalg.Matrix) split {
	x, y, tests := job.Draw.X.Into(room), job.Draw.Y, job.Draw.Tests
	return split{Train: x.RowRange(tests, x.Rows), Y: y[tests:], Test: x.RowRange(0, tests), TestY: y[:tests]}
}

var dataTask = work.Define("curve", func(ctx context.Context, memory *work.Memory, job dataJob) (Trial, error) {
	memory.Release()
	room := linalg.Borrow(job.Draw.X.Rows, job.Draw.X.Cols)
	defer room.Return()
	s, n := job.split(room.Matrix), list.Last(job.Sizes)
	spare := job.Budget - 8*n*n
	if metric, is := kernel.AsMetric(job.working()); is && spare >= solve.FactorBytes(n) {
		return job.runDense(ctx, s, metric, spare)
	}
	return job.runSharded(ctx, s, work.NewLocal(1, job.Budget), solve.AlwaysFactor)
})

// runDense computes the distances once, for the neighbours and the kernel alike.
func (job dataJob) runDense(ctx context.Context, s split, metric kernel.Metric, budget int) (Trial, error) {
	squares := linalg.Borrow(s.Train.Rows, s.Train.Rows)
	defer squares.Return()
	kernel.NewDistances(s.Train).AmongInto(squares.Matrix)
	neighbours := NeighbourDistances(squares.Matrix, job.Sizes)
	for i := range squares.Rows {
		metric(squares.Row(i)[:i+1])
	}
	t, err := job.learn(ctx, s, operator.NewDense(squares.Matrix, budget), solve.AlwaysFactor)
	t.Neighbours = neighbours
	return t, err
}

func (job dataJob) runSharded(ctx context.Context, s split, pool work.Pool, method solve.Method) (Trial, error) {
	var neighbours []float64
	if !kernel.IsPrecomputed(job.Kernel) {
		var err error
		if neighbours, err = streamNeighbours(ctx, s.Train, job.Sizes); err != nil {
			return Trial{}, err
		}
	}
	k := operator.New(pool, job.working(), s.Train)
	defer k.Close()
	t, err := job.learn(ctx, s, k, method)
	t.Neighbours = neighbours
	return t, err
}

func (job dataJob) learn(ctx context.Context, s split, k solve.Operator, method solve.Method) (Trial, error) {
	if job.Cost > 0 {
		return s.classify(ctx, job.classifier(), k, job.Sizes)
	}
	return s.regress(ctx, job.Kernel, solve.System{K: k, Ridge: job.Ridge, Method: method}, job.Sizes)
}
