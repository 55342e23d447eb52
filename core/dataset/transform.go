package dataset

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

// MaxComponents is the most principal components that can be asked for.
const MaxComponents = 1024

// A Preparation says how features become coordinates.
type Preparation struct {
	Standardise bool // has no effect on images
	Components  int  // principal components to keep; 0 for no projection
	Whiten      bool
	NoCenter    bool
	Signs       bool // each coordinate ends as +1 if it is above 0, and otherwise as -1

	Like *Transform // if set, its centre, scale and directions are kept
}

// A Transform is a Preparation fitted to some rows.
type Transform struct {
	Cleaning
	Centre, Scale linalg.Vector // of each stored feature; Centre is nil if nothing is subtracted, Scale if all are alike
	Directions    linalg.Matrix // a row for each component, whitening included
	Variances     []float64     // along each component, with divisor n - 1
	TotalVariance float64
	Signs         bool
	Notes         []string
}

// Fit fits the preparation to the block's rows.
func (p Preparation) Fit(ctx context.Context, pool work.Pool, b Block) (*Transform, error) {
	if p.Like != nil {
		return new(*p.Like), nil
	}
	t := &Transform{Signs: p.Signs}
	if p.Components > b.Cols {
		return nil, &ChoiceError{Field: "pca", Message: fmt.Sprintf("‹pca› asks for %d components of only %d features", p.Components, b.Cols)}
	}
	standardize := p.Standardise && !b.IsImage
	centresPixels := p.Standardise && p.Signs // or nearly all their signs would be alike
	if !standardize && !centresPixels && p.Components == 0 {
		return t, nil
	}
	mean := make([]float64, b.Cols)
	err := b.strips(func(_ int, strip linalg.Matrix) error {
		for i := range strip.Rows {
			linalg.AddScaled(1, strip.Row(i), mean)
		}
		return ctx.Err()
	})
	if linalg.Scale(1/float64(b.Rows), mean); !p.NoCenter {
		t.Centre = mean
	}
	if standardize {
		t.Scale = inverseDeviations(linalg.Shape(b.Floats, b.Rows, b.Cols), mean)
	}
	if err == nil && p.Components > 0 {
		err = t.findComponents(ctx, pool, b, p)
	}
	return t, err
}

// Coordinates fits the preparation to some rows of a selection, and returns it with their coordinates.
func (p Preparation) Coordinates(ctx context.Context, pool work.Pool, s *Selection, rows []int) (*Transform, linalg.Matrix, error) {
	transform, block, err := p.Points(ctx, pool, s, rows)
	switch {
	case err != nil:
		return nil, linalg.Matrix{}, err
	case block.Bytes == nil:
		return transform, linalg.Shape(block.Floats, block.Rows, block.Cols), nil
	}
	x, err := transform.Apply(ctx, block)
	return transform, x, err
}

// Points is Coordinates, but pixels that the preparation does not change stay bytes.
func (p Preparation) Points(ctx context.Context, pool work.Pool, s *Selection, rows []int) (*Transform, Block, error) {
	block, err := s.Block(rows)
	if err != nil {
		return nil, block, err
	}
	cleaning := fitCleaning(s, rows, block)
	t, err := p.Fit(ctx, pool, block)
	if err != nil {
		return nil, block, err
	}
	t.Cleaning = cleaning
	if block.Bytes != nil && t.Centre == nil && t.Directions.Rows == 0 && !t.Signs {
		return t, block, nil
	}
	x, err := t.Apply(ctx, block)
	return t, BlockOf(x), err
}

// Coordinates returns those of rows that the transform need not have been fitted to.
func (t *Transform) Coordinates(ctx context.Context, s *Selection, rows []int) (linalg.Matrix, error) {
	block, err := s.Block(rows)
	if err != nil {
		return linalg.Matrix{}, err
	}
	t.apply(s.Features, block)
	return t.Apply(ctx, block)
}

// inverseDeviations gives 0 for a column that is constant but for rounding, and does not overflow on a large one.
func inverseDeviations(x linalg.Matrix, mean []float64) []float64 {
	const rounding = 16 * linalg.Epsilon
	scales := make([]float64, x.Cols)
	for j := range scales {
		column := x.Column(j)
		spread := floats.Max(column) - floats.Min(column)
		floats.AddConst(-mean[j], column)
		if largest := floats.Norm(column, math.Inf(1)); spread > rounding*math.Abs(mean[j]) {
			linalg.Scale(1/largest, column)
			scales[j] = math.Sqrt(float64(x.Rows)) / linalg.Norm(column) / largest
		}
	}
	return scales
}

func (t *Transform) findComponents(ctx context.Context, pool work.Pool, b Block, p Preparation) error {
	sums, directions, total, err := leadingComponents(ctx, pool, share{b, t.Centre, t.Scale}, p.Components)
	if err != nil {
		return err
	}
	rank := 0
	for rank < p.Components && sums[rank] > 1e-12*sums[0] {
		rank++
	}
	if rank == 0 {
		return &ChoiceError{Field: "pca", Message: "all rows are the same, so there is no direction for ‹pca› to keep"}
	}
	if rank < p.Components {
		t.Notes = append(t.Notes, fmt.Sprintf("The data varies in only %d directions, so %d are kept instead of %d.", rank, rank, p.Components))
	}
	toVariance := b.Unit * b.Unit / float64(max(1, b.Rows-1))
	t.Directions, t.TotalVariance = directions.RowRange(0, rank), total*toVariance
	for i, sum := range sums[:rank] {
		t.Variances = append(t.Variances, sum*toVariance)
		direction, lead := t.Directions.Row(i), 0.0
		for _, loading := range direction {
			if math.Abs(loading) > math.Abs(lead)*(1+1e-8) { // of equal loadings the first counts, however they round
				lead = loading
			}
		}
		scale := math.Copysign(1, lead)
		if p.Whiten {
			scale /= math.Sqrt(t.Variances[i])
		}
		linalg.Scale(scale, direction)
	}
	return nil
}

// Kept returns the share of the variance that the components hold.
func (t *Transform) Kept() (share float64) {
	for _, variance := range t.Variances {
		share += variance / t.TotalVariance
	}
	return share
}

// Apply returns the coordinates of the block's rows.
func (t *Transform) Apply(ctx context.Context, b Block) (linalg.Matrix, error) {
	cols := b.Cols
	if t.Directions.Rows > 0 {
		cols = t.Directions.Rows
	}
	if err := CheckSize(b.Rows, cols); err != nil {
		return linalg.Matrix{}, err
	}
	x, directions := linalg.New(b.Rows, cols), linalg.Pack(t.Directions.T())
	err := share{b, t.Centre, t.Scale}.strips(func(first int, strip linalg.Matrix) error {
		if out := x.RowRange(first, first+strip.Rows); t.Directions.Rows > 0 {
			directions.Mul(out, strip.N(), 0)
		} else {
			out.CopyFrom(strip)
		}
		return ctx.Err()
	})
	linalg.Scale(b.Unit, x.Data)
	for i := 0; i < len(x.Data) && t.Signs; i++ {
		x.Data[i] = signOf(x.Data[i])
	}
	return x, err
}

func signOf(value float64) float64 {
	if value > 0 {
		return 1
	}
	return -1
}

// A share is a block with the centring and scaling of its features.
type share struct {
	Block         Block
	Centre, Scale linalg.Vector
}

func (s share) strips(visit func(first int, strip linalg.Matrix) error) error {
	return s.Block.strips(func(first int, strip linalg.Matrix) error {
		for i := range strip.Rows {
			row := strip.Row(i)
			linalg.AddScaled(-1, s.Centre, row)
			for j, scale := range s.Scale {
				row[j] *= scale
			}
		}
		return visit(first, strip)
	})
}
