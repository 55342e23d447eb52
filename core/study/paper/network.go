package paper

import (
	"context"
	"errors"
	"slices"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/learnability"
	"kernelscope/core/network"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
)

const (
	trainingGroup = "Training"

	usualNetworkSamples, mostNetworkSamples = 300, 20_000
	mostUnaskedSamples                      = 2000 // on which finite networks are trained without being asked for
	mostWidths, mostSteps                   = 8, 1e7
)

var usualWidths, deepWidths = []int{16, 64, 256, 1024}, []int{16, 64, 128}

var (
	// hasFiniteNetworks holds for the kernel whose networks can be built.
	hasFiniteNetworks = param.Condition{
		Test: func(v param.Values) bool {
			return input.AnyKernel.Chosen(v) == kernel.FamilyOf(kernel.Network{}) && input.IsDense.Holds(v) && !input.UnitTrace.Of(v)
		},
		Text: "‹kernel› is ntk, dense and without ‹unit-trace›",
	}
	trainsDeepNetworks = param.Condition{Test: func(v param.Values) bool {
		depth := input.AnyKernel.Number(kernel.Depth).Of(v)
		return depth > 1 && depth <= network.MaxDepth && input.Samples.Of(v) <= mostUnaskedSamples
	}}
	widths = param.NewIntegers(param.Spec{
		Name: "widths", Label: "Widths", Group: trainingGroup, Min: 0, Max: 16384,
		Help: "The hidden units in each layer of the finite networks, one network for each. 0 trains none.",
	}).Automatic("16, 64, 256 and 1,024; with more layers 16, 64 and 128; none past 2,000 samples").DefaultWhen(trainsDeepNetworks, deepWidths).When(hasFiniteNetworks)
	laziness = param.NewNumber(param.Spec{
		Name: "laziness", Label: "Laziness α", Group: trainingGroup, Default: "1", Min: 0.01, Max: 1000, Slider: [2]float64{0.05, 100}, Log: true,
		Help: "A factor on the network’s output, with the step divided by its square. A large one keeps the weights near their start, and so the network near its kernel. A small one lets it learn features.",
	}).When(hasFiniteNetworks)
	times = param.NewNumbers(param.Spec{
		Name: "times", Label: "Times", Group: trainingGroup, Default: "1,2,3,5,10,20,30,50,100,200,300,500,1000", Min: 1e-6, Max: 1e7,
		Help: "The training times at which to measure. Time is the learning rate times the number of steps, on the mean loss.",
	})
)

// Network trains real networks beside their kernel.
var Network = &study.Study{
	Name: "network", Title: "Network", Run: runNetwork,
	About: "Finite networks trained by gradient descent, beside the exact flow of their infinitely wide limit and the bound on its training time.",
	Params: param.Join(
		widths, laziness, times,
		input.Data.With(input.CubeForConvolutions), input.StandIn, input.GeneratedDim.ByDefault(8).Sliding(2, 100),
		input.Samples.ByDefault(usualNetworkSamples).Sliding(10, 10000).With(func(s *param.Spec) {
			s.Max, s.Help = mostNetworkSamples, "The size of the training set, at most the rows there are."
		}),
		input.UnitTableParams, input.Seed, input.AnyKernel.Params().Replace(input.AnyKernel.Depth(network.MaxDepth)), input.Ridge.ByDefault(0),
		target.ByDefault("x1*x2"), degrees, input.Level, input.SuitedMeasure.Folded(), input.PointMeasureParams),
	Presets: []study.Preset{
		{Title: "Wide networks follow their kernel"},
		{Title: "Low degrees come first", Query: "widths=512&samples=600&dim=5&target=x1 + 2*x1*x2 + 5*x3*x4*x5"},
		{Title: "Learning features beats the bound", Query: "widths=128&laziness=0.2&target=x1*x2*x3"},
	},
}

func runNetwork(ctx context.Context, r *study.Run) (*report.Result, error) {
	if !input.OnPoints.Holds(r) {
		return nil, errNoCoordinates
	}
	points, err := input.LoadPoints(ctx, r, target.Of(r))
	if err != nil {
		return nil, err
	}
	e, err := newTraining(ctx, r, points)
	if err != nil {
		return nil, points.BlameRow(r, err)
	}
	word := func(o *network.Outcome) *report.Result {
		return networkReport{Values: r.Values, Experiment: e, Outcome: o, points: points}.result()
	}
	outcome, err := e.Run(ctx, r.Pool, network.Watcher{
		Partial: func(o *network.Outcome) { r.Publish(func() *report.Result { return word(o) }) },
		Flow:    r.Stage("Following the kernel’s flow"), Training: r.Later("Training"),
	})
	if errors.Is(err, learnability.ErrNotFinite) {
		return nil, target.Blame("%s", err)
	}
	if err != nil {
		return nil, err
	}
	return word(outcome), nil
}

func newTraining(ctx context.Context, r *study.Run, points input.Points) (e network.Experiment, err error) {
	e = network.Experiment{Ridge: input.Ridge.Of(r), Laziness: laziness.Of(r), Seed: input.SeedOf(r), Times: slices.Compact(slices.Sorted(slices.Values(times.Of(r))))}
	e.Level = input.Level.Of(r)
	samples := input.SamplesUpTo(r, usualNetworkSamples, points.Available())
	setting, err := input.Judge(r, input.AnyKernel, points.Shape())
	if err != nil {
		return e, err
	}
	e.Kernel, e.Space = setting.Kernel, setting.Space()
	if e.Spectrum, err = setting.Spectrum(r, learnability.SpectrumDegree); err != nil {
		return e, err
	}
	if e.Train, err = points.Draw(e.Space, samples, 0); err != nil {
		return e, err
	}
	if e.Target, err = buildTarget(ctx, r, e.Space, points); err != nil {
		return e, err
	}
	if e.Widths, err = widthsOf(r, e); err != nil {
		return e, err
	}
	return e, checkTraining(r, e)
}

// widthsOf resolves the widths, which are none for a kernel that has no finite networks here.
func widthsOf(r *study.Run, e network.Experiment) ([]int, error) {
	if !hasFiniteNetworks.Holds(r) {
		r.Caveat("Finite networks are trained only where %s.", hasFiniteNetworks.Text)
		return nil, nil
	}
	architecture, _ := e.Kernel.(kernel.Network)
	usual := usualWidths
	switch {
	case widths.HasValue(r):
	case architecture.Depth > network.MaxDepth:
		r.Caveat("Finite networks are trained with up to %d hidden layers.", network.MaxDepth)
		usual = []int{0}
	case e.Train.X.Rows > mostUnaskedSamples:
		r.Caveat("Past %s, finite networks are trained only if ‹widths› is given.", report.Samples.Count(mostUnaskedSamples))
		usual = []int{0}
	}
	chosen := list.Filter(widths.OrElse(r, usual), func(width int) bool { return width > 0 })
	switch {
	case len(chosen) > mostWidths:
		return nil, widths.Blame("‹widths› lists %d widths, and the limit is %d", len(chosen), mostWidths)
	case chosen != nil && architecture.Depth > network.MaxDepth:
		return nil, widths.Blame("a finite network has at most %d hidden layers, not %d; lower ‹depth›, or set ‹widths› to 0", network.MaxDepth, architecture.Depth)
	}
	return chosen, nil
}

func checkTraining(r *study.Run, e network.Experiment) error {
	if len(e.Widths) == 0 {
		return r.Expect(e.FlowFlops())
	}
	if bytes := e.TrainingBytes(); bytes > float64(r.Pool.Budget()) {
		return widths.Blame("networks of these widths take %s MB, and the memory budget is %s MB", report.Whole(int(bytes)>>20), report.Whole(r.Pool.Budget()>>20))
	}
	if steps := e.Steps(); !(steps <= mostSteps) {
		return times.Blame("this network bears steps of only %s, and the last time would take over %s of them; use shorter times or a smaller weight variance",
			report.Exact(e.LongestStep()), report.Whole(mostSteps))
	}
	return r.Expect(e.FlowFlops() + e.TrainingFlops())
}
