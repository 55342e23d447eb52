package model

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/svm"
	"kernelscope/core/work"
)

// A Search says what to tune. What it does not tune stays as the settings have it.
type Search struct {
	Length   bool // of a radial kernel, starting from its own
	Ridge    bool
	Cost     bool
	Progress func(fraction float64)
}

// ErrOverflow reports a kernel that is not finite on the data.
var ErrOverflow = errors.New("the kernel overflows on this data")

const (
	leastTunedRows, leastCostRows = 3, 20
	// A fit that must iterate cannot certify its answer below this ridge, in units of the kernel's trace on all rows.
	leastIteratedRidge = 1e-6
	// A loss must fall to this share to count: a smaller gain is noise, and not worth more fits.
	realGain = 0.999
)

// Tune settles the settings from the training rows of a split alone.
func (p Problem) Tune(ctx context.Context, pool work.Pool, s Split, settings Settings, search Search) (Settings, error) {
	size := stat.Mean(kernel.Diagonal(settings.Kernel, s.X), nil)
	if math.IsInf(size, 0) || math.IsNaN(size) {
		return settings, ErrOverflow
	}
	g := grid{Search: search, centre: settings}
	_, isRadial := settings.Kernel.(kernel.Radial)
	g.Length = search.Length && isRadial
	if search.Ridge {
		g.centre.Ridge = size
		settings.Ridge = size
	}
	if len(p.Rows) > FactoredRows(pool) {
		g.leastRidge = leastIteratedRidge * size * float64(len(p.Rows))
	}
	if sample, _ := Merge(s.X, s.Y); sample.X.Rows >= leastTunedRows && (g.Length || g.Ridge) {
		best, err := g.descend(ctx, pool, sample)
		if err != nil {
			return settings, err
		}
		settings = g.at(best)
	}
	if !search.Cost || s.X.Rows < leastCostRows {
		return settings, nil
	}
	return p.tuneCost(ctx, pool, s, settings, size)
}

// A grid holds lengths and ridges about a centre. A grid, not a line search, so that every host picks the same.
type grid struct {
	Search
	centre     Settings
	leastRidge float64
}

// A step is a place on the grid: half octaves of the length, and thirds of a decade of the ridge.
type step struct{ length, ridge int }

var (
	coarseLengths, coarseRidges = []int{-6, -4, -2, 0, 2, 4, 7}, []int{-24, -19, -15, -12, -9, -6, -3, 0, 3}
	lowestStep, highestStep     = step{-14, -27}, step{14, 12}
	// tuningSizes are the subsamples on which the search runs in turn: the whole coarse grid on the first, and then
	// downhill, since the best length and ridge move with the number of rows.
	tuningSizes = []int{400, 1000, 2000}
)

func (g grid) at(place step) Settings {
	settings := g.centre
	if radial, is := settings.Kernel.(kernel.Radial); is && g.Length {
		settings.Kernel = radial.Rescaled(linalg.Significant(radial.Scale()*math.Pow(2, float64(place.length)/2), 3))
	}
	if g.Ridge {
		settings.Ridge = linalg.Significant(max(g.leastRidge, settings.Ridge*math.Pow(10, float64(place.ridge)/3)), 2)
	}
	return settings
}

func (g grid) moves(from step, lengths, ridges []int) (steps []step) {
	for _, length := range lengths {
		for _, ridge := range ridges {
			to := step{from.length + length, from.ridge + ridge}
			allowed := (g.Length || length == 0) && (g.Ridge || ridge == 0)
			inside := to.length >= lowestStep.length && to.length <= highestStep.length && to.ridge >= lowestStep.ridge && to.ridge <= highestStep.ridge
			if allowed && inside {
				steps = append(steps, to)
			}
		}
	}
	return steps
}

// descend returns the place with the least leave-one-out error on the sample, whose points are in random order.
func (g grid) descend(ctx context.Context, pool work.Pool, sample Sample) (best step, err error) {
	candidates := g.moves(best, coarseLengths, coarseRidges)
	for stage, size := range tuningSizes {
		g.Progress(float64(stage) / float64(len(tuningSizes)))
		head, losses := sample.Head(size), map[step]float64{}
		sharing := work.Sharing(pool, solve.FactorBytes(head.X.Rows))
		for len(candidates) > 0 {
			err := lossTask.Each(ctx, sharing, len(candidates), func(i int) job {
				settings := g.at(candidates[i])
				settings.Intercept, settings.Cost = true, 0
				return job{Sample: head, Settings: settings, LeaveOneOut: true, Budget: solve.FactorBytes(head.X.Rows)}
			}, func(i int, loss float64) { losses[candidates[i]] = loss })
			if err != nil {
				return best, err
			}
			for _, c := range candidates {
				if losses[c] < realGain*losses[best] {
					best = c
				}
			}
			candidates = list.Filter(g.moves(best, []int{-1, 0, 1}, []int{-1, 0, 1}), func(c step) bool {
				_, tried := losses[c]
				// A longer length goes with a smaller ridge, so of the diagonals only that one is tried.
				return !tried && (c.length-best.length)*(c.ridge-best.ridge) <= 0
			})
		}
		if sample.X.Rows <= size {
			break
		}
		candidates = []step{best}
	}
	return best, nil
}

// lossTask returns the sum of the squared leave-one-out errors, or +Inf if the solver refuses.
var lossTask = work.Define("loss", func(ctx context.Context, memory *work.Memory, j job) (float64, error) {
	f, err := j.runHere(ctx, memory)
	if _, refused := errors.AsType[*solve.Refusal](err); refused {
		return math.Inf(1), nil
	}
	sum := 0.0
	for output := range f.LeftOut.Rows {
		for i, predicted := range f.LeftOut.Row(output) {
			miss := predicted - j.Y.At(output, i)
			sum += j.Counts[i] * miss * miss
		}
	}
	if math.IsNaN(sum) {
		return math.Inf(1), err
	}
	return sum, err
})

// tuneCost picks the cost that classifies a quarter of the first training rows best, from a fit on the rest. Of
// equally good ones the first in the list wins.
func (p Problem) tuneCost(ctx context.Context, pool work.Pool, s Split, settings Settings, size float64) (Settings, error) {
	var inner, check []int
	for i, first := range firstCopies(s.X.RowRange(0, min(s.X.Rows, list.Last(tuningSizes)))) {
		if first%4 == 3 {
			check = append(check, i)
		} else {
			inner = append(inner, i)
		}
	}
	byRow := s.Y.Transpose()
	trial := job{Sample: Sample{X: s.X.Pick(inner), Y: byRow.Pick(inner).Transpose()}, Settings: settings, Queries: s.X.Pick(check), Budget: work.Share(pool)}
	truth := p.Classes.Decide(byRow.Pick(check).Transpose())
	costs := list.Map([]float64{1, 3, 10, 0.3, 30, 100, 1000}, func(cost float64) float64 { return linalg.Significant(cost/size, 2) })
	accuracies := make([]float64, len(costs))
	err := decisionTask.Each(ctx, pool, len(costs), func(i int) job {
		trial.Cost = costs[i]
		return trial
	}, func(i int, decisions linalg.Matrix) {
		if decisions.Cols > 0 {
			accuracies[i] = p.Classes.Score(decisions, truth)
		}
	})
	settings.Cost = costs[slices.Index(accuracies, slices.Max(accuracies))]
	return settings, err
}

// decisionTask returns a machine's outputs at the queries, or none if it does not converge.
var decisionTask = work.Define("decision", func(ctx context.Context, memory *work.Memory, j job) (linalg.Matrix, error) {
	f, err := j.runHere(ctx, memory)
	if errors.Is(err, svm.ErrNoSeparator) {
		return linalg.Matrix{}, nil
	}
	return f.Prediction.Means, err
})
