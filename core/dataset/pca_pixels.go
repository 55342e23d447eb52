package dataset

import (
	"context"
	"math"

	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

// A pixelJob adds some pictures to a worker's scatter matrix. With none it hands that over.
type pixelJob struct {
	Pictures Block
	IsFirst  bool
}

type pixelScatter struct{ lower linalg.Matrix }

var pixelTask = work.Define("pixel scatter", func(_ context.Context, memory *work.Memory, job pixelJob) (whole linalg.Matrix, _ error) {
	kept := work.Keep[pixelScatter](memory)
	if job.IsFirst {
		kept.lower = linalg.New(job.Pictures.Cols, job.Pictures.Cols)
	}
	if job.Pictures.Rows == 0 {
		whole, kept.lower = kept.lower, whole
		return whole, nil
	}
	linalg.AddScatter(kept.lower, job.Pictures.Bytes)
	return whole, nil
})

// scatterOfPixels returns the lower triangle of X'X, which is exact. The pictures go to the workers a few at a time.
func scatterOfPixels(ctx context.Context, pool work.Pool, b Block) (linalg.Matrix, error) {
	const picturesAtOnce = 1024
	sums := make([]linalg.Matrix, min(pool.Workers(), 1+b.Rows/(2*picturesAtOnce)))
	err := work.Together(ctx, len(sums), func(ctx context.Context, worker int) (err error) {
		start, end := b.Rows*worker/len(sums), b.Rows*(worker+1)/len(sums)
		for from := start; from < end && err == nil; from += picturesAtOnce {
			_, err = pixelTask.On(ctx, pool, worker, pixelJob{b.Slice(from, min(from+picturesAtOnce, end)), from == start})
		}
		if err == nil {
			sums[worker], err = pixelTask.On(ctx, pool, worker, pixelJob{})
		}
		return err
	})
	for i := 1; i < len(sums) && err == nil; i++ {
		linalg.AddScaled(1, sums[i].Data, sums[0].Data)
	}
	return sums[0], err
}

// componentsOfPixels is leadingComponents by the whole scatter matrix.
func componentsOfPixels(ctx context.Context, pool work.Pool, data share, count int) (values []float64, vectors linalg.Matrix, trace float64, err error) {
	scatter, err := scatterOfPixels(ctx, pool, data.Block)
	if err != nil {
		return nil, vectors, 0, err
	}
	// In whole numbers, n X'X - s s' is exactly 0 where the pictures do not vary.
	n, sums := float64(data.Block.Rows), make([]float64, scatter.Cols)
	for j, mean := range data.Centre {
		sums[j] = math.Round(n * mean)
	}
	for i, sum := range sums {
		row := scatter.Row(i)[:i+1]
		linalg.Combine(-sum, sums[:i+1], n, row)
		linalg.Scale(1/n, row)
		trace += row[i]
	}
	linalg.MirrorLower(scatter)
	if suitsDense(scatter.Cols, count) {
		values, vectors, err = linalg.Eigenvectors(scatter)
		return values, vectors, trace, err
	}
	values, vectors, err = lanczos(func(v linalg.Matrix) (linalg.Matrix, error) {
		return linalg.Product(scatter.N(), v.T()).Transpose(), ctx.Err()
	}, scatter.Cols, count)
	return values, vectors, trace, err
}
