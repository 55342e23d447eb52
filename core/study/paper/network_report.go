package paper

import (
	"fmt"
	"math"
	"slices"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/network"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study/input"
)

var (
	learnerTerm     = report.Term{Label: "Learner", Help: "The kernel, which is the network at infinite width, or a finite network, with the feature that is followed."}
	timeBoundTerm   = report.Term{Label: "t*, bound", Help: "No kernel’s flow reaches the level sooner, given its eigenvalue. It says nothing of a network that leaves its kernel."}
	timeReachedTerm = report.Term{Label: "t*, measured", Help: "The training time at which the level is reached. A finite network’s lies between two measured times."}
	lastValueTerm   = report.Term{Label: "At the last time", Help: "The learnability then. A finite network’s is estimated on fresh points from the measure, with one standard error."}
	gapTerm         = report.Term{Label: "Gap to the kernel", Help: "The largest distance from the kernel’s curve, over all times and features."}
	movementTerm    = report.Term{Label: "Weights moved", Help: "How far the parameters have come by the last time, as a share of their length."}
)

// networkReport words what is known so far.
type networkReport struct {
	param.Values
	network.Experiment
	*network.Outcome
	points input.Points
}

// hasOverlaps reports whether every curve is a learnability. Otherwise it is only the numerator of one.
func (n networkReport) hasOverlaps() bool {
	return list.All(n.Features, func(f *network.Feature) bool { return !math.IsNaN(f.Overlap) })
}

func (n networkReport) timeBounds(f *network.Feature) []float64 {
	return list.Map(n.Times, func(time float64) float64 { return f.Speed * time })
}

// leastTime is the bound on the time at which a feature reaches the level.
func (n networkReport) leastTime(f *network.Feature) report.Claim {
	if math.IsNaN(f.Overlap) {
		return report.Proved(math.NaN(), report.Plain)
	}
	return report.Proved(n.Level/f.Speed, report.Plain)
}

// timeTaken gives the measured times between which one of a feature's curves first reaches the level.
func (n networkReport) timeTaken(f *network.Feature, curve []float64) report.Claim {
	known := len(list.Known(curve))
	at := slices.IndexFunc(curve, func(value float64) bool { return value >= n.Level })
	switch {
	case math.IsNaN(f.Overlap) || known == 0:
		return report.Measured(math.NaN(), report.Time)
	case at == 0:
		return report.Between(0, n.Times[0], report.Time)
	case at > 0:
		return report.Between(n.Times[at-1], n.Times[at], report.Time)
	}
	taken := report.Measured(n.Times[known-1], report.Time)
	taken.Exceeded = true
	return taken
}

// kernelTime is when the exact flow reaches the level. Rounding must not take it under the bound.
func (n networkReport) kernelTime(f *network.Feature) report.Claim {
	switch {
	case f.Eigenvalue == 0:
		return report.Measured(math.Inf(1), report.Time)
	case math.IsNaN(f.Reached):
		return n.timeTaken(f, f.Flow)
	}
	return report.Measured(f.Reached, report.Time).NotBelow(n.leastTime(f))
}

func (n networkReport) result() *report.Result {
	byWidth := n.ByWidth()
	r := &report.Result{Tables: n.tables(byWidth), Figures: []chart.Figure{n.curves(byWidth)}}
	if len(byWidth) > 1 {
		r.Figures = append(r.Figures, n.gaps(byWidth))
	}
	r.Set("dim", float64(n.points.Dim()))
	r.Set("trace", n.Spectrum.Trace)
	if byWidth != nil {
		r.Set("step", n.Step)
	}
	r.Trend.Axis = chart.Axis{Label: "Training time needed, t*", Log: true}
	n.summarise(r, byWidth)
	n.answer(r, byWidth)
	if n.points.Selection != nil {
		r.Add("%s", sayWhatIsLearned(n, n.points))
	}
	for _, f := range n.Features {
		if taken := n.kernelTime(f); taken.Exceeded {
			r.Notef("The kernel’s flow stays below the level on the %s feature up to time %s.", degreeName(f.Degree), taken.Number())
		}
	}
	if n.Uncertain {
		r.Note("The kernel’s flow at the last times cannot be certified, and is left out. Shorter times or a ridge would cure it.")
	}
	for _, s := range byWidth {
		switch {
		case !math.IsNaN(s.DivergedAfter):
			r.Notef("At width %s the loss grew after time %s, even with the step halved %d times, so its curve ends there. The network has become too sharp for descent; a larger laziness keeps it near its start.",
				report.Whole(s.Width), report.Exact(s.DivergedAfter), network.MostHalvings)
		case s.Halvings > 0:
			r.Notef("At width %s the loss began to grow, so training went back and on with a step %s times shorter.", report.Whole(s.Width), report.Whole(1<<s.Halvings))
		}
	}
	return r
}

// split gives a curve as a learnability, which is NaN without the overlap, and as its numerator.
func split(f *network.Feature, curve []float64) (learnability, numerator []float64) {
	numerator = list.Map(curve, func(value float64) float64 { return value * f.Divisor })
	return list.Map(numerator, func(value float64) float64 { return value / f.Overlap }), numerator
}

func (n networkReport) tables(byWidth []network.Summary) []report.Table {
	flows, curves, needs, gaps := report.NewTable("kernel_curve"), report.NewTable("curve"), report.NewTable("complexity"), report.NewTable("widths")
	constant := func(name string, value int) report.Column {
		return report.Numbers(name, slices.Repeat([]float64{float64(value)}, len(n.Times)))
	}
	magnitudes := func(values []float64) []float64 { return list.Map(values, math.Abs) }
	for _, f := range n.Features {
		cross, numerator := split(f, f.Flow)
		limit, _ := split(f, n.timeBounds(f))
		flows.Stack(constant("degree", f.Degree), report.Numbers("time", n.Times), report.Numbers("cross_dataset", cross), report.Numbers("time_bound", magnitudes(limit)), report.Numbers("numerator", numerator))
		needs.AddRow(report.Named("degree", float64(f.Degree)), report.Named("eigenvalue", f.Eigenvalue), report.Named("overlap", f.Overlap),
			report.Named("bound_time", n.leastTime(f).Reached()), report.Named("kernel_time", n.kernelTime(f).Reached()))
	}
	for _, s := range byWidth {
		for i, f := range n.Features {
			cross, numerator := split(f, s.Values[i])
			crossError, numeratorError := split(f, s.Errors[i])
			curves.Stack(constant("width", s.Width), constant("degree", f.Degree), report.Numbers("time", n.Times), report.Numbers("cross_dataset", cross),
				report.Numbers("cross_dataset_error", magnitudes(crossError)), report.Numbers("numerator", numerator), report.Numbers("numerator_error", magnitudes(numeratorError)))
		}
		gaps.AddRow(report.Named("width", float64(s.Width)), report.Named("gap", s.Gap), report.Named("gap_error", s.GapError), report.Named("movement", s.Movement))
	}
	if byWidth == nil {
		return []report.Table{flows, needs}
	}
	return []report.Table{curves, flows, needs, gaps}
}

func widthName(s network.Summary) string { return "width " + report.Whole(s.Width) }

// curves tells the widths apart by colour, with a pane for each feature, or with one width the features.
func (n networkReport) curves(byWidth []network.Summary) chart.Figure {
	figure := chart.Figure{Name: "curve", Title: n.points.Title + ", " + report.Samples.Count(n.Train.X.Rows), X: chart.Axis{Label: "Training time, t", Log: true}, Y: learnabilityAxis, Joint: len(byWidth) > 1}
	if !n.hasOverlaps() {
		figure.Y = chart.Axis{Label: "Amount learned (the numerator)", Clip: true}
	}
	for i, f := range n.Features {
		place := chart.Layer{Group: degreeName(f.Degree), Color: i}
		if figure.Joint {
			place = chart.Layer{Color: chart.Ink}
			if len(n.Features) > 1 {
				place.Pane = degreeName(f.Degree)
			}
		}
		add := func(kind string, mark chart.Mark, y []float64) *chart.Series {
			s := addKnown(&figure, place.Group, kind, place.Color, mark, n.Times, y)
			s.Pane = place.Pane
			return s
		}
		scale := 1.0
		if !n.hasOverlaps() {
			scale = f.Divisor
		}
		scaled := func(values []float64, by float64) []float64 {
			return list.Map(values, func(v float64) float64 { return v * by })
		}
		widen(&figure.Y, scaled(f.Flow, scale))
		add("infinite width, exact", chart.Solid, scaled(f.Flow, scale))
		add("bound on the kernel (proved)", chart.Dashed, scaled(n.timeBounds(f), math.Abs(scale)))
		for color, s := range byWidth {
			kind := "network of " + widthName(s)
			if figure.Joint {
				place.Group, place.Color, kind = widthName(s), color, "finite network"
			}
			values, errors := scaled(s.Values[i], scale), scaled(s.Errors[i], math.Abs(scale))
			moved := func(by float64) []float64 {
				return list.Map(list.Count(len(values)), func(at int) float64 { return values[at] + by*errors[at] })
			}
			widen(&figure.Y, values)
			add("± one standard error", chart.Bar, moved(1)).Low = moved(-1)
			add(kind, chart.Dot, values)
		}
	}
	if figure.Y.Min == figure.Y.Max {
		figure.Y.Clip = false
	}
	return figure
}

func (n networkReport) gaps(byWidth []network.Summary) chart.Figure {
	of := func(field func(network.Summary) float64) []float64 { return list.Map(byWidth, field) }
	x := of(func(s network.Summary) float64 { return float64(s.Width) })
	figure := chart.Figure{
		Name: "widths", Title: "How far a network strays, at laziness " + report.Exact(n.Laziness).String(), Joint: true,
		X: chart.Axis{Label: "Width", Log: true}, Y: chart.Axis{Label: "Largest gap, and share moved", Log: true},
	}
	gap := "gap to the kernel"
	for _, mark := range []chart.Mark{chart.Solid, chart.Dot} {
		addKnown(&figure, gap, measuredKind, 0, mark, x, of(func(s network.Summary) float64 { return s.Gap }))
		addKnown(&figure, "weights moved", measuredKind, 1, mark, x, of(func(s network.Summary) float64 { return s.Movement }))
	}
	addKnown(&figure, gap, "the gap’s standard error", 0, chart.Dotted, x, of(func(s network.Summary) float64 { return s.GapError }))
	return figure
}

func (n networkReport) summarise(r *report.Result, byWidth []network.Summary) {
	for i, f := range n.Features {
		name, color := "", chart.Ink
		if len(n.Features) > 1 {
			name = ", " + degreeName(f.Degree)
		}
		if len(byWidth) <= 1 {
			color = i
		}
		r.Summary.Add(color, learnerTerm.Text("kernel"+name), timeBoundTerm.Claim(n.leastTime(f)), timeReachedTerm.Claim(n.kernelTime(f)),
			lastValueTerm.Claim(report.Measured(list.Last(f.Flow), report.Plain)))
		r.Trend.Add(degreeName(f.Degree), "kernel, measured", chart.Dot, n.kernelTime(f).Reached())
		r.Trend.Add(degreeName(f.Degree), "bound on the kernel (proved)", chart.Dashed, n.leastTime(f).Reached())
		for at, s := range byWidth {
			if len(byWidth) > 1 {
				color = at
			}
			r.Summary.Add(color, learnerTerm.Text(widthName(s)+name), timeReachedTerm.Claim(n.timeTaken(f, s.Values[i])), lastValueTerm.Claim(lastValue(s, i)),
				gapTerm.Claim(report.Measured(s.Gap, report.Plain)), movementTerm.Claim(report.Measured(s.Movement, report.Share)))
		}
	}
}

func lastValue(s network.Summary, feature int) report.Claim {
	return report.Measured(list.Last(s.Values[feature]), report.Plain).PlusMinus(list.Last(s.Errors[feature]))
}

// answer leads with what the settings ask about: a beaten bound, the order of the degrees, the gaps or the kernel alone.
func (n networkReport) answer(r *report.Result, byWidth []network.Summary) {
	ofKernel, order, beaten := n.sayOfKernel(r, list.Last(n.Features)), n.sayOrder(), n.sayWhoBeatsTheBound(byWidth)
	done := list.Filter(byWidth, func(s network.Summary) bool { return !math.IsNaN(s.Gap) })
	var sentences []string
	if done == nil || len(done) < len(byWidth) {
		sentences = slices.Concat(beaten, order, ofKernel)
	} else if gaps := n.sayGaps(r, done); beaten != nil && !n.follows(list.Last(done)) {
		sentences = slices.Concat(beaten, gaps, order, ofKernel)
	} else if len(done) == 1 {
		sentences = slices.Concat(order, gaps, beaten, ofKernel)
	} else {
		sentences = slices.Concat(gaps, beaten, order, ofKernel)
	}
	r.Say("%s", sentences[0])
	for _, sentence := range sentences[1:] {
		r.Add("%s", sentence)
	}
	if byWidth != nil {
		r.Add("%s and laziness %s, judged on %s. Each width is one network, from one random start.", atRidge(n), report.Exact(n.Laziness), input.ChosenMeasure(n).Whole)
	} else {
		r.Add("%s, judged on %s.", atRidge(n), input.ChosenMeasure(n).Whole)
	}
}

// follows reports whether a network stays so near its kernel that a reader would not call it another learner.
func (n networkReport) follows(s network.Summary) bool { return n.hasOverlaps() && s.Gap < 0.1 }

func (n networkReport) sayGaps(r *report.Result, done []network.Summary) []string {
	gapOf := func(s network.Summary) report.Claim {
		return report.Measured(s.Gap, report.Plain).PlusMinus(s.GapError)
	}
	widest := list.Last(done)
	sentences := []string{"At " + widthName(widest) + ", the network is within " + gapOf(widest).String() + " of its kernel at every measured time."}
	if len(done) > 1 {
		sentences = append(sentences, "At "+widthName(done[0])+" the gap is "+gapOf(done[0]).String()+".")
	}
	r.Headlines = slices.Insert(r.Headlines, 0, report.Headline{Topic: "The widest network’s largest gap to its kernel", Claim: gapOf(widest)})
	return sentences
}

// sayOfKernel returns at least one sentence about a feature's flow, and sets the headlines.
func (n networkReport) sayOfKernel(r *report.Result, f *network.Feature) []string {
	name := "the " + degreeName(f.Degree) + " feature"
	least, taken := n.leastTime(f), n.kernelTime(f)
	r.Headlines = []report.Headline{{Topic: "The kernel’s training time for " + levelOf(n, name), Claim: taken}, {Topic: "Its bound", Claim: least}}
	switch {
	case f.Eigenvalue == 0:
		return append([]string{report.Capital(thisKernel(n)) + " never learns " + name + ": its eigenvalue is exactly 0."}, explainConvolution(n)...)
	case math.IsNaN(f.Eigenvalue):
		return []string{"The eigenvalue of " + name + " is too small to compute, so nothing is claimed about the kernel."}
	case math.IsNaN(f.Overlap):
		return []string{"The target’s overlap with " + name + " is not known, so the figure shows the amount of it that is learned, not the share."}
	case least.IsNever():
		return []string{"The kernel learns nothing of " + name + " here: it or the target is 0 on every sample."}
	}
	sentences := []string{report.Capital(levelOf(n, name)) + " is proved to take the kernel a training time of " + least.String() + "."}
	if taken.IsKnown() && n.sayOrder() == nil {
		sentences = append(sentences, "Its exact flow takes "+taken.String()+".")
	}
	return sentences
}

// sayOrder lists the kernel's times, if there are several features.
func (n networkReport) sayOrder() []string {
	known := list.Filter(n.Features, func(f *network.Feature) bool { return n.kernelTime(f).IsKnown() })
	if len(known) < 2 {
		return nil
	}
	taken := list.Map(known, func(f *network.Feature) string { return n.kernelTime(f).String() + " (" + degreeName(f.Degree) + ")" })
	return []string{report.Capital(levelOf(n, "each feature")) + " takes the kernel a training time of " + param.Listed(taken, "and") + "."}
}

// sayWhoBeatsTheBound words the clearest case of a network above the kernel's bound, if any is clear.
func (n networkReport) sayWhoBeatsTheBound(byWidth []network.Summary) (sentences []string) {
	const standardErrors = 3
	clearest := 0.05 // an excess below this is what a random start alone can give
	for _, s := range byWidth {
		for i, f := range n.Features {
			for at, limit := range n.timeBounds(f) {
				value := report.Measured(s.Values[i][at], report.Plain).PlusMinus(s.Errors[i][at])
				if excess := value.Value - standardErrors*value.Error - limit; excess > clearest && limit < 1 && !math.IsNaN(f.Overlap) {
					clearest = excess
					sentences = []string{
						fmt.Sprintf("By time %s the network of %s has learned %s of the %s feature, where the bound, which is about kernels, allows %s.",
							report.Exact(n.Times[at]), widthName(s), value, degreeName(f.Degree), report.Exact(limit)),
						"The bounds do not hold a network that has left its kernel.",
					}
				}
			}
		}
	}
	return sentences
}
