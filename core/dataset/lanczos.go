package dataset

import (
	"math"
	"math/rand/v2"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// suitsDense reports whether finding all eigenvectors is quicker than Lanczos.
func suitsDense(size, count int) bool { return size <= 128 || size < 5*count }

// lanczos finds the leading eigenpairs of a positive semidefinite operator in a growing block Krylov space, until
// each direction is within 1e-9 of the truth by its residual and the gap to its neighbours.
func lanczos(apply func(linalg.Matrix) (linalg.Matrix, error), size, count int) ([]float64, linalg.Matrix, error) {
	width := max(8, 2*linalg.Lanes[float64](), linalg.RoundUp(count/4, 8))
	rng := rand.New(rand.NewPCG(1, 1))
	var basis, images []float64
	next := linalg.New(width, size)
	for dim, check := 0, 3*count+4*width; ; {
		next = next.RowRange(0, min(width, size-dim))
		orthonormalise(next, linalg.Shape(basis, dim, size), rng)
		basis = append(basis, next.Data...)
		var err error
		if next, err = apply(next); err != nil {
			return nil, linalg.Matrix{}, err
		}
		images, dim = append(images, next.Data...), dim+next.Rows
		if dim < min(check, size) {
			continue
		}
		q, aq := linalg.Shape(basis, dim, size), linalg.Shape(images, dim, size)
		values, mixes, err := linalg.Eigenvectors(linalg.Product(q.N(), aq.T()))
		if err != nil {
			return nil, linalg.Matrix{}, err
		}
		vectors, residuals := linalg.Product(mixes.RowRange(0, count).N(), q.N()), linalg.Product(mixes.RowRange(0, count).N(), aq.N())
		excess := 0.0
		for i := 0; i < count && dim < size && values[0] > 0; i++ {
			gap := values[i] - values[i+1]
			if i > 0 {
				gap = min(gap, values[i-1]-values[i])
			}
			linalg.AddScaled(-values[i], vectors.Row(i), residuals.Row(i))
			excess = max(excess, linalg.Norm(residuals.Row(i))/max(1e-9*gap, 1e-13*values[0]))
		}
		if excess <= 1 {
			return values, vectors, nil
		}
		check = dim + max(dim/12, width*int(math.Ceil(math.Log10(excess)/2))) // a step gains at most about two digits
	}
}

// orthonormalise makes the rows of a block unit vectors, orthogonal to each other and to the rows of basis. Where
// nothing is left of one, a random one serves. A round that has cancelled much leaves rounding, and is repeated.
func orthonormalise(block, basis linalg.Matrix, rng *rand.Rand) {
	const cancelled, lost = 0.5, 1e-13 // shares of a row's length
	for again := true; again; {
		before := list.Map(list.Count(block.Rows), func(i int) float64 { return linalg.Norm(block.Row(i)) })
		linalg.MulAdd(block, -1, linalg.Product(basis.N(), block.T()).T(), basis.N())
		again = false
		for i := range block.Rows {
			v := block.Row(i)
			for earlier := range i {
				linalg.AddScaled(-linalg.Dot(v, block.Row(earlier)), block.Row(earlier), v)
			}
			after := linalg.Norm(v)
			again = again || after <= cancelled*before[i]
			for j := 0; j < len(v) && after <= lost*before[i]; j++ {
				v[j] = rng.NormFloat64()
			}
			linalg.Scale(1/linalg.Norm(v), v)
		}
	}
}
