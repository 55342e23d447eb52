package scaling

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/random"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

// LeastPilot is the fewest rows that a forecast is made from.
const LeastPilot = 80

// A Pilot is a sample from which the error of ridge regression at more rows is forecast.
type Pilot struct {
	Kernel kernel.Kernel
	Ridges []float64 // each size takes its best
	X      linalg.Matrix
	Y      []float64
	Noise  float64 // the variance of the noise, or NaN if it is not known
	Seed   random.Seed
}

// The pilot is measured whole, and in blocks of a half, a quarter and an eighth, over several shuffles.
const levels, shuffles = 4, 3

type blockJob struct {
	Kernel kernel.Kernel
	Ridges []float64
	X      linalg.Matrix
	Y      linalg.Vector
}

// blockTask returns each row's squared leave-one-out error, with a row for each ridge; +Inf where the solver refuses.
var blockTask = work.Define("block", func(ctx context.Context, memory *work.Memory, j blockJob) (linalg.Matrix, error) {
	memory.Release()
	k, squares := operator.NewDense(kernel.Matrix(j.Kernel, j.X, j.X), solve.FactorBytes(j.X.Rows)), linalg.New(len(j.Ridges), j.X.Rows)
	for i, ridge := range j.Ridges {
		process, err := solve.New(solve.System{K: k, Ridge: ridge, Method: solve.AlwaysFactor}).Process(ctx, linalg.FromRows(j.Y), true)
		if _, refused := errors.AsType[*solve.Refusal](err); refused {
			floats.AddConst(math.Inf(1), squares.Row(i))
			continue
		}
		var residuals linalg.Matrix
		if err == nil {
			residuals, _, err = process.LeaveOneOut(ctx)
		}
		if err != nil {
			return squares, err
		}
		floats.MulTo(squares.Row(i), residuals.Data, residuals.Data)
	}
	return squares, nil
})

// measure returns each row's squared error, with a row for each level.
func (p Pilot) measure(ctx context.Context, pool work.Pool, progress func(float64)) (linalg.Matrix, error) {
	type block struct {
		level, repeats int
		rows           []int
	}
	n := p.X.Rows
	blocks := []block{{0, 1, list.Count(n)}}
	for shuffle := range shuffles {
		order := p.Seed.Stream("pilot", shuffle).Perm(n)
		for level := 1; level < levels; level++ {
			for part := range 1 << level {
				blocks = append(blocks, block{level, shuffles, order[part*n>>level : (part+1)*n>>level]})
			}
		}
	}
	results, done := make([]linalg.Matrix, len(blocks)), 0.0
	err := blockTask.Each(ctx, work.Sharing(pool, 3*solve.FactorBytes(n)), len(blocks), func(i int) blockJob {
		return blockJob{p.Kernel, p.Ridges, p.X.Pick(blocks[i].rows), list.Pick(p.Y, blocks[i].rows)}
	}, func(i int, squares linalg.Matrix) {
		results[i] = squares
		done++
		progress(done / float64(len(blocks)))
	})
	best := linalg.New(levels, n)
	for level := 0; level < levels && err == nil; level++ {
		byRidge := linalg.New(len(p.Ridges), n)
		for i, b := range blocks {
			for ridge := 0; ridge < len(p.Ridges) && b.level == level; ridge++ {
				for at, row := range b.rows {
					byRidge.Row(ridge)[row] += results[i].At(ridge, at) / float64(b.repeats)
				}
			}
		}
		sums := list.Map(list.Count(len(p.Ridges)), func(ridge int) float64 { return floats.Sum(byRidge.Row(ridge)) })
		copy(best.Row(level), byRidge.Row(floats.MinIdx(sums)))
	}
	return best, err
}

// A future is one way for the curve to go on: floor + excess (n/pilot)^-exponent.
type future struct{ floor, excess, exponent, weight float64 }

// A Forecast is many futures, each weighted by how well it fits the pilot.
type Forecast struct {
	Pilot   int
	Error   float64 // leave-one-out, at the pilot's size
	futures []future
}

// ErrNoForecast says that a pilot's errors cannot be modelled.
var ErrNoForecast = errors.New("the pilot’s errors are lost in rounding, or its kernel matrix is singular")

// Forecast measures the pilot, and draws futures for it.
func (p Pilot) Forecast(ctx context.Context, pool work.Pool, progress func(float64)) (Forecast, error) {
	const (
		draws                       = 40000
		leastExponent, mostExponent = 0.05, 2.5
		mostFloorShare              = 0.98
		drift                       = 0.25 // of the exponent's logarithm, past the pilot
		misfit                      = 0.01 // of the model to a log error, however exactly that is known
	)
	squares, err := p.measure(ctx, pool, progress)
	if err != nil {
		return Forecast{}, err
	}
	n, logMeans, covariance := float64(squares.Cols), make([]float64, levels), linalg.New(levels, levels)
	for level := range levels {
		mean := stat.Mean(squares.Row(level), nil)
		if !(mean > ErrorFloor) || math.IsInf(mean, 0) {
			return Forecast{}, ErrNoForecast
		}
		logMeans[level] = math.Log(mean)
		linalg.Scale(1/mean, squares.Row(level))
		for other := range level + 1 {
			covariance.Set(level, other, stat.Covariance(squares.Row(level), squares.Row(other), nil)/n)
		}
		covariance.Row(level)[level] += misfit * misfit
	}
	linalg.Cholesky(covariance, 0)

	// The error at the pilot's size is drawn as it was measured, so the other sizes alone give the weight.
	f, rng := Forecast{Pilot: squares.Cols, Error: math.Exp(logMeans[0])}, p.Seed.Stream("futures", 0)
	residuals := linalg.New(draws, levels)
	for i := range draws {
		now := math.Exp(logMeans[0] + covariance.At(0, 0)*rng.NormFloat64())
		exponent := leastExponent * math.Pow(mostExponent/leastExponent, rng.Float64())
		floor := now * mostFloorShare * max(0, 2*rng.Float64()-1) // none, at even odds
		if !math.IsNaN(p.Noise) {
			floor = p.Noise
		}
		excess := max(now-floor, (1-mostFloorShare)*floor/2)
		for level, logMean := range logMeans {
			residuals.Set(i, level, logMean-math.Log(floor+excess*math.Pow(2, float64(level)*exponent)))
		}
		f.futures = append(f.futures, future{floor: floor, excess: excess, exponent: exponent * math.Exp(drift*rng.NormFloat64())})
	}
	linalg.SolveLower(covariance, residuals)
	logWeights := list.Map(list.Count(draws), func(i int) float64 { return -linalg.Dot(residuals.Row(i)[1:], residuals.Row(i)[1:]) / 2 })
	total := floats.LogSumExp(logWeights)
	for i := range f.futures {
		f.futures[i].weight = math.Exp(logWeights[i] - total)
	}
	f.futures = list.Filter(f.futures, func(u future) bool { return u.weight > 1e-3/draws })
	return f, nil
}

// A Range is the 5%, 50% and 95% points of what the futures say.
type Range struct{ Low, Middle, High float64 }

func (f Forecast) rangeOf(value func(future) float64) Range {
	type weighted struct{ value, weight float64 }
	all := list.Map(f.futures, func(u future) weighted { return weighted{value(u), u.weight} })
	slices.SortFunc(all, func(a, b weighted) int { return cmp.Compare(a.value, b.value) })
	values, weights := list.Map(all, func(w weighted) float64 { return w.value }), list.Map(all, func(w weighted) float64 { return w.weight })
	at := func(share float64) float64 { return stat.Quantile(share, stat.Empirical, values, weights) }
	return Range{at(0.05), at(0.5), at(0.95)}
}

// At returns the error with some number of rows.
func (f Forecast) At(rows float64) Range {
	return f.rangeOf(func(u future) float64 { return u.floor + u.excess*math.Pow(rows/float64(f.Pilot), -u.exponent) })
}

// Floor returns the error that no number of rows gets below.
func (f Forecast) Floor() Range { return f.rangeOf(func(u future) float64 { return u.floor }) }

// RowsFor returns the rows at which the error is a goal. It is +Inf for the futures whose floor is above that.
func (f Forecast) RowsFor(goal float64) Range {
	return f.rangeOf(func(u future) float64 {
		return float64(f.Pilot) * math.Pow(u.excess/max(0, goal-u.floor), 1/u.exponent)
	})
}
