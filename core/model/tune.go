package model

import (
	"context"
	"math"

	"kernelscope/core/chart"
	"kernelscope/core/work"
)

// A Search says what to tune. The job's own length and ridge are the centre of the search, or stay if they are not
// to be tuned.
type Search struct {
	Length, Ridge bool
	LeastRidge    float64
	Progress      func(fraction float64)
}

// A step is a place on the grid of lengths and ridges. A grid, not a line search, so that every host picks the same.
type step struct{ length, ridge int }

// tuningSizes are the subsamples on which the search runs in turn: the whole coarse grid on the first, and then
// downhill, since the best length and ridge move with the number of rows.
var tuningSizes = []int{400, 1000, 2000}

// Tune returns the job with the length and ridge that give the least leave-one-out error on its own points, which
// must be in random order.
func (s Search) Tune(ctx context.Context, pool work.Pool, job Job) (Job, error) {
	at := func(base Job, p step) Job {
		if s.Length {
			base.Kernel.Length = chart.Round(job.Kernel.Length*math.Pow(2, float64(p.length)/2), 3)
		}
		if s.Ridge {
			base.Ridge = chart.Round(max(s.LeastRidge, job.Ridge*math.Pow(10, float64(p.ridge)/3)), 2)
		}
		return base
	}
	var best step
	candidates := s.moves(best, []int{-6, -4, -2, 0, 2, 4, 7}, []int{-24, -19, -15, -12, -9, -6, -3, 0, 3})
	for stage, size := range tuningSizes {
		if stage > 0 && job.X.Rows <= tuningSizes[stage-1] || !s.Length && !s.Ridge {
			break
		}
		s.Progress(float64(stage) / float64(len(tuningSizes)))
		trial, losses := Job{Sample: job.Head(size), Kernel: job.Kernel, Ridge: job.Ridge, Intercept: true, LeaveOneOut: true}, map[step]float64{}
		for len(candidates) > 0 {
			err := Task.Each(ctx, pool, len(candidates), func(i int) Job { return at(trial, candidates[i]) }, func(i int, fit Fit) { losses[candidates[i]] = trial.loss(fit) })
			if err != nil {
				return job, err
			}
			for _, c := range candidates {
				if losses[c] < 0.999*losses[best] { // a gain below this is noise, and not worth more fits
					best = c
				}
			}
			candidates = nil
			for _, c := range s.moves(best, []int{-1, 0, 1}, []int{-1, 0, 1}) {
				// A longer length goes with a smaller ridge, so of the diagonals only that one is tried.
				if _, tried := losses[c]; !tried && (c.length-best.length)*(c.ridge-best.ridge) <= 0 {
					candidates = append(candidates, c)
				}
			}
		}
		candidates = []step{best}
	}
	return at(job, best), nil
}

func (s Search) moves(from step, lengths, ridges []int) (steps []step) {
	for _, length := range lengths {
		for _, ridge := range ridges {
			to := step{from.length + length, from.ridge + ridge}
			if (s.Length || length == 0) && (s.Ridge || ridge == 0) && to.length >= -14 && to.length <= 14 && to.ridge >= -27 && to.ridge <= 12 {
				steps = append(steps, to)
			}
		}
	}
	return steps
}

func (job Job) loss(fit Fit) (sum float64) {
	for output := range fit.Left.Rows {
		for i, predicted := range fit.Left.Row(output) {
			sum += job.Counts[i] * (predicted - job.Y.At(output, i)) * (predicted - job.Y.At(output, i))
		}
	}
	if fit.Left.Rows == 0 || math.IsNaN(sum) {
		return math.Inf(1)
	}
	return sum
}
