package learnability

import (
	"math"
	"testing"

	"kernelscope/core/internal/list"
	"kernelscope/core/solve"
)

// searchLine searches the curve size/root for the level 1, and returns the large sizes that it asked for.
func searchLine(t *testing.T, sizes []int, root float64) (c Crossing, large []int) {
	t.Helper()
	read := func(sizes []int) []reading {
		return readingsOf(sizes, list.Map(sizes, func(size int) float64 { return float64(size) / root }), nil)
	}
	c = newCrossing(1, read(sizes))
	err := search([]*Crossing{&c}, solve.SmallSize, func(further []int) ([][]reading, error) {
		large = append(large, list.Filter(further, func(size int) bool { return size > solve.SmallSize })...)
		return [][]reading{read(further)}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return c, large
}

func TestASearchFindsTheRootAndSparesLargeSolves(t *testing.T) {
	for _, root := range []float64{1, 2, 77, 511, 512, 513, 700, 7400, 99999} {
		tolerance := 0.0
		if root > solve.SmallSize {
			tolerance = 0.035 * root // of interpolating a straight line in log P
		}
		if c, _ := searchLine(t, []int{100000}, root); !(math.Abs(c.Size()-root) <= tolerance) {
			t.Errorf("the root %g is found at %g", root, c.Size())
		}
		if _, large := searchLine(t, list.LogSpaced(1, 100000, 25), root); large != nil {
			t.Errorf("the usual sizes take further solves at %v", large)
		}
	}
}

func TestASearchThatIsRefusedLeavesOnlyItsBracket(t *testing.T) {
	c := newCrossing(0.5, readingsOf([]int{10, 100}, []float64{0.1, 0.9}, nil))
	err := search([]*Crossing{&c}, solve.SmallSize, func(sizes []int) ([][]reading, error) {
		return [][]reading{readingsOf(sizes, list.NaNs(len(sizes)), nil)}, nil
	})
	if below, above := c.Bracket(); err != nil || below != 10 || above != 100 || !math.IsNaN(c.Size()) {
		t.Errorf("%g, between %d and %d: %v", c.Size(), below, above, err)
	}
}
