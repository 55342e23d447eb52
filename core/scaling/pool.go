package scaling

import (
	"context"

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
	X              linalg.Matrix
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
			return dataJob{d.Learner, d.split(repeat), d.Sizes, work.Share(pool)}
		}, summarise, watch)
	}
	var trials []Trial
	var curve Curve
	for repeat := range d.Repeats {
		t, err := dataJob{Learner: d.Learner, Split: d.split(repeat), Sizes: d.Sizes}.runSharded(ctx, pool, solve.Fastest)
		if err != nil {
			return curve, err
		}
		trials = append(trials, t)
		curve = summarise(trials)
		watch(curve)
	}
	return curve, nil
}

func (d OnData) split(repeat int) split {
	order := d.Seed.Stream("split", repeat).Perm(d.X.Rows)
	test, train := order[:d.Tests], order[d.Tests:][:list.Last(d.Sizes)]
	return split{Train: d.X.Pick(train), Y: list.Pick(d.Y, train), Test: d.X.Pick(test), TestY: list.Pick(d.Y, test)}
}

type dataJob struct {
	Learner
	Split  split
	Sizes  []int
	Budget int
}

var dataTask = work.Define("curve", func(ctx context.Context, memory *work.Memory, job dataJob) (Trial, error) {
	memory.Release()
	n := job.Split.Train.Rows
	spare := job.Budget - 8*n*n
	if metric, is := kernel.AsMetric(job.working()); is && spare >= solve.FactorBytes(n) {
		return job.runDense(ctx, metric, spare)
	}
	return job.runSharded(ctx, work.NewLocal(1, job.Budget), solve.AlwaysFactor)
})

// runDense computes the distances once, for the neighbours and the kernel alike.
func (job dataJob) runDense(ctx context.Context, metric kernel.Metric, budget int) (Trial, error) {
	squares := kernel.NewDistances(job.Split.Train).Among()
	neighbours := NeighbourDistances(squares, job.Sizes)
	for i := range squares.Rows {
		metric(squares.Row(i)[:i+1])
	}
	t, err := job.learn(ctx, operator.NewDense(squares, budget), solve.AlwaysFactor)
	t.Neighbours = neighbours
	return t, err
}

func (job dataJob) runSharded(ctx context.Context, pool work.Pool, method solve.Method) (Trial, error) {
	var neighbours []float64
	if !kernel.IsPrecomputed(job.Kernel) {
		var err error
		if neighbours, err = streamNeighbours(ctx, job.Split.Train, job.Sizes); err != nil {
			return Trial{}, err
		}
	}
	k := operator.New(pool, job.working(), job.Split.Train)
	defer k.Close()
	t, err := job.learn(ctx, k, method)
	t.Neighbours = neighbours
	return t, err
}

func (job dataJob) learn(ctx context.Context, k solve.Operator, method solve.Method) (Trial, error) {
	if job.Cost > 0 {
		return job.Split.classify(ctx, job.classifier(), k, job.Sizes)
	}
	return job.Split.regress(ctx, job.Kernel, solve.System{K: k, Ridge: job.Ridge, Method: method}, job.Sizes)
}
