package model

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

const (
	tunedCentres = 600
	// Centres are tried if so few of them leave out less than this share of the kernel, or that of the ridge.
	scoutedCentres, shareOfKernel, shareOfRidge = 200, 1e-3, 0.1
)

// tuneForManyRows settles on a local fit or on centres, by their errors on the same first rows.
func (t tuner) tuneForManyRows(ctx context.Context, settings Settings) (Settings, error) {
	local, err := t.retuneLocally(ctx, settings)
	if err != nil || !t.Centres || t.sample.X.Rows < 2*probes {
		return local.Settings, err
	}
	isWide, err := t.isWide(ctx, settings)
	if err != nil || !isWide {
		return local.Settings, err
	}
	t.Progress(0.9)
	global, err := t.descend(ctx, settings, finalRows)
	if err != nil {
		return settings, err
	}
	global, err = t.retuneOnCentres(ctx, global.Settings)
	if global.loss < local.loss {
		return global.Settings, err
	}
	return local.Settings, err
}

// isWide reports whether a few centres explain most of the kernel, beside the noise.
func (t tuner) isWide(ctx context.Context, settings Settings) (bool, error) {
	const rows = 3 * scoutedCentres
	x := settings.stretched(t.sample.Head(2 * rows).X)
	sum := 0.0
	err := newBasis(x.RowRange(0, rows), settings, scoutedCentres).features(ctx, x.RowRange(rows, 2*rows), func(_ int, _ linalg.Matrix, unexplained []float64) {
		sum += floats.Sum(unexplained)
	})
	return sum/rows < max(shareOfKernel*t.size, shareOfRidge*settings.Ridge), err
}

// retuneOnCentres picks the ridge that predicts the first rows best from all the others.
func (t tuner) retuneOnCentres(ctx context.Context, settings Settings) (trial, error) {
	settings.Learner = Centres{tunedCentres}
	sample := t.sample
	sample.X = settings.stretched(sample.X)
	probed, others := sample.Head(probes), sample.Slice(probes, sample.X.Rows)
	f, err := gather(ctx, t.pool, newBasis(others.X, settings, tunedCentres), others, func(float64) {})
	if err != nil {
		return trial{}, err
	}
	candidates := list.Map(t.steps([]int{0}, []int{0, -3, 3, -6}), func(s step) Settings {
		moved := settings
		moved.Ridge = t.moved(settings, s).Ridge
		return moved
	})
	losses := make([]float64, len(candidates))
	for i, candidate := range candidates {
		if f.solve(candidate.Ridge) != nil {
			losses[i] = math.Inf(1)
			continue
		}
		p, err := f.predict(ctx, probed.X)
		if err != nil {
			return trial{}, err
		}
		losses[i] = probed.loss(p.Means)
	}
	return bestOf(candidates, losses), nil
}
