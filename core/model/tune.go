package model

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

// A Search says what to tune. What it does not tune stays as the settings have it.
type Search struct {
	Families []kernel.Radial // to choose from, at the length of the settings' own kernel
	Length   bool            // of a radial kernel, starting from its own
	Lengths  bool            // one for each feature, where that helps
	Ridge    bool
	Cost     bool
	ManyRows bool // the fit is to be local, or else
	Centres  bool // on centres, if those do better
	Progress func(fraction float64)
}

// ErrOverflow reports a kernel that is not finite on the data.
var ErrOverflow = errors.New("the kernel overflows on this data")

const (
	leastTunedRows, leastCostRows = 3, 20
	// A length for each feature is tried for no more features than this, and with at least this many rows for each.
	mostStretched, rowsPerStretch = 64, 8
	// A fit that must iterate cannot certify its answer below this ridge, in units of the kernel's trace on all rows.
	leastIteratedRidge = 1e-6
)

// The subsamples on which tuning runs in turn: the coarse grid; a length for each feature; the choice among families;
// and the last descent, since the best length and ridge move with the number of rows.
const coarseRows, stretchRows, choiceRows, finalRows = 300, 500, 800, 1600

// Tune settles the settings from the training rows of a split alone.
func (p Problem) Tune(ctx context.Context, pool work.Pool, s Split, settings Settings, search Search) (Settings, error) {
	typical := s.X
	if !settings.Design.IsDense() { // whose diagonal is dear
		typical = s.X.RowRange(0, min(s.X.Rows, coarseRows))
	}
	size := stat.Mean(kernel.Diagonal(settings.Design.Apply(settings.Kernel, typical), typical), nil)
	if math.IsInf(size, 0) || math.IsNaN(size) {
		return settings, ErrOverflow
	}
	_, isRadial := settings.Kernel.(kernel.Radial)
	search.Length = search.Length && isRadial
	t := tuner{Search: search, pool: pool, size: size}
	t.sample, _ = Merge(s.X, s.Y)
	if search.Ridge {
		settings.Ridge = size
	}
	if len(p.Rows) > MostFactoredRows && !search.ManyRows && settings.isExact() {
		t.leastRidge = leastIteratedRidge * size * float64(len(p.Rows))
	}
	if kernel.IsPrecomputed(settings.Kernel) { // whose rounding may have left negative eigenvalues
		t.leastRidge = max(t.leastRidge, 2*kernel.GivenRounding*size)
	}
	var err error
	if t.sample.X.Rows >= leastTunedRows && (t.Length || t.Ridge) {
		settings, err = t.choose(ctx, settings)
	}
	if err == nil && search.ManyRows {
		settings, err = t.tuneForManyRows(ctx, settings)
	}
	if err != nil {
		return settings, err
	}
	if search.Lengths {
		settings = settings.rounded()
	}
	if !search.Cost || s.X.Rows < leastCostRows {
		return settings, nil
	}
	return p.tuneCost(ctx, pool, s, settings, size)
}

type tuner struct {
	Search
	pool       work.Pool
	sample     Sample  // in random order
	size       float64 // of the kernel
	leastRidge float64
}

// A trial is some settings with their leave-one-out error on a subsample.
type trial struct {
	Settings
	loss float64
}

func best(trials []trial) trial {
	winner := trials[0]
	for _, t := range trials {
		if t.loss < realGain*winner.loss {
			winner = t
		}
	}
	return winner
}

func (t tuner) choose(ctx context.Context, start Settings) (Settings, error) {
	starts := []Settings{start}
	if radial, is := start.Kernel.(kernel.Radial); is && t.Families != nil {
		starts = list.Map(t.Families, func(family kernel.Radial) Settings {
			start.Kernel = family.Rescaled(radial.Scale())
			return start
		})
	}
	var err error
	for i := range starts {
		t.Progress(0.2 * float64(i) / float64(len(starts)))
		if starts[i], err = t.scan(ctx, starts[i]); err != nil {
			return start, err
		}
	}
	if starts, err = t.stretchWhereItHelps(ctx, starts); err != nil {
		return start, err
	}
	trials := make([]trial, len(starts))
	for i := range starts {
		t.Progress(0.5 + 0.25*float64(i)/float64(len(starts)))
		if trials[i], err = t.descend(ctx, starts[i], choiceRows); err != nil {
			return start, err
		}
	}
	winner := best(trials)
	if t.sample.X.Rows > choiceRows && !t.ManyRows {
		t.Progress(0.75)
		winner, err = t.descend(ctx, winner.Settings, finalRows)
	}
	return winner.Settings, err
}

// stretchWhereItHelps replaces each start with one that has a length for each feature, if that does better by more than
// its further settings would by chance.
func (t tuner) stretchWhereItHelps(ctx context.Context, starts []Settings) ([]Settings, error) {
	features, head := t.sample.X.Cols, t.sample.Head(stretchRows)
	if !t.Lengths || !t.Length || features < 2 || features > mostStretched || head.X.Rows < rowsPerStretch*min(features, stretchRows/rowsPerStretch) {
		return starts, nil
	}
	t.Progress(0.2)
	stretched := make([]Settings, len(starts))
	err := lengthsTask.Each(ctx, t.pool, len(starts), func(i int) job { return job{Sample: head, Settings: starts[i]} }, func(i int, s Settings) {
		if stretched[i] = s; !t.Ridge {
			stretched[i].Ridge = starts[i].Ridge
		}
	})
	if err != nil {
		return nil, err
	}
	losses, err := t.losses(ctx, slices.Concat(starts, stretched), choiceRows)
	if err != nil {
		return nil, err
	}
	byChance := math.Exp(-2 * float64(features) / float64(min(t.sample.X.Rows, choiceRows)))
	for i := range starts {
		if losses[len(starts)+i] < byChance*losses[i] {
			starts[i] = stretched[i]
		}
	}
	return starts, nil
}

func bestOf(candidates []Settings, losses []float64) trial {
	return best(list.Map(list.Count(len(candidates)), func(i int) trial { return trial{candidates[i], losses[i]} }))
}

// Lengths returns one for each feature, or nil if they share the kernel's.
func (s Settings) Lengths() []float64 {
	radial, isRadial := s.Kernel.(kernel.Radial)
	if !isRadial || s.Stretch == nil {
		return nil
	}
	return list.Map(s.Stretch, func(factor float64) float64 { return linalg.Significant(radial.Scale()/factor, 12) })
}

// WithLengths is the inverse of Lengths. The kernel must be radial.
func (s Settings) WithLengths(lengths []float64) Settings {
	radial, _ := s.Kernel.(kernel.Radial)
	s.Kernel, s.Stretch = radial.Rescaled(1), list.Map(lengths, func(length float64) float64 { return 1 / length })
	return s
}

// rounded returns the settings as a link writes them, so that it gives the same fit.
func (s Settings) rounded() Settings {
	if s.Stretch == nil {
		return s
	}
	return s.WithLengths(list.Map(s.Lengths(), func(length float64) float64 { return linalg.Significant(length, 3) }))
}
