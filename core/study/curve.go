package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"kernelscope/core/chart"
	"kernelscope/core/linalg"
	"kernelscope/core/scaling"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

// What the three learning-curve studies share.

const maxCurveSize = 8192

var (
	curveSamples = samples.auto("1,024").with(func(p *Param) { p.Label, p.Min, p.Max, p.Slider = "Samples n", 2, maxCurveSize, [2]float64{64, 4096} })
	curveSizes   = sizes.with(func(p *Param) {
		p.Min, p.Auto, p.Follows = 2, "samples and its half, quarter and eighth", []string{"samples", "data", "classes", "points"}
	})
	testPoints = Param{
		Name: "test-points", Label: "Test points", Group: dataGroup, Kind: Integer, Min: 1, Max: 10000, More: true,
		Help: "How many fresh points each repeat is scored on.",
	}
	cost = Param{
		Name: "cost", Label: "Cost C", Group: kernelGroup, Min: 1e-9, Max: 1e15, Slider: [2]float64{0.01, 1e4}, Log: true, Auto: "a hard margin",
		Help: "What the support vector machine pays for a point on the wrong side of its margin.",
	}
	learnerParam = Param{
		Name: "learner", Label: "Learner", Group: kernelGroup, Kind: Choice, Default: "ridge",
		Help: "Kernel ridge regression, or a support vector machine, which classifies.", Choices: []Option{{"ridge", "Ridge regression"}, {"svm", "Support vector machine"}},
	}

	exponentHead = []Term{
		{"Curve", "What was learned."},
		{"β, measured", "The error falls as n^−β. The ± covers noise, not the distance from infinite n."},
		{"Drift", "The exponent between the last two sizes, less that between the first two. Far from 0, the curve is not yet a power law."},
	}
	predictedTerm = Term{"β, predicted", "The theory’s exponent for infinitely many samples."}
	exponentAxis  = chart.Axis{Label: "Exponent β"}
)

// halvings resolves sizes: by default the largest, with its half, quarter and eighth.
func (r *run) halvings(largest int) ([]int, error) {
	sizes := r.ints("sizes")
	if sizes == nil {
		sizes = slices.Compact([]int{max(2, largest/8), max(2, largest/4), max(2, largest/2), largest})
	}
	if r.resolveInts("sizes", sizes); sizes[len(sizes)-1] > maxCurveSize {
		return nil, blame("sizes", "sizes goes up to %d, and the limit is %d", sizes[len(sizes)-1], maxCurveSize)
	}
	return sizes, nil
}

func (r *run) hardOr(name string) float64 {
	if r.Values.Text(name) == "" {
		return math.Inf(1)
	}
	return r.Float(name)
}

// A trial is one repeat: its error at as many of the sizes as could be solved, and why not at the rest.
type trial struct {
	Errors, Neighbours linalg.Vector
	Failure            string
}

// ended records a failure that the study explains, and passes on any other.
func (t trial) ended(err error) (trial, error) {
	singular := new(solve.SingularError)
	switch {
	case errors.As(err, &singular):
		t.Failure = fmt.Sprintf("The kernel matrix cannot be factored past %d points: the kernel is so smooth, or points so close, that it is singular to working precision. "+
			"No ridge is added silently, since it would change the curve. Set a ridge, or a shorter length.", singular.Rows)
	case errors.Is(err, solve.ErrOneClass):
		t.Failure = "A training set holds only one class, so there is no boundary to learn. Use larger sizes."
	case errors.Is(err, solve.ErrNoSeparator):
		t.Failure = "The support vector machine did not converge: this kernel cannot separate the classes with a hard margin. Set a cost, or a shorter length."
	default:
		return t, err
	}
	return t, nil
}

// runTrials spreads the repeats over the workers, and redraws the result as they come in.
func runTrials[In any](r *run, task work.Task[In, trial], input func(repeat int) In, draw func([]trial)) error {
	trials, done := make([]*trial, r.int("repeats")), 0
	r.progress("Measuring", 0)
	return task.Each(r.ctx, r.Pool, len(trials), input, func(repeat int, t trial) {
		trials[repeat], done = &t, done+1
		r.redraw()
		draw(mapOver(slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t == nil }), func(t *trial) trial { return *t }))
		if r.progress("Measuring", float64(done)/float64(len(trials))); done < len(trials) {
			r.publish()
		}
	})
}

// A measuredCurve is the trials' mean error, with its power law if it has one.
type measuredCurve struct {
	sizes  []int // those that every trial solved
	errors []float64
	law    scaling.PowerLaw
	fitted bool
}

// drawCurve gives the table, the figure and the exponent. predicted is NaN where the theory has no power law.
func (r *run) drawCurve(title, errorName string, sizes []int, trials []trial, floor, predicted float64) measuredCurve {
	solved := len(sizes)
	for _, t := range trials {
		if solved = min(solved, len(t.Errors)); t.Failure != "" && len(r.Notes) == 0 {
			r.note(t.Failure)
		}
	}
	curves := mapOver(trials, func(t trial) []float64 { return t.Errors[:solved] })
	c := measuredCurve{sizes: sizes[:solved], errors: scaling.Mean(curves, -1)}
	c.law, c.fitted = scaling.FitPowerLaw(c.sizes, curves, floor)
	shown := append(slices.Clone(c.errors), nans(len(sizes)-solved)...)
	for i, e := range c.errors {
		if e <= floor && floor > 0 && e != 0 {
			shown[i] = nan
			r.notef("Errors below %g are lost in rounding, and are left out.", floor)
		}
	}
	r.Tables = []Table{{"curve", []Column{numbers("samples", toFloats(sizes)), numbers("error", shown)}}}
	figure := chart.Figure{Title: title, X: chart.Axis{Label: "Training samples, n", Log: true}, Y: chart.Axis{Label: errorName, Log: true}}
	figure.Add("", measuredKind, 0, chart.Dot, toFloats(sizes), shown)
	beta, betaError, drift := nan, nan, nan
	if c.fitted {
		beta, betaError, drift = c.law.Beta, c.law.Error(), c.law.Drift
		x := toFloats(c.law.Sizes)
		figure.Add("", "fitted power law", 0, chart.Thin, x, mapOver(x, c.law.At))
		if last := x[len(x)-1]; !math.IsNaN(predicted) {
			figure.Add("", "predicted slope, for infinite n", 0, chart.Dotted, x, mapOver(x, func(n float64) float64 { return c.law.At(last) * math.Pow(n/last, -predicted) }))
		}
		r.claim, r.number = "The error falls with exponent %s.", chart.Number(chart.Round(beta, 2))
		r.Answer = fmt.Sprintf("The error falls with exponent β = %s.", c.exponent())
	} else if r.Answer = "There are too few sizes to fit an exponent."; solved < len(sizes) {
		r.Answer, r.Detail = "Too few sizes could be solved to fit an exponent.", r.Notes[0]
	} else {
		r.note("A fit needs three sizes with a measurable error, within a factor 8 of the largest, so beta is undefined.")
	}
	r.Figures = []chart.Figure{figure}
	r.set("beta", beta)
	r.set("beta_error", betaError)
	r.set("drift", drift)
	r.Summary.Head = exponentHead
	r.Summary.add(0, title, c.exponent(), chart.Number(math.Round(100*drift)/100))
	r.trend = []metric{{exponentAxis, "", measuredKind, chart.Dot, beta}, {exponentAxis, "", "predicted, for infinite n", chart.Dotted, predicted}}
	return c
}

func (c measuredCurve) exponent() string {
	if !c.fitted {
		return "–"
	}
	return fmt.Sprintf("%.3f ± %.3f", c.law.Beta, c.law.Error())
}

// addColumn extends the summary's one row.
func (r *run) addColumn(term Term, cell string) {
	r.Summary.Head = append(slices.Clone(r.Summary.Head), term)
	r.Summary.Rows[0].Cells = append(r.Summary.Rows[0].Cells, cell)
}

// classify trains on each prefix, and returns the share of the test points that it gets wrong.
func classify(ctx context.Context, c scaling.Classifier, squares func(i int, row []float64), y []float64, sizes []int,
	toSupport func(support []int) linalg.Matrix, testY []float64,
) (t trial, err error) {
	margins, err := c.TrainPrefixes(ctx, squares, y, sizes)
	for _, m := range margins {
		support, weights := m.Support()
		wrong, toTest := 0.0, toSupport(support)
		for i, truth := range testY {
			if (c.Decide(toTest.Row(i), weights, m.Bias) > 0) != (truth > 0) {
				wrong++
			}
		}
		t.Errors = append(t.Errors, wrong/float64(len(testY)))
	}
	return t.ended(err)
}
