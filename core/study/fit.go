package study

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/chart"
	"kernelscope/core/dataset"
	"kernelscope/core/linalg"
	"kernelscope/core/model"
	"kernelscope/core/solve"
	"kernelscope/core/symmetry"
	"kernelscope/core/table"
)

var retuneAfter = []string{"data", "kernel", "target", "pca", "whiten", "raw", "dim", "columns", "ignore", "classes"}

func fit() *Study {
	return &Study{
		Name: "fit", Title: "Fit", run: runFit,
		About: "Kernel ridge and Gaussian-process regression, or classification, on your own data: tuned, scored on held-out rows, and ready to predict.",
		Params: slices.Concat(
			[]Param{
				data.byDefault("gaussian"), dim.byDefault("3").when(isGenerated),
				samples.auto("all rows; 500 of generated data", "data", "classes", "target", "columns", "ignore").with(func(p *Param) {
					p.Label, p.Min, p.Help = "Rows", 2, "How many rows to use, at most the rows there are."
				}),
			}, tableParams,
			[]Param{seed, {
				Name: "predict", Label: "Predict for", Group: dataGroup, Kind: Data, Choices: []Option{{"", "Nothing"}}, Follows: []string{"data"},
				Help: "A second file to predict for. Its columns are matched by name.",
			}, checksum.with(func(p *Param) {
				p.Name, p.Follows, p.Applies = "predict-checksum", []string{"predict", "data"}, not(is("predict", ""))
			}), learnerParam},
			replace(kernelParams, family.byDefault("gaussian"), length.auto("tuned", retuneAfter...),
				inputScale.auto("the mean squared length of a row", retuneAfter...), gamma.auto("1 over the mean squared length of a row", retuneAfter...)),
			[]Param{
				ridge.auto("tuned", retuneAfter...).when(is("learner", "ridge")).with(func(p *Param) { p.Slider = [2]float64{1e-6, 100} }),
				cost.auto("tuned", retuneAfter...).when(is("learner", "svm")),
				columnTarget, noise,
				{
					Name: "task", Label: "Task", Group: targetGroup, Kind: Choice, Default: "auto", Follows: []string{"target", "data", "learner"},
					Help:    "auto classifies text, a label, or with the learner svm; it regresses any other number. Several classes are fitted one against the rest.",
					Choices: []Option{{"auto", "Automatic"}, {"regression", "Regression"}, {"classification", "Classification"}},
				},
			}),
		Presets: []Preset{
			{"A formula with noise", ""}, {"T-shirt or trouser", "data=fashion-mnist&samples=2000&pca=20"},
			{"Ten classes, by SVM", "data=fashion-mnist-10&samples=2000&pca=30&learner=svm"},
			{"Three kernels", "compare=kernel=gaussian&compare=kernel=laplace&compare=kernel=ntk"},
		},
	}
}

const (
	maxExactRows   = 8000 // past this, ridge regression iterates
	maxHeldOutRows = 5000
	maxSVMRows     = 30000
)

// fitter is one run of the study.
type fitter struct {
	*run
	selection, query *dataset.Selection // query is nil without a second file
	rows             []int              // in random order
	classes          []float64          // nil for regression
	settings         model.Job          // kernel, ridge and cost, once they are settled
}

// A split is some rows prepared for fitting, and others by the same preparation for predicting.
type split struct {
	x, y, queries linalg.Matrix
	first         []int // for each row, the first that equals it
}

func runFit(r *run) error {
	f := &fitter{run: r}
	if err := f.choose(); err != nil {
		return err
	}
	train, held, err := f.holdOut()
	if err != nil {
		return err
	}
	scored, err := f.prepare(train, f.selection, held)
	if err != nil {
		return err
	}
	n := float64(len(f.rows))
	if err := r.expect(min(2*n*n*n, 4000*n*n) + 2*n*n*float64(scored.x.Cols)); err != nil {
		return err
	}
	if err := f.tune(scored); err != nil {
		return err
	}
	var queryRows []int
	if f.query != nil {
		queryRows = f.query.Rows
	}
	whole, err := f.prepare(f.rows, f.query, queryRows)
	if err != nil {
		return err
	}
	fits, places, err := f.solve(whole, scored)
	if err != nil {
		return err
	}
	return f.report(fits[0], places[0], whole, fits[1], scored, held)
}

// choose settles the rows, the features and the task.
func (f *fitter) choose() error {
	t, target, err := f.supervised(500)
	if err != nil {
		return err
	}
	var other *table.Table
	if f.Values.Text("predict") != "" {
		second, err := f.load("predict", "predict-checksum")
		if err != nil {
			return err
		}
		t.Table, other = table.Align(t.Table, second.Table)
	}
	if f.selection, err = dataset.Select(t.Table, f.choice(target)); err != nil {
		return err
	}
	if f.caveats = append(f.caveats, f.selection.Notes...); other != nil {
		if f.query, err = f.selection.Match(other); err != nil {
			return err
		}
		f.caveats = append(f.caveats, f.query.Notes...)
	}
	available, column := len(f.selection.Rows), f.selection.Target
	n := min(int(f.orElse("samples", float64(available))), available)
	if f.resolve("samples", float64(n)); n > int(samples.Max) || n > maxSVMRows && f.Values.Text("learner") == "svm" {
		return blame("samples", "%d rows are past the limit of %.0f, or %d for the learner svm; set samples to use fewer", n, samples.Max, maxSVMRows)
	}
	f.rows = f.shuffled(f.selection.Rows, "shuffle", 0)[:n]

	values, task, svm := dataset.Distinct(column, f.rows), f.Values.Text("task"), f.Values.Text("learner") == "svm"
	if task == "auto" {
		if task = "regression"; svm || holdsClasses(f.selection, values) {
			task = "classification"
		}
	}
	switch f.resolved["task"] = task; {
	case task == "regression" && (svm || column.Levels != nil):
		return blame("task", "task regression needs a numeric target and the learner ridge")
	case task == "regression":
	case len(values) < 2:
		return blame("target", "the target %s has a single class here, so there is nothing to tell apart", column.Name)
	case len(values) > maxClasses:
		return blame("target", "the target %s has %d distinct values, and the limit is %d classes", column.Name, len(values), maxClasses)
	default:
		f.classes = values
	}
	return nil
}

// holdOut sets a fifth of the rows aside, with every copy of each.
func (f *fitter) holdOut() (train, held []int, err error) {
	block, err := f.selection.Block(f.rows)
	if err != nil {
		return nil, nil, err
	}
	first, sizes := block.Groups(), make([]int, len(f.rows))
	for _, group := range first {
		sizes[group]++
	}
	// The groups are drawn afresh: by first appearance, those with many copies would always be trained on.
	isHeld, room := make([]bool, len(f.rows)), min(len(f.rows)/5, maxHeldOutRows)
	for _, group := range slices.Backward(f.shuffled(dataset.Count(len(f.rows)), "held-out", 0)) {
		if sizes[group] > 0 && sizes[group] <= room {
			isHeld[group], room = true, room-sizes[group]
		}
	}
	for i, row := range f.rows {
		if isHeld[first[i]] {
			held = append(held, row)
		} else {
			train = append(train, row)
		}
	}
	slices.Sort(held)
	return train, held, nil
}

// targets returns the rows' values, or their classes as +-1: one output for two classes, and otherwise one for each.
func (f *fitter) targets(rows []int) linalg.Matrix {
	values := mapOver(rows, f.selection.Target.At)
	if f.classes == nil {
		return linalg.FromRows(values)
	}
	return linalg.FromRows(mapOver(f.outputs(), func(class float64) []float64 {
		return mapOver(values, func(value float64) float64 { return map[bool]float64{true: 1, false: -1}[value == class] })
	})...)
}

func (f *fitter) outputs() []float64 {
	if len(f.classes) == 2 {
		return f.classes[1:]
	}
	return f.classes
}

func (f *fitter) prepare(rows []int, other *dataset.Selection, otherRows []int) (s split, err error) {
	f.progress("Preparing the data", 0)
	transform, x, err := f.coordinates(f.selection, rows)
	if err != nil {
		return s, err
	}
	f.caveats = append(f.caveats, transform.Notes...)
	s = split{x: x, y: f.targets(rows), first: dataset.Block{Rows: x.Rows, Cols: x.Cols, Floats: x.Data}.Groups()}
	if square := linalg.Dot(s.y.Data, s.y.Data) + linalg.Dot(x.Data, x.Data); !(square < 1e200) {
		return s, blame("data", "the data holds numbers too large to square; rescale them")
	}
	if other != nil {
		s.queries, err = f.apply(transform, other, otherRows)
	}
	return s, err
}

// tune settles what was not given, from the training rows alone.
func (f *fitter) tune(s split) (err error) {
	raw, svm := f.flag("raw"), f.Values.Text("learner") == "svm"
	search := model.Search{
		Length: !raw && !f.Given("length") && f.Applies(f.study.Param("length")), Ridge: !raw && (svm || !f.Given("ridge")),
		Progress: func(fraction float64) { f.progress("Tuning", 0.5*fraction) },
	}
	spread := 1.0
	if !raw {
		spread = chart.Round(max(linalg.Dot(s.x.Data, s.x.Data)/float64(s.x.Rows), 1e-6), 3)
	}
	f.orElse("input-scale", spread)
	f.orElse("gamma", chart.Round(1/spread, 3))
	if search.Length {
		f.resolve("length", medianDistance(s.x))
	}
	f.orElse("length", 1)
	job := model.Job{Ridge: f.orElse("ridge", 1), Intercept: !raw}
	if job.Kernel, err = f.kernel(s.x.Cols); err != nil {
		return err
	}
	size := stat.Mean(symmetry.Pointwise(job.Kernel.At)(s.x), nil)
	if math.IsInf(size, 0) || math.IsNaN(size) {
		return blame("kernel", "the kernel overflows on this data; lower its power, depth or weight variance")
	}
	if search.Ridge {
		job.Ridge = size
	}
	if len(f.rows) > f.exactRows() { // below this, iterating could not certify its answer
		search.LeastRidge = 1e-6 * size * float64(len(f.rows))
	}
	if job.Sample, _ = model.Merge(s.x, s.y, s.first); job.X.Rows < 3 {
		search.Length, search.Ridge = false, false
	}
	if job, err = search.Tune(f.ctx, f.Pool, job); err != nil {
		return err
	}
	f.resolve("length", job.Kernel.Length)
	f.resolve("ridge", job.Ridge)
	f.settings = model.Job{Kernel: job.Kernel, Ridge: job.Ridge, Intercept: !raw}
	if svm {
		f.settings.Cost, err = f.tuneCost(s, size)
	}
	return err
}

// tuneCost picks the cost that classifies a quarter of the training rows best, from a fit on the rest.
func (f *fitter) tuneCost(s split, size float64) (float64, error) {
	if f.Given("cost") || f.flag("raw") || s.x.Rows < 20 {
		return f.orElse("cost", 1), nil
	}
	var inner, check []int
	for i, first := range s.first[:min(s.x.Rows, 2000)] {
		if first%4 == 3 {
			check = append(check, i)
		} else {
			inner = append(inner, i)
		}
	}
	targets := s.y.Transpose()
	job := model.Job{Sample: model.Sample{X: s.x.Pick(inner), Y: targets.Pick(inner).Transpose()}, Kernel: f.settings.Kernel, Queries: s.x.Pick(check)}
	costs := mapOver([]float64{1, 3, 10, 0.3, 30, 100, 1000}, func(c float64) float64 { return chart.Round(c/size, 2) })
	right, truth := make([]float64, len(costs)), f.decide(targets.Pick(check).Transpose())
	err := model.Task.Each(f.ctx, f.Pool, len(costs), func(i int) model.Job {
		job.Cost = costs[i]
		return job
	}, func(i int, fit model.Fit) {
		if !fit.Inseparable {
			right[i] = f.score(fit.Means, truth)
		}
	})
	return f.orElse("cost", costs[max(0, slices.Index(right, slices.Max(right)))]), err
}

func (f *fitter) exactRows() int { return min(maxExactRows, solve.MaxFactored(f.Pool)) }

func (f *fitter) iterates() bool { return f.settings.Cost == 0 && len(f.rows) > f.exactRows() }

// solve fits all rows, and the training rows for scoring. places maps the first fit's rows to its merged points.
func (f *fitter) solve(splits ...split) (fits []model.Fit, places [][]int, err error) {
	jobs := make([]model.Job, len(splits))
	fits, places = make([]model.Fit, len(splits)), make([][]int, len(splits))
	for i, s := range splits {
		jobs[i] = f.settings
		jobs[i].Sample, jobs[i].Queries, jobs[i].LeaveOneOut, jobs[i].Variances = model.Sample{X: s.x, Y: s.y}, s.queries, i == 0, len(f.classes) <= 2
		if f.settings.Cost == 0 && !f.iterates() {
			jobs[i].Sample, places[i] = model.Merge(s.x, s.y, s.first)
		}
	}
	if f.iterates() {
		f.notef("Past %s rows the fit is iterative: it predicts, but leaves out the leave-one-out error, the marginal likelihood and the intervals.", count(f.exactRows()))
		for i := 0; i < len(jobs) && err == nil; i++ {
			if jobs[i].Queries.Rows > 0 {
				fits[i], err = model.Iterate(f.ctx, f.Pool, jobs[i], func(fraction float64) {
					f.progress([]string{"Fitting all rows", "Fitting the training rows"}[i], fraction)
				})
			}
		}
		return fits, places, blameRidge(err)
	}
	if copies := splits[0].x.Rows - jobs[0].X.Rows; copies > 0 {
		f.notef("%d rows coincide with another in every feature, so the kernel matrix has rank at most %d. Copies are fitted as one point with their mean, and left out together.", copies, jobs[0].X.Rows)
	}
	f.progress("Fitting", 0.5)
	err = model.Task.Each(f.ctx, f.Pool, len(jobs), func(i int) model.Job { return jobs[i] }, func(i int, fit model.Fit) {
		fits[i] = fit
		f.progress("Fitting", 0.75)
	})
	if row := cmp.Or(fits[0].SingularFrom, fits[1].SingularFrom); row > 0 {
		err = blameRidge(&solve.SingularError{Rows: row - 1})
	} else if fits[0].Inseparable || fits[1].Inseparable {
		err = blame("cost", "%s; use a lower cost", solve.ErrNoSeparator)
	}
	return fits, places, err
}
