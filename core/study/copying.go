package study

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"kernelscope/core/bound"
	"kernelscope/core/chart"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/symmetry"
	"kernelscope/core/table"
)

var hasTokenKernel = is("kernel", "match", "bag")

func copying() *Study {
	return &Study{
		Name: "copying", Title: "Copying", run: runCopying,
		About: "Copying the previous token, the first half of an induction head (section 4.3): samples grow as context × vocabulary.",
		Params: slices.Concat(
			[]Param{contextLength, vocabulary, {
				Name: "kernel", Label: "Family", Group: kernelGroup, Kind: Choice,
				Help: "match and bag share a transformer’s symmetry, but are not its kernel. With t the share of positions that agree and m the token frequencies, " +
					"they are (1 + t + t²)/3 and (1 + t)(1 + m·m′)/4. any stands for every kernel with that symmetry.",
				Choices: []Option{{"match", "Match"}, {"bag", "Bag"}, {"any", "Any symmetric kernel"}},
				DefaultFor: func(v Values) string {
					if v.Given("trace") {
						return "any"
					}
					return "match"
				},
			}, trace.auto("the kernel’s own, or 1", "kernel"), ridge, level},
			allWhen(hasTokenKernel, slices.Concat([]Param{
				data.byDefault("uniform").with(func(p *Param) {
					p.Label, p.Help = "Text", "The training sequences: uniform tokens, a short bundled English sample, or your own text file."
					p.Choices = []Option{{"uniform", "Uniform tokens"}, {"english", "English sample"}}
				}),
				checksum.with(func(p *Param) { p.Applies = not(is("data", "uniform", "english")) }),
				{
					Name: "tokens", Label: "A token is", Group: dataGroup, Kind: Choice, Default: "letters", Applies: not(is("data", "uniform")),
					Help: "How a text is cut up. The most frequent tokens get a symbol each, and all others share the last one.", Choices: []Option{{"letters", "A letter"}, {"words", "A word"}},
				},
			}, vignetteParams("2,000", 5000))...)),
		Presets: []Preset{
			{"Uniform tokens", ""}, {"English letters", "data=english"}, {"Bag kernel", "kernel=bag"},
			{"Olsson et al.", "context=8192&vocabulary=65536&kernel=any"},
		},
	}
}

const (
	maxCopyingOutputs = 2048 // context times vocabulary, for exact regression

	// Olsson et al. (2022), as the paper quotes them, saw induction heads form after about this many tokens.
	olssonContext, olssonVocabulary, olssonTokens = 8192, 65536, 2e9
)

// copyingBounds returns the logarithms of the corrected eq 25, and of the norm bound.
func (r *run) copyingBounds(context, vocabulary int, trace float64) (irrep, norm float64) {
	demand := bound.CopyingDemand(r.Float("ridge"), r.Float("level"), context, vocabulary)
	eigenvalue := bound.LogIrrep(trace, math.Log(float64(context-1)*float64(vocabulary-1)))
	return demand.LogPaperSamples(eigenvalue), demand.LogNormSamples(eigenvalue)
}

func runCopying(r *run) error {
	if r.Float("ridge") == 0 {
		return uncoveredError(noRidgeNote)
	}
	name := r.Values.Text("kernel")
	task := symmetry.Copying{Tokens: symmetry.Tokens{Context: r.int("context"), Vocabulary: r.int("vocabulary")}, Bag: name == "bag"}
	trace := cmp.Or(r.Float("trace"), task.Trace()) // a given trace rescales the kernel
	irrep, norm := r.copyingBounds(task.Context, task.Vocabulary, trace)
	r.set("log10_irrep_samples", irrep/math.Ln10)
	r.set("log10_norm_samples", norm/math.Ln10)
	r.set("trace", trace)
	best, how := norm, "for any text and any kernel with this symmetry and trace, by the norm bound"
	if name == "match" {
		demand := bound.CopyingDemand(r.Float("ridge"), r.Float("level"), task.Context, task.Vocabulary)
		best, how = demand.LogPaperSamples(math.Log(task.Rayleigh()*trace/task.Trace())), "for any text, by eq 8: the feature is an eigenfunction of this kernel"
		r.set("log10_paper_samples", best/math.Ln10)
	}
	r.Answer = fmt.Sprintf("%s of the copying feature takes at least %s sequences, or %s tokens.", share(r.Float("level")), atLeast(best), atLeast(best+math.Log(r.Float("context"))))
	r.Detail = fmt.Sprintf("At ridge %s, judged on uniform tokens, %s.", chart.Number(r.Float("ridge")), how)
	r.trend = []metric{{neededAxis, "", "proved", chart.Solid, best / math.Ln10}}
	r.plotCopying(task.Tokens, trace)
	r.note("The feature of the paper’s eq 23 is used without its term −1/V, and eq 25 (log10_irrep_samples) with the √L that it lacks. "+
		"Eq 25 also needs the feature to be an eigenfunction, which symmetry alone does not ensure; the norm bound does not.",
		fmt.Sprintf("P counts sequences. The 2 × 10⁹ tokens of Olsson et al. are %s sequences of 8,192.", chart.Number(chart.Round(olssonTokens/olssonContext, 2))))
	if name == "any" {
		return nil
	}
	r.note("match and bag share a transformer’s symmetry, but are not its kernel.")
	sizes, err := r.prefixSizes(2000, math.MaxInt32)
	switch {
	case err != nil || sizes == nil:
		return err
	case task.Context*task.Vocabulary > maxCopyingOutputs:
		r.notef("Exact regression is run while context × vocabulary is at most %s; past that there are only the bounds.", count(maxCopyingOutputs))
		return nil
	}
	r.publish()
	return r.regressCopying(task, sizes, trace/task.Trace())
}

func (r *run) plotCopying(here symmetry.Tokens, trace float64) {
	for _, along := range []Param{contextLength, vocabulary} {
		t := newTable("by_"+along.Name, "context", "vocabulary", "log10_irrep_samples", "log10_norm_samples")
		figure := chart.Figure{X: chart.Axis{Label: along.Label, Log: true}, Y: neededAxis}
		figure.Y.Label = "Sequences needed at the least, P*"
		others, theirs, prefix := []int{here.Vocabulary, olssonVocabulary}, olssonContext, "V = "
		if along.Name == "vocabulary" {
			others, theirs, prefix = []int{here.Context, olssonContext}, olssonVocabulary, "L = "
		}
		values := logSpaced(2, max(4*theirs, r.int(along.Name)), 20)
		others = slices.Compact(others)
		for color, other := range others {
			first := t.Rows()
			for _, value := range values {
				l, v := value, other
				if along.Name == "vocabulary" {
					l, v = other, value
				}
				irrep, norm := r.copyingBounds(l, v, trace)
				t.add(float64(l), float64(v), irrep/math.Ln10, norm/math.Ln10)
			}
			figure.Add(prefix+count(other), "norm bound (proved)", color, chart.Solid, toFloats(values), t.Columns[3].Numbers[first:])
			if r.Values.Text("kernel") == "match" {
				figure.Add(prefix+count(other), "eq 25, corrected (proved)", color, chart.Dashed, toFloats(values), t.Columns[2].Numbers[first:])
			}
		}
		figure.Add(prefix+count(others[len(others)-1]), "Olsson et al., in sequences", len(others)-1, chart.Ring, []float64{float64(theirs)}, []float64{math.Log10(olssonTokens / olssonContext)})
		r.Tables, r.Figures = append(r.Tables, t), append(r.Figures, figure)
	}
}

// sequences draws the training set: uniform tokens, or windows at random places in a text.
func (r *run) sequences(task symmetry.Tokens, n int) (sequences [][]int, title string, err error) {
	rng := r.stream("data", 0)
	if r.Values.Text("data") == "uniform" {
		tokens := make([]int, n*task.Context)
		for i := range tokens {
			tokens[i] = rng.IntN(task.Vocabulary)
		}
		return slices.Collect(slices.Chunk(tokens, task.Context)), "Uniform tokens", nil
	}
	source, err := r.find("data", "checksum")
	if err != nil {
		return nil, "", err
	}
	var text []byte
	files, err := source.Files(r.ctx)
	if err == nil {
		text, err = table.ReadText(r.ctx, files[0])
	}
	if err != nil {
		return nil, "", r.blameFile("data", err)
	}
	tokens := tokenise(string(text[:min(len(text), maxTextBytes)]), r.Values.Text("tokens") == "words", task.Vocabulary)
	if len(tokens) < task.Context {
		return nil, "", blame("data", "%s has %d tokens, fewer than one context of %d", source.Title, len(tokens), task.Context)
	}
	if len(text) > maxTextBytes {
		r.notef("Sequences are drawn from the first %d MB of the text.", maxTextBytes>>20)
	}
	for range n {
		sequences = append(sequences, tokens[rng.IntN(len(tokens)-task.Context+1):][:task.Context])
	}
	return sequences, strings.Replace(source.Title, "english", "English", 1) + ", by " + r.Values.Text("tokens"), nil
}

const maxTextBytes = 8 << 20

// tokenise numbers a text's lower-case words, or its letters and the gaps between words, by falling frequency.
func tokenise(text string, byWord bool, vocabulary int) []int {
	pieces := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	if !byWord {
		pieces = strings.Split(strings.Join(pieces, " "), "")
	}
	counts := map[string]int{}
	for _, piece := range pieces {
		counts[piece]++
	}
	symbols := map[string]int{}
	for rank, piece := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) }) {
		symbols[piece] = min(rank, vocabulary-1)
	}
	return mapOver(pieces, func(piece string) int { return symbols[piece] })
}

// regressCopying solves all outputs with one factor. Scaling the kernel by gain is dividing the ridge by it.
func (r *run) regressCopying(task symmetry.Copying, sizes []int, gain float64) error {
	n, outputs := sizes[len(sizes)-1], task.Context*task.Vocabulary
	sequences, title, err := r.sequences(task.Tokens, n)
	if err != nil {
		return err
	}
	v := vignette{Feature: bound.Feature{Eigenvalue: task.Rayleigh(), Overlap: task.Overlap(), Ridge: r.Float("ridge") / gain}, sizes: sizes, eigenfunction: !task.Bag}
	both, phi, sums := linalg.New(n, 2*outputs), make([]float64, outputs), bound.Sums{}
	for i, sequence := range sequences {
		y := both.Row(i)[outputs:]
		task.Smoothed(both.Row(i)[:outputs], sequence)
		task.Target(y, sequence)
		task.Feature(phi, sequence)
		sums = bound.Sums{PhiPhi: sums.PhiPhi + linalg.Dot(phi, phi), PhiY: sums.PhiY + linalg.Dot(phi, y), YY: sums.YY + linalg.Dot(y, y)}
		if slices.Contains(sizes, i+1) {
			v.sums = append(v.sums, sums)
		}
	}
	r.progress("Solving", 0)
	factor, half := solve.MatrixFactor(task.Kernel(sequences), v.Ridge), both.Transpose()
	if err := factor.Grow(r.ctx, n); err != nil {
		return blameRidge(err)
	}
	r.progress("Solving", 0.6)
	if err := factor.Forward(r.ctx, half); err != nil {
		return err
	}
	v.cross = mapOver(sizes, func(size int) (sum float64) {
		for output := range outputs {
			sum += linalg.Dot(half.Row(output)[:size], half.Row(outputs+output))
		}
		return sum / task.Overlap()
	})
	v.draw(r, fmt.Sprintf("%s, L = %d, V = %d", title, task.Context, task.Vocabulary), "")
	return nil
}
