package model

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

// A local fit answers each query by exact regression on the rows nearest to it. Its cost grows with the rows only
// through the search, and it works at any ridge.

// A neighbour is a row with its squared distance from a query.
type neighbour struct {
	row    int
	square float64
}

func nearestFirst(a, b neighbour) int {
	return cmp.Or(cmp.Compare(a.square, b.square), cmp.Compare(a.row, b.row))
}

// closest appends to kept the k least of the squared distances, in order.
func closest(kept []neighbour, squares []float64, k int) []neighbour {
	limit := math.Inf(1)
	for row, square := range squares {
		if square >= limit {
			continue
		}
		// Distances that differ by rounding count as equal, so that every host takes the same rows.
		kept = append(kept, neighbour{row, float64(float32(square))})
		if len(kept) == 2*k {
			slices.SortFunc(kept, nearestFirst)
			kept, limit = kept[:k], kept[k-1].square
		}
	}
	slices.SortFunc(kept, nearestFirst)
	return kept[:min(k, len(kept))]
}

// eachNearest visits each query with the k points that are nearest to it, in order.
func eachNearest(ctx context.Context, queries, points linalg.Matrix, k int, visit func(query int, rows []int)) error {
	var kept []neighbour
	squaredDistance := kernel.Metric(func([]float64) {})
	return operator.Cross(ctx, squaredDistance, queries, points, func(first int, squares linalg.Matrix) error {
		for i := range squares.Rows {
			kept = closest(kept[:0], squares.Row(i), k)
			visit(first+i, list.Map(kept, func(n neighbour) int { return n.row }))
		}
		return nil
	})
}

// A neighbourhood is the rows nearest to one query, which comes after them in the lower triangle of squared distances.
type neighbourhood struct {
	squares, y linalg.Matrix
	counts     []float64
}

// neighbourhoods visits that of each query. With skipNearest a query is a row itself, and is left out of its own.
func (s Sample) neighbourhoods(ctx context.Context, queries linalg.Matrix, k int, skipNearest bool, visit func(query int, n neighbourhood)) error {
	skipped := 0
	if skipNearest {
		skipped = 1
	}
	return eachNearest(ctx, queries, s.X, k+skipped, func(query int, rows []int) {
		rows = rows[skipped:]
		points := linalg.New(len(rows)+1, s.X.Cols)
		for at, row := range rows {
			copy(points.Row(at), s.X.Row(row))
			linalg.AddScaled(-1, queries.Row(query), points.Row(at))
		}
		visit(query, neighbourhood{kernel.NewDistances(points).Among(), s.Y.PickCols(rows), list.Pick(s.Counts, rows)})
	})
}

// A localFit is what a neighbourhood says about its query.
type localFit struct {
	means           []float64
	variance, noise float64 // of the first output
}

// fit regresses on the nearest rows, with an intercept, for each of the ascending sizes. One factor serves them all.
// The amplitude is that of the neighbourhood, so intervals follow a noise that differs from place to place.
func (n neighbourhood) fit(k kernel.Radial, ridge float64, sizes []int) []localFit {
	outputs, query := n.y.Rows, n.squares.Rows-1
	top := min(list.Last(sizes), query)
	a := linalg.New(top, top)
	for i := range top {
		row := a.Row(i)[:i+1]
		copy(row, n.squares.Row(i))
		k.FromSquares(row)
		row[i] += ridge / n.counts[i]
	}
	top = linalg.Cholesky(a, max(ridge/2/floats.Max(n.counts), 64*linalg.Epsilon)) // rows past a singular one add nothing

	sides := linalg.New(outputs+2, top)
	ones, cross := sides.Row(outputs), sides.Row(outputs+1)
	for output := range outputs { // less the nearest target, which keeps the digits of one that is far from 0
		copy(sides.Row(output), n.y.Row(output))
		floats.AddConst(-n.y.At(output, 0), sides.Row(output))
	}
	floats.AddConst(1, ones)
	copy(cross, n.squares.Row(query))
	k.FromSquares(cross)
	linalg.SolveLower(a.View(0, 0, top, top), sides)

	return list.Map(sizes, func(size int) (f localFit) {
		size = min(size, top)
		total, unmatched := linalg.Dot(ones[:size], ones), 1-linalg.Dot(ones[:size], cross)
		for output := range outputs {
			y := sides.Row(output)[:size]
			intercept := linalg.Dot(y, ones) / total
			f.means = append(f.means, n.y.At(output, 0)+linalg.Dot(y, cross)+intercept*unmatched)
			if output == 0 {
				amplitude := max(0, linalg.Dot(y, y)-intercept*intercept*total) / float64(max(1, size-1))
				f.variance = amplitude * (max(0, 1-linalg.Dot(cross[:size], cross)) + unmatched*unmatched/total)
				f.noise = amplitude * ridge
			}
		}
		return f
	})
}

func (Local) fit(context.Context, work.Pool, *Model, solve.Method, func(float64)) error { return nil }

func (Local) takesAllWorkers(work.Pool, Sample) bool { return true }

func (l Local) predict(ctx context.Context, m *Model, x linalg.Matrix, _ bool) (Prediction, error) {
	radial, _ := m.Kernel.(kernel.Radial) // only those are fitted locally
	p := Prediction{Means: linalg.New(m.Y.Rows, x.Rows)}
	err := m.neighbourhoods(ctx, x, l.Neighbours, false, func(query int, n neighbourhood) {
		f := n.fit(radial, m.Ridge, []int{l.Neighbours})[0]
		for output, mean := range f.means {
			p.Means.Set(output, query, mean)
		}
		if m.Y.Rows == 1 {
			p.Variances, p.Noises = append(p.Variances, f.variance), append(p.Noises, f.noise)
		}
	})
	return p, err
}

func (Local) predictOn(ctx context.Context, pool work.Pool, m *Model, x linalg.Matrix, progress func(float64)) (Prediction, error) {
	const leastShare, sharesEach = 256, 4 // queries; for each worker
	height := max(leastShare, 1+x.Rows/(sharesEach*pool.Workers()))
	parts, done := make([]Prediction, (x.Rows+height-1)/height), 0.0
	err := predictTask.Each(ctx, pool, len(parts), func(i int) predictJob {
		return predictJob{m, x.RowRange(i*height, min(x.Rows, (i+1)*height))}
	}, func(i int, part Prediction) {
		parts[i] = part
		done++
		progress(done / float64(len(parts)))
	})
	whole := Prediction{Means: linalg.New(m.Y.Rows, x.Rows)}
	for i := 0; i < len(parts) && err == nil; i++ {
		whole.Means.ColRange(i*height, i*height+parts[i].Means.Cols).CopyFrom(parts[i].Means)
		whole.Variances, whole.Noises = append(whole.Variances, parts[i].Variances...), append(whole.Noises, parts[i].Noises...)
	}
	return whole, err
}
