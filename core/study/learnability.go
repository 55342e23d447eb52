package study

import (
	"errors"
	"math"
	"slices"

	"kernelscope/core/bound"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/symmetry"
)

const figure2Sets = "&compare=data=fashion-mnist&compare=data=mnist&compare=data=cifar10"

func learnability() *Study {
	return &Study{
		Name: "learnability", Title: "Learnability", run: runLearnability,
		About: "Exact kernel ridge regression, beside the bounds that symmetry puts on how fast it can learn each feature.",
		Params: slices.Concat(
			[]Param{data, standIn, dim.when(isGenerated), samples.auto("10,000, or all rows if fewer", "data")},
			replace(tableParams, unitPCA),
			[]Param{sizes, repeats, seed, {
				Name: "held-out", Label: "Held-out rows", Group: dataGroup, Kind: Integer, Default: "0", Min: 0, Max: 20000, Slider: [2]float64{0, 2000}, More: true,
				Help: "Rows kept out of training and PCA, on which learnability is measured too: the same question, asked of similar data.",
			}},
			kernelParams, []Param{ridge},
			[]Param{
				{
					Name: "target", Label: "Function", Group: targetGroup, Kind: Text, Default: "harmonics",
					Help:    "What is learned: a random harmonic of each degree, a random quadratic, label or another column, or a formula in the prepared coordinates, such as x1*x2 + sin(x3).",
					Choices: []Option{{"harmonics", "Random harmonics"}, {"quadratic", "Random quadratic"}, {"label", "Class labels"}, {"x1 + 4*x2*x3 + 16*x1*x2*x4", "A formula or column"}},
				},
				{
					Name: "degrees", Label: "Degrees", Group: targetGroup, Kind: Integers, Min: 0, Max: predictionDegree, Auto: "those from 1 to 3 that the target has", Follows: []string{"target"},
					Help: "The features to follow. The feature of a degree is the target's projection on it, scaled to unit norm.",
				},
				level,
				{
					Name: "combine", Label: "As one feature", Group: targetGroup, Kind: Flag, More: true,
					Help: "Treat the sum of these degrees as one feature, as the paper's Appendix C does for a target that is spread over many.",
				},
				{
					Name: "view", Label: "Figure shows", Group: targetGroup, Kind: Choice, Auto: "the ratio if no overlap is known", Follows: []string{"target"}, More: true,
					Help: "Learnability beside its bounds (Figures 1 and 2), or their ratio (Figures 3 and 4).", Choices: []Option{{"learnability", "Learnability"}, {"ratio", "Ratio to the bound"}},
				},
				measure.folded(), variance.folded().with(func(p *Param) {
					p.Applies = func(v Values) bool { return v.Text("measure") == "gaussian" || v.Text("data") == "gaussian" }
				}),
			}),
		Presets: []Preset{
			{"Figure 1: sphere", ""},
			{"Figure 1: Fashion-MNIST", "data=fashion-mnist"},
			{"Figure 2: three datasets", "data=fashion-mnist&stand-in=true&classes=0,1&pca=20&whiten=true&degrees=1" + figure2Sets},
			{"Figure 2: whitening", "data=fashion-mnist&stand-in=true&classes=0,1&pca=20&degrees=2&compare=data=fashion-mnist&compare=data=fashion-mnist,whiten" +
				"&compare=data=mnist&compare=data=mnist,whiten&compare=data=cifar10&compare=data=cifar10,whiten"},
			{"Figure 3: sphere", "dim=10&ridge=100&target=quadratic&view=ratio"},
			{"Figure 3: CIFAR-10", "data=cifar10&stand-in=true&classes=0,1&pca=10&repeats=10&ridge=100&target=label"},
			{"Figure 4: MNIST", "data=mnist&stand-in=true&classes=0,1&pca=10&repeats=10&ridge=100&target=label"},
			{"Figure 4: Fashion-MNIST", "data=fashion-mnist&pca=10&repeats=5&ridge=100&target=label"},
			{"Held-out rows", "data=fashion-mnist&held-out=2000"},
			{"PCA dimension", "data=fashion-mnist&degrees=2&compare=pca=6&compare=pca=10&compare=pca=14&compare=pca=20"},
			{"Many degrees", "dim=8&samples=5000&degrees=2,3,4&combine=true"},
		},
	}
}

const (
	predictionDegree = 30   // the prediction lumps the spectrum beyond this with the ridge
	lowRankColumns   = 256  // of the low-rank bound
	accuracy         = 1e-6 // of every plotted number
)

// A feature is what one group of the figure follows: a part of the target, or several as one.
type feature struct {
	bound.Feature
	name         string
	degree       float64 // NaN for several
	overlapError float64
	logCount     float64 // of its eigenspace's dimension
	parts        []int   // into the target's parts
	weights      []float64
	components   []bound.Component
	curves       []*curve // by repeat
}

// A curve is a feature on one draw of the data, by size.
type curve struct {
	sums                       []bound.Sums
	paper, sharp               []float64
	spreadEstimate, spread     []float64
	q, heldOut                 []float64 // NaN until solved
	whole                      bound.Sums
	paperSamples, sharpSamples float64 // NaN if the bound stays below the level
	extrapolatedSamples        float64 // where the sharp bound would reach the level if the data went on as they are
}

// learner holds what all repeats of the study share.
type learner struct {
	*run
	points     points
	kernel     kernel.Kernel
	space      symmetry.Space
	spectrum   symmetry.Spectrum
	target     *target
	features   []*feature
	sizes      []int
	held       draw
	prediction bound.EffectiveRidge
	kappas     []float64
	failure    error // why the last sizes are missing
}

func runLearnability(r *run) (err error) {
	if r.Values.Text("measure") == "tokens" {
		return uncoveredError("Token sequences are not points with coordinates. The copying study runs regression on them, and spectrum and bound take them too.")
	}
	if r.int("repeats") > 1 && r.flag("no-shuffle") {
		return blame("repeats", "repeats needs shuffled rows: with no-shuffle every repeat would be the same")
	}
	l := &learner{run: r}
	if l.points, err = r.points(r.Values.Text("target")); err != nil {
		return err
	}
	if l.sizes, err = r.prefixSizes(10000, l.points.available); err != nil {
		return err
	}
	if l.kernel, err = r.kernel(l.points.dim); err != nil {
		return err
	}
	m, err := r.measureFor(l.points.dim, l.kernel)
	if err != nil {
		return err
	}
	l.space, _ = m.(symmetry.Space) // every measure but the tokens is one
	top := float64(l.sizes[len(l.sizes)-1])
	if err := r.expect(r.Float("repeats") * top * top * (150 + 3*float64(l.points.dim)) * max(1, top/30000) / math.Sqrt(min(1, r.Float("ridge")+1e-3))); err != nil {
		return err
	}
	for repeat := range r.int("repeats") {
		if err := l.runRepeat(repeat); err != nil {
			return err
		}
	}
	l.compose()
	return nil
}

func (l *learner) runRepeat(repeat int) error {
	d, err := l.draw(l.points, l.int("samples"), repeat)
	if err != nil {
		return err
	}
	if repeat == 0 && l.points.space == nil && l.points.selection.Target != nil { // its fit needs the workers first
		if l.target, err = l.run.target(l.space, l.points, d); err != nil {
			return err
		}
	}
	solver := solve.Start(l.ctx, l.Pool, solve.System{Kernel: l.kernel, X: d.x.RowRange(0, l.sizes[len(l.sizes)-1]), Ridge: l.Float("ridge"), Method: l.Method})
	defer solver.Close()
	if repeat == 0 {
		if err := l.setUp(d); err != nil {
			return err
		}
	}
	v, err := l.evaluate(d)
	if err != nil {
		return err
	}
	var topDegree int
	solver.Known, topDegree = symmetry.MercerColumns(l.space, l.spectrum, d.x, lowRankColumns)
	lowRank := bound.NewLowRank(solver.Known, v.Transpose(), l.Float("ridge"), l.sizes)
	solver.KnownGram = lowRank.Gram
	for i, f := range l.features {
		f.curves = append(f.curves, l.bounds(f, v, i, lowRank, topDegree))
	}
	l.compose()
	l.publish()
	solver.Progress = func(fraction float64) { l.progress("Solving", (float64(repeat)+fraction)/l.Float("repeats")) }
	solver.Progress(0)
	err = l.measure(solver, v, d, repeat)
	if uncertified := new(solve.UncertifiedError); errors.As(err, &uncertified) {
		l.failure, err = err, nil
	}
	return err
}

func (l *learner) setUp(first draw) (err error) {
	if l.spectrum, err = l.run.spectrum(l.space, l.kernel, l.points.dim, predictionDegree); err != nil {
		return err
	}
	if l.target == nil {
		if l.target, err = l.run.target(l.space, l.points, first); err != nil {
			return err
		}
	}
	if l.held, err = l.heldOut(l.points); err != nil {
		return err
	}
	l.prediction = bound.NewEffectiveRidge(l.spectrum.LogEigenvalues, l.space.LogMultiplicity, l.spectrum.Trace, l.Float("ridge"))
	l.kappas = mapOver(toFloats(l.sizes), l.prediction.Kappa)

	combined := &feature{name: "combined", degree: nan, logCount: nan}
	for i, p := range l.target.parts {
		component := bound.Component{Eigenvalue: l.spectrum.Eigenvalue(p.degree), Overlap: p.overlap}
		l.features = append(l.features, &feature{
			Feature: bound.Feature{Eigenvalue: component.Eigenvalue, Overlap: p.overlap, Ridge: l.Float("ridge")},
			name:    degreeName(p.degree), degree: float64(p.degree), overlapError: p.overlapError, logCount: l.space.LogMultiplicity(p.degree),
			parts: []int{i}, weights: []float64{1}, components: []bound.Component{component},
		})
		if !math.IsNaN(p.overlap) {
			combined.parts, combined.components = append(combined.parts, i), append(combined.components, component)
		}
	}
	if l.flag("combine") {
		if combined.parts == nil {
			return blame("combine", "combine weighs each degree by its overlap, and no overlap of this target is known")
		}
		combined.Feature, combined.weights = bound.Combine(l.Float("ridge"), combined.components)
		l.features = []*feature{combined}
	}
	if l.Values.Text("view") == "" {
		l.resolved["view"] = "learnability"
		if combined.parts == nil {
			l.resolved["view"] = "ratio"
		}
	}
	return nil
}

// vectors holds functions on some points, one to a row: the features first, then the target unless it is each
// feature itself, then the parts of a combined feature.
type vectors struct {
	linalg.Matrix
	y, firstPart int // -1 if there is no such row
}

func (v vectors) target(feature int) int {
	if v.y < 0 {
		return feature
	}
	return v.y
}

func (v vectors) part(index int) int { return max(v.firstPart, 0) + index }

func (l *learner) evaluate(d draw) (vectors, error) {
	parts := mapOver(l.target.parts, func(p part) []float64 { return p.phi(d.x) })
	rows, v := parts, vectors{y: -1, firstPart: -1}
	var y []float64
	if l.target.y != nil {
		y = l.target.y(d)
	}
	if l.flag("combine") {
		phi, sum := make([]float64, d.x.Rows), make([]float64, d.x.Rows)
		for i, index := range l.features[0].parts {
			linalg.AddScaled(l.features[0].weights[i], parts[index], phi)
			linalg.AddScaled(1, parts[index], sum)
		}
		if y == nil {
			y = sum
		}
		rows, v.y, v.firstPart = append([][]float64{phi, y}, parts...), 1, 2
	} else if y != nil {
		rows, v.y = append(rows, y), len(rows)
	}
	v.Matrix = linalg.FromRows(rows...)
	if square := linalg.Dot(v.Data, v.Data); !(square < 1e200) {
		return v, blame("target", "target is not a finite number of moderate size on every row")
	}
	return v, nil
}

// runningSums returns the sums over each prefix, from the empty one on.
func runningSums(phi, y []float64) []bound.Sums {
	sums := make([]bound.Sums, len(phi)+1)
	for i, s := 0, (bound.Sums{}); i < len(phi); i++ {
		s = bound.Sums{PhiPhi: s.PhiPhi + phi[i]*phi[i], PhiY: s.PhiY + phi[i]*y[i], YY: s.YY + y[i]*y[i]}
		sums[i+1] = s
	}
	return sums
}

// bounds computes what needs no solve.
func (l *learner) bounds(f *feature, v vectors, index int, lowRank *bound.LowRank, topDegree int) *curve {
	sums, n := runningSums(v.Row(index), v.Row(v.target(index))), len(l.sizes)
	c := &curve{
		sums: mapOver(l.sizes, func(size int) bound.Sums { return sums[size] }), whole: sums[v.Cols], q: nans(n), heldOut: nans(n),
		paper: nans(n), sharp: nans(n), spreadEstimate: nans(n), spread: nans(n), paperSamples: nan, sharpSamples: nan, extrapolatedSamples: nan,
	}
	if f.Ridge == 0 || math.IsNaN(f.Overlap) {
		return c
	}
	var extra []bound.Term
	for i, part := range f.parts {
		if l.target.parts[part].degree > topDegree {
			extra = append(extra, bound.Term{Vector: v.part(part), Eigenvalue: f.components[i].Eigenvalue})
		}
	}
	paper := func(size int) float64 { return f.Paper(sums[size]) }
	sharp := func(size int) float64 {
		return min(f.Sharp(sums[size]), lowRank.Bound(f.Feature, index, v.target(index), extra, size))
	}
	for i, size := range l.sizes {
		c.paper[i], c.sharp[i] = paper(size), sharp(size)
		if v.firstPart >= 0 {
			squares := mapOver(f.parts, func(part int) float64 { return linalg.Dot(v.Row(v.part(part))[:size], v.Row(v.part(part))) })
			c.spreadEstimate[i], c.spread[i] = bound.Spread(f.Ridge, f.components, squares, sums[size].YY)
		}
	}
	firstReach := func(curve func(int) float64) float64 {
		low := 0
		for _, high := range append(slices.Clone(l.sizes), v.Cols) {
			if curve(high) >= l.Float("level") {
				return float64(bound.FirstReach(curve, l.Float("level"), low, high))
			}
			low = high
		}
		return nan
	}
	c.paperSamples, c.sharpSamples = firstReach(paper), firstReach(sharp)
	c.extrapolatedSamples = c.sharpSamples
	if math.IsNaN(c.sharpSamples) && f.Eigenvalue > 0 && (l.Float("level") < 1 || c.whole.PhiY != c.whole.YY) {
		c.extrapolatedSamples = float64(v.Cols) * bound.CopiesToReach(l.Float("level"), func(copies float64) float64 {
			scaled := f.Feature
			if scaled.Ridge /= copies; v.Cols < 5*lowRank.Columns() { // so few rows say little about so many averages
				return scaled.Sharp(c.whole)
			}
			return min(scaled.Sharp(c.whole), lowRank.WithRidge(scaled.Ridge).Bound(scaled, index, v.target(index), extra, v.Cols))
		})
	}
	return c
}

// measure solves for Q at every size, to the accuracy that each number derived from it needs.
func (l *learner) measure(solver *solve.Solver, v vectors, d draw, repeat int) error {
	rows := make([][]float64, max(len(l.features), v.y+1))
	for i := range rows {
		rows[i] = v.Row(i)[:solver.X.Rows]
	}
	var forms []solve.Form
	for i, f := range l.features {
		forms = append(forms, solve.Form{Left: i, Right: v.target(i), Tolerance: mapOver(f.curves[repeat].sums, func(s bound.Sums) float64 {
			overlap, norms := math.Abs(f.Overlap), math.Sqrt(s.PhiPhi*s.YY)
			if math.IsNaN(overlap) {
				overlap = math.Sqrt(f.curves[repeat].whole.YY / float64(v.Cols))
			}
			return accuracy * min(overlap/f.Eigenvalue, (max(math.Abs(s.PhiY), 1e-4*norms)+math.SmallestNonzeroFloat64)/f.Ridge)
		})})
	}
	// On held-out rows, the sum of phi f is (K' phi)' A^-1 y: one more form for each feature.
	var heldOverlaps []float64
	if l.held.x.Rows > 0 {
		held, err := l.evaluate(l.held)
		if err != nil {
			return err
		}
		smoothed := linalg.New(len(l.features), solver.X.Rows)
		err = solve.EachBlock(l.ctx, l.kernel, l.held.x, d.x.RowRange(0, smoothed.Cols), func(first int, cross linalg.Matrix) error {
			linalg.MulAdd(smoothed, 1, held.View(0, first, smoothed.Rows, cross.Rows).N(), cross.N())
			return nil
		})
		if err != nil {
			return err
		}
		for i := range l.features {
			phi, y := held.Row(i), held.Row(held.target(i))
			heldOverlaps, rows = append(heldOverlaps, linalg.Dot(phi, y)), append(rows, smoothed.Row(i))
			tolerance := accuracy * max(math.Abs(heldOverlaps[i]), 1e-4*linalg.Norm(phi)*linalg.Norm(y))
			forms = append(forms, solve.Form{Left: len(rows) - 1, Right: v.target(i), Tolerance: slices.Repeat([]float64{tolerance}, len(l.sizes))})
		}
	}
	return solver.Forms(l.ctx, linalg.FromRows(rows...), forms, l.sizes, func(values [][]float64) {
		for at, solved := range values {
			for i, f := range l.features {
				if f.curves[repeat].q[at] = solved[i]; heldOverlaps != nil {
					f.curves[repeat].heldOut[at] = solved[len(l.features)+i] / heldOverlaps[i]
				}
			}
		}
		if len(values) < len(l.sizes) { // the last points come with the next bounds, or the result
			l.compose()
			l.publish()
		}
	})
}
