package table

import (
	"context"
	"math"
	"slices"

	"kernelscope/core/internal/lazy"
	"kernelscope/core/internal/list"
)

// missingText is what stands for a missing value in any column, and missingNumber what does so among numbers.
var (
	missingText   = lazy.Regexp(`^(|NA|[Nn]/[Aa]|\?|NaN|nan|NaT|NULL|null|<NA>|#(N/A|NV|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!))$`)
	missingNumber = lazy.Regexp(`(?i)^(na|n\.a\.?|[-+]?nan|none|null|nil|missing|[-–—.]+|[-+−]?(inf|infinity|∞))$`)
)

func isMissing(cell string) bool {
	return len(cell) < 12 && (missingText().MatchString(cell) || missingNumber().MatchString(cell))
}

// nines are what instruments and surveys write for "no value".
var nines = []float64{-9, 99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 99999, 999999, 9999999}

func isNines(value float64) bool {
	return slices.Contains(nines, value) || value < -9 && slices.Contains(nines, -value)
}

// markMissing empties the numbers that are said to be missing. If none are, it doubts a run of nines that lies far
// from the rest of its column.
func (r *reader) markMissing(ctx context.Context) error {
	if r.floats == nil {
		return nil
	}
	if r.options.Missing == nil {
		r.doubtNines(ctx)
		return ctx.Err()
	}
	for j := range r.Columns {
		c := &r.Columns[j]
		named := list.Known(list.Map(r.options.Missing, func(text string) float64 { return spell(text).either() }))
		for row := 0; row < r.Rows && c.Kind() == Numbers; row++ {
			if slices.Contains(named, c.At(row)) {
				c.floats[row*c.stride] = math.NaN()
			}
		}
	}
	return nil
}

func (r *reader) doubtNines(ctx context.Context) {
	const far, mostLocated = 5, 8 // times the range of the rest; finding a line takes a pass
	located := 0
	for j, summary := range r.Summarise(r.All()) {
		c := &r.Columns[j]
		c.summary = &summary
		for _, suspect := range list.Filter([]float64{summary.High, summary.Low}, isNines) {
			values := list.Map(list.Count(r.Rows), c.At)
			rest := list.Filter(list.Known(values), func(value float64) bool { return value != suspect })
			if c.Kind() != Numbers || len(rest) < len(nines) || located == mostLocated {
				continue
			}
			low, high := slices.Min(rest), slices.Max(rest)
			if high > low && max(low-suspect, suspect-high) > far*(high-low) {
				located++
				c.Problem = doubtf("line %d, column %s: %s lies far from the other values, and may stand for a missing one",
					r.lineOf(ctx, slices.Index(values, suspect)), c.Name, formatNumber(suspect))
				r.options.offer(c.Problem, MissingOption, formatNumber(suspect), "take it for missing")
				r.options.offer(c.Problem, MissingOption, NoneMissing, "keep it")
			}
		}
	}
}
