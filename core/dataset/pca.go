package dataset

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

// scatterRequest asks a worker to multiply its rows' scatter matrix X'X into the rows of Vectors, or with no
// vectors for that matrix itself. The first request brings the rows, and the last lets them go.
type scatterRequest struct {
	Rows    *share
	Vectors linalg.Matrix
	Done    bool
}

type scatterReply struct {
	Product linalg.Matrix
	Trace   float64 // with the first reply
}

var scatterTask = work.Define("scatter", func(ctx context.Context, memory *work.Memory, request scatterRequest) (reply scatterReply, err error) {
	rows := work.Keep[share](memory)
	if request.Done {
		*rows = share{}
		return reply, nil
	}
	if request.Rows != nil {
		*rows = *request.Rows
	}
	cols, v := rows.Block.Cols, request.Vectors
	if cols == 0 {
		return reply, errors.New("a worker lost its share of the data")
	}
	product, packed, scores := linalg.New(cols, v.Rows), linalg.Pack(v.T()), linalg.New(stripRows, v.Rows)
	if v.Rows == 0 {
		product = linalg.New(cols, cols)
	}
	// After the first pass pixels are left uncentred, and their scores centred instead, which is the same and quicker.
	strips, shift, scoreSums := rows.strips, make([]float64, v.Rows), make([]float64, v.Rows)
	lazy := request.Rows == nil && rows.Block.Bytes != nil && rows.Centre != nil
	for i := 0; i < v.Rows && lazy; i++ {
		strips, shift[i] = rows.Block.strips, linalg.Dot(rows.Centre, v.Row(i))
	}
	err = strips(func(_ int, strip linalg.Matrix) error {
		if request.Rows != nil {
			reply.Trace += linalg.Dot(strip.Data, strip.Data)
		}
		if v.Rows == 0 {
			linalg.MulAddLower(product, 1, strip.T(), strip.N())
			return ctx.Err()
		}
		part := scores.RowRange(0, strip.Rows)
		packed.Mul(part, strip.N(), 0)
		for i := 0; i < part.Rows && lazy; i++ {
			linalg.AddScaled(-1, shift, part.Row(i))
			linalg.AddScaled(1, part.Row(i), scoreSums)
		}
		linalg.MulAdd(product, 1, strip.T(), part.N())
		return ctx.Err()
	})
	if v.Rows == 0 {
		linalg.MirrorLower(product)
	}
	reply.Product = product.Transpose()
	for i := 0; i < v.Rows && lazy; i++ {
		linalg.AddScaled(-scoreSums[i], rows.Centre, reply.Product.Row(i))
	}
	return reply, err
})

// leadingComponents returns the largest eigenvalues of the scatter matrix, their eigenvectors as rows, and its trace.
func leadingComponents(ctx context.Context, pool work.Pool, data share, count int) (values []float64, vectors linalg.Matrix, trace float64, err error) {
	loaded, n, workers := false, data.Block.Rows, pool.Workers()
	scatter := func(v linalg.Matrix) (linalg.Matrix, error) {
		replies, err := scatterTask.OnAll(ctx, pool, func(worker int) scatterRequest {
			if loaded {
				return scatterRequest{Vectors: v}
			}
			return scatterRequest{Vectors: v, Rows: &share{data.Block.Slice(n*worker/workers, n*(worker+1)/workers), data.Centre, data.Scale}}
		})
		for i := 0; i < len(replies) && err == nil; i++ {
			if trace += replies[i].Trace; i > 0 {
				linalg.AddScaled(1, replies[i].Product.Data, replies[0].Product.Data)
			}
		}
		loaded = true
		return replies[0].Product, err
	}
	if cols := data.Block.Cols; cols <= 128 || cols < 5*count {
		var whole linalg.Matrix
		if whole, err = scatter(linalg.Matrix{}); err == nil {
			values, vectors, err = linalg.Eigenvectors(whole)
		}
	} else {
		values, vectors, err = lanczos(scatter, cols, count)
	}
	if err == nil {
		_, err = scatterTask.OnAll(ctx, pool, func(int) scatterRequest { return scatterRequest{Done: true} })
	}
	return values, vectors, trace, err
}

// lanczos finds the leading eigenpairs of a positive semidefinite operator in a growing block Krylov space, until
// each direction is within 1e-9 of the truth by its residual and the gap to its neighbours.
func lanczos(apply func(linalg.Matrix) (linalg.Matrix, error), size, count int) ([]float64, linalg.Matrix, error) {
	width := max(8, 2*linalg.Lanes[float64](), linalg.RoundUp(count/4, 8))
	rng := rand.New(rand.NewPCG(1, 1))
	var basis, images []float64
	next := linalg.New(width, size)
	for dim, check := 0, 3*count+4*width; ; {
		next = next.RowRange(0, min(width, size-dim))
		for i := range next.Rows {
			basis = append(basis, orthonormalise(next.Row(i), linalg.Shape(basis, dim+i, size), rng)...)
		}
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

// orthonormalise makes v a unit vector orthogonal to the rows of basis. If nothing is left of it, a random one serves.
func orthonormalise(v []float64, basis linalg.Matrix, rng *rand.Rand) []float64 {
	for {
		before := linalg.Norm(v)
		for range 2 {
			for i := range basis.Rows {
				linalg.AddScaled(-linalg.Dot(v, basis.Row(i)), basis.Row(i), v)
			}
		}
		if after := linalg.Norm(v); after > 1e-13*before {
			linalg.Scale(1/after, v)
			return v
		}
		for j := range v {
			v[j] = rng.NormFloat64()
		}
	}
}
