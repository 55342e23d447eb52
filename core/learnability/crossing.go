package learnability

import (
	"math"
	"slices"

	"kernelscope/core/internal/list"
)

const (
	// Between sizes no further apart than this factor, a crossing is interpolated. The usual sizes are that close.
	widestBracket = 1.65
	// sizesPerRound is how many small sizes a search measures at once inside one bracket.
	sizesPerRound = 32
)

// A reading is a curve's value at one size, with the ratio of learnability to the paper's bound there, if that is kept.
type reading struct {
	size         int
	value, ratio float64
}

// readingsOf pairs a curve with its sizes. ratios may be nil.
func readingsOf(sizes []int, curve, ratios []float64) []reading {
	if ratios == nil {
		ratios = list.NaNs(len(sizes))
	}
	return list.Map(list.Count(len(sizes)), func(at int) reading { return reading{sizes[at], curve[at], ratios[at]} })
}

// A Crossing brackets the first size at which a curve reaches a level.
type Crossing struct {
	level        float64
	below, above reading // a size of 0 stands for no such reading
}

func newCrossing(level float64, readings []reading) Crossing {
	c := Crossing{level: level}
	c.narrow(readings)
	return c
}

// narrow takes in those of the ascending readings that lie inside the bracket.
func (c *Crossing) narrow(readings []reading) {
	for _, r := range readings {
		switch {
		case r.size <= c.below.size || c.isReached() && r.size >= c.above.size:
		case r.value >= c.level:
			c.above = r
		case r.value < c.level:
			c.below = r
		}
	}
}

// Bracket returns the last size below the level and the first that reaches it. Either is 0 if there is none.
func (c Crossing) Bracket() (below, above int) { return c.below.size, c.above.size }

func (c Crossing) isReached() bool  { return c.above.size > 0 }
func (c Crossing) isAdjacent() bool { return c.above.size == c.below.size+1 }

// along returns how far through the bracket the level is reached, or NaN if the bracket is too wide to tell.
func (c Crossing) along() float64 {
	if !c.isReached() || float64(c.above.size) > widestBracket*float64(c.below.size) {
		return math.NaN()
	}
	return (c.level - c.below.value) / (c.above.value - c.below.value)
}

// Size returns where the level is reached, interpolated in the logarithm of the size, or NaN if that is not known.
func (c Crossing) Size() float64 {
	below, above := float64(c.below.size), float64(c.above.size)
	if c.isAdjacent() {
		return above
	}
	return below * math.Pow(above/below, c.along())
}

// Ratio returns that of learnability to the paper's bound at Size.
func (c Crossing) Ratio() float64 {
	if c.isAdjacent() {
		return c.above.ratio
	}
	return c.below.ratio + c.along()*(c.above.ratio-c.below.ratio)
}

// wanted returns the sizes to measure next. Those up to cheap share one small factor, so there the bracket is closed.
// Each larger one is a solve of its own, so there it is only made narrow enough to interpolate.
func (c Crossing) wanted(cheap int) []int {
	below, above := c.Bracket()
	var sizes []int
	switch top := min(above-1, cheap); {
	case top > below:
		sizes = list.LogSpaced(below+1, top, sizesPerRound)
	case c.isReached() && math.IsNaN(c.Size()):
		steps := math.Ceil(math.Log(float64(above)/float64(below)) / math.Log(widestBracket))
		sizes = list.LogSpaced(below, above, int(steps)+1)
	}
	return list.Filter(sizes, func(size int) bool { return below < size && size < above })
}

// search narrows the crossings by measuring further sizes, which all of them share. measure returns the readings for
// each crossing. The search ends early if the solver refuses all that is asked.
func search(crossings []*Crossing, cheap int, measure func(sizes []int) ([][]reading, error)) error {
	for {
		var sizes []int
		for _, c := range crossings {
			sizes = append(sizes, c.wanted(max(1, cheap))...)
		}
		if sizes == nil {
			return nil
		}
		slices.Sort(sizes)
		readings, err := measure(slices.Compact(sizes))
		if err != nil {
			return err
		}
		narrowed := false
		for i, c := range crossings {
			below, above := c.Bracket()
			c.narrow(readings[i])
			narrowed = narrowed || c.below.size != below || c.above.size != above
		}
		if !narrowed {
			return nil
		}
	}
}
