package study

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"kernelscope/core/dataset"
	"kernelscope/core/formula"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/symmetry"
	"kernelscope/core/table"
)

// A target is the function to be learned, with its parts of the degrees that were asked for.
type target struct {
	y     func(draw) []float64 // nil if each part is its own target
	parts []part
	notes []string
}

// A part is a target's projection on one degree, scaled to unit norm.
type part struct {
	degree       int
	phi          symmetry.Function
	overlap      float64 // NaN if it is not known
	overlapError float64 // if it was sampled
}

const (
	surrogateRidge = 1e-3
	maxBellTerms   = 600
)

// target builds the target. first is the first repeat's training set, on which a column's features are fitted.
func (r *run) target(space symmetry.Space, p points, first draw) (*target, error) {
	text := r.Values.Text("target")
	switch {
	case p.space == nil && p.selection.Target != nil:
		return r.columnTarget(space, p, first)
	case text == table.Label:
		return nil, blame("target", "generated data has no label; choose another target, or a dataset")
	case text == "harmonics":
		return r.project(&target{}, 3, func(degree int) (part, error) {
			if math.IsInf(space.LogMultiplicity(degree), -1) {
				return part{}, nil
			}
			return part{degree, space.Random(r.stream("harmonic", degree), degree), 1, 0}, nil
		})
	case text == "quadratic":
		if _, round := space.(symmetry.Sphere); p.dim > 2000 || !round && p.dim > 32 {
			return nil, blame("target", "the random quadratic is limited to 2,000 dimensions on the sphere and 32 on other measures")
		}
		q := symmetry.RandomQuadratic(r.stream("quadratic", 0), p.dim)
		return r.project(&target{y: func(d draw) []float64 { return q.At(d.x) }}, 2, func(degree int) (part, error) {
			phi, norm := q.Project(space, degree)
			return part{degree, phi, norm, 0}, nil
		})
	}
	f, err := formula.Parse(text, p.dim)
	if err != nil && p.space == nil {
		err = fmt.Errorf("%w; nor has %s a column of that name", err, p.selection.Table.Name)
	}
	if err != nil {
		return nil, blame("target", "target: %s", err)
	}
	if len(f.Polynomial) > maxBellTerms && r.Values.Text("measure") == "gaussian" {
		return nil, blame("target", "target has %d terms, and under the Gaussian measure the limit is %d", len(f.Polynomial), maxBellTerms)
	}
	key := r.key(*r.study.Param("target"), *r.study.Param("degrees"), measure, variance, family, length, seed) + count(p.dim)
	t, err := r.targets.get(key, 4, func() (*target, error) { return r.formulaTarget(space, f) })
	if err == nil && !r.Given("degrees") {
		r.resolveInts("degrees", mapOver(t.parts, func(p part) int { return p.degree }))
	}
	return t, err
}

func (r *run) formulaTarget(space symmetry.Space, f *formula.Formula) (*target, error) {
	t := &target{y: func(d draw) []float64 { return symmetry.Pointwise(f.At)(d.x) }}
	if f.Polynomial != nil {
		return r.project(t, min(max(f.Polynomial.Degree(), 3), 6), func(degree int) (part, error) {
			phi, norm := space.Project(f.Polynomial, degree)
			return part{degree, phi, norm, 0}, nil
		})
	}
	r.progress("Projecting the target", 0)
	return r.project(t, 3, func(degree int) (part, error) {
		e, err := symmetry.EstimatePart(r.ctx, space, f, degree, r.stream("overlap", degree))
		switch {
		case err != nil && r.ctx.Err() == nil:
			return part{}, blame("target", "target: %s", err)
		case e.Feature == nil || err != nil:
			return part{}, err
		case math.Abs(e.Overlap) < 3*e.Error:
			t.notes = append(t.notes, fmt.Sprintf("The %s overlap, %.2g ± %.2g, cannot be told from 0, so only its numerator and bound ratio are given.", degreeName(degree), e.Overlap, e.Error))
			return part{degree, e.Feature, nan, e.Error}, nil
		}
		t.notes = append(t.notes, fmt.Sprintf("The %s overlap is sampled: %.4g ± %.2g. Its learnability and bounds share that relative error.", degreeName(degree), e.Overlap, e.Error))
		return part{degree, e.Feature, e.Overlap, e.Error}, nil
	})
}

// project fills in the parts of the given degrees, or by default those from 1 to top that the target has.
func (r *run) project(t *target, top int, find func(degree int) (part, error)) (*target, error) {
	degrees := r.ints("degrees")
	if degrees == nil {
		degrees = dataset.Count(top + 1)[1:]
	}
	if len(degrees) > 12 {
		return nil, blame("degrees", "degrees lists %d degrees, and the limit is 12", len(degrees))
	}
	for _, degree := range degrees {
		found, err := find(degree)
		switch {
		case err != nil:
			return nil, err
		case found.phi != nil:
			t.parts = append(t.parts, found)
		case r.Given("degrees"):
			t.notes = append(t.notes, fmt.Sprintf("The target has no %s part, so there is nothing of that degree to learn.", degreeName(degree)))
		}
	}
	if t.parts == nil {
		return nil, blame("degrees", "the target has no part of degrees %s on this measure, so there is nothing to learn", list(mapOver(degrees, count)))
	}
	if !r.Given("degrees") {
		r.resolveInts("degrees", mapOver(t.parts, func(p part) int { return p.degree }))
	}
	return t, nil
}

// columnTarget takes its features from a quadratic fit to the column (eq 47 to 50). Their overlaps stay unknown.
func (r *run) columnTarget(space symmetry.Space, p points, first draw) (*target, error) {
	column := p.selection.Target
	classes := dataset.Distinct(column, p.selection.Rows)
	if isClass := column.Levels != nil || column == p.selection.Table.Find(table.Label); len(classes) < 2 || isClass && len(classes) > 2 {
		return nil, blame("classes", "column %s has %d classes here, and the target needs two; pick them with classes", column.Name, len(classes))
	}
	if _, round := space.(symmetry.Sphere); p.dim > 2000 || !round && p.dim > 32 {
		return nil, blame("pca", "a column as the target is limited to 2,000 dimensions on the sphere and 32 on other measures; use pca")
	}
	t := &target{y: func(d draw) []float64 {
		return mapOver(d.rows, func(row int) float64 {
			if len(classes) > 2 {
				return column.At(row)
			}
			return float64(2*slices.Index(classes, column.At(row)) - 1)
		})
	}}
	t.notes = []string{"A column has values only on the data, so its overlap with a feature over the whole measure cannot be known. " +
		"Learnability and its bound both divide by that overlap: their ratio (eq 46) and the numerator remain."}
	weights, err := r.surrogateWeights(first.x, t.y(first))
	if err != nil {
		return nil, err
	}
	q := symmetry.SurrogateQuadratic(first.x, weights)
	return r.project(t, 2, func(degree int) (part, error) {
		phi, _ := q.Project(space, degree)
		return part{degree, phi, nan, nan}, nil
	})
}

func (r *run) surrogateWeights(x linalg.Matrix, y []float64) ([]float64, error) {
	const columns = 2000
	if sphere := (symmetry.Sphere{Dim: x.Cols}); r.Values.Text("measure") != "gaussian" && x.Cols >= 2 && (x.Cols+1)*(x.Cols+2)/2 < min(x.Rows, columns) {
		// On unit vectors the kernel is exactly U U', so the fit is a small linear one.
		spectrum, _ := sphere.Spectrum(kernel.Surrogate(), 2) // the sphere takes any kernel
		u, _ := symmetry.MercerColumns(sphere, spectrum, x, columns)
		normal, residual := linalg.Product(u.T(), u.N()), linalg.FromRows(y)
		coefficients := linalg.Product(residual.N(), u.N())
		err := solve.MatrixFactor(normal, surrogateRidge).Solve(r.ctx, coefficients)
		linalg.MulAdd(residual, -1, coefficients.N(), u.T())
		linalg.Scale(1/surrogateRidge, residual.Data)
		return residual.Data, err
	}
	solver := solve.Start(r.ctx, r.Pool, solve.System{Kernel: kernel.Surrogate(), X: x, Ridge: surrogateRidge})
	defer solver.Close()
	weights, err := solver.Weights(r.ctx, linalg.FromRows(y), 1e-7*linalg.Norm(y)/math.Sqrt(float64(len(y))))
	if uncertified := new(solve.UncertifiedError); errors.As(err, &uncertified) {
		err = blame("pca", "the surrogate fit cannot be solved at this size; use pca or fewer samples")
	}
	return weights.Data, cmp.Or(err, r.ctx.Err())
}
