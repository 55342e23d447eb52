package model

import (
	"context"
	"errors"
	"slices"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/svm"
	"kernelscope/core/work"
)

const costRows = 2000

// tuneCost picks the cost that classifies a quarter of the first training rows best, from a fit on the rest. Of
// equally good ones the first in the list wins.
func (p Problem) tuneCost(ctx context.Context, pool work.Pool, s Split, settings Settings, size float64) (Settings, error) {
	var inner, check []int
	for i, first := range dataset.Groups(s.X.RowRange(0, min(s.X.Rows, costRows))) {
		if first%4 == 3 {
			check = append(check, i)
		} else {
			inner = append(inner, i)
		}
	}
	trial := job{Sample: Sample{X: s.X.Pick(inner), Y: s.Y.PickCols(inner)}, Settings: settings, Queries: s.X.Pick(check), Budget: work.Share(pool)}
	truth := p.Classes.Decide(s.Y.PickCols(check))
	costs := list.Map([]float64{1, 3, 10, 0.3, 30, 100, 1000}, func(cost float64) float64 { return linalg.Significant(cost/size, 2) })
	accuracies := make([]float64, len(costs))
	err := decisionTask.Each(ctx, pool, len(costs), func(i int) job {
		trial.Learner = Machine{costs[i]}
		return trial
	}, func(i int, decisions linalg.Matrix) {
		if decisions.Cols > 0 {
			accuracies[i] = p.Classes.Score(decisions, truth)
		}
	})
	settings.Learner = Machine{costs[slices.Index(accuracies, slices.Max(accuracies))]}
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
