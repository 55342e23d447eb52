package network

import (
	"math"
	"testing"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/random"
)

// descent learns the first coordinate of 40 points, and follows it on those same points.
func descent(step, ridge float64) Descent {
	x := ref.SkewedPoints(random.Seed(1).Stream("points", 0), 40, 4)
	return Descent{
		Kernel: kernel.Network{Tangent: true, Activation: kernel.Erf, Depth: 1, WeightVar: 2, BiasVar: 1, InputScale: 1}, Width: 2048, Laziness: 20, Ridge: ridge, Step: step,
		X: x, Y: x.Column(0), Fresh: x, Shapes: linalg.FromRows(x.Column(0)),
	}
}

func TestALazyNetEndsAtRidgeRegression(t *testing.T) {
	d := descent(0.3, 4)
	weights, y := ref.Weights(d.Kernel, d.X, d.Ridge, d.Y), d.Y
	want := 1 - d.Ridge*linalg.Dot(weights, y)/linalg.Dot(y, y) // K w = y - ridge w
	ref.Tolerance{Atol: 0.01}.Check(t, "amount", ref.Must(newTrainer(d).advance(t.Context(), 80, 1000)).Amounts[0], want)
}

func TestALongStepIsShortenedOrReported(t *testing.T) {
	want := ref.Must(newTrainer(descent(0.1, 0)).advance(t.Context(), 64, 1000))
	cured := ref.Must(newTrainer(descent(4, 0)).advance(t.Context(), 64, 1000))
	if want.Halvings != 0 || cured.Halvings == 0 || cured.Diverged || math.Abs(cured.Amounts[0]-want.Amounts[0]) > 0.01 {
		t.Errorf("with a long step %+v, with a short one %+v", cured, want)
	}
	if lost := ref.Must(newTrainer(descent(1e4, 0)).advance(t.Context(), 1e6, 1000)); !lost.Diverged || lost.Amounts != nil || lost.Time != 0 {
		t.Errorf("a hopeless step gave %+v", lost)
	}
}
