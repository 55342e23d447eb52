package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

// A metric is learned from the gradients of a fit (Radhakrishnan et al. 2024): fit a Laplace kernel, measure distances
// by the mean outer product M of its gradients, and fit again. Rows that take no part say when to stop.

const (
	leastTaughtRows, mostTaughtRows = 24, 1200
	checkedShare, mostCheckedRows   = 4, 600 // one row in so many is kept back
	quantileRows                    = 2000

	mostLearnedFeatures, mostRampedFeatures, mostMixedPieces = 2000, 300, 128

	mostRounds = 12
	// Of a round's fit. The length is in units of the median distance.
	roundLength, weightRidge, mixRidge = 2, 0.03, 0.003
	// A stretch is this power of M. With a half, a mix settles on its first guesses before they are good.
	weightPower, mixPower = 0.5, 0.35
)

// MetricNeeds says what learning takes.
const MetricNeeds = "it takes 31 distinct training rows, and at most 2,000 features; 300 for ranges, and from 2 to 128 for directions"

// A lesson is the rows that a metric is learned from, and those that judge it.
type lesson struct {
	Taught, Checked Sample
	Start           Metric // of even pieces
	Families        []int  // for each feature, a number that it shares with its column's other values
}

// A round is a metric with the loss of its fit.
type round struct {
	Metric Metric
	Loss   float64
}

// taughtRows returns how many of a sample's points a metric is learned from, or 0 if they are too few.
func taughtRows(s Sample) int {
	rows := min(s.X.Rows-s.X.Rows/checkedShare, mostTaughtRows)
	if rows < leastTaughtRows || s.X.Cols > mostLearnedFeatures {
		return 0
	}
	return rows
}

func newLesson(s Sample, families []int, kind MetricKind) lesson {
	taught := taughtRows(s)
	start := Metric{Kind: kind, Pieces: evenPieces(s.Head(quantileRows).X, kind == Ramps), Taught: taught}
	return lesson{Taught: s.Head(taught), Checked: s.Slice(taught, min(s.X.Rows, taught+mostCheckedRows)), Start: start, Families: families}
}

// isPossible reports whether there are pieces to weigh, and not too many for its kind.
func (l lesson) isPossible() bool {
	pieces := len(l.Start.Pieces)
	return pieces > 0 && (l.Start.Kind != Mixed || pieces > 1 && pieces <= mostMixedPieces)
}

// lessonTask returns the best round.
var lessonTask = work.Define("metric", func(ctx context.Context, memory *work.Memory, l lesson) (round, error) {
	memory.Release()
	if l.Start.Kind != Mixed {
		winner, err := l.improve(ctx, l.Start, weightRidge, l.reweighed)
		winner.Metric = l.pruned(winner.Metric)
		return winner, err
	}
	start := l.Start
	start.Mix = linalg.New(len(start.Pieces), len(start.Pieces))
	for j := range start.Pieces {
		start.Mix.Set(j, j, 1)
	}
	return l.improve(ctx, start, mixRidge, remixed)
})

// improve goes from round to round while that helps. The start itself is never the result.
func (l lesson) improve(ctx context.Context, metric Metric, ridge float64, next func(Metric, []linalg.Matrix) Metric) (round, error) {
	const patience, clearGain = 2, 0.99
	winner, failures := round{Metric: metric, Loss: math.Inf(1)}, 0
	for at := 0; ; at++ {
		metric = metric.scaled(1 / medianDistance(metric.apply(l.Taught.Head(kernel.SpreadRows).X)))
		settings := Settings{Kernel: kernel.Laplace{Length: roundLength}, Ridge: ridge, Intercept: true, Metric: metric}
		m, err := Fit(ctx, work.NewLocal(1, solve.FactorBytes(l.Taught.X.Rows)), l.Taught, settings, solve.AlwaysFactor, nil)
		if err != nil {
			return winner, err
		}
		if at > 0 {
			p, err := m.predict(ctx, l.Checked.X, false)
			if err != nil {
				return winner, err
			}
			if loss := l.Checked.loss(p.Means); loss < clearGain*winner.Loss {
				winner, failures = round{metric, loss}, 0
			} else {
				failures++
			}
		}
		if at == mostRounds || failures == patience {
			return winner, nil
		}
		gradients, err := m.gradients(ctx)
		if err != nil {
			return winner, err
		}
		metric = next(metric, gradients)
	}
}

func medianDistance(x linalg.Matrix) float64 { return kernel.SpreadOf(1, x).Distance }

// gradients returns those of a Laplace fit at its own points, up to a factor, as a matrix for each output. A point's
// own term, which has a cusp there, is left out.
func (m *Model) gradients(ctx context.Context) ([]linalg.Matrix, error) {
	const softening = 0.01 // or a very close pair would outweigh all others
	slope := kernel.Metric(func(squares []float64) {
		linalg.Sqrt(squares)
		distances := slices.Clone(squares)
		linalg.Decay(squares, 1./roundLength)
		floats.AddConst(softening, distances)
		floats.Div(squares, distances)
	})
	weights, dim := folded(m.Weights), m.X.Cols
	pulls := linalg.New(m.X.Rows, weights.Rows*(dim+1)) // for each output, a point's weight times the point, and then the weight
	for i := range m.X.Rows {
		for output := range weights.Rows {
			pull := pulls.Row(i)[output*(dim+1):]
			linalg.AddScaled(weights.At(output, i), m.X.Row(i), pull[:dim])
			pull[dim] = weights.At(output, i)
		}
	}
	sums, packed := linalg.New(pulls.Rows, pulls.Cols), linalg.Pack(pulls.N())
	err := operator.Cross(ctx, slope, m.X, m.X, func(first int, slopes linalg.Matrix) error {
		packed.Mul(sums.RowRange(first, first+slopes.Rows), slopes.N(), 0)
		return nil
	})
	return list.Map(list.Count(weights.Rows), func(output int) linalg.Matrix {
		own := sums.ColRange(output*(dim+1), (output+1)*(dim+1))
		for i := range own.Rows { // the sum over k of slope * weight * (x_k - x_i)
			linalg.AddScaled(-own.At(i, dim), m.X.Row(i), own.Row(i)[:dim])
		}
		return own.ColRange(0, dim)
	}), err
}

// folded adds up the weights of many classes into a few outputs, with signs in turn.
func folded(weights linalg.Matrix) linalg.Matrix {
	const most = 6
	sums := linalg.New(min(most, weights.Rows), weights.Cols)
	for output := range weights.Rows {
		linalg.AddScaled(float64(1-2*(output/most%2)), weights.Row(output), sums.Row(output%most))
	}
	return sums
}

// reweighed stretches each even piece by the root of its entry on M's diagonal. That entry is first moved half way, in
// logarithms, to the mean of its column, since a rare level or a short ramp has few rows to go by.
func (l lesson) reweighed(m Metric, gradients []linalg.Matrix) Metric {
	squares := make([]float64, len(m.Pieces))
	for _, g := range gradients {
		for i := range g.Rows {
			for j, value := range g.Row(i) {
				squares[j] += value * value
			}
		}
	}
	sums, counts := map[int]float64{}, map[int]float64{}
	for j, p := range m.Pieces {
		factor := p.Stretch / l.Start.Pieces[j].Stretch
		squares[j] *= factor * factor
		sums[l.Families[p.Feature]] += squares[j]
		counts[l.Families[p.Feature]]++
	}
	largest := floats.Max(squares)
	if !(largest > 0) { // the target is constant
		return m
	}
	m.Pieces = slices.Clone(l.Start.Pieces)
	for j, p := range m.Pieces {
		ofColumn := sums[l.Families[p.Feature]] / counts[l.Families[p.Feature]]
		m.Pieces[j].Stretch *= math.Pow(squares[j]/largest*ofColumn/largest, weightPower/2)
	}
	return m
}

// The share of the squared distance that the coordinates which are dropped may have together. A smooth metric may be
// asked for many digits, and ramps never are.
const negligible, negligibleOfRamps = 1e-4, 0.01

// pruned drops the pieces that hardly count, which makes every later step faster.
func (l lesson) pruned(m Metric) Metric {
	z := m.apply(l.Taught.X)
	variances := list.Map(list.Count(z.Cols), func(j int) float64 { return stat.PopVariance(z.Column(j), nil) })
	least := leastKept(variances, negligible)
	if m.Kind == Ramps {
		least = leastKept(variances, negligibleOfRamps)
	}
	m.Pieces = list.Pick(m.Pieces, list.Filter(list.Count(z.Cols), func(j int) bool { return variances[j] >= least }))
	return m
}

// leastKept returns the smallest of some shares that is not negligible with those below it.
func leastKept(shares []float64, dropped float64) float64 {
	room := dropped * floats.Sum(shares)
	for _, share := range slices.Sorted(slices.Values(shares)) {
		if room -= share; room < 0 {
			return share
		}
	}
	return 0
}

// remixed returns the metric whose mix is a power of M.
func remixed(m Metric, gradients []linalg.Matrix) Metric {
	outer := linalg.New(m.Mix.Cols, m.Mix.Cols)
	for _, g := range gradients {
		ofPieces := linalg.Product(g.N(), m.Mix.N())
		linalg.MulAddLower(outer, 1, ofPieces.T(), ofPieces.N())
	}
	values, vectors, err := linalg.Eigenvectors(outer)
	if err != nil || !(values[0] > 0) {
		return m
	}
	least := leastKept(values, negligible)
	values = list.Filter(values, func(value float64) bool { return value >= least && value > 0 })
	m.Mix = vectors.RowRange(0, len(values))
	for i, value := range values {
		linalg.Scale(math.Pow(value/values[0], mixPower), m.Mix.Row(i))
	}
	return m
}
