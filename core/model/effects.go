package model

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/table"
	"kernelscope/core/work"
)

// EffectQuantiles are the places in a column's range at which its effect is given.
var EffectQuantiles = []float64{0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95}

// An Effect is how the prediction moves when one column is changed alone, on a few rows.
type Effect struct {
	Column *table.Column
	Size   float64   // the root mean square of each row's moves about their mean
	Means  []float64 // the mean prediction at each of EffectQuantiles; nil for categories
	Values []float64 // of the column there
}

const variedRows, mostVariedColumns = 12, 30

// variations are queries that take, for each column and each of some rows, several values in that column.
type variations struct {
	queries linalg.Matrix
	columns []Effect
}

// vary returns none where the coordinates are not the columns, or where there are several outputs.
func (p Problem) vary(s Split) (v variations) {
	features := p.Selection.Features
	columns := p.Selection.Columns()
	if p.IsNumbered || p.Preparation.Components > 0 || s.Y.Rows > 1 || len(columns) > mostVariedColumns || s.X.Rows < variedRows {
		return v
	}
	donorRows := list.Count(min(s.X.Rows, 1000))
	var queries [][]float64
	for _, c := range columns {
		own := list.Filter(list.Count(len(features)), func(j int) bool { return features[j].Column == c })
		donors, effect := slices.Clone(donorRows), Effect{Column: c}
		if c.Levels == nil {
			if donors = list.Filter(donors, func(i int) bool { return !math.IsNaN(c.At(s.Rows[i])) }); donors == nil {
				continue
			}
			slices.SortFunc(donors, func(a, b int) int { return cmp.Compare(s.X.At(a, own[0]), s.X.At(b, own[0])) })
		}
		donors = list.Map(EffectQuantiles, func(q float64) int { return donors[int(q*float64(len(donors)))] })
		if c.Levels == nil {
			effect.Values = list.Map(list.Pick(s.Rows, donors), c.At)
		}
		for row := range variedRows {
			for _, donor := range donors {
				query := slices.Clone(s.X.Row(row))
				for _, j := range own {
					query[j] = s.X.At(donor, j)
				}
				queries = append(queries, query)
			}
		}
		v.columns = append(v.columns, effect)
	}
	v.queries = linalg.FromRows(queries...)
	return v
}

// effects returns them from the predictions at the queries, the largest first.
func (v variations) effects(predictions linalg.Matrix) []Effect {
	if predictions.Cols == 0 {
		return nil
	}
	places := len(EffectQuantiles)
	for i := range v.columns {
		e, means := &v.columns[i], make([]float64, places)
		for moves := range slices.Chunk(predictions.Row(0)[i*variedRows*places:][:variedRows*places], places) {
			floats.AddScaled(means, 1./variedRows, moves)
			e.Size += stat.PopVariance(moves, nil) / variedRows
		}
		if e.Size = math.Sqrt(e.Size); e.Values != nil {
			e.Means = means
		}
	}
	slices.SortStableFunc(v.columns, func(a, b Effect) int { return cmp.Compare(b.Size, a.Size) })
	return v.columns
}

// Clock returns the feature that orders the rows in time, or nil: the first one of dates or, if the first numeric one
// rises from each row of the file to the next, that.
func (p Problem) Clock() *table.Column {
	const leastRows = 20
	s := p.Selection
	if p.IsNumbered || len(p.Rows) < leastRows {
		return nil
	}
	if at := slices.IndexFunc(s.Features, func(f dataset.Feature) bool { return f.Column.IsDate }); at >= 0 {
		return s.Features[at].Column
	}
	first := s.Features[0].Column
	for i := 1; i < len(s.Rows); i++ {
		if first.Levels != nil || !(first.At(s.Rows[i]) > first.At(s.Rows[i-1])) {
			return nil
		}
	}
	return first
}

// holdOutLast sets the latest fifth of the rows aside, if there is a clock. Otherwise the split is empty.
func (p Problem) holdOutLast(ctx context.Context, pool work.Pool) (Split, error) {
	clock := p.Clock()
	if clock == nil {
		return Split{}, nil
	}
	times := slices.Sorted(slices.Values(list.Known(list.Map(p.Rows, clock.At))))
	if len(times) < len(p.Rows)/2 {
		return Split{}, nil
	}
	start := times[len(times)-min(len(times)/heldOutShare, mostHeldOut)]
	earlier := list.Filter(p.Rows, func(row int) bool { return clock.At(row) < start })
	if len(earlier) < len(p.Rows)/2 {
		return Split{}, nil
	}
	return p.prepare(ctx, pool, earlier, p.Selection, list.Filter(p.Rows, func(row int) bool { return clock.At(row) >= start }))
}
