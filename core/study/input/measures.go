package input

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/param"
	"kernelscope/core/study"
	"kernelscope/core/symmetry"
)

// A MeasureKind is a symmetric measure as a user meets it.
type MeasureKind struct {
	Name, Title string
	Whole       string   // completes "judged on ..."
	AsData      string   // the title of data drawn from it; empty if it has no points with coordinates
	ForCorners  []string // notes for data that lies on the corners of the cube
	// Build returns the measure at a size: the dimension of its points, or the context of its sequences.
	Build func(v param.Reader, size int, k kernel.Kernel) (symmetry.Measure, error)

	// The first three of the paper's five steps, in words, and the formula of the irrep's dimension.
	Symmetry, Support, Irrep, Dimension string
}

// Measures lists them all.
var Measures = []*MeasureKind{Sphere, Cube, gaussianMeasure, tokenMeasure}

// The measures.
var (
	Sphere = &MeasureKind{
		Name: "sphere", Title: "The sphere", Whole: "the whole sphere", AsData: "Uniform on the sphere",
		ForCorners: []string{"These rows are corners of the hypercube, so judging on the cube is valid too, and closer to the data."},
		Build: func(_ param.Reader, dim int, _ kernel.Kernel) (symmetry.Measure, error) {
			if dim < 2 {
				return nil, Dim.Blame("the sphere needs ‹dim› to be at least 2")
			}
			return symmetry.Sphere{Dim: dim}, nil
		},
		Symmetry: "The kernel is unchanged when both inputs are rotated.",
		Support:  "The uniform measure on the unit sphere has that symmetry, and holds any data once its rows are scaled to length 1.",
		Irrep:    "The spherical harmonics of one degree form one irreducible representation.", Dimension: "(2l + d − 2)/l × C(l + d − 3, l − 1)",
	}
	Cube = &MeasureKind{
		Name: "cube", Title: "The hypercube", Whole: "the whole hypercube", AsData: "Uniform on the cube",
		Build: func(_ param.Reader, dim int, k kernel.Kernel) (symmetry.Measure, error) {
			return symmetry.Cube{Dim: dim}.For(k), nil
		},
		Symmetry: "The kernel is unchanged when coordinates are permuted or their signs flipped.",
		Support:  "The uniform measure on the hypercube has that symmetry, and holds data whose coordinates are all ±1/√d.",
		Irrep:    "The products of l coordinates form one irreducible representation.", Dimension: "C(d, l)",
	}
	gaussianMeasure = &MeasureKind{
		Name: "gaussian", Title: "A Gaussian", Whole: "the whole Gaussian measure", AsData: "Gaussian inputs",
		Build: func(v param.Reader, dim int, k kernel.Kernel) (symmetry.Measure, error) {
			return symmetry.Gaussian{Dim: dim, Variance: cmp.Or(variance.Of(v), 1)}.For(k), nil
		},
		Symmetry: "The kernel is unchanged by rotations, and is a product or a sum over coordinates.",
		Support:  "The Gaussian measure has that symmetry, and holds any data.",
		Irrep:    "The Hermite functions of one total degree share one eigenvalue.", Dimension: "C(l + d − 1, l)",
	}
	tokenMeasure = &MeasureKind{
		Name: "tokens", Title: "Token sequences", Whole: "all token sequences",
		Build: func(v param.Reader, context int, _ kernel.Kernel) (symmetry.Measure, error) {
			return symmetry.Tokens{Context: context, Vocabulary: Vocabulary.Of(v)}, nil
		},
		Symmetry: "The kernel is unchanged when positions are permuted, or the symbols at any one position.",
		Support:  "Uniform tokens have that symmetry, and hold any text.",
		Irrep:    "The functions of exactly l positions form one irreducible representation.", Dimension: "C(L, l) (V − 1)^l",
	}
)

// The parameters of the measures.
var (
	Measure = param.NewChoice(param.Spec{
		Name: "measure", Label: "Judged on", Group: SymmetryGroup, Default: Sphere.Name, Choices: MeasureOptions(Measures...),
		Help: "The symmetric measure on which learning is judged. It must contain the data. The sphere suits any data, once each row is scaled " +
			"to length 1, and every dense kernel. The cube suits data whose coordinates are all ±1, and is the default for a convolution. The Gaussian measure takes any rows as they are, " +
			"but only a linear or Gaussian kernel. Each gives a valid bound, and the one most like the data gives the tightest.",
	})
	variance = param.NewNumber(param.Spec{
		Name: "variance", Label: "Variance", Group: SymmetryGroup, Default: "1", Min: 1e-6, Max: 1e6, Slider: [2]float64{0.01, 10}, Log: true,
		Help: "The variance of each coordinate under the Gaussian measure.",
	})
	Context = param.NewInteger(param.Spec{
		Name: "context", Label: "Context L", Group: SymmetryGroup, Default: "8", Min: 2, Max: 1e7, Slider: [2]float64{2, 8192}, Log: true,
		Help: "The number of tokens in a sequence.",
	})
	Vocabulary = param.NewInteger(param.Spec{
		Name: "vocabulary", Label: "Vocabulary V", Group: SymmetryGroup, Default: "27", Min: 2, Max: 1e7, Slider: [2]float64{2, 65536}, Log: true,
		Help: "The number of different tokens.",
	})

	// OnPoints holds when the measure has points with coordinates.
	OnPoints = param.Condition{Test: func(v param.Values) bool { return Measure.AsGiven(v) != tokenMeasure.Name || IsPrecomputed.Holds(v) }, Text: "measure is not tokens"}
	// SuitedMeasure is Measure for a study that has an architecture.
	SuitedMeasure = Measure.With(CubeForConvolutions)
	// MeasureDim is Dim for a study that needs no data.
	MeasureDim = Dim.When(OnPoints).Sliding(2, MaxDim).With(func(s *param.Spec) { s.Group = SymmetryGroup })
	// MeasureParams are what the measures take besides a dimension.
	MeasureParams = param.Join(variance.When(Measure.Is(gaussianMeasure.Name)), param.Join(Context, Vocabulary).When(Measure.Is(tokenMeasure.Name)))
	// PointMeasureParams are the same for a study whose data may be drawn from a measure too.
	PointMeasureParams = param.Join(variance.When(Measure.Is(gaussianMeasure.Name).Or(Data.Is(gaussianMeasure.Name))).Folded())
)

// CubeForConvolutions makes the cube the default of a measure, or of generated data, where the kernel needs it.
func CubeForConvolutions(s *param.Spec) {
	usual := s.Default
	s.DefaultFor = func(v param.Values) string {
		if IsConvolutional.Holds(v) {
			return Cube.Name
		}
		return usual
	}
}

// MeasureOptions lists measures as choices.
func MeasureOptions(kinds ...*MeasureKind) []param.Option {
	return list.Map(kinds, func(m *MeasureKind) param.Option { return param.Option{Value: m.Name, Label: m.Title} })
}

func measureNamed(name string) *MeasureKind {
	if at := slices.IndexFunc(Measures, func(m *MeasureKind) bool { return m.Name == name }); at >= 0 {
		return Measures[at]
	}
	return nil
}

// ChosenMeasure returns the measure that judges.
func ChosenMeasure(v param.Reader) *MeasureKind { return measureNamed(Measure.Of(v)) }

// Size returns the parameter that the measure's size is.
func (m *MeasureKind) Size() param.Handle[int] {
	if m.AsData == "" {
		return Context
	}
	return Dim
}

// A Setting is a kernel with the measure that judges it.
type Setting struct {
	Kernel  kernel.Kernel
	Measure symmetry.Measure
}

// Judge builds the kernel and the measure in force. The shape's dimension is the measure's size.
func Judge(r *study.Run, kernels Kernels, shape kernel.Shape) (s Setting, err error) {
	size := shape.Dim
	if !OnPoints.Holds(r) {
		shape = kernel.Shape{Dim: 1, Vocabulary: Vocabulary.Of(r)}
	}
	base, err := kernels.Build(r, shape)
	if err != nil {
		return s, err
	}
	design, err := DesignOf(r, shape)
	if err != nil {
		return s, err
	}
	s.Kernel = design.Wrap(base)
	if s.Measure, err = ChosenMeasure(r).Build(r, size, s.Kernel); err != nil || !design.UnitTrace {
		return s, err
	}
	spectrum, err := s.Spectrum(r, 0)
	s.Kernel = kernel.WithUnitTrace(s.Kernel, spectrum.Trace)
	return s, err
}

// Space returns the measure as one on points, which it is wherever OnPoints holds.
func (s Setting) Space() symmetry.Space {
	space, _ := s.Measure.(symmetry.Space)
	return space
}

// Spectrum returns the kernel's spectrum under the measure.
func (s Setting) Spectrum(r *study.Run, maxDegree int) (symmetry.Spectrum, error) {
	type key struct {
		Setting
		maxDegree int
	}
	spectrum, err := study.Cached(r, 64, key{s, maxDegree}, func(k key) (symmetry.Spectrum, error) {
		return k.Measure.Spectrum(k.Kernel, k.maxDegree)
	})
	if errors.Is(err, symmetry.ErrRoughFormula) && s.Space() != nil { // it may be no kernel at all
		points := s.Space().Sample(SeedOf(r).Stream("typical", 0), checkedRows)
		err = cmp.Or(CheckFormula(context.Background(), s.Kernel, points), err)
	}
	if errors.Is(err, symmetry.ErrNeedsCube) {
		r.Offer(param.Fix{Param: Measure.Name, Value: Cube.Name, Effect: "judge on the hypercube", Cause: "a convolution needs another measure"})
	}
	return spectrum, BlameKernel(err)
}

// BlameKernel names the setting that keeps a kernel from having a spectrum.
func BlameKernel(err error) error {
	if negative, is := errors.AsType[*symmetry.NegativeError](err); is {
		return formulaText.Blame("%s is no kernel here: %s", formulaText.Marked(), negative)
	}
	if errors.Is(err, symmetry.ErrTooNarrow) {
		return AnyKernel.Number(kernel.Length).Blame("‹length› must be at least %g for a spectrum on unit vectors", symmetry.LeastLength)
	}
	return err
}
