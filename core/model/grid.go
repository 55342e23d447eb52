package model

import (
	"context"
	"errors"
	"math"
	"slices"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

// Length and ridge are tuned on a grid, not by a line search, so that every host picks the same.

// A step is a move on the grid: half octaves of the length, and thirds of a decade of the ridge.
type step struct{ length, ridge int }

const (
	// A loss must fall to this share to count: a smaller gain is noise, and not worth more fits.
	realGain = 0.995
	// The range of a tuned ridge, in units of the kernel's size.
	leastTunedRidge, mostTunedRidge = 1e-9, 1e4
	mostMoves                       = 8
)

var coarseLengths, coarseRidges = []int{0, -4, -2, 2, 4, 7}, []int{0, -24, -17, -11, -7, -3}

// steps lists the moves along what is tuned.
func (t tuner) steps(lengths, ridges []int) (steps []step) {
	for _, length := range lengths {
		for _, ridge := range ridges {
			if (t.Length || length == 0) && (t.Ridge || ridge == 0) {
				steps = append(steps, step{length, ridge})
			}
		}
	}
	return steps
}

func (t tuner) moved(s Settings, by step) Settings {
	if radial, is := s.Kernel.(kernel.Radial); is && t.Length {
		length := radial.Scale() * math.Pow(2, float64(by.length)/2)
		s.Kernel = radial.Rescaled(linalg.Significant(min(max(length, kernel.Length.Min), kernel.Length.Max), 3))
	}
	if t.Ridge {
		ridge := min(max(s.Ridge*math.Pow(10, float64(by.ridge)/3), leastTunedRidge*t.size), mostTunedRidge*t.size)
		s.Ridge = linalg.Significant(max(t.leastRidge, ridge), 2)
	}
	return s
}

// scan tries a coarse grid. Its lengths go down to the distance between neighbours, or a season would pass for noise.
func (t tuner) scan(ctx context.Context, start Settings) (Settings, error) {
	const shorter, shortest = 3, -20
	lengths := slices.Clone(coarseLengths)
	if radial, is := start.Kernel.(kernel.Radial); is && t.Length {
		spacing := typicalSpacing(t.sample.Head(coarseRows).X)
		for length := slices.Min(lengths) - shorter; length > shortest && radial.Scale()*math.Pow(2, float64(length)/2) > spacing; length -= shorter {
			lengths = append(lengths, length)
		}
	}
	candidates := list.Map(t.steps(lengths, coarseRidges), func(s step) Settings { return t.moved(start, s) })
	losses, err := t.losses(ctx, candidates, coarseRows)
	return bestOf(candidates, losses).Settings, err
}

// typicalSpacing returns the median distance from a point to its nearest neighbour.
func typicalSpacing(x linalg.Matrix) float64 {
	squares := kernel.NewDistances(x).Among()
	linalg.MirrorLower(squares)
	nearest := list.Map(list.Count(x.Rows), func(i int) float64 { return closest(nil, squares.Row(i), 2)[1].square })
	slices.Sort(nearest)
	return math.Sqrt(nearest[len(nearest)/2])
}

// descend walks downhill from some settings, by the leave-one-out error on the first rows.
func (t tuner) descend(ctx context.Context, start Settings, rows int) (trial, error) {
	// A longer length goes with a smaller ridge, so of the diagonals only that one is tried.
	around := list.Filter(t.steps([]int{0, -1, 1}, []int{0, -1, 1}), func(s step) bool { return s.length*s.ridge <= 0 })
	tried, here, winner := map[step]bool{}, step{}, trial{t.moved(start, step{}), math.Inf(1)}
	for range mostMoves {
		places := list.Map(around, func(s step) step { return step{here.length + s.length, here.ridge + s.ridge} })
		places = list.Filter(places, func(s step) bool { return !tried[s] })
		losses, err := t.losses(ctx, list.Map(places, func(s step) Settings { return t.moved(start, s) }), rows)
		if err != nil || len(places) == 0 {
			return winner, err
		}
		for i, place := range places {
			if tried[place] = true; losses[i] < realGain*winner.loss {
				here, winner = place, trial{t.moved(start, place), losses[i]}
			}
		}
	}
	return winner, nil
}

// losses returns each candidate's leave-one-out error on the first rows.
func (t tuner) losses(ctx context.Context, candidates []Settings, rows int) ([]float64, error) {
	head := t.sample.Head(rows)
	return t.lossesOf(ctx, candidates, head, head.X.Rows)
}

// lossesOf counts the errors of the first few points only.
func (t tuner) lossesOf(ctx context.Context, candidates []Settings, sample Sample, judges int) ([]float64, error) {
	losses, budget := make([]float64, len(candidates)), solve.FactorBytes(sample.X.Rows)
	return losses, lossTask.Each(ctx, work.Sharing(t.pool, budget), len(candidates), func(i int) lossJob {
		settings := candidates[i]
		settings.Intercept, settings.Learner = true, Exact{}
		return lossJob{job{Sample: sample, Settings: settings, LeaveOneOut: true, Budget: budget}, judges}
	}, func(i int, loss float64) { losses[i] = loss })
}

type lossJob struct {
	Job    job
	Judges int
}

// lossTask returns the sum of the first points' squared leave-one-out errors, or +Inf if the solver refuses.
var lossTask = work.Define("loss", func(ctx context.Context, memory *work.Memory, j lossJob) (float64, error) {
	f, err := j.Job.runHere(ctx, memory)
	if _, refused := errors.AsType[*solve.Refusal](err); refused {
		return math.Inf(1), nil
	} else if err != nil {
		return 0, err
	}
	if sum := f.Model.leftOutLoss(f.LeftOut, j.Judges); !math.IsNaN(sum) {
		return sum, nil
	}
	return math.Inf(1), nil
})
