package input

import (
	"math"
	"slices"
	"sync"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/param"
	"kernelscope/core/report"
)

// Kernels are the families that a study offers, with the parameter that chooses among them. Their settings become
// parameters, each of which applies when the chosen family takes it.
type Kernels struct {
	Choice      param.Handle[string]
	Families    []*kernel.Family
	Prefix      string // of the settings' names, for a study that has two kernels
	AlwaysDense bool   // the study has no architecture
}

// Family is the parameter that chooses the learner's kernel.
var Family = param.NewChoice(param.Spec{
	Name: "kernel", Label: "Family", Group: KernelGroup, Default: kernel.Families[0].Name,
	Help: "The similarity between inputs that regression works with. The first two are infinitely wide networks: trained by gradient descent (ntk), or Bayesian (nngp).",
})

// AnyKernel offers every family.
var AnyKernel = Kernels{Choice: Family, Families: kernel.Families}

// OrPrecomputed returns the same kernels, and a given matrix too.
func (k Kernels) OrPrecomputed() Kernels {
	k.Families = append(slices.Clone(k.Families), kernel.PrecomputedFamily)
	return k
}

// ByDefault returns the same kernels with another default family.
func (k Kernels) ByDefault(example kernel.Kernel) Kernels {
	k.Choice = k.Choice.ByDefault(kernel.FamilyOf(example).Name)
	return k
}

// Params declares the choice and then every setting. The choice keeps, at its end, any options of its own.
func (k Kernels) Params() param.Set {
	choice := k.Choice.Spec
	options := list.Map(k.Families, func(f *kernel.Family) param.Option { return param.Option{Value: f.Name, Label: f.Title} })
	choice.Choices = append(options, choice.Choices...)
	params := param.Join(choice, param.Set(list.Map(k.settings(), k.spec)))
	switch {
	case k.Prefix != "":
		return params
	case slices.Contains(k.Families, kernel.PrecomputedFamily):
		params = param.Join(params, GramParams)
	}
	if !k.AlwaysDense {
		params = param.Join(params, ArchitectureParams)
	}
	return param.Join(params, UnitTrace)
}

func (k Kernels) settings() (all []*kernel.Setting) {
	for _, f := range k.Families {
		all = append(all, list.Filter(f.Settings, func(s *kernel.Setting) bool { return !slices.Contains(all, s) })...)
	}
	return all
}

func (k Kernels) spec(s *kernel.Setting) param.Spec {
	takers := list.Filter(k.Families, func(f *kernel.Family) bool { return slices.Contains(f.Settings, s) })
	spec := param.Spec{
		Name: k.Prefix + s.Name, Label: s.Label, Help: s.Help, Group: k.Choice.Group, Default: s.Default,
		Min: s.Min, Max: s.Max, Slider: s.Slider, Log: s.Log, More: s.Rare,
		Applies: []param.Condition{k.Choice.Is(list.Map(takers, func(f *kernel.Family) string { return f.Name })...)},
		Instead: k.sayWhatItTakes,
	}
	switch {
	case s.Choices != nil:
		spec.Kind = param.Choice
		spec.Choices = list.Map(s.Choices, func(c kernel.Choice) param.Option { return param.Option(c) })
	case s.Check != nil:
		spec.Kind = param.Text
	case s.List:
		spec.Kind = param.Numbers
	case s.Whole:
		spec.Kind = param.Integer
	}
	return spec
}

func (k Kernels) sayWhatItTakes(v param.Values) string {
	f := k.Chosen(v)
	if f == nil || f.Settings == nil {
		return ""
	}
	return "This kernel takes " + param.Listed(list.Map(f.Settings, func(s *kernel.Setting) string { return param.Spec{Name: k.Prefix + s.Name}.Marked() }), "and")
}

// Number returns the handle of a setting that is a real number.
func (k Kernels) Number(s *kernel.Setting) param.Handle[float64] { return param.NewNumber(k.spec(s)) }

// Depth declares the number of hidden layers with a slider up to some depth.
func (k Kernels) Depth(usualMost float64) param.Spec {
	spec := k.spec(kernel.Depth)
	spec.Slider[1] = usualMost
	return spec
}

// Chosen returns the family in force, or nil for an option that is no family.
func (k Kernels) Chosen(v param.Reader) *kernel.Family {
	name := k.Choice.Of(v)
	if at := slices.IndexFunc(k.Families, func(f *kernel.Family) bool { return f.Name == name }); at >= 0 {
		return k.Families[at]
	}
	return nil
}

// Title names the chosen family, with its ν if it has one.
func (k Kernels) Title(v param.Reader) string {
	switch family := k.Chosen(v); {
	case slices.Contains(family.Settings, kernel.Nu):
		return family.Title + " " + report.Exact(k.Number(kernel.Nu).Of(v)).String()
	case slices.Contains(family.Settings, kernel.FormulaText):
		return "Your own"
	case family == kernel.PrecomputedFamily:
		return "Precomputed"
	default:
		return family.Title
	}
}

// Build returns the family's kernel in force, for points of a shape, without its architecture.
func (k Kernels) Build(v param.Reader, shape kernel.Shape) (kernel.Kernel, error) {
	const largestSize = 1e100
	text := func(s *kernel.Setting) string { return v.Read().Text(k.Prefix + s.Name) }
	for _, s := range list.Filter(k.Chosen(v).Settings, func(s *kernel.Setting) bool { return s.Check != nil }) {
		if err := s.Check(text(s)); err != nil {
			return nil, k.spec(s).Blame("%s: %s", k.spec(s).Marked(), err)
		}
	}
	built := k.Chosen(v).Build(text, shape)
	if zonal, is := built.(kernel.Zonal); is {
		size := kernel.Size(zonal)
		_, isFormula := built.(kernel.Formula) // which need not be finite on unit vectors, and has checks of its own
		if excused := isFormula && (math.IsNaN(size) || math.IsInf(size, 0)); !excused && !(size > 1/largestSize && size < largestSize) {
			return nil, k.Choice.Blame("with these settings the kernel's size k(x, x) is outside the limits of %g and %g", 1/largestSize, largestSize)
		}
	}
	return built, nil
}

// SuitedParams is Params for a study that calls Suit. The settings that depend on the data's spread become automatic.
func (k Kernels) SuitedParams() param.Set {
	params := k.Params()
	for _, s := range k.settings() {
		if s.Suited != nil {
			params = params.Replace(k.Number(s).Automatic(s.Rule))
		}
	}
	return params
}

// Suit gives those settings, unless the user did, the values that suit a spread.
func (k Kernels) Suit(v param.Reader, spread func() kernel.Spread) {
	for _, s := range k.Chosen(v).Settings {
		if number := k.Number(s); s.Suited != nil && !number.HasValue(v) {
			number.Resolve(v, min(max(linalg.Significant(s.Suited(spread()), 3), s.Min), s.Max))
		}
	}
}

// SpreadOf returns a function that measures the points when it is first called, with their distances stretched.
func SpreadOf(x dataset.Block, stretch float64) func() kernel.Spread {
	return sync.OnceValue(func() kernel.Spread {
		spread := kernel.SpreadOf(x.MeanSquare(), x.Head(kernel.SpreadRows))
		spread.Distance *= stretch
		return spread
	})
}
