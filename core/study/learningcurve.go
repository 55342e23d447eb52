package study

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/chart"
	"kernelscope/core/dataset"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/scaling"
	"kernelscope/core/solve"
	"kernelscope/core/table"
	"kernelscope/core/work"
)

const fourLearners = "compare=kernel=laplace&compare=kernel=gaussian&compare=kernel=laplace,learner=svm&compare=kernel=gaussian,learner=svm"

func learningCurve() *Study {
	return &Study{
		Name: "learning-curve", Title: "Real data", run: runLearningCurve,
		About: "How fast the test error falls on a dataset, its effective dimension, and how many samples a goal would take.",
		Params: slices.Concat(
			[]Param{
				data.byDefault("fashion-mnist-10"), standIn, dim.byDefault("4").when(isGenerated),
				samples.auto("5,000, or all rows if fewer", "data").with(func(p *Param) {
					p.Label, p.Min, p.Help = "Pool", 4, "The rows from which each repeat draws its training and test points."
				}),
			}, tableParams,
			[]Param{
				curveSizes.with(func(p *Param) { p.Auto = "128, 256, 512 and 1,024, or less for a small pool" }), repeats.byDefault("6"), testPoints.auto("1,000, or a fifth of the pool", "data", "samples"), seed,
				learnerParam, radialFamily,
				length.auto("the median distance between rows, times 10 for Laplace, 0.5 for Gaussian and 1 for Matérn", "data", "kernel", "pca", "whiten", "raw", "dim"), nu,
				ridge.byDefault("0").when(is("learner", "ridge")).with(func(p *Param) { p.Slider = [2]float64{1e-6, 10} }), cost.when(is("learner", "svm")),
				columnTarget, noise.byDefault("0"),
				{
					Name: "goal", Label: "Error to reach", Group: targetGroup, Min: 1e-300, Max: 1e300, Slider: [2]float64{0.001, 1}, Log: true, Auto: "none",
					Help: "Extrapolate the power law to this test error.",
				},
			}),
		Presets: []Preset{
			{"Fashion-MNIST", ""}, {"Samples for a goal", "goal=0.05"}, {"Four learners, one exponent", fourLearners},
			{"MNIST", "data=mnist&stand-in=true"}, {"CIFAR-10", "data=cifar10&stand-in=true"},
			{"Neighbours on spheres", "data=sphere&target=abs(x1)&compare=dim=3&compare=dim=5&compare=dim=9&compare=dim=17"},
		},
	}
}

// published holds the exponents that Spigler, Paccolat, Geiger and Wyart report, on larger training sets.
var published = map[string]float64{"mnist": 0.4, "cifar10": 0.1}

type curveJob struct {
	Classifier  scaling.Classifier // its kernel serves regression too
	UseSVM      bool
	Ridge       float64
	Train, Test linalg.Matrix
	Y, TestY    linalg.Vector
	Sizes       []int
}

var curveTask = work.Define("curve", func(ctx context.Context, _ *work.Memory, job curveJob) (t trial, err error) {
	distances, n := kernel.NewDistances(job.Train), job.Train.Rows
	among, toTest := distances.Among(), linalg.New(job.Test.Rows, n)
	distances.Squared(toTest, job.Test, 0)
	neighbours := scaling.NeighbourDistances(among, job.Sizes)
	if job.UseSVM {
		linalg.MirrorLower(among)
		toTest = toTest.Transpose()
		t, err = classify(ctx, job.Classifier, func(i int, row []float64) { copy(row, among.Row(i)) }, job.Y, job.Sizes,
			func(support []int) linalg.Matrix { return toTest.Pick(support).Transpose() }, job.TestY)
	} else {
		t, err = regressPrefixes(ctx, job, among, toTest)
	}
	t.Neighbours = neighbours
	return t, err
})

func regressPrefixes(ctx context.Context, job curveJob, among, toTest linalg.Matrix) (t trial, err error) {
	for i := range among.Rows {
		job.Classifier.Kernel.OfSquaredDistances(among.Row(i)[:i+1])
	}
	job.Classifier.Kernel.OfSquaredDistances(toTest.Data)
	factor := solve.MatrixFactor(among, job.Ridge)
	for _, size := range job.Sizes {
		weights, sum := linalg.FromRows(job.Y[:size]), 0.0
		if err := factor.Solve(ctx, weights); err != nil {
			return t.ended(err)
		}
		for i, truth := range job.TestY {
			miss := linalg.Dot(weights.Data, toTest.Row(i)) - truth
			sum += miss * miss
		}
		t.Errors = append(t.Errors, sum/float64(len(job.TestY)))
	}
	return t, nil
}

// medianDistance estimates the median distance between rows from the first few hundred, to three digits.
func medianDistance(x linalg.Matrix) float64 {
	squares := kernel.NewDistances(x.RowRange(0, min(x.Rows, 300))).Among()
	var all []float64
	for i := range squares.Rows {
		all = append(all, squares.Row(i)[:i]...)
	}
	if all = slices.DeleteFunc(all, func(square float64) bool { return square == 0 }); len(all) == 0 {
		return 1
	}
	slices.Sort(all)
	return chart.Round(math.Sqrt(all[len(all)/2]), 3)
}

// pool returns the distinct rows that repeats draw from, with their targets.
func (r *run) pool() (x linalg.Matrix, y []float64, err error) {
	t, target, err := r.supervised(5000)
	if err != nil {
		return x, nil, err
	}
	s, err := dataset.Select(t.Table, r.choice(target))
	if err != nil {
		return x, nil, err
	}
	r.resolve("samples", min(r.orElse("samples", 5000), float64(len(s.Rows))))
	rows := r.shuffled(s.Rows, "shuffle", 0)[:r.int("samples")]
	block, err := s.Block(rows)
	if err != nil {
		return x, nil, err
	}
	var distinct []int
	for i, first := range block.Groups() {
		if first == i {
			distinct = append(distinct, rows[i])
		}
	}
	if r.caveats = append(r.caveats, s.Notes...); len(distinct) < len(rows) {
		r.caveats = append(r.caveats, fmt.Sprintf("%d rows repeat the features of another and are left out: copies would make the kernel matrix singular, and put test points in the training set.", len(rows)-len(distinct)))
	}
	if y, err = r.curveTargets(s, distinct); err != nil {
		return x, nil, err
	}
	transform, x, err := r.coordinates(s, distinct)
	if err == nil {
		r.caveats = append(r.caveats, transform.Notes...)
	}
	return x, y, err
}

// curveTargets gives classes the labels +1 and -1 in turn, and centres a numeric target.
func (r *run) curveTargets(s *dataset.Selection, rows []int) ([]float64, error) {
	classes, y := dataset.Distinct(s.Target, rows), mapOver(rows, s.Target.At)
	isClass := holdsClasses(s, classes)
	switch {
	case len(classes) < 2:
		return nil, blame("target", "the target %s has a single class or value here, so there is nothing to learn", s.Target.Name)
	case !isClass && r.Values.Text("learner") == "ridge":
		floats.AddConst(-stat.Mean(y, nil), y)
		return y, nil
	case !isClass && len(classes) > 2:
		return nil, blame("learner", "the learner svm needs classes, and %s is a number with %d values", s.Target.Name, len(classes))
	case len(classes) > 2:
		r.caveats = append(r.caveats, fmt.Sprintf("The %d classes are labelled +1 and −1 in turn: even against odd.", len(classes)))
	}
	return mapOver(y, func(value float64) float64 { return float64(1 - 2*(slices.Index(classes, value)%2)) }), nil
}

const maxClasses = 100

// holdsClasses tells classes from numbers to regress: text, or a label with a few whole values.
func holdsClasses(s *dataset.Selection, values []float64) bool {
	whole := !slices.ContainsFunc(values, func(v float64) bool { return v != math.Floor(v) })
	return s.Target.Levels != nil || s.Target == s.Table.Find(table.Label) && whole && len(values) <= maxClasses
}

func runLearningCurve(r *run) error {
	x, y, err := r.pool()
	if err != nil {
		return err
	}
	tests := int(r.orElse("test-points", float64(min(1000, max(1, x.Rows/5)))))
	if x.Rows-tests < 2 {
		return blame("test-points", "%d distinct rows are too few for %d test points and a training set", x.Rows, tests)
	}
	sizes, err := r.halvings(min(1024, x.Rows-tests))
	if err != nil {
		return err
	}
	n := sizes[len(sizes)-1]
	if n+tests > x.Rows {
		return blame("sizes", "sizes goes up to %d, and the pool has only %d rows besides the %d test points; raise samples or lower sizes", n, x.Rows-tests, tests)
	}
	if r.Values.Text("length") == "" {
		r.resolve("length", chart.Round(medianDistance(x)*map[string]float64{"laplace": 10, "gaussian": 0.5, "matern": 1}[r.Values.Text("kernel")], 3))
	}
	k, err := r.kernel(x.Cols)
	if err != nil {
		return err
	}
	if err := r.expect(r.Float("repeats") * float64(n) * (float64(n*n)/3 + float64((n+2*tests)*x.Cols))); err != nil {
		return err
	}
	return runTrials(r, curveTask, func(repeat int) curveJob {
		order := r.stream("split", repeat).Perm(x.Rows)
		pick := func(i int) float64 { return y[i] }
		return curveJob{
			Classifier: scaling.Classifier{Kernel: k, SVM: solve.SVM{Cost: r.hardOr("cost"), Bias: true}}, UseSVM: r.Values.Text("learner") == "svm", Ridge: r.Float("ridge"),
			Train: x.Pick(order[tests : tests+n]), Test: x.Pick(order[:tests]), Y: mapOver(order[tests:tests+n], pick), TestY: mapOver(order[:tests], pick), Sizes: sizes,
		}
	}, func(trials []trial) { r.drawLearningCurve(sizes, trials, x.Cols) })
}

func (r *run) drawLearningCurve(sizes []int, trials []trial, dim int) {
	errorName := "Mean squared error"
	if r.Values.Text("learner") == "svm" {
		errorName = "Share misclassified"
	}
	c := r.drawCurve(r.dataTitle(dim), errorName, sizes, trials, scaling.ErrorFloor, nan)
	neighbours := scaling.Mean(mapOver(trials, func(t trial) []float64 { return t.Neighbours }), -1)
	dimension, smoothness := scaling.EffectiveDimension(sizes, neighbours), nan
	r.Tables[0].Columns = append(r.Tables[0].Columns, numbers("neighbor_distance", neighbours))
	figure := chart.Figure{X: r.Figures[0].X, Y: chart.Axis{Label: "Distance to the nearest neighbour", Log: true}}
	figure.Add("", measuredKind, 0, chart.Dot, toFloats(sizes), neighbours)
	figure.Add("", "", 0, chart.Thin, toFloats(sizes), neighbours)
	r.Figures = append(r.Figures, figure)
	switch {
	case c.fitted && c.law.Holds():
		smoothness = scaling.EffectiveSmoothness(c.law.Beta, dimension)
		r.Detail = fmt.Sprintf("Twice the samples leave %.0f%% of the error. Neighbours close in as if the %s coordinates were %s.", 100*math.Pow(2, -c.law.Beta), count(dim), chart.Number(math.Round(dimension)))
	case c.fitted:
		r.Answer, r.Detail = "This curve is no power law at these sizes.", "The error does not fall clearly, or its slope changes too much, so there is no exponent and nothing to extrapolate."
		r.note("The curve is no power law here, so beta and smoothness are undefined.")
		r.Result.Values[0].Number, r.Result.Values[1].Number, r.trend[0].value, r.Summary.Rows[0].Cells[1] = nan, nan, nan, "no power law"
		r.Figures[0].Series, r.number = r.Figures[0].Series[:1], "none"
	}
	if math.IsNaN(dimension) {
		r.note("The neighbour distances do not fall along these sizes, so there is no effective dimension.")
	}
	r.set("effective_dimension", dimension)
	r.set("smoothness", smoothness)
	r.addColumn(Term{"Effective dimension", "The d for which the distance to the nearest neighbour falls as n^(−1/d). Large dimensions read low."}, chart.Number(dimension))
	r.addColumn(Term{"Effective smoothness", "β × effective dimension ÷ 2: the smoothness of a Gaussian field that would be learned this fast."}, chart.Number(smoothness))
	if beta, known := published[r.Values.Text("data")]; known {
		r.addColumn(Term{"β, published", "The exponent that Spigler, Paccolat, Geiger and Wyart report on the whole dataset."}, "about "+chart.Number(beta))
	}
	if r.Given("goal") {
		r.extrapolate(c)
	}
}

func (r *run) extrapolate(c measuredCurve) {
	low, estimate, high, goal := nan, nan, nan, r.Float("goal")
	if c.fitted && c.law.Holds() {
		low, estimate, high = c.law.SamplesFor(goal)
		r.Detail = fmt.Sprintf("Between %s and %s, if the power law with β = %s holds that far. It is measured only up to %s.",
			chart.Number(chart.Round(low, 2)), chart.Number(chart.Round(high, 2)), c.exponent(), count(c.sizes[len(c.sizes)-1]))
		r.Answer = fmt.Sprintf("By extrapolation, an error of %s takes %s samples.", chart.Number(goal), about(estimate))
		if last := float64(c.sizes[len(c.sizes)-1]); estimate > last && estimate < 1e30 {
			r.Figures[0].Add("", "extrapolation", 0, chart.Dotted, []float64{last, estimate}, []float64{c.law.At(last), goal})
		}
	}
	r.set("goal_samples", estimate)
	r.set("goal_samples_low", low)
	r.set("goal_samples_high", high)
}
