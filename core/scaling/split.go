package scaling

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/solve"
	"kernelscope/core/svm"
)

// A split is training points, whose prefixes are learned from, and the test points that score each.
type split struct {
	Train, Test linalg.Matrix
	Y, TestY    linalg.Vector
}

// regress gives the mean squared error on each prefix. The system is that of k on the training points.
func (s split) regress(ctx context.Context, k kernel.Kernel, system solve.System, sizes []int) (Trial, error) {
	weights, failure := solve.New(system).Path(ctx, s.Y, sizes)
	predictions, err := operator.Predict(ctx, k, s.Train, weights, s.Test)
	if err != nil {
		return Trial{}, err
	}
	var t Trial
	for i := range predictions.Rows {
		miss := floats.Distance(predictions.Row(i), s.TestY, 2)
		t.Errors = append(t.Errors, miss*miss/float64(len(s.TestY)))
	}
	return t.ended(failure)
}

// classify gives the share misclassified on each prefix. The matrix is that of the classifier's working kernel.
func (s split) classify(ctx context.Context, c svm.Classifier, k svm.Matrix, sizes []int) (Trial, error) {
	margins, failure := c.TrainPrefixes(ctx, k, s.Y, sizes)
	decisions, err := c.Decide(ctx, s.Train, margins, s.Test)
	if err != nil {
		return Trial{}, err
	}
	var t Trial
	for i := range margins {
		wrong := 0.0
		for j, decision := range decisions.Row(i) {
			if (decision > 0) != (s.TestY[j] > 0) {
				wrong++
			}
		}
		t.Errors = append(t.Errors, wrong/float64(len(s.TestY)))
	}
	return t.ended(failure)
}
