package dataset

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/internal/list"
)

// levelMeans stand in for a column of many levels: each level's mean target, shrunk towards that of all rows by as
// much as its few rows call for.
type levelMeans struct {
	codes, targets []float64 // of each row
	levels         int
	mean           float64
	priorRows      float64 // the variance within levels over that between them
}

func newLevelMeans(codes, targets []float64, levels int) levelMeans {
	const leastShareBetween = 1e-3
	l := levelMeans{codes: codes, targets: targets, levels: levels, mean: stat.Mean(targets, nil)}
	means, counts := l.fit(func(int) bool { return true })
	within, freedom := 0.0, 0.0
	for i, code := range codes {
		if !math.IsNaN(code) {
			within += (targets[i] - means[int(code)]) * (targets[i] - means[int(code)])
			freedom += 1 - 1/counts[int(code)]
		}
	}
	within /= max(freedom, 1)
	if total := stat.PopVariance(targets, nil); total > 0 {
		l.priorRows = within / max(total-within, leastShareBetween*total)
	}
	return l
}

// fit returns the means that some rows give, and how many of them each level has.
func (l levelMeans) fit(isUsed func(row int) bool) (means, counts []float64) {
	means, counts = make([]float64, l.levels), make([]float64, l.levels)
	for i, code := range l.codes {
		if !math.IsNaN(code) && isUsed(i) {
			means[int(code)] += l.targets[i] - l.mean
			counts[int(code)]++
		}
	}
	for level, sum := range means {
		means[level] = l.mean + sum/max(1, counts[level]+l.priorRows)
	}
	return means, counts
}

func (l levelMeans) ofAllRows() []float64 {
	means, _ := l.fit(func(int) bool { return true })
	return means
}

// outOfFold gives each row the mean that nine tenths of the rows have, itself not among them. Leaving out the row
// alone would give its target away: the higher that is, the lower the mean of the rest.
func (l levelMeans) outOfFold() []float64 {
	const folds = 10
	values := list.NaNs(len(l.codes))
	for fold := range folds {
		means, _ := l.fit(func(row int) bool { return row%folds != fold })
		for row := fold; row < len(values); row += folds {
			if !math.IsNaN(l.codes[row]) {
				values[row] = means[int(l.codes[row])]
			}
		}
	}
	return values
}
