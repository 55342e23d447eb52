package model

import (
	"kernelscope/core/dataset"
	"kernelscope/core/linalg"
)

// A Sample is distinct points with their targets. Copies of a point are merged, which changes no prediction, keeps
// them on one side of every split, and lets ridge 0 mean the limit of a vanishing ridge.
type Sample struct {
	X       linalg.Matrix
	Y       linalg.Matrix // a row for each output; the mean over a point's copies
	Counts  linalg.Vector
	Scatter linalg.Vector // for each output, the squares of the copies' deviations from their mean
}

// Merge returns the distinct points in the order in which they first appear, and each row's place among them.
func Merge(x, y linalg.Matrix) (s Sample, place []int) {
	first := dataset.Groups(x)
	var kept []int
	place = make([]int, len(first))
	for row, original := range first {
		if original == row {
			place[row] = len(kept)
			kept, s.Counts = append(kept, row), append(s.Counts, 0)
		}
		place[row] = place[original]
		s.Counts[place[row]]++
	}
	s.X, s.Y, s.Scatter = x, linalg.New(y.Rows, len(kept)), make([]float64, y.Rows)
	if len(kept) < x.Rows {
		s.X = x.Pick(kept)
	}
	for output := range y.Rows {
		means := s.Y.Row(output)
		for row, value := range y.Row(output) {
			means[place[row]] += value / s.Counts[place[row]]
		}
		for row, value := range y.Row(output) {
			s.Scatter[output] += (value - means[place[row]]) * (value - means[place[row]])
		}
	}
	return s, place
}

// Slice returns the points from one index up to another.
func (s Sample) Slice(from, to int) Sample {
	return Sample{s.X.RowRange(from, to), s.Y.ColRange(from, to).Clone(), s.Counts[from:to], make([]float64, s.Y.Rows)}
}

// Head returns the first n points.
func (s Sample) Head(n int) Sample { return s.Slice(0, min(n, s.X.Rows)) }

// loss sums the squared errors of predictions for the points, counting each as often as it occurs.
func (s Sample) loss(predictions linalg.Matrix) (sum float64) {
	for output := range predictions.Rows {
		for i, predicted := range predictions.Row(output) {
			miss := predicted - s.Y.At(output, i)
			sum += s.Counts[i] * miss * miss
		}
	}
	return sum
}
