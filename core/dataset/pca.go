package dataset

import (
	"context"
	"errors"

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

// Up to so many pixels, their whole scatter matrix costs less than the passes of Lanczos over the pictures.
const mostScatteredPixels = 2048

// leadingComponents returns the largest eigenvalues of the scatter matrix, their eigenvectors as rows, and its trace.
func leadingComponents(ctx context.Context, pool work.Pool, data share, count int) (values []float64, vectors linalg.Matrix, trace float64, err error) {
	if data.Block.Bytes != nil && linalg.HasPairTile && data.Block.Cols <= mostScatteredPixels {
		return componentsOfPixels(ctx, pool, data, count)
	}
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
	if cols := data.Block.Cols; suitsDense(cols, count) {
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
