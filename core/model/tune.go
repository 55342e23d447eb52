package model

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/work"
)

// A Search says what to tune. What it does not tune stays as the settings have it.
type Search struct {
	Families []kernel.Radial // to choose from, at the length of the settings' own kernel
	Length   bool            // of a radial kernel, starting from its own
	Metrics  []MetricKind    // to choose from; none means Fixed
	Ridge    bool
	Cost     bool

	MayApproximate bool // where an exact fit cannot be had, it is to be local, or else
	Centres        bool // on centres, if those do better

	Progress func(fraction float64)
}

// ErrOverflow reports a kernel that is not finite on the data.
var ErrOverflow = errors.New("the kernel overflows on this data")

const (
	leastTunedRows, leastCostRows = 3, 20
	// A fit that must iterate cannot certify its answer below this ridge, in units of the kernel's trace on all rows.
	leastIteratedRidge = 1e-6
)

// The subsamples on which tuning runs in turn: the coarse grid; the choice among families; and the last descent, since
// the best length and ridge move with the number of rows.
const coarseRows, choiceRows, finalRows = 300, 500, 1300

// Tuned is what tuning settled.
type Tuned struct {
	Settings
	OverFixed float64 // a learned metric's leave-one-out error over the fixed one's, on rows that taught neither; or NaN
}

// Tune settles the settings from the training rows of a split alone.
func (p Problem) Tune(ctx context.Context, pool work.Pool, s Split, settings Settings, search Search) (Tuned, error) {
	t, err := p.newTuner(pool, s, settings, search)
	if err != nil {
		return Tuned{}, err
	}
	if search.Ridge {
		settings.Ridge = t.size
	}
	metrics, err := t.learnMetrics(ctx, p.families(s.X.Cols))
	if err != nil {
		return Tuned{}, err
	}
	winner, overFixed, err := t.chooseMetric(ctx, metrics, settings)
	if err != nil {
		return Tuned{}, err
	}
	tuned := Tuned{OverFixed: overFixed}
	if tuned.Settings, err = winner.refine(ctx); err != nil {
		return tuned, err
	}
	if search.Cost && s.X.Rows >= leastCostRows {
		tuned.Settings, err = p.tuneCost(ctx, pool, s, tuned.Settings, t.size)
	}
	return tuned, err
}

type tuner struct {
	Search
	pool       work.Pool
	sample     Sample  // in random order
	size       float64 // of the kernel
	leastRidge float64
	manyRows   bool    // the fit is approximate at any ridge
	cramped    float64 // and below this one, since the memory holds no factor
}

func (p Problem) newTuner(pool work.Pool, s Split, settings Settings, search Search) (tuner, error) {
	typical := s.X
	if !settings.Design.IsDense() { // whose diagonal is dear
		typical = s.X.RowRange(0, min(s.X.Rows, coarseRows))
	}
	size := stat.Mean(kernel.Diagonal(settings.Design.Apply(settings.Kernel, typical), typical), nil)
	if math.IsInf(size, 0) || math.IsNaN(size) {
		return tuner{}, ErrOverflow
	}
	_, isRadial := settings.Kernel.(kernel.Radial)
	search.Length = search.Length && isRadial
	t := tuner{Search: search, pool: pool, size: size}
	t.sample, _ = s.sample()
	switch least := leastIteratedRidge * size * float64(len(p.Rows)); {
	case !uses[Exact](settings) || len(p.Rows) <= FactoredRows(pool):
	case len(p.Rows) > MostFactoredRows && search.MayApproximate:
		t.manyRows = true
	case len(p.Rows) > MostFactoredRows:
		t.leastRidge = least
	case search.MayApproximate:
		t.cramped = least
	}
	if kernel.IsPrecomputed(settings.Kernel) { // whose rounding may have left negative eigenvalues
		t.leastRidge = max(t.leastRidge, 2*kernel.GivenRounding*size)
	}
	return t, nil
}

// canTune reports whether there is a length or a ridge to find, and rows to find it by.
func (t tuner) canTune() bool { return t.sample.X.Rows >= leastTunedRows && (t.Length || t.Ridge) }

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

// chooseFamily finds each family's length and ridge on a grid, and then by a descent on some rows.
func (t tuner) chooseFamily(ctx context.Context, start Settings, rows int) (Settings, error) {
	if !t.canTune() {
		return start, nil
	}
	starts := []Settings{start}
	if radial, is := start.Kernel.(kernel.Radial); is && t.Families != nil {
		starts = list.Map(t.Families, func(family kernel.Radial) Settings {
			start.Kernel = family.Rescaled(radial.Scale())
			return start
		})
	}
	trials := make([]trial, len(starts))
	for i := range starts {
		scanned, err := t.scan(ctx, starts[i])
		if err != nil {
			return start, err
		}
		if trials[i], err = t.descend(ctx, scanned, rows); err != nil {
			return start, err
		}
	}
	return best(trials).Settings, nil
}

// lookCloser tunes again on rows that are neighbours in the whole table, since a subsample hides what is finer than
// its own spacing. Neighbours all over the table then judge between the two. It reports whether the finer one won.
func (t tuner) lookCloser(ctx context.Context, settings Settings) (Settings, bool, error) {
	const closer, clearGain = 0.6, 0.8
	radial, isRadial := settings.Kernel.(kernel.Radial)
	if !isRadial || !t.Length || !settings.Design.IsDense() || t.sample.X.Rows < 2*coarseRows {
		return settings, false, nil
	}
	patch := t
	err := eachNearest(ctx, t.sample.X.RowRange(0, 1), t.sample.X, coarseRows, func(_ int, rows []int) { patch.sample = t.sample.pick(rows) })
	if err != nil || typicalSpacing(patch.sample.X) > closer*typicalSpacing(t.sample.Head(coarseRows).X) {
		return settings, false, err
	}
	fine := settings
	fine.Kernel = radial.Rescaled(medianDistance(patch.sample.X))
	if t.Ridge {
		fine.Ridge = t.size
	}
	if fine, err = patch.chooseFamily(ctx, fine, coarseRows); err != nil {
		return settings, false, err
	}
	losses, err := probe(ctx, t.pool, t.sample, []Settings{settings, fine}, neighbourCounts[:1], probes/2)
	if losses.Data[1] < clearGain*losses.Data[0] {
		return fine, true, err
	}
	return settings, false, err
}

func bestOf(candidates []Settings, losses []float64) trial {
	return best(list.Map(list.Count(len(candidates)), func(i int) trial { return trial{candidates[i], losses[i]} }))
}

// WithLengths gives each feature a length of its own. The kernel must be radial.
func (s Settings) WithLengths(lengths []float64) Settings {
	radial, _ := s.Kernel.(kernel.Radial)
	s.Kernel, s.Stretch = radial.Rescaled(1), list.Map(lengths, func(length float64) float64 { return 1 / length })
	return s
}
