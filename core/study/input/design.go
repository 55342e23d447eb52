package input

import (
	"context"
	"math"

	"kernelscope/core/dataset"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/param"
	"kernelscope/core/report"
)

const (
	denseLayers, convolutional = "dense", "conv"

	UsualFilter    = 3       // on coordinates that are no picture
	mostPatchPairs = 100_000 // values of the base kernel for one entry
	checkedRows    = 500     // on which a formula is checked
)

// The parameters of what is made of a family's kernel.
var (
	Architecture = param.NewChoice(param.Spec{
		Name: "architecture", Label: "Architecture", Group: KernelGroup, Default: denseLayers,
		Help:    "A dense kernel sees whole inputs. A convolutional one is the same kernel on patches: runs of coordinates, or squares of a picture.",
		Choices: []param.Option{{Value: denseLayers, Label: "Dense"}, {Value: convolutional, Label: "Convolutional"}},
	}).When(IsComputed).When(OnPoints)
	IsConvolutional = Architecture.Is(convolutional)
	IsDense         = IsConvolutional.Not("architecture is dense")

	Filter = patchParam("filter", "Filter", "The side of a patch. Patches wrap around the ends.").Automatic("3, or a quarter of a picture’s side")
	Stride = patchParam("stride", "Stride", "The step from one patch to the next.").Automatic("1, or for a picture with no filter given the filter’s side")
	pool   = patchParam("pool", "Pool", "How many neighbouring patches are averaged along each axis. With all of them, shifts of the input change nothing.").ByDefault(1)

	UnitTrace = param.NewFlag(param.Spec{
		Name: "unit-trace", Label: "Unit trace", Group: KernelGroup, More: true,
		Help: "Scale the kernel so that k(x, x) is 1 on average. A ridge then means the same for every depth and architecture.",
	})
	// ArchitectureParams are those that settle the patches.
	ArchitectureParams = param.Join(Architecture, Filter, Stride, pool)
)

func patchParam(name, label, help string) param.Handle[int] {
	return param.NewInteger(param.Spec{Name: name, Label: label, Help: help, Group: KernelGroup, Min: 1, Max: MaxDim, Slider: [2]float64{1, 16}}).When(IsConvolutional)
}

// ShapeOf returns that of a selection's points, once they have some dimension.
func ShapeOf(s *dataset.Selection, dim int) kernel.Shape {
	if s == nil || s.Table.Grid().Pixels() != dim || len(s.Features) != dim {
		return kernel.Shape{Dim: dim}
	}
	return kernel.Shape{Dim: dim, Picture: kernel.Picture(s.Table.Grid())}
}

// DesignOf resolves the architecture for points of a shape.
func DesignOf(v param.Reader, shape kernel.Shape) (kernel.Design, error) {
	d := kernel.Design{UnitTrace: UnitTrace.Of(v)}
	if IsDense.Holds(v) {
		return d, nil
	}
	side, sideName := shape.Dim, "the dimension"
	usualFilter, usualStride := min(UsualFilter, side), 1
	if picture := shape.Picture; picture.Width > 0 {
		side, sideName = min(picture.Height, picture.Width), "the picture’s side"
		usualFilter = max(1, side/4)
		if !Filter.HasValue(v) {
			usualStride = usualFilter
		}
	}
	d.Patches = kernel.Patches{Dim: shape.Dim, Picture: shape.Picture, Filter: Filter.OrElse(v, usualFilter), Stride: Stride.OrElse(v, usualStride), Pool: pool.Of(v)}
	if d.Patches.Filter > side {
		return d, Filter.Blame("‹filter› is %d, and cannot exceed %s, %d", d.Patches.Filter, sideName, side)
	}
	if pairs := d.Patches.Pairs(); pairs > mostPatchPairs {
		return d, pool.Blame("pooling joins %s pairs of patches, and the limit is %s; use a smaller pool or a longer stride", report.Whole(pairs), report.Whole(mostPatchPairs))
	}
	return d, nil
}

// DesignTitle ends the name of a kernel. It is empty for a dense one.
func DesignTitle(v param.Reader) string {
	if IsDense.Holds(v) {
		return ""
	}
	title := " on patches of " + report.Whole(Filter.Of(v))
	if Stride.Of(v) > 1 {
		title += ", stride " + report.Whole(Stride.Of(v))
	}
	if pool.Of(v) > 1 {
		title += ", pool " + report.Whole(pool.Of(v))
	}
	return title
}

// StepsOf returns the measure in force, with the words of the group that the kernel has there.
func StepsOf(v param.Reader) *MeasureKind {
	steps := *ChosenMeasure(v)
	switch {
	case IsDense.Holds(v):
	case pool.Of(v) == 1 || Stride.Of(v) >= Dim.Of(v):
		steps.Symmetry = "The kernel is unchanged when both inputs are shifted by a stride, or have the same signs flipped. It is not when coordinates are permuted."
		steps.Irrep, steps.Dimension = "The shifts of one product of coordinates form one irreducible representation, far smaller than a dense kernel’s C(d, l).", "its distinct shifts"
	default:
		steps.Symmetry = "The kernel is unchanged when both inputs are shifted by a stride. Pooling compares different places, so flipping a sign is no symmetry."
		steps.Irrep, steps.Dimension = "Each wave over the shifts of a product of coordinates is an irreducible representation of its own. The easiest is their plain sum.", "one wave"
	}
	return &steps
}

// BuildOn returns the whole kernel in force for a study that has no measure, given points like those it will see.
func (k Kernels) BuildOn(ctx context.Context, v param.Reader, shape kernel.Shape, points linalg.Matrix) (kernel.Kernel, error) {
	base, err := k.Build(v, shape)
	if err != nil {
		return nil, err
	}
	design, err := DesignOf(v, shape)
	if err != nil {
		return nil, err
	}
	if err := CheckFormula(ctx, design.Wrap(base), points); err != nil {
		return nil, err
	}
	return design.Apply(base, points), nil
}

var formulaText = param.NewText(param.Spec{Name: kernel.FormulaText.Name})

// CheckFormula refuses a typed kernel whose matrix on the first points is not finite or has a negative eigenvalue.
func CheckFormula(ctx context.Context, k kernel.Kernel, points linalg.Matrix) error {
	const rounding = 1e-10
	base := k
	if convolution, is := k.(kernel.Convolution); is {
		base = convolution.Base
	}
	if _, isFormula := base.(kernel.Formula); !isFormula {
		return nil
	}
	head := points.RowRange(0, min(points.Rows, checkedRows))
	matrix := kernel.Matrix(k, head, head)
	if square := linalg.Dot(matrix.Data, matrix.Data); math.IsNaN(square) || math.IsInf(square, 0) {
		return formulaText.Blame("%s is not a finite number of moderate size for every two of these points", formulaText.Marked())
	}
	size, err := kernel.FirstIndefinite(ctx, matrix, rounding)
	if size > 0 {
		return formulaText.Blame("%s is no kernel on these points: it is not positive semidefinite, as its matrix on %s has a negative eigenvalue", formulaText.Marked(), report.Points.Count(size))
	}
	return err
}
