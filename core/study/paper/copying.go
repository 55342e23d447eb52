package paper

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"kernelscope/core/bound"
	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/learnability"
	"kernelscope/core/linalg"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
	"kernelscope/core/symmetry"
	"kernelscope/core/table"
)

const (
	everyKernel              = "any"
	uniformText, englishText = "uniform", "english"
	byLetter, byWord         = "letters", "words"

	mostCopyingOutputs = 2048 // context times vocabulary, for exact regression
	mostTextBytes      = 8 << 20

	// Olsson et al. (2022), as the paper quotes them, saw induction heads form after about this many tokens.
	olssonContext, olssonVocabulary, olssonTokens = 8192, 65536, 2e9
)

var (
	copyingKernels = input.Kernels{
		Families: slices.Concat(kernel.TokenFamilies, kernel.Families),
		Choice: input.Family.With(func(s *param.Spec) {
			s.Help = "With t the share of positions that agree and m the token frequencies, match is (1 + t + t²)/3 and bag is (1 + t)(1 + m·m′)/4. " +
				"The other families act on t. All share a transformer’s symmetry, but none is its kernel. any stands for every kernel with that symmetry."
			s.Choices = []param.Option{{Value: everyKernel, Label: "Any symmetric kernel"}}
			s.DefaultFor = func(v param.Values) string {
				if trace.Given(v) {
					return everyKernel
				}
				return kernel.TokenFamilies[0].Name
			}
		}),
	}
	hasKernel = copyingKernels.Choice.IsNot(everyKernel)

	text = input.Data.ByDefault(uniformText).With(func(s *param.Spec) {
		s.Label, s.Help = "Text", "The training sequences: uniform tokens, a short bundled English sample, or your own text file."
		s.Choices, s.Unlisted = []param.Option{{Value: uniformText, Label: "Uniform tokens"}, {Value: englishText, Label: "English sample"}}, nil
	})
	ofOwnText      = func(s *param.Spec) { s.Applies = []param.Condition{text.IsNot(uniformText, englishText)} }
	textFileParams = param.Join(input.Checksum.With(ofOwnText), input.MainFile.Reading.Encoding.With(ofOwnText))
	token          = param.NewChoice(param.Spec{
		Name: "tokens", Label: "A token is", Group: input.DataGroup, Default: byLetter,
		Help:    "How a text is cut up. The most frequent tokens get a symbol each, and all others share the last one.",
		Choices: []param.Option{{Value: byLetter, Label: "A letter"}, {Value: byWord, Label: "A word"}},
	}).When(text.IsNot(uniformText))
)

// Copying is the example of section 4.3.
var Copying = &study.Study{
	Name: "copying", Title: "Copying", Run: runCopying,
	About: "Copying the previous token, the first half of an induction head (section 4.3): samples grow as context × vocabulary.",
	Params: param.Join(
		input.Context, input.Vocabulary, copyingKernels.Params(), trace, input.Ridge, input.Level,
		param.Join(text, textFileParams, token, exampleParams(usualExampleSamples, mostExampleSamples)).When(hasKernel)),
	Presets: []study.Preset{
		{Title: "Uniform tokens"},
		{Title: "English letters", Query: "data=english"},
		{Title: "Bag kernel", Query: "kernel=bag"},
		{Title: "Olsson et al.", Query: "context=8192&vocabulary=65536&kernel=any"},
	},
}

func runCopying(ctx context.Context, r *study.Run) (_ *report.Result, err error) {
	if input.Ridge.Of(r) == 0 {
		return nil, errNoRidge
	}
	task := symmetry.Copying{Tokens: symmetry.Tokens{Context: input.Context.Of(r), Vocabulary: input.Vocabulary.Of(r)}}
	words := copyingReport{Values: r.Values, Tokens: task.Tokens, trace: cmp.Or(trace.Of(r), 1), eigenvalue: math.NaN()}
	if !hasKernel.Holds(r) {
		result, _ := words.bounds()
		return result, nil
	}

	var c learnability.Copying
	if c.Kernel, err = copyingKernels.Build(r, kernel.Shape{Dim: 1, Vocabulary: task.Vocabulary}); err != nil {
		return nil, err
	}
	if c.Action, err = task.Under(c.Kernel); err != nil {
		return nil, input.BlameLength(err)
	}
	// A given trace rescales the kernel, which is the same as dividing the ridge.
	words.trace = cmp.Or(trace.Of(r), c.Action.Trace)
	gain := words.trace / c.Action.Trace
	c.Ridge = input.Ridge.Of(r) / gain
	if c.Action.IsEigenfunction() {
		words.eigenvalue = gain * c.Action.Gain()
	}
	r.Qualify("This kernel shares a transformer’s symmetry, but is not its kernel.")
	if c.Sizes, err = input.PrefixSizes(r, usualExampleSamples, math.MaxInt32); err != nil {
		return nil, err
	}
	result, example := words.bounds()
	if c.Sizes == nil {
		return result, nil
	}
	if task.Context*task.Vocabulary > mostCopyingOutputs {
		result.Notef("Exact regression is run while context × vocabulary is at most %s; past that there are only the bounds.", report.Whole(mostCopyingOutputs))
		return result, nil
	}
	r.Publish(func() *report.Result {
		partial, _ := words.bounds()
		return partial
	})

	var title string
	if c.Sequences, title, err = drawSequences(ctx, r, task.Tokens, list.Last(c.Sizes)); err != nil {
		return nil, err
	}
	curve, err := c.Run(ctx, r.Session.Pool, r.Stage("Solving"))
	if err != nil {
		return nil, err
	}
	example.title = fmt.Sprintf("%s, L = %d, V = %d", title, task.Context, task.Vocabulary)
	example.addCurve(result, r, curve)
	result.Figures[0].X.Label = "Training sequences, P"
	return result, nil
}

func drawSequences(ctx context.Context, r *study.Run, measure symmetry.Tokens, n int) (sequences [][]int, title string, err error) {
	rng := input.SeedOf(r).Stream("data", 0)
	if text.Of(r) == uniformText {
		return learnability.UniformSequences(rng, measure, n), text.Title(uniformText), nil
	}
	source, err := input.MainFile.Find(ctx, r)
	if err != nil {
		return nil, "", err
	}
	files, err := source.Files(ctx)
	if err != nil {
		return nil, "", input.MainFile.Blame(ctx, err)
	}
	content, err := table.ReadText(ctx, files[0], input.MainFile.Reading.Encoding.Of(r))
	if err != nil {
		return nil, "", input.MainFile.Blame(ctx, err)
	}
	if len(content) > mostTextBytes {
		r.Caveat("Sequences are drawn from the first %d MB of the text.", mostTextBytes>>20)
		content = content[:mostTextBytes]
	}
	tokens := learnability.Tokenise(string(content), token.Of(r) == byWord, measure.Vocabulary)
	if len(tokens) < measure.Context {
		return nil, "", text.Blame("%s has %s, fewer than one context of %d", source.Title, report.Tokens.Count(len(tokens)), measure.Context)
	}
	return learnability.Windows(rng, tokens, measure.Context, n), cmp.Or(text.Title(text.Of(r)), source.Title) + ", by " + token.Of(r), nil
}

type copyingReport struct {
	param.Values
	symmetry.Tokens
	trace      float64
	eigenvalue float64 // NaN unless the feature is known to have one
}

// least returns the bounds at any context and vocabulary: Irrep is the corrected eq 25.
func (c copyingReport) least(measure symmetry.Tokens) bound.Least {
	demand := bound.CopyingDemand(input.Ridge.Of(c), input.Level.Of(c), measure.Context, measure.Vocabulary)
	return demand.Least(math.Log(c.eigenvalue), math.Log(symmetry.Copying{Tokens: measure}.Dimension()), c.trace)
}

func (c copyingReport) bounds() (*report.Result, exampleReport) {
	r, least := &report.Result{}, c.least(c.Tokens)
	r.Set("log10_irrep_samples", inLog10(least.Irrep))
	r.Set("log10_norm_samples", inLog10(least.Norm))
	r.Set("trace", c.trace)
	best, how := least.Norm, "for any text and any kernel with this symmetry and trace, by the norm bound"
	if !math.IsNaN(c.eigenvalue) {
		best, how = least.Paper, "for any text, by eq 8: the feature is an eigenfunction of this kernel"
		r.Set("log10_paper_samples", inLog10(best))
	}
	words := exampleReport{task: "the copying feature", proved: report.ProvedLog(best, report.Sequences), data: "this text"}
	if words.proved.IsNever() {
		r.Say("This kernel never learns the copying feature: its eigenvalue is exactly 0.")
	} else {
		r.Say("%s takes %s, or %s.", report.Capital(levelOf(c, words.task)), words.proved, words.proved.Times(c.Context, report.Tokens))
		r.Add("%s, judged on uniform tokens, %s.", atRidge(c), how)
	}
	r.Note("The feature of the paper’s eq 23 is used without its term −1/V, and eq 25 (log10_irrep_samples) with the √L that it lacks. " +
		"Eq 25 also needs the feature to be an eigenfunction, which symmetry alone does not ensure; the norm bound does not.")
	r.Notef("P counts sequences. The 2 × 10⁹ tokens of Olsson et al. are %s sequences of 8,192.", report.Exact(linalg.Significant(olssonTokens/olssonContext, 2)))
	words.addBound(r, c)
	r.Trend.Axis = sequencesAxis

	theirs := symmetry.Tokens{Context: olssonContext, Vocabulary: olssonVocabulary}
	c.plotAlong(r, input.Context, "V", theirs, func(m *symmetry.Tokens) (along, fixed *int) { return &m.Context, &m.Vocabulary })
	c.plotAlong(r, input.Vocabulary, "L", theirs, func(m *symmetry.Tokens) (along, fixed *int) { return &m.Vocabulary, &m.Context })
	return r, words
}

var sequencesAxis = chart.Axis{Label: "Sequences needed at the least, P*", Log: true, Exponents: true}

// plotAlong varies one of the two sizes, with the other as the user has it and as Olsson et al. had.
func (c copyingReport) plotAlong(r *report.Result, varied param.Handle[int], fixedSymbol string, theirs symmetry.Tokens, sizesOf func(*symmetry.Tokens) (along, fixed *int)) {
	const plottedSizes = 20
	theirAlong, theirFixed := sizesOf(&theirs)
	sizes := list.LogSpaced(2, max(4*(*theirAlong), varied.Of(c)), plottedSizes)
	t, figure := report.NewTable("by_"+varied.Name), chart.Figure{Title: "Copying the previous token", X: chart.Axis{Label: varied.Label, Log: true}, Y: sequencesAxis, Joint: true}
	for color, measure := range []symmetry.Tokens{c.Tokens, theirs} {
		along, fixed := sizesOf(&measure)
		group := fixedSymbol + " = " + report.Whole(*fixed)
		var irrep, norm []float64
		for _, size := range sizes {
			*along = size
			least := c.least(measure)
			irrep, norm = append(irrep, inLog10(least.Irrep)), append(norm, inLog10(least.Norm))
			t.AddRow(report.Named("context", float64(measure.Context)), report.Named("vocabulary", float64(measure.Vocabulary)),
				report.Named("log10_irrep_samples", list.Last(irrep)), report.Named("log10_norm_samples", list.Last(norm)))
		}
		figure.Add(group, "for any symmetric kernel (proved)", color, chart.Solid, list.Floats(sizes), norm)
		if !math.IsNaN(c.eigenvalue) {
			figure.Add(group, "if the feature is an eigenfunction (proved)", color, chart.Dashed, list.Floats(sizes), irrep)
		}
		if *fixed == *theirFixed {
			figure.Add(group, "Olsson et al., in sequences", color, chart.Ring, []float64{float64(*theirAlong)}, []float64{math.Log10(olssonTokens / olssonContext)})
			break
		}
	}
	r.Tables, r.Figures = append(r.Tables, t), append(r.Figures, figure)
}
