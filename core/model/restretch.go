package model

import (
	"context"
	"slices"

	"kernelscope/core/kernel"
)

// isLarge reports so many points that a feature can matter on a finer scale than those that teach a metric show.
func (t tuner) isLarge() bool {
	const least = 5000
	return t.sample.X.Rows >= least
}

// restretch doubles or halves each of the largest weights for as long as that helps the rows that taught the metric,
// each left out from its neighbours in the whole table.
func (t tuner) restretch(ctx context.Context, m Metric) (Metric, error) {
	const (
		mostFeatures, mostMoves, clearGain = 8, 6, 0.99
		neighbours, ridge                  = 32, 0.005 // enough to rank the weights
	)
	lossOf := func(m Metric) (float64, error) {
		settings := Settings{Kernel: kernel.Laplace{Length: roundLength}, Ridge: ridge, Metric: m}
		losses, err := probe(ctx, t.pool, t.sample, []Settings{settings}, []int{neighbours}, min(probes, m.Taught))
		return losses.Data[0], err
	}
	if m.Kind == Mixed {
		return m, nil
	}
	least, err := lossOf(m)
	directions := m.Directions(t.sample.X)
	for _, d := range directions[:min(len(directions), mostFeatures)] {
		factor := 2.0
		for move := 0; move < mostMoves && err == nil; move++ {
			other, loss := m.withFeatureScaled(d.Feature, factor), 0.0
			if loss, err = lossOf(other); loss < clearGain*least {
				m, least = other, loss
			} else if factor = 1 / factor; move > 0 {
				break
			}
		}
	}
	return m, err
}

func (m Metric) withFeatureScaled(feature int, factor float64) Metric {
	m.Pieces = slices.Clone(m.Pieces)
	for j, p := range m.Pieces {
		if p.Feature == feature {
			m.Pieces[j].Stretch *= factor
		}
	}
	return m
}
