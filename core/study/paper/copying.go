package paper

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/learnability"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
	"kernelscope/core/symmetry"
)

const (
	everyKernel              = "any"
	uniformText, englishText = "uniform", "english"

	mostCopyingOutputs                    = 2048 // context times vocabulary, for exact regression
	usualAttentionSamples                 = 1000
	mostCopyingSamples, mostAttentionRows = 20_000, 200_000
)

var (
	copyingKernels = input.Kernels{
		Families: slices.Concat([]*kernel.Family{kernel.AttentionFamily}, kernel.TokenFamilies, kernel.Families), AlwaysDense: true,
		Choice: input.Family.With(func(s *param.Spec) {
			s.Help = "attention is an infinitely wide attention layer. The others compare whole sequences: with t the share of positions that agree and m the token frequencies, match is (1 + t + t²)/3 and bag is (1 + t)(1 + m·m′)/4. " +
				"The rest act on t. These share a transformer’s symmetry, but are not its kernel. any stands for every kernel with that symmetry."
			s.Choices = []param.Option{{Value: everyKernel, Label: "Any symmetric kernel"}}
			s.Default, s.Steady = kernel.AttentionFamily.Name, true
			s.DefaultFor = func(v param.Values) string {
				if trace.Given(v) {
					return everyKernel
				}
				if input.Context.Given(v) && input.Context.AsGiven(v) < symmetry.LeastAttentionContext {
					return kernel.TokenFamilies[0].Name
				}
				return kernel.AttentionFamily.Name
			}
		}),
	}
	hasKernel   = copyingKernels.Choice.IsNot(everyKernel)
	isAttention = copyingKernels.Choice.Is(kernel.AttentionFamily.Name)

	text = input.Data.ByDefault(uniformText).With(func(s *param.Spec) {
		s.Label, s.Help = "Text", "The training sequences: uniform tokens, a short bundled English sample, or your own text file."
		s.Choices, s.Unlisted = []param.Option{{Value: uniformText, Label: "Uniform tokens"}, {Value: englishText, Label: "English sample"}}, nil
	})
	ofOwnText      = func(s *param.Spec) { s.Applies = []param.Condition{text.IsNot(uniformText, englishText)} }
	textFileParams = param.Join(input.MainFile.Checksum.With(ofOwnText), input.MainFile.Reading.Encoding.With(ofOwnText))
	token          = param.NewChoice(param.Spec{
		Name: "tokens", Label: "A token is", Group: input.DataGroup, Default: string(learnability.ByLetter),
		Help: "How a text is cut up. Letters and words ignore case, digits and signs; characters keep all. " +
			"The most frequent tokens get a symbol each, and all others share the last one.",
		Choices: []param.Option{
			{Value: string(learnability.ByLetter), Label: "A letter"}, {Value: string(learnability.ByWord), Label: "A word"},
			{Value: string(learnability.ByCharacter), Label: "Any character"},
		},
	}).When(text.IsNot(uniformText))
)

// forAttention gives a size another default under the attention kernel, which has a row for every position.
func forAttention(size param.Handle[int], value int) param.Handle[int] {
	return size.DefaultWhen(isAttention, value).With(func(s *param.Spec) { s.Steady = true })
}

// copyingSamples has its automatic value as a default, so that the series of a comparison share it.
var copyingSamples = exampleSamples("1,000 for attention, otherwise 2,000", mostCopyingSamples).With(func(s *param.Spec) {
	s.DefaultFor = func(v param.Values) string {
		if !isAttention.Holds(v) {
			return ""
		}
		return strconv.Itoa(slices.Max(append(input.Sizes.AsGiven(v), usualAttentionSamples)))
	}
})

// Copying is the example of section 4.3.
var Copying = &study.Study{
	Name: "copying", Title: "Copying", Run: runCopying,
	About: "Copying the previous token, the first half of an induction head (section 4.3): samples grow as context × vocabulary.",
	Params: param.Join(
		forAttention(input.Context, 6), forAttention(input.Vocabulary, 8), copyingKernels.Params().Replace(input.UnitTrace.When(hasKernel)), trace, input.Ridge, input.Level,
		param.Join(text, textFileParams, token, exampleParams(copyingSamples)).When(hasKernel)),
	Presets: []study.Preset{
		{Title: "Uniform tokens"},
		{Title: "English letters", Query: "data=english"},
		{Title: "Longer contexts", Query: "ridge=0.1&samples=400&compare=context=4&compare=context=8&compare=context=16"},
		{Title: "Olsson et al.", Query: "context=8192&vocabulary=65536&samples=0"},
		{Title: "Bag kernel", Query: "kernel=bag"},
		{Title: "The paper’s bound", Query: "context=8192&vocabulary=65536&kernel=any"},
	},
}

func runCopying(ctx context.Context, r *study.Run) (_ *report.Result, err error) {
	if input.Ridge.Of(r) == 0 {
		return nil, errNoRidge
	}
	measure := symmetry.Tokens{Context: input.Context.Of(r), Vocabulary: input.Vocabulary.Of(r)}
	words := copyingReport{Values: r.Values, Tokens: measure, logGain: math.NaN()}
	if !hasKernel.Holds(r) {
		words.trace = cmp.Or(trace.Of(r), 1)
		result, _ := words.bounds()
		return result, nil
	}
	k, err := copyingKernels.Build(r, kernel.Shape{Dim: 1, Vocabulary: measure.Vocabulary})
	if err != nil {
		return nil, err
	}
	set := setWholeSequences
	if isAttention.Holds(r) {
		set = setAttention
	}
	regress, err := set(r, k, &words)
	if err != nil {
		return nil, err
	}
	sizes, err := input.PrefixSizes(r, usualExampleSamples, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	result, example := words.bounds()
	if sizes == nil {
		return result, nil
	}
	if measure.Context*measure.Vocabulary > mostCopyingOutputs {
		result.Notef("Exact regression is run while context × vocabulary is at most %s; past that there are only the bounds.", report.Whole(mostCopyingOutputs))
		return result, nil
	}
	r.Publish(func() *report.Result {
		partial, _ := words.bounds()
		return partial
	})

	sequences, title, err := drawSequences(ctx, r, measure, list.Last(sizes))
	if err != nil {
		return nil, err
	}
	curve, err := regress(ctx, sequences, sizes)
	if err != nil {
		return nil, err
	}
	example.title = fmt.Sprintf("%s, L = %d, V = %d", title, measure.Context, measure.Vocabulary)
	example.addCurve(result, r, curve)
	result.Figures[0].X.Label = "Training sequences, P"
	return result, nil
}

// A copyingRegression measures the curve on the prefixes of some sequences.
type copyingRegression func(ctx context.Context, sequences [][]int, sizes []int) (learnability.Example, error)

// setAttention gives the report an attention layer's spectrum, and returns its regression.
func setAttention(r *study.Run, k kernel.Kernel, words *copyingReport) (copyingRegression, error) {
	layer, _ := k.(kernel.Attention)
	task := symmetry.PreviousToken{Tokens: words.Tokens}
	if task.Context < symmetry.LeastAttentionContext {
		return nil, input.Context.Blame("the attention kernel needs a context of at least %d", symmetry.LeastAttentionContext)
	}
	words.layer, words.eigenfunction = &layer, true
	ridge := input.Ridge.Of(r) / words.rescale(task.Trace(layer), task.LogEigenvalue(layer))
	return func(ctx context.Context, sequences [][]int, sizes []int) (learnability.Example, error) {
		a := learnability.Attending{Kernel: layer, Task: task, Ridge: ridge, Sequences: sequences, Sizes: sizes, Level: input.Level.Of(r)}
		if rows := len(sequences) * task.Context; rows > mostAttentionRows {
			return learnability.Example{}, input.Samples.Blame("‹samples› × ‹context› is %s, and the limit is %s rows", report.Whole(rows), report.Whole(mostAttentionRows))
		}
		if err := r.Expect(a.Flops()); err != nil {
			return learnability.Example{}, err
		}
		return a.Run(ctx, r.Pool, r.Stage("Solving"))
	}, nil
}

// setWholeSequences is setAttention for a kernel between whole sequences, as in the paper.
func setWholeSequences(r *study.Run, k kernel.Kernel, words *copyingReport) (copyingRegression, error) {
	action, err := symmetry.Copying{Tokens: words.Tokens}.Under(k)
	if err != nil {
		return nil, input.BlameKernel(err)
	}
	words.eigenfunction = action.IsEigenfunction()
	ridge := input.Ridge.Of(r) / words.rescale(action.Trace, math.Log(action.Gain()))
	r.Qualify("This kernel shares a transformer’s symmetry, but is not its kernel.")
	return func(ctx context.Context, sequences [][]int, sizes []int) (learnability.Example, error) {
		c := learnability.Copying{Kernel: k, Action: action, Ridge: ridge, Sequences: sequences, Sizes: sizes, Level: input.Level.Of(r)}
		if err := r.Expect(c.Flops()); err != nil {
			return learnability.Example{}, err
		}
		return c.Run(ctx, r.Pool, r.Stage("Solving"))
	}, nil
}
