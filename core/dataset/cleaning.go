package dataset

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/table"
)

// A Cleaning is what some rows say about each feature before it is scaled. It is empty for pixels.
type Cleaning struct {
	Fills       linalg.Vector   // what stands in for a gap, or for a level that is not known
	Lows, Highs linalg.Vector   // the range of a number
	LevelMeans  []linalg.Vector // for each LevelMean, in order, its value at each level
}

// fitCleaning also cleans the block of those rows. A row's own target has no part in the level means that it gets.
func fitCleaning(s *Selection, rows []int, b Block) (c Cleaning) {
	if b.Bytes != nil || b.Rows == 0 {
		return c
	}
	x := linalg.Shape(b.Floats, b.Rows, b.Cols)
	for j, f := range s.Features {
		column := x.Column(j)
		if f.Kind == LevelMean {
			targets := list.Map(rows, func(row int) float64 { return f.targetOf(s.Target.At(row)) })
			means := newLevelMeans(column, targets, len(f.Column.Levels))
			c.LevelMeans, column = append(c.LevelMeans, means.ofAllRows()), means.outOfFold()
		}
		fill, low, high := describe(column)
		c.Fills, c.Lows, c.Highs = append(c.Fills, fill), append(c.Lows, low), append(c.Highs, high)
		for i, value := range column {
			x.Set(i, j, orElse(value, fill))
		}
	}
	return c
}

func (f Feature) targetOf(value float64) float64 {
	if f.Level == ofNumber {
		return value
	}
	return oneIf(value == f.Level)
}

// describe returns the range of some values, and their middle: the median if they have gaps, and otherwise the mean,
// which needs no sorting.
func describe(values []float64) (middle, low, high float64) {
	if !floats.HasNaN(values) {
		low, high = floats.Min(values), floats.Max(values)
		return min(max(orElse(stat.Mean(values, nil), 0), low), high), low, high
	}
	known := list.Known(values)
	if known == nil {
		return 0, 0, 0
	}
	slices.Sort(known)
	return known[(len(known)-1)/2], known[0], list.Last(known)
}

func orElse(value, fill float64) float64 {
	if math.IsNaN(value) {
		return fill
	}
	return value
}

// apply cleans the block of other rows.
func (c Cleaning) apply(features []Feature, b Block) {
	if c.Fills == nil || b.Bytes != nil {
		return
	}
	for row := range slices.Chunk(b.Floats, b.Cols) {
		means := c.LevelMeans
		for j, value := range row {
			if features[j].Kind == LevelMean {
				if !math.IsNaN(value) {
					value = means[0][int(value)]
				}
				means = means[1:]
			}
			row[j] = orElse(value, c.Fills[j])
		}
	}
}

// Outside returns a column in which a row lies far from the fitted ones, or nil: past either end of their range by
// more than a quarter of it.
func (c Cleaning) Outside(s *Selection, row int) *table.Column {
	for j, low := range c.Lows {
		f, margin := s.Features[j], (c.Highs[j]-low)/4
		if f.Kind == Number && margin > 0 && (f.At(row) < low-margin || f.At(row) > c.Highs[j]+margin) {
			return f.Column
		}
	}
	return nil
}
