package model

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/linalg"
)

// Linear predicts by least squares with an intercept, as a baseline.
func Linear(ctx context.Context, x, y, queries linalg.Matrix) (linalg.Matrix, error) {
	centre := make([]float64, x.Cols)
	for i := range x.Rows {
		linalg.AddScaled(1/float64(x.Rows), x.Row(i), centre)
	}
	centred := func(points linalg.Matrix) linalg.Matrix {
		points = points.Clone()
		for i := range points.Rows {
			linalg.AddScaled(-1, centre, points.Row(i))
		}
		return points
	}
	var weights linalg.Matrix
	if x.Cols > x.Rows {
		weights = shortestFit(centred(x), y)
	} else {
		normal, moments := linalg.New(x.Cols, x.Cols), linalg.New(y.Rows, x.Cols)
		for from := 0; from < x.Rows && ctx.Err() == nil; from += 512 {
			to := min(from+512, x.Rows)
			part := centred(x.RowRange(from, to))
			linalg.MulAddLower(normal, 1, part.T(), part.N())
			linalg.MulAdd(moments, 1, y.ColRange(from, to).N(), part.N())
		}
		weights = linalg.LeastSquares(normal, moments)
	}
	means := linalg.Product(weights.N(), centred(queries).T())
	linalg.AddScaled(1, Constant(y, queries.Rows).Data, means.Data)
	return means, ctx.Err()
}

// shortestFit returns the weights of least norm, X' (X X')^-1 y, for centred points with more features than rows.
func shortestFit(x, y linalg.Matrix) linalg.Matrix {
	gram := linalg.New(x.Rows, x.Rows)
	linalg.MulAddLower(gram, 1, x.N(), x.T())
	return linalg.Product(linalg.LeastSquares(gram, lessMeans(y)).N(), x.N())
}

// lessMeans returns a copy in which each output has mean 0.
func lessMeans(y linalg.Matrix) linalg.Matrix {
	residuals := y.Clone()
	linalg.AddScaled(-1, Constant(y, y.Cols).Data, residuals.Data)
	return residuals
}

// Constant predicts each output's mean, for n queries.
func Constant(y linalg.Matrix, n int) linalg.Matrix {
	means := linalg.New(y.Rows, n)
	for output := range y.Rows {
		floats.AddConst(stat.Mean(y.Row(output), nil), means.Row(output))
	}
	return means
}
