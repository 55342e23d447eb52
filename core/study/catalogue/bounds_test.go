package catalogue_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

func TestNoMeasurementExceedsItsBounds(t *testing.T) {
	crossings := 0
	for _, link := range []string{
		"learnability?samples=700", "learnability?samples=300&data=fashion-mnist&target=x1*x2+x3^3", "learnability?samples=300&target=abs(x1)+sin(3*x2)&dim=5",
		"learnability?samples=300&data=cube&measure=cube&dim=6&degrees=1,2,4", "learnability?samples=300&data=gaussian&measure=gaussian&dim=2&kernel=gaussian&target=x1*x2+x1^3",
		"learnability?samples=300&measure=gaussian&kernel=linear&target=quadratic&dim=4", "learnability?samples=300&dim=6&degrees=1,3,4&combine=true&repeats=2",
		"learnability?samples=300&kernel=matern&ridge=0.000001&dim=3", "learnability?samples=300&kernel=surrogate&ridge=0.00000001&dim=3&degrees=1,2",
		"learnability?samples=400&ridge=1e-18", "learnability?samples=24&dim=3&depth=100&weight-var=3", "learnability?samples=300&dim=6&kernel=polynomial&power=10&gamma=100&degrees=3",
		"manifold", "parity?samples=300&dim=4&mixing=0.5", "parity?samples=300&dim=5&measure=cube", "copying?samples=300&context=3&vocabulary=4", "copying?samples=300&context=3&vocabulary=4&kernel=ntk", "copying?samples=300&data=english&trace=3&kernel=match",
	} {
		r := run(t, link)
		cross, sharp, paper := column(r, "curve", "cross_dataset"), column(r, "curve", "sharp_bound"), column(r, "curve", "paper_bound")
		for i := range cross {
			if !(math.Abs(cross[i]) <= sharp[i]+1e-6 && sharp[i] <= paper[i]) {
				t.Errorf("%s, row %d: %g, %g, %g", link, i, cross[i], sharp[i], paper[i])
			}
		}
		if len(cross) == 0 {
			t.Errorf("%s has no curve", link)
		}
		proved, measured := column(r, "complexity", "sharp_samples"), column(r, "complexity", "measured_samples")
		if strings.HasPrefix(link, "parity") || strings.HasPrefix(link, "copying") {
			proved, measured = []float64{math.Pow(10, r.Value("log10_paper_samples"))}, []float64{r.Value("measured_samples")}
		}
		for i := range measured {
			if math.IsNaN(measured[i]) {
				continue
			}
			crossings++
			if !(proved[i] <= measured[i]) {
				t.Errorf("%s: the bound is %g, and regression took %g", link, proved[i], measured[i])
			}
		}
	}
	if crossings < 15 {
		t.Errorf("only %d curves reach the level, so their bounds are hardly tested", crossings)
	}
	bag := run(t, "copying?samples=300&context=3&vocabulary=4&kernel=bag")
	for i, cross := range column(bag, "curve", "cross_dataset") {
		if !(cross <= column(bag, "curve", "norm_bound")[i]) || !math.IsNaN(column(bag, "curve", "paper_bound")[i]) {
			t.Errorf("bag, row %d", i)
		}
	}
}

// On these rows the rank-one bound has passed the level while the low-rank one has not.
func TestExtrapolationFollowsTheSharpBoundThatIsDrawn(t *testing.T) {
	const link = "learnability?data=fashion-mnist&degrees=2&sizes=1&samples="
	guess, reached := column(run(t, link+"600"), "complexity", "extrapolated_samples")[0], column(run(t, link+"3000"), "complexity", "sharp_samples")[0]
	ref.Tolerance{Rtol: 0.2}.Check(t, "samples", guess, reached)
	// With fewer rows than columns, copies alone would never take the low-rank bound to the level.
	const cubic = "learnability?degrees=3&sizes=1&samples="
	guess, reached = column(run(t, cubic+"100"), "complexity", "extrapolated_samples")[0], column(run(t, cubic+"8000"), "complexity", "sharp_samples")[0]
	ref.Tolerance{Rtol: 0.4}.Check(t, "samples from few rows", guess, reached)
}

func TestManifoldIsExactRegression(t *testing.T) {
	r := run(t, "manifold?dim=4&ridge=3&sizes=1,2,3&samples=3")
	// The paper's bound is the sum of x1^2 over d and the ridge, which gives the draws back up to their signs.
	var x1 []float64
	for i, bound := range column(r, "curve", "paper_bound") {
		x1 = append(x1, math.Sqrt(12*bound-linalg.Dot(x1, x1)))
		weights := ref.Weights(kernel.Linear(4), linalg.Shape(x1, i+1, 1), 3, x1)
		ref.Tolerance{Rtol: 1e-10}.Check(t, "slope", column(r, "curve", "cross_dataset")[i], linalg.Dot(weights, x1)/4)
	}
}

func TestHeldOutRowsOfTheMeasureItselfEstimateCrossDataset(t *testing.T) {
	r := run(t, "learnability?dim=4&samples=100&sizes=30,100&held-out=20000&degrees=1,2")
	ref.Tolerance{Atol: 0.015}.CheckAll(t, "held out", column(r, "curve", "held_out"), column(r, "curve", "cross_dataset"))
}

func TestZeroEigenvalueIsNeverLearned(t *testing.T) {
	r := run(t, "learnability?samples=50&bias-var=0")
	if !strings.Contains(r.Answer, "never learned") || last(column(r, "curve", "cross_dataset")) != 0 || last(column(r, "curve", "sharp_bound")) != 0 {
		t.Errorf("%s", r.Text())
	}
}

func TestSampleCountsAreTheFirstPrefixThatReachesTheLevel(t *testing.T) {
	r := run(t, "learnability?samples=500&degrees=2")
	for bound, samples := range map[string]string{"paper_bound": "paper_samples", "sharp_bound": "sharp_samples"} {
		n := int(column(r, "complexity", samples)[0])
		if around := column(run(t, fmt.Sprintf("learnability?samples=500&degrees=2&sizes=%d,%d", n-1, n)), "curve", bound); around[0] >= 0.5 || around[1] < 0.5 {
			t.Errorf("%s is %v around %d", bound, around, n)
		}
	}
}

func TestSharpBoundIsWithinHalfAgainOfTheTruthExhaustive(t *testing.T) {
	r := run(t, "learnability?repeats=6")
	for i, measured := range column(r, "complexity", "measured_samples") {
		if ratio := measured / column(r, "complexity", "sharp_samples")[i]; !(ratio >= 1 && ratio <= 1.5) {
			t.Errorf("degree %d: %g", i+1, ratio)
		}
	}
}

func TestClassLabelsGiveOnlyTheRatio(t *testing.T) {
	r := run(t, "learnability?data=fashion-mnist&target=label&pca=10&ridge=100&samples=600")
	// At one sample the ratio is ridge / (ridge + k(x, x)).
	ref.Tolerance{Rtol: 1e-9}.Check(t, "ratio", column(r, "curve", "bound_ratio")[0], 100./107)
	if !math.IsNaN(last(column(r, "curve", "cross_dataset"))) || !(last(column(r, "curve", "numerator")) > 0) || r.Figures[0].Beside == nil {
		t.Errorf("%s", r.Text())
	}
}

func TestCalculatorFallsBackOnTheNormBound(t *testing.T) {
	// 4 ridge level^2 dimension / trace, against the counting bound, level dimension.
	for link, want := range map[string]string{"bound?irrep-dim=1000&trace=2&level=0.1": "at least 20 samples", "bound?irrep-dim=1000&trace=2&level=0.1&eigenfunction": "at least 100 samples"} {
		if r := run(t, link); !strings.Contains(r.Answer, want) || len(r.Steps) != 5 {
			t.Errorf("%s: %s", link, r.Answer)
		}
	}
}
