package model

import (
	"gonum.org/v1/gonum/floats"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// A Sample is distinct points with their targets. Rows with equal features are merged, which changes no prediction and
// lets ridge 0 mean the limit of a vanishing ridge.
type Sample struct {
	X       linalg.Matrix
	Y       linalg.Matrix // a row for each output; the mean over a point's rows
	Counts  linalg.Vector
	Scatter linalg.Matrix // like Y: the squares of the rows' deviations from that mean
	// Rows that agree in their target too do so by chance. Otherwise they are copies of one observation.
	ByChance bool
}

// isReplicated reports whether a point's rows are several observations, whose scatter is noise.
func (s Sample) isReplicated(point int) bool {
	return s.Counts[point] > 1 && (s.ByChance || floats.Sum(s.Scatter.Column(point)) > 0)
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
	s.X, s.Y, s.Scatter = x, linalg.New(y.Rows, len(kept)), linalg.New(y.Rows, len(kept))
	if len(kept) < x.Rows {
		s.X = x.Pick(kept)
	}
	for output := range y.Rows {
		means, scatter, seen := s.Y.Row(output), s.Scatter.Row(output), make([]float64, len(kept))
		for row, value := range y.Row(output) { // Welford's update, under which equal values have no scatter at all
			at := place[row]
			seen[at]++
			before := value - means[at]
			means[at] += before / seen[at]
			scatter[at] += before * (value - means[at])
		}
	}
	return s, place
}

// Slice returns the points from one index up to another.
func (s Sample) Slice(from, to int) Sample {
	return Sample{s.X.RowRange(from, to), s.Y.ColRange(from, to).Clone(), s.Counts[from:to], s.Scatter.ColRange(from, to).Clone(), s.ByChance}
}

// pick returns some points, in the order given.
func (s Sample) pick(points []int) Sample {
	return Sample{s.X.Pick(points), s.Y.PickCols(points), list.Pick(s.Counts, points), s.Scatter.PickCols(points), s.ByChance}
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
