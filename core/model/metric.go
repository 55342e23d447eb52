package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// A MetricKind says how much of the distance between rows is learned.
type MetricKind string

// The kinds of metric.
const (
	Fixed   MetricKind = "fixed"   // nothing
	Columns MetricKind = "columns" // a weight for each feature
	Ramps   MetricKind = "ramps"   // and for each fifth of a number's values
	Mixed   MetricKind = "mixed"   // directions that mix the features
)

// A Piece is one coordinate of a metric: a feature, held between two values, times a factor.
type Piece struct {
	Feature            int
	Low, High, Stretch float64
}

// A Metric maps prepared rows to the points between which a kernel measures. The zero value leaves them as they are.
type Metric struct {
	Kind   MetricKind
	Pieces []Piece
	Mix    linalg.Matrix // a row for each direction and a column for each piece; may be empty
	Taught int           // it was learned from this many of the first points, whose left-out errors are therefore too small
}

// IsLearned reports whether it moves any point.
func (m Metric) IsLearned() bool { return m.Pieces != nil }

// Dim returns that of its points, for rows with some number of features.
func (m Metric) Dim(features int) int { return cmp.Or(m.Mix.Rows, len(m.Pieces), features) }

func (m Metric) apply(x linalg.Matrix) linalg.Matrix {
	if !m.IsLearned() {
		return x
	}
	z := linalg.New(x.Rows, len(m.Pieces))
	for i := range x.Rows {
		from, to := x.Row(i), z.Row(i)
		for j, p := range m.Pieces {
			to[j] = min(max(from[p.Feature], p.Low), p.High) * p.Stretch
		}
	}
	if m.Mix.Rows == 0 {
		return z
	}
	return linalg.Product(z.N(), m.Mix.T())
}

// scaled returns a copy whose distances are multiplied.
func (m Metric) scaled(factor float64) Metric {
	if m.Mix.Rows > 0 {
		m.Mix = m.Mix.Clone()
		linalg.Scale(factor, m.Mix.Data)
		return m
	}
	m.Pieces = slices.Clone(m.Pieces)
	for j := range m.Pieces {
		m.Pieces[j].Stretch *= factor
	}
	return m
}

// evenPieces returns pieces that all vary about as much: one for each feature that varies and, with ramps, several
// more for each number.
func evenPieces(x linalg.Matrix, withRamps bool) (pieces []Piece) {
	const (
		ofTwoValues = 1.5 // the step between them. Standardising would set a rare level far from all others.
		ofRamp      = 0.9 // its rise
		fewValues   = 4
	)
	for j := range x.Cols {
		values := x.Column(j)
		slices.Sort(values)
		distinct := slices.Compact(slices.Clone(values))
		whole := tamed(j, values)
		switch {
		case len(distinct) < 2:
		case len(distinct) == 2:
			whole.Stretch = ofTwoValues / (distinct[1] - distinct[0])
			pieces = append(pieces, whole)
		case len(distinct) <= fewValues || !withRamps:
			pieces = append(pieces, whole)
		default:
			whole.Stretch /= math.Sqrt2
			pieces = append(pieces, whole)
			knots := slices.Compact(list.Map(rampKnots, func(q float64) float64 { return quantile(values, q) }))
			for i, high := range knots[1:] {
				pieces = append(pieces, Piece{j, knots[i], high, ofRamp / (high - knots[i])})
			}
		}
	}
	return list.Filter(pieces, func(p Piece) bool { return p.Stretch > 0 && !math.IsInf(p.Stretch, 0) })
}

var rampKnots = []float64{0.02, 0.2, 0.4, 0.6, 0.8, 0.98}

func quantile(sorted []float64, share float64) float64 {
	return sorted[int(math.Round(share*float64(len(sorted)-1)))]
}

// tamed standardises a feature by its sorted values, after holding wild ones near the rest.
func tamed(feature int, sorted []float64) Piece {
	const tail, reach = 0.01, 2 // of the range without the tails
	p := Piece{Feature: feature, Low: -math.MaxFloat64, High: math.MaxFloat64}
	if low, high := quantile(sorted, tail), quantile(sorted, 1-tail); high > low {
		p.Low, p.High = low-reach*(high-low), high+reach*(high-low)
	}
	p.Stretch = 1 / stat.PopStdDev(list.Map(sorted, func(value float64) float64 { return min(max(value, p.Low), p.High) }), nil)
	return p
}

// A Direction is one along which a metric measures.
type Direction struct {
	Share   float64   // of the mean squared distance
	Weights []float64 // of each feature, standardised, with unit norm; nil unless the metric is mixed
	Feature int       // otherwise
}

// Directions lists those of a learned metric on some rows, the largest first.
func (m Metric) Directions(x linalg.Matrix) (directions []Direction) {
	z := m.apply(x.RowRange(0, min(x.Rows, quantileRows)))
	total := 0.0
	for j := range z.Cols {
		d := Direction{Share: stat.PopVariance(z.Column(j), nil), Feature: m.Pieces[j].Feature}
		total += d.Share
		switch {
		case m.Mix.Rows > 0:
			d.Weights = m.loadings(j, x.Cols)
		case j > 0 && list.Last(directions).Feature == d.Feature:
			directions[len(directions)-1].Share += d.Share
			continue
		}
		directions = append(directions, d)
	}
	for i := range directions {
		directions[i].Share /= total
	}
	slices.SortStableFunc(directions, func(a, b Direction) int { return cmp.Compare(b.Share, a.Share) })
	return directions
}

// loadings has its largest one positive. Of equal ones, as two levels have, the first counts, however they round.
func (m Metric) loadings(direction, features int) []float64 {
	weights, own := make([]float64, features), m.Mix.Row(direction)
	nearlyLargest := (1 - 1e-4) * floats.Norm(own, math.Inf(1))
	largest := own[slices.IndexFunc(own, func(weight float64) bool { return math.Abs(weight) >= nearlyLargest })]
	for j, p := range m.Pieces {
		weights[p.Feature] = own[j] / math.Copysign(linalg.Norm(own), largest)
	}
	return weights
}
