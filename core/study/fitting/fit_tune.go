package fitting

import (
	"context"
	"slices"

	"kernelscope/core/dataset"
	"kernelscope/core/kernel"
	"kernelscope/core/model"
	"kernelscope/core/param"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
)

// searchedFamilies are tried in this order, so that the first wins a tie.
func searchedFamilies(nu float64) []kernel.Radial {
	return []kernel.Radial{kernel.Gaussian{Length: 1}, kernel.Matern{Length: 1, Nu: nu}, kernel.Laplace{Length: 1}}
}

var usualFamily = kernel.FamilyOf(kernel.Gaussian{}).Name

var (
	kernels = input.Kernels{
		Families: kernel.Families,
		Choice:   input.Family.Automatic("the best of Gaussian, Matérn and Laplace; Gaussian if a length is given"),
	}.OrPrecomputed()

	isUnchosen  = param.Condition{Test: func(v param.Values) bool { return kernels.Chosen(v) == nil }, Text: "it is left to tuning"}
	mayBeRadial = param.Condition{
		Test: func(v param.Values) bool { return kernels.Chosen(v) == nil || kernels.Chosen(v).IsRadial() },
		Text: "the kernel depends on distance alone",
	}
	lengths = param.NewNumbers(param.Spec{
		Name: "lengths", Label: "A length for each", Group: input.KernelGroup, Min: kernel.Length.Min / 1e6, Max: kernel.Length.Max * 1e6, More: true,
		Help: "One length for each feature, in the order of the columns, after standardising. A category has one for each of its values.",
	}).Automatic("one length for all, under the metric").When(mayBeRadial).When(input.IsDense)
	hasNoLengths = param.Condition{Test: func(v param.Values) bool { return !lengths.HasValue(v) }, Text: "‹lengths› is not given"}
	metric       = param.NewChoice(param.Spec{
		Name: "metric", Label: "Metric", Group: input.KernelGroup,
		Help: "How much of the distance between rows is learned, from the gradients of the fit. A fixed kernel learns none of it.",
		Choices: []param.Option{
			{Value: string(model.Fixed), Label: "Fixed"}, {Value: string(model.Columns), Label: "Weighted columns"},
			{Value: string(model.Ramps), Label: "Weighted ranges"}, {Value: string(model.Mixed), Label: "Mixed directions"},
		},
	}).Automatic("the one that does best, or ramps if they come close; fixed for pictures, or if a length is given").When(mayBeRadial).When(input.IsDense).When(hasNoLengths)
	length = kernels.Number(kernel.Length).Automatic("tuned").With(func(s *param.Spec) {
		s.Applies = []param.Condition{mayBeRadial, hasNoLengths}
	})
	nu = kernels.Number(kernel.Nu).With(func(s *param.Spec) {
		s.More, s.Applies = true, []param.Condition{s.Applies[0].Or(isUnchosen)}
	})
	familyParams = kernels.SuitedParams().Replace(length, nu)
	kernelParams = param.Join(familyParams[0], metric, lengths, familyParams[1:]) // the choice first, and then what overrides length

	centres = param.NewInteger(param.Spec{
		Name: "centres", Label: "Centres", Group: input.KernelGroup, Min: 0, Max: model.MostCentres, More: true,
		Help: "Regress all rows on the kernel’s values at this many of them. It suits many rows of a smooth target.",
	}).Automatic("600 past 8,000 rows, if that beats the nearest rows").When(input.UsesRidge)
	hasNoCentres = param.Condition{Test: func(v param.Values) bool { return !centres.HasValue(v) || centres.Of(v) == 0 }, Text: "there are no centres"}
	neighbours   = param.NewInteger(param.Spec{
		Name: "neighbours", Label: "Nearest rows", Group: input.KernelGroup, Min: 0, Max: 2000, More: true,
		Help: "Predict by exact regression on this many nearest rows. 0 uses all rows, which past 8,000 takes iterations and gives no intervals.",
	}).Automatic("tuned past 8,000 rows, unless length and ridge are given").When(mayBeRadial).When(input.IsDense).When(input.UsesRidge).When(hasNoCentres)
)

// mayApproximate reports whether tuning is free to choose the nearest rows or centres.
func mayApproximate(r *study.Run) bool {
	isSettled := input.Raw.Of(r) || input.Ridge.Given(r) && (length.Given(r) || lengths.Given(r))
	isOpen := mayBeRadial.Holds(r) && input.IsDense.Holds(r) && input.UsesRidge.Holds(r) && hasNoCentres.Holds(r) && !neighbours.HasValue(r)
	return isOpen && !isSettled
}

// expectedFlops estimates the work of a fit that is not yet tuned.
func expectedFlops(problem model.Problem, scored model.Split, settings model.Settings, search model.Search) float64 {
	const tunedEntries = 3e7 // of all the kernel matrices that tuning a length builds
	n := float64(len(problem.Rows))
	entry, tuning := 2*float64(scored.X.Cols)+kernel.ExtraFlops(settings.Design.Wrap(settings.Kernel)), 0.0
	if search.Length || search.Ridge {
		tuning = min(tunedEntries, 100*n*n) * entry
	}
	onCentres, _ := settings.Learner.(model.Centres)
	_, isLocal := settings.Learner.(model.Local)
	switch m := float64(onCentres.Count); {
	case m > 0:
		return tuning + n*m*(2*m+entry)
	case isLocal || search.MayApproximate && n > model.MostFactoredRows:
		return tuning + n*float64(scored.Queries.Rows)*(50+2*entry)
	}
	return tuning + min(2*n*n*n, 4000*n*n) + n*n*entry
}

// searchOf says what is left to tuning. With raw nothing is.
func searchOf(r *study.Run, problem model.Problem) model.Search {
	raw, usesSVM := input.Raw.Of(r), input.UsesSVM.Holds(r)
	search := model.Search{
		Length: !raw && !length.HasValue(r) && !lengths.HasValue(r), Ridge: !raw && !input.Ridge.HasValue(r), Cost: !raw && usesSVM && !input.Cost.HasValue(r),
		MayApproximate: mayApproximate(r), Centres: !centres.HasValue(r), Progress: r.Stage("Tuning"),
	}
	switch {
	case metric.HasValue(r):
		search.Metrics = []model.MetricKind{model.MetricKind(metric.Of(r))}
	case search.Length && mayBeRadial.Holds(r) && input.IsDense.Holds(r) && problem.Selection.Table.Image.Pixels() == 0:
		search.Metrics = []model.MetricKind{model.Fixed, model.Columns, model.Ramps, model.Mixed}
	}
	if search.Length && !usesSVM && !kernels.Choice.HasValue(r) {
		search.Families = searchedFamilies(nu.Of(r))
	}
	return search
}

// startOf returns the settings that tuning starts from. With raw all that was not given is 1.
func startOf(ctx context.Context, r *study.Run, problem fitProblem, scored model.Split, search model.Search) (settings model.Settings, err error) {
	kernels.Choice.OrElse(r, usualFamily)
	spread := input.SpreadOf(dataset.BlockOf(scored.X), 1)
	if input.Raw.Of(r) {
		spread = func() kernel.Spread { return kernel.Spread{Distance: 1, MeanSquare: 1} }
	}
	kernels.Suit(r, spread)
	input.Ridge.OrElse(r, 1)
	if input.UsesSVM.Holds(r) {
		input.Cost.OrElse(r, 1)
	}
	if settings, err = settingsOf(r, input.ShapeOf(problem.Selection, scored.X.Cols)); err != nil {
		return settings, err
	}
	if problem.IsNumbered {
		settings.Kernel = problem.given
	}
	if err := r.Expect(expectedFlops(problem.Problem, scored, settings, search)); err != nil {
		return settings, err
	}
	return settings, input.CheckFormula(ctx, settings.Design.Wrap(settings.Kernel), scored.X)
}

// tune settles what was not given, from the training rows alone.
func tune(ctx context.Context, r *study.Run, problem fitProblem, scored model.Split) (tuned model.Tuned, err error) {
	search := searchOf(r, problem.Problem)
	start, err := startOf(ctx, r, problem, scored, search)
	if err != nil {
		return tuned, err
	}
	if tuned, err = problem.Tune(ctx, r.Pool, scored, start, search); err != nil {
		return tuned, err
	}
	if metric.HasValue(r) && string(tuned.Metric.Kind) != metric.Of(r) {
		return tuned, metric.Blame("this ‹metric› cannot be learned here: %s", model.MetricNeeds)
	}
	resolve(r, tuned.Settings)
	return tuned, nil
}

func learnerOf(v param.Reader) model.Learner {
	switch {
	case input.UsesSVM.Holds(v):
		return model.Machine{Cost: input.Cost.Of(v)}
	case centres.Of(v) > 0:
		return model.Centres{Count: centres.Of(v)}
	case neighbours.Of(v) > 0:
		return model.Local{Neighbours: neighbours.Of(v)}
	}
	return model.Exact{}
}

// settingsOf reads settings whose parameters all have values.
func settingsOf(v param.Reader, shape kernel.Shape) (s model.Settings, err error) {
	s = model.Settings{Ridge: input.Ridge.Of(v), Intercept: !input.Raw.Of(v), Learner: learnerOf(v)}
	if lengths.HasValue(v) {
		length.Resolve(v, 1)
	}
	if s.Design, err = input.DesignOf(v, shape); err != nil {
		return s, err
	}
	if s.Kernel, err = kernels.Build(v, shape); err != nil || !lengths.HasValue(v) {
		return s, err
	}
	if given := lengths.Of(v); len(given) != shape.Dim {
		return s, lengths.Blame("‹lengths› has %d numbers, and there are %d features", len(given), shape.Dim)
	}
	return s.WithLengths(lengths.Of(v)), nil
}

// resolve is the inverse of settingsOf.
func resolve(v param.Reader, s model.Settings) {
	if radial, is := s.Kernel.(kernel.Radial); is { // tuning changes no other kernel
		kernels.Choice.Resolve(v, kernel.FamilyOf(radial).Name)
		length.Resolve(v, radial.Scale())
		if slices.Contains(kernels.Chosen(v).Settings, kernel.Nu) {
			nu.Resolve(v, radial.Smoothness())
		}
	}
	metric.Resolve(v, string(s.Metric.Kind))
	input.Ridge.Resolve(v, s.Ridge)
	switch learner := s.Learner.(type) {
	case model.Machine:
		input.Cost.Resolve(v, learner.Cost)
	case model.Local:
		neighbours.Resolve(v, learner.Neighbours)
	case model.Centres:
		centres.Resolve(v, learner.Count)
	}
}
