package reference

import (
	"bytes"
	"context"

	"gonum.org/v1/gonum/mat"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

// Must returns the value, for a call that the test does not expect to fail.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Weights solves (K + ridge I) w = y on the first len(y) rows by gonum's LU factors, a method that the product does not use.
func Weights(k kernel.Kernel, x linalg.Matrix, ridge float64, y []float64) []float64 {
	n := len(y)
	a := kernel.Matrix(k, x.RowRange(0, n), x.RowRange(0, n))
	for i := range n {
		a.Row(i)[i] += ridge
	}
	var w mat.VecDense
	_ = w.SolveVec(mat.NewDense(n, n, a.Data), mat.NewVecDense(n, y)) // it only warns of a large condition number
	return w.RawVector().Data
}

// Wire is a pool whose jobs cross as bytes, as they do in the page.
type Wire struct{ *work.Local }

// Run implements work.Pool.
func (w Wire) Run(ctx context.Context, worker int, job work.Job) error {
	return w.Local.Run(ctx, worker, wired{job})
}

type wired struct{ work.Job }

func (w wired) Execute(ctx context.Context, memory *work.Memory) error {
	var line work.Line
	request, err := w.Send(&line)
	if err != nil {
		return err
	}
	reply, err := new(work.Line).Serve(ctx, memory, bytes.NewReader(bytes.Join(request, nil)))
	if err != nil {
		return err
	}
	return w.Receive(&line, bytes.NewReader(bytes.Join(reply, nil)))
}
