package curves

import (
	"context"
	"math"
	"slices"

	"kernelscope/core/chart"
	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/scaling"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
)

const (
	usualPool, usualTests = 5000, 1000
	largestOnData         = 32768
	fourLearners          = "ridge=0&compare=kernel=laplace&compare=kernel=gaussian&compare=kernel=laplace,learner=svm&compare=kernel=gaussian,learner=svm"
)

var (
	dataLearners = learners.OrPrecomputed()
	poolSize     = input.Samples.Automatic("5,000, or twice a size that needs more; at most all rows").With(func(s *param.Spec) {
		s.Label, s.Min, s.Help = "Pool", 4, "The rows from which each repeat draws its training and test points."
	})
	suitedLength = length.Automatic("the median distance between rows, times 10 for Laplace, 0.5 for Gaussian and 1 for Matérn")
)

// LearningCurve is the error on a dataset.
var LearningCurve = &study.Study{
	Name: "learning-curve", Title: "Real data", Run: runLearningCurve,
	About: "How fast the test error falls on a dataset, its effective dimension, and how many samples a goal would take.",
	Params: param.Join(
		input.Data.ByDefault(input.TenGarments), input.StandIn, input.GeneratedDim.ByDefault(4), poolSize, input.TableParams, input.Gaps,
		sizes.With(func(s *param.Spec) {
			s.Max, s.Auto = largestOnData, "8, 16 and so on to 1,024, or less for a small pool"
		}),
		input.Repeats.ByDefault(6), tests.Automatic("1,000, or a fifth of the pool"), input.Seed,
		input.Learner, dataLearners.SuitedParams().Replace(suitedLength),
		input.Ridge.Automatic("tuned").Sliding(1e-6, 10).When(input.UsesRidge), input.Cost.When(input.UsesSVM),
		input.Target, input.Noise.ByDefault(0), goal, ForecastRows, retune),
	Presets: []study.Preset{
		{Title: "Fashion-MNIST"},
		{Title: "Samples for a goal", Query: "goal=0.05", AnyData: true},
		{Title: "The error at 10,000", Query: "forecast=10000", AnyData: true},
		{Title: "Four learners, one exponent", Query: fourLearners, AnyData: true},
		{Title: "Dense against convolutional", Query: "ridge=0&compare=series=dense&compare=architecture=conv,series=convolutional"},
		{Title: "MNIST", Query: "data=mnist&stand-in=true&ridge=0"},
		{Title: "CIFAR-10", Query: "data=cifar10&stand-in=true&ridge=0"},
		{Title: "Neighbours on spheres", Query: "data=sphere&target=abs(x1)&ridge=0&compare=dim=3&compare=dim=5&compare=dim=9&compare=dim=17"},
	},
}

func runLearningCurve(ctx context.Context, r *study.Run) (*report.Result, error) {
	data, err := loadPool(ctx, r)
	if err != nil {
		return nil, err
	}
	d := scaling.OnData{X: data.X, Y: data.Y, Repeats: input.Repeats.Of(r), Seed: input.SeedOf(r)}
	d.Tests = tests.OrElse(r, min(usualTests, max(1, d.X.Rows/5)))
	room := d.X.Rows - d.Tests
	if room < 2 {
		return nil, tests.Blame("the pool’s %s, without copies, are too few for ‹test-points› %d and a training set", report.Rows.Count(d.X.Rows), d.Tests)
	}
	d.Sizes = halvings(r, min(usualSize, room))
	n := list.Last(d.Sizes)
	if n > room {
		return nil, sizes.Blame("‹sizes› goes up to %d, and the pool has only %d rows besides those to test on; raise ‹samples› or lower ‹sizes›", n, room)
	}
	if err := dataset.CheckSize(n+d.Tests, d.X.Cols); err != nil {
		return nil, sizes.Blame("with the test points, %s", err)
	}
	dataLearners.Suit(r, input.SpreadOf(d.X, dataLearners.Chosen(r).Reach))
	typical := d.X.Head(scaling.TypicalPoints)
	if input.IsPrecomputed.Holds(r) {
		d.Kernel = kernel.Design{UnitTrace: input.UnitTrace.Of(r)}.Apply(data.given, d.X.Head(d.X.Rows))
	} else if d.Kernel, err = learners.BuildOn(ctx, r, data.shape, typical); err != nil {
		return nil, err
	}
	title := data.title
	if input.IsConvolutional.Holds(r) {
		title += ", kernel" + input.DesignTitle(r)
	}
	if input.UsesSVM.Holds(r) {
		d.Cost = costOf(r)
	}
	if err := r.Expect(float64(d.Repeats*n) * (float64(n*n)/3 + float64(n+2*d.Tests)*(float64(d.X.Cols)+kernel.ExtraFlops(d.Kernel)/2))); err != nil {
		return nil, err
	}
	if err := tuneRidge(ctx, r, d); err != nil {
		return nil, err
	}
	d.Ridge = input.Ridge.Of(r)
	ahead, err := forecast(ctx, r, d)
	if err != nil {
		return nil, err
	}
	word := func(c, aroundGoal scaling.Curve) *report.Result {
		return wordLearningCurve(r, c, aroundGoal, ahead, title, d.X.Cols)
	}
	curve, err := d.Run(ctx, r.Pool, watch(r, func(c scaling.Curve) *report.Result { return word(c, c) }))
	aroundGoal := curve
	if err == nil && goal.HasValue(r) {
		aroundGoal, err = d.AroundGoal(ctx, r.Pool, curve, goal.Of(r))
	}
	if err != nil {
		return nil, err
	}
	return word(curve, aroundGoal), nil
}

// A pool is the points that repeats draw from.
type pool struct {
	scaling.Data
	title string // names the task
	shape kernel.Shape
	given kernel.Precomputed // if the kernel is
}

func loadPool(ctx context.Context, r *study.Run) (data pool, err error) {
	wanted := usualPool
	if sizes.HasValue(r) && slices.Max(sizes.Of(r)) > usualPool-usualTests {
		wanted = 2 * slices.Max(sizes.Of(r))
	}
	t, target, err := input.Supervised(ctx, r, wanted)
	if err != nil {
		return data, err
	}
	// The mean targets of levels would bring the whole pool's knowledge to the smallest size.
	s, given, err := input.Select(ctx, r, t, input.ChoiceToPredict(r, target, dataset.AsIndicators))
	if err != nil {
		return data, err
	}
	poolSize.Resolve(r, min(poolSize.OrElse(r, wanted), len(s.Rows)))
	rows := input.Order(r).Of(s.Rows, "shuffle", 0)[:poolSize.Of(r)]
	r.Stage("Preparing the data")
	data.Data, err = scaling.Prepare(ctx, r.Pool, s, rows, input.Preparation(r, s), input.UsesSVM.Holds(r))
	if err != nil {
		return data, err
	}
	r.Caveats(s.Notes...)
	r.Caveats(data.Transform.Notes...)
	if data.Copies > 0 {
		r.Caveat("Left out for repeating the features of another: %s. Copies would make the kernel matrix singular, and put test points in the training set.", report.Rows.Count(data.Copies))
	}
	task := t.Name
	switch {
	case data.Classes > 2:
		task += ": even against odd classes"
		r.Qualify("The %d classes are labelled +1 and −1 in turn: even against odd.", data.Classes)
	case input.IsGenerated.Holds(r):
		task += ": " + input.Target.Of(r)
	case t.Image.Pixels() == 0:
		task += ": " + s.Target.Name
	case data.Classes == 2:
		task += ": one class against the other"
	}
	data.title, data.shape, data.given = input.Title(r, task, data.X.Cols), input.ShapeOf(s, data.X.Cols), given
	return data, nil
}

// published holds the exponents that Spigler, Paccolat, Geiger and Wyart report, on larger training sets.
var published = map[string]float64{"mnist": 0.4, "cifar10": 0.1}

var (
	dimensionTerm           = report.Term{Label: "Effective dimension", Help: "The d for which the distance to the nearest neighbour falls as n^(−1/d). Large dimensions read low."}
	effectiveSmoothnessTerm = report.Term{Label: "Effective smoothness", Help: "β × effective dimension ÷ 2: the smoothness of a Gaussian field that would be learned this fast."}
	publishedTerm           = report.Term{Label: "β, published", Help: "The exponent that Spigler, Paccolat, Geiger and Wyart report on the whole dataset."}
)

func wordLearningCurve(v param.Reader, curve, aroundGoal scaling.Curve, ahead *scaling.Forecast, title string, coordinates int) *report.Result {
	c := curveReport{Curve: curve, title: title, errorName: squaredError, predicted: report.Predicted(math.NaN(), report.Plain), onlyIfStraight: true}
	if input.UsesSVM.Holds(v) {
		c.errorName = misclassified
	}
	effective, effectiveError := c.EffectiveDimension()
	dimension := report.Measured(effective, report.Plain).PlusMinus(effectiveError)
	smoothness := report.Measured(scaling.EffectiveSmoothness(c.beta().Value, dimension.Value), report.Plain)

	r := c.result()
	r.Set("effective_dimension", dimension.Value)
	r.Set("effective_dimension_error", dimension.StandardError())
	r.Set("smoothness", smoothness.Value)
	r.Summary.Extend(dimensionTerm.Claim(dimension), effectiveSmoothnessTerm.Claim(smoothness))
	if beta, known := published[input.Data.Of(v)]; known {
		r.Summary.Extend(publishedTerm.Text("about " + chart.Number(beta)))
	}
	if c.isPowerLaw() {
		r.Add("Twice the samples leave %.0f%% of the error.", 100*math.Pow(2, -c.Law.Beta))
	}
	if c.Neighbours != nil {
		c.addNeighbours(r, dimension, coordinates)
	} else {
		r.Aside("A given matrix has no coordinates, so there are no neighbour distances and no effective dimension.")
	}
	const usualReach, farthestReach = 10, 1e4 // times the pilot, that a forecast is drawn to
	needed := math.NaN()
	if goal.HasValue(v) {
		needed = answerGoal(r, c, aroundGoal, ahead, goal.Of(v))
	}
	if ahead != nil {
		reach := slices.Max(list.Known([]float64{usualReach, needed / float64(ahead.Pilot)}))
		wordForecast(r, v, ahead, min(reach, farthestReach)*float64(ahead.Pilot))
	}
	return r
}

func (c curveReport) addNeighbours(r *report.Result, dimension report.Claim, coordinates int) {
	const near = 0.1 // as a share of the coordinates
	gap := math.Abs(dimension.Value - float64(coordinates))
	switch {
	case gap <= max(2*dimension.Error, near*float64(coordinates)):
		r.Add("Neighbours close in as if the dimension were %s, in line with the number of coordinates, %s.", dimension, report.Whole(coordinates))
	case dimension.IsKnown():
		r.Add("Neighbours close in as if the dimension were %s, not %s.", dimension, report.Whole(coordinates))
	default:
		r.Aside("The neighbour distances do not clearly fall over three of the largest sizes, so there is no effective dimension.")
	}

	r.Tables[0].Columns = append(r.Tables[0].Columns, report.Numbers("neighbor_distance", c.Neighbours))
	figure := chart.Figure{Name: "neighbours", Title: c.title, X: sizeAxis, Y: chart.Axis{Label: "Distance to the nearest neighbour", Log: true}}
	figure.Add("", measuredKind, 0, chart.Dot, list.Floats(c.Sizes), c.Neighbours)
	if x := list.Floats(c.Closing.Sizes); dimension.IsKnown() {
		figure.Add("", fittedKind, 0, chart.Thin, x, list.Map(x, c.Closing.At)).Tag = "as if d = " + dimension.Number()
	}
	r.Figures = append(r.Figures, figure)
}
