package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
)

// families gives the coordinates that stand for the values of one column the same number.
func (p Problem) families(coordinates int) []int {
	families := list.Count(coordinates)
	if p.Selection == nil || p.Preparation.Components > 0 {
		return families
	}
	for j, f := range p.Selection.Features[1:] {
		if before := p.Selection.Features[j]; f.Column == before.Column && f.Kind == before.Kind && f.Kind != dataset.Cycle {
			families[j+1] = families[j]
		}
	}
	return families
}

// lessons returns one for each kind of the search that can be learned, and differs from the others.
func (t tuner) lessons(families []int) (lessons []lesson) {
	for _, kind := range t.Metrics {
		if kind == Fixed || taughtRows(t.sample) == 0 || kind == Ramps && t.sample.X.Cols > mostRampedFeatures {
			continue
		}
		if kind == Ramps && len(t.Metrics) > 1 && t.isLarge() { // near rows then do what ramps do, in fewer dimensions
			continue
		}
		l := newLesson(t.sample, families, kind)
		lacksRamps := kind == Ramps && lessons != nil && len(l.Start.Pieces) == len(lessons[0].Start.Pieces)
		if l.isPossible() && !lacksRamps {
			lessons = append(lessons, l)
		}
	}
	return lessons
}

// learnMetrics returns those of the search that can be had and stand a chance, the simplest first.
func (t tuner) learnMetrics(ctx context.Context, families []int) (metrics []Metric, err error) {
	lessons := t.lessons(families)
	rounds := make([]round, len(lessons))
	t.Progress(0)
	err = lessonTask.Each(ctx, t.pool, len(lessons), func(i int) lesson { return lessons[i] }, func(i int, r round) { rounds[i] = r })
	for i := 0; i < len(rounds) && err == nil && t.isLarge(); i++ {
		rounds[i].Metric, err = t.restretch(ctx, rounds[i].Metric)
	}
	if slices.Contains(t.Metrics, Fixed) || lessons == nil {
		metrics = []Metric{{Kind: Fixed}}
	}
	for _, r := range rounds {
		if t.isLarge() || !slices.ContainsFunc(rounds, r.isOutrunBy) {
			metrics = append(metrics, r.Metric)
		}
	}
	return metrics, err
}

// isOutrunBy reports whether tuning a kernel under this round's metric is not worth its time. A smoother kernel may
// make up for much against ramps, whose corners do not suit it, and for little against the other smooth metric.
func (r round) isOutrunBy(other round) bool {
	const farAhead = 1.3
	if r.Metric.Kind == Ramps || other.Metric.Kind == Ramps {
		return r.Loss > farAhead*other.Loss
	}
	return r.Loss > other.Loss
}

// A finalist is a metric with a kernel that is tuned under it.
type finalist struct {
	tuner    // on the metric's points
	metric   Metric
	settings Settings // without the metric
	isFine   bool     // they suit the spacing of all rows, and not that of a subsample
}

// newFinalist puts the points that taught a metric last, so that subsamples have few of them.
func (t tuner) newFinalist(ctx context.Context, m Metric, taught int, start Settings) (f finalist, err error) {
	if points := list.Count(t.sample.X.Rows); taught > 0 {
		t.sample = t.sample.pick(slices.Concat(points[taught:], points[:taught]))
	}
	t.sample.X = m.apply(t.sample.X)
	if radial, is := start.Kernel.(kernel.Radial); is && t.Length && m.IsLearned() {
		start.Kernel = radial.Rescaled(1) // the median distance
	}
	f = finalist{tuner: t, metric: m}
	if f.settings, err = t.chooseFamily(ctx, start, choiceRows); err != nil {
		return f, err
	}
	f.settings, f.isFine, err = t.lookCloser(ctx, f.settings)
	return f, err
}

// chooseMetric judges on rows that taught none. It also returns the winner's loss over the fixed metric's, or NaN.
func (t tuner) chooseMetric(ctx context.Context, metrics []Metric, start Settings) (winner finalist, overFixed float64, err error) {
	taught := list.Last(metrics).Taught
	finalists := make([]finalist, len(metrics))
	for i, metric := range metrics {
		t.Progress(0.3 + 0.45*float64(i)/float64(len(metrics)))
		if finalists[i], err = t.newFinalist(ctx, metric, taught, start); err != nil {
			return winner, 0, err
		}
	}
	if len(finalists) == 1 {
		return finalists[0], math.NaN(), nil
	}
	judges := min(t.sample.X.Rows-taught, finalRows)
	isFine := slices.ContainsFunc(finalists, func(f finalist) bool { return f.isFine })
	byNeighbours := t.isLarge() || t.sample.X.Rows > finalRows && isFine
	losses, handicapped := make([]float64, len(finalists)), make([]float64, len(finalists))
	for i, f := range finalists {
		if losses[i], err = f.loss(ctx, judges, byNeighbours); err != nil {
			return winner, 0, err
		}
		handicapped[i] = losses[i] * t.handicap(f.metric.Kind, judges)
	}
	at := floats.MinIdx(handicapped)
	if at == 0 || metrics[0].IsLearned() {
		return finalists[at], math.NaN(), nil
	}
	return finalists[at], losses[at] / losses[0], nil
}

// loss leaves out each of the first rows: from its neighbours in the whole table, or from a subsample.
func (f finalist) loss(ctx context.Context, judges int, byNeighbours bool) (float64, error) {
	if byNeighbours {
		losses, err := probe(ctx, f.pool, f.sample, []Settings{f.settings}, neighbourCounts[:1], judges)
		return losses.Data[0], err
	}
	losses, err := f.lossesOf(ctx, []Settings{f.settings}, f.sample.Head(finalRows), judges)
	return losses[0], err
}

// refine moves settings that suit a subsample to what suits all rows, and gives them their metric.
func (f finalist) refine(ctx context.Context) (settings Settings, err error) {
	f.Progress(0.75)
	if radial, is := f.settings.Kernel.(kernel.Radial); is && radial.Smoothness() < 1 { // iterations reach any ridge
		f.cramped = 0
	}
	switch rows := f.sample.X.Rows; {
	case f.manyRows || f.settings.Ridge < f.cramped:
		settings, err = f.tuneForManyRows(ctx, f.settings)
	case !f.canTune() || rows <= choiceRows || f.isFine && rows > finalRows:
		settings = f.settings
	default:
		var winner trial
		f.leastRidge = max(f.leastRidge, f.cramped)
		winner, err = f.descend(ctx, f.settings, finalRows)
		settings = winner.Settings
	}
	settings.Metric = f.metric
	return settings, err
}

// handicap is the factor by which a kind must do better than ramps, which are the best on most real tables. It shrinks
// as the noise in a mean over the judging rows does.
func (t tuner) handicap(kind MetricKind, judges int) float64 {
	const ofLargeMix = 1.15 // weights go on gaining from the whole table, and a mix has seen little of it
	switch {
	case kind == Ramps:
		return 1
	case kind == Mixed && t.isLarge():
		return ofLargeMix
	}
	return 1 + 0.5/math.Sqrt(float64(judges))
}
