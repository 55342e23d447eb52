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
	first := firstCopies(x)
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

// Head returns the first n points.
func (s Sample) Head(n int) Sample {
	n = min(n, s.X.Rows)
	return Sample{s.X.RowRange(0, n), s.Y.ColRange(0, n).Clone(), s.Counts[:n], make([]float64, s.Y.Rows)}
}

// firstCopies gives, for each row, the first row that is equal to it.
func firstCopies(x linalg.Matrix) []int {
	return dataset.Block{Rows: x.Rows, Cols: x.Cols, Floats: x.Data}.Groups()
}
