package paper

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/chart"
	"kernelscope/core/dataset"
	"kernelscope/core/formula"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/learnability"
	"kernelscope/core/linalg"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
	"kernelscope/core/symmetry"
	"kernelscope/core/table"
)

// A dataSpectrum is that of a kernel's matrix on some rows.
type dataSpectrum struct {
	modes   []linalg.Mode
	samples int
	title   string
	target  string // empty if there is none
}

// diagonalise takes a nil target if there is none.
func diagonalise(r *study.Run, k kernel.Kernel, x linalg.Matrix, y []float64) (modes []linalg.Mode, err error) {
	type key struct {
		kernel kernel.Kernel
		x      linalg.Matrix
		y      []float64
	}
	kept := 6
	if input.IsPrecomputed.Holds(r) { // each key holds its matrix
		kept = 1
	}
	return study.Cached(r, kept, key{k, x, y}, func(k key) ([]linalg.Mode, error) {
		r.Stage("Diagonalising the data’s kernel matrix")
		return learnability.EmpiricalSpectrum(k.kernel, k.x, k.y)
	})
}

func overlayOnPoints(r *study.Run, setting input.Setting, points input.Points) (d dataSpectrum, corners bool, err error) {
	d = dataSpectrum{samples: min(overlaySamples.Of(r), points.Available()), title: points.Title}
	overlaySamples.Resolve(r, d.samples)
	n := float64(d.samples)
	if err := r.Expect(n * n * (4*n + kernel.ExtraFlops(setting.Kernel))); err != nil {
		return d, false, err
	}
	draw, err := points.Draw(setting.Space(), d.samples, 0)
	if err != nil {
		return d, false, points.BlameRow(r, err)
	}
	var y []float64
	switch s := points.Selection; {
	case s != nil && (s.Target != nil || !overlayTarget.HasValue(r)):
		d.target, y = columnValues(r, s, draw.Rows)
	case overlayTarget.HasValue(r):
		f, err := formula.Parse(overlayTarget.Of(r), points.Dim())
		if err != nil {
			return d, false, overlayTarget.Blame("‹target›: %s", err)
		}
		d.target, y = overlayTarget.Of(r), symmetry.Pointwise(f.At)(draw.X)
	}
	if square := linalg.Dot(y, y); math.IsNaN(square) || math.IsInf(square, 0) {
		return d, false, overlayTarget.Blame("%s", learnability.ErrNotFinite)
	}
	d.modes, err = diagonalise(r, setting.Kernel, draw.X, y)
	return d, symmetry.AreCorners(draw.X), err
}

// columnValues returns the target, or else the label, on some rows. It is nil if there is neither.
func columnValues(r *study.Run, s *dataset.Selection, rows []int) (name string, y []float64) {
	labelled := *s
	labelled.Target = cmp.Or(s.Target, s.Table.Find(table.Label))
	if labelled.Target == nil {
		return "", nil
	}
	y = list.Map(rows, labelled.Target.At)
	if slices.ContainsFunc(y, math.IsNaN) {
		return "", nil
	}
	if values := dataset.Distinct(labelled.Target, rows); labelled.HoldsClasses(values) {
		y = dataset.InTurn(y, values)
		if len(values) > 2 {
			r.Caveat("As a target, the %d classes are labelled +1 and −1 in turn: even against odd.", len(values))
		}
	}
	return labelled.Target.Name, y
}

// spectrumOfGram needs no measure, and a dataset only for its target.
func spectrumOfGram(ctx context.Context, r *study.Run) (*report.Result, error) {
	given, s, err := selectForGram(ctx, r)
	if err != nil {
		return nil, err
	}
	d := dataSpectrum{samples: min(overlaySamples.Of(r), len(s.Rows)), title: "Precomputed kernel"}
	overlaySamples.Resolve(r, d.samples)
	if d.samples < len(s.Rows) {
		r.Caveat("The spectrum is that of %s, drawn from the %s.", report.Rows.Count(d.samples), report.Whole(len(s.Rows)))
	}
	rows := input.Order(r).Of(s.Rows, "shuffle", 0)[:d.samples]
	x := linalg.Shape(list.Floats(rows), d.samples, 1)
	var y []float64
	d.target, y = columnValues(r, s, rows)
	if d.modes, err = diagonalise(r, kernel.Design{UnitTrace: input.UnitTrace.Of(r)}.Apply(given, x), x, y); err != nil {
		return nil, err
	}
	result := &report.Result{}
	d.add(result, nil)
	eigenvalues := d.eigenvalues()
	total := floats.Sum(eigenvalues)
	result.Set("trace", total)
	if total == 0 {
		result.Say("Every eigenvalue of this matrix is 0.")
		return result, nil
	}
	largest := report.Measured(eigenvalues[0], report.Plain)
	result.Say("On %s, the largest eigenvalue per sample is %s, which is %s of the trace.", report.Rows.Count(d.samples), largest, report.Percent(eigenvalues[0]/total))
	result.Headlines = []report.Headline{{Topic: "The largest eigenvalue per sample", Claim: largest}}
	result.Note("A given matrix has no known symmetry, so there is no bound beside it.")
	d.addTarget(result)
	return result, nil
}

func selectForGram(ctx context.Context, r *study.Run) (kernel.Precomputed, *dataset.Selection, error) {
	if !input.IsTable.Holds(r) {
		gram, err := input.LoadGram(ctx, r)
		return kernel.Precomputed{Gram: gram}, &dataset.Selection{Table: &table.Table{}, Rows: list.Count(gram.Rows)}, err
	}
	t, target, err := input.Supervised(ctx, r, 0)
	if err != nil {
		return kernel.Precomputed{}, nil, err
	}
	s, given, err := input.Select(ctx, r, t, input.Choice(r, target))
	return given, s, err
}

// eigenvalues returns those that stand above rounding.
func (d dataSpectrum) eigenvalues() []float64 {
	const rounding = 1e-13
	all := list.Map(d.modes, func(m linalg.Mode) float64 { return m.Eigenvalue })
	return list.Filter(all, func(value float64) bool { return value > rounding*max(0, all[0]) })
}

func ranksUpTo(n int) []float64 { return list.Floats(list.Count(n + 1)[1:]) }

// targetShares returns, for each of those, how much of the target lies in its mode and all before it.
func (d dataSpectrum) targetShares() []float64 {
	shares, sum := make([]float64, len(d.eigenvalues())), 0.0
	for i := range shares {
		sum += d.modes[i].Share
		shares[i] = min(sum, 1)
	}
	return shares
}

// add plots the data's eigenvalues by rank, over the staircase that symmetry gives to the descending eigenspaces.
func (d dataSpectrum) add(r *report.Result, descending []symmetry.Eigenspace) {
	eigenvalues := d.eigenvalues()
	ranks := ranksUpTo(len(eigenvalues))
	var edges, steps []float64
	start := 1.0
	for _, e := range descending {
		if start >= float64(d.samples) {
			break
		}
		end := start + math.Exp(e.LogDimension)
		edges, steps = append(edges, start, min(end, float64(d.samples))), append(steps, e.Eigenvalue(), e.Eigenvalue())
		start = end
	}
	figure := chart.Figure{Name: "empirical", Title: d.title, X: rankAxis, Y: chart.Axis{Label: "Eigenvalue", Log: true}, Joint: true}
	figure.Add("data", "measured on the kernel matrix, per sample", 1, chart.Dot, ranks, eigenvalues)
	addKnown(&figure, "symmetric", "exact, under the measure", 0, chart.Solid, edges, steps)
	r.Tables = append(r.Tables, report.NewTable("empirical", report.Numbers("rank", ranks), report.Numbers("eigenvalue", eigenvalues), report.Numbers("target_share", d.targetShares())))
	r.Figures = slices.Insert(r.Figures, 0, figure)
}

var rankAxis = chart.Axis{Label: "Rank", Log: true}

// addTarget says and draws how much of the target lies in the leading modes, which regression learns first.
func (d dataSpectrum) addTarget(r *report.Result) {
	const half = 0.5
	shares := d.targetShares()
	if list.Known(shares) == nil {
		return
	}
	modes := report.Unit{One: "mode", Many: "modes"}
	if at := slices.IndexFunc(shares, func(share float64) bool { return share >= half }); at >= 0 {
		r.Set("modes_for_half", float64(at+1))
		r.Add("Half of the variance of %s takes the leading %s of %s.", d.target, modes.Count(at+1), report.Whole(d.samples))
	} else {
		r.Add("The modes whose eigenvalue is above 0 hold only %s of the variance of %s.", report.Percent(list.Last(shares)), d.target)
	}
	figure := chart.Figure{Name: "target", Title: d.title + ", target: " + d.target, X: rankAxis, Y: chart.Axis{Label: "Share of the target in the modes up to this rank", Max: 1, Clip: true}}
	ranks := ranksUpTo(len(shares))
	figure.Add("", measuredKind, 0, chart.Dot, ranks, shares)
	figure.Add("", "expected of pure noise", 0, chart.Dotted, ranks, list.Map(ranks, func(rank float64) float64 { return rank / float64(d.samples) })).Minor = true
	r.Figures = slices.Insert(r.Figures, 1, figure)
}

// overlaySpectrum puts the data's spectrum before the measure's.
func overlaySpectrum(r *report.Result, spectrum symmetry.Spectrum, d dataSpectrum) {
	spaces := list.Filter(spectrum.Spaces, func(e symmetry.Eigenspace) bool { return e.Eigenvalue() > 0 })
	slices.SortStableFunc(spaces, func(a, b symmetry.Eigenspace) int { return cmp.Compare(b.LogEigenvalue, a.LogEigenvalue) })
	d.add(r, spaces)
	answerOverlay(r, spaces, d.eigenvalues())
	d.addTarget(r)
	r.Note("Symmetry makes whole groups of eigenvalues equal. Data without it splits each step, and so does a finite sample of symmetric data.")
}

// answerOverlay says what the data makes of the first step of the staircase that is wider than one rank.
func answerOverlay(r *report.Result, descending []symmetry.Eigenspace, eigenvalues []float64) {
	first := 0
	for _, e := range descending {
		width := math.Round(math.Exp(e.LogDimension))
		if float64(first)+width > float64(len(eigenvalues)) {
			return
		}
		end := first + int(width)
		if width > 1 {
			high, low := report.Measured(eigenvalues[first], report.Plain), report.Measured(eigenvalues[end-1], report.Plain)
			r.Say("Symmetry gives the %s features of %s one eigenvalue, %s; at their ranks, the data’s fall from %s to %s.",
				report.Whole(int(width)), e.Label, report.ExactLog(e.LogEigenvalue), high, low)
			topic := "The data’s eigenvalue at the %s rank of " + e.Label
			r.Headlines = []report.Headline{{Topic: fmt.Sprintf(topic, "first"), Claim: high}, {Topic: fmt.Sprintf(topic, "last"), Claim: low}}
			return
		}
		first = end
	}
}
