package catalogue_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	ref "kernelscope/core/internal/reference"
)

// The expected exponents are means over seeds from an independent NumPy implementation.
func TestExponentsAtTheDefaultsExhaustive(t *testing.T) {
	for link, want := range map[string][2]float64{
		"teacher-student?dim=2": {0.504, 0.05}, "teacher-student?dim=8&teacher=gaussian": {2.04, 0.1}, "teacher-student?dim=1&teacher=matern&teacher-nu=4": {3.92, 0.9},
		"teacher-student?dim=4&teacher=matern&teacher-dim=2": {0.92, 0.07}, "teacher-student?points=lattice&dim=3&teacher=matern&teacher-nu=2": {1.276, 0.01},
		"svm?dim=5&length=0.001": {0.21, 0.06}, "svm?dim=10&boundary=sphere": {0.48, 0.08}, "svm?dim=5&kernel=matern&nu=0.25": {0.40, 0.16},
		"learning-curve?kernel=gaussian": {0.23, 0.08}, "learning-curve?learner=svm": {0.21, 0.14},
	} {
		ref.Tolerance{Atol: want[1]}.Check(t, link, run(t, link).Value("beta"), want[0])
	}
	ref.Tolerance{Rtol: 0.08}.Check(t, "a 3-sphere", run(t, "learning-curve?data=sphere&dim=4").Value("effective_dimension"), 3)
}

func TestCurvesWithNoExponentSayWhy(t *testing.T) {
	for link, want := range map[string]string{
		"teacher-student?kernel=gaussian&dim=1": "No ridge is added", "teacher-student?sizes=64,128": "three sizes",
		"learning-curve?data=gaussian&target=0*x1&noise=1&goal=0.1": "no power law",
	} {
		if r := run(t, link); !math.IsNaN(r.Value("beta")) || !math.IsNaN(r.Value("goal_samples")) || !strings.Contains(strings.Join(r.Notes, " "), want) {
			t.Errorf("%s: %s", link, r.Text())
		}
	}
}

// noisyTable has 100 distinct rows, each twice, and a last one with no target.
func noisyTable(shift func(row int) float64) string {
	text := "id,a,kind,y\n"
	for i := range 200 {
		rng := rand.New(rand.NewPCG(uint64(i%100), 0))
		a := 4 * rng.Float64()
		text += fmt.Sprintf("%d,%g,%s,%g\n", i+1, a, []string{"p", "q"}[i%2], 50+math.Sin(2*a)+float64(i%2)+0.1*rng.NormFloat64()+shift(i+1))
	}
	return text + "201,1,p,\n"
}

func TestFitNeverSeesTheRowsItIsScoredOn(t *testing.T) {
	r := run(t, "fit?data="+file(t, "a.csv", noisyTable(func(int) float64 { return 0 })))
	held := column(r, "held_out", "row")
	if r.Value("rows_used") != 200 || len(held) != 40 || r.Value("test_mse") > 0.03 || r.Value("linear_mse") < 0.2 {
		t.Errorf("%s", r.Text())
	}
	for _, row := range held {
		if twin := math.Mod(row+99, 200) + 1; !slices.Contains(held, twin) {
			t.Errorf("row %g is held out, and its copy is not", row)
		}
	}
	spoiled := run(t, "fit?data="+file(t, "a.csv", noisyTable(func(row int) float64 {
		if slices.Contains(held, float64(row)) {
			return 1000
		}
		return 0
	})))
	ref.Tolerance{}.CheckAll(t, "predictions after changing the held-out targets", column(spoiled, "held_out", "mean"), column(r, "held_out", "mean"))
}

func TestFitPredictsARowForEveryRow(t *testing.T) {
	link := "fit?data=" + file(t, "a.csv", noisyTable(func(int) float64 { return 0 })) + "&predict=" + file(t, "b.csv", "Kind;A\nq;1,0\n;\np;2,0\n")
	means := column(run(t, link), "predictions", "mean")
	ref.Tolerance{Atol: 0.15}.CheckAll(t, "means", []float64{means[0], means[2]}, []float64{51 + math.Sin(2), 50 + math.Sin(4)})
	if len(means) != 3 || !math.IsNaN(means[1]) {
		t.Errorf("means %v", means)
	}
	for _, learner := range []string{"ridge", "svm"} {
		if r := run(t, "fit?data=fashion-mnist-10&samples=600&pca=20&learner="+learner); r.Value("test_accuracy") < 0.7 || r.Value("constant_accuracy") > 0.2 {
			t.Errorf("%s", r.Text())
		}
	}
}

func TestFitPastTheFactoringLimitStillPredictsExhaustive(t *testing.T) {
	var text strings.Builder
	for i := range 9000 {
		fmt.Fprintf(&text, "%d,%g\n", 2*i, math.Sin(float64(i)/500))
	}
	link := "fit?data=" + file(t, "a.csv", text.String()) + "&predict=" + file(t, "b.csv", "1001\n")
	for settings, method := range map[string]string{"": "local", "&length=0.1&ridge=0.01": "iterative"} {
		r := run(t, link+settings)
		ref.Tolerance{Atol: 1e-3}.Check(t, "mean", column(r, "predictions", "mean")[0], math.Sin(1.001))
		if !math.IsNaN(r.Value("loo_mse")) || !strings.Contains(strings.Join(r.Notes, " "), method) {
			t.Errorf("%s", r.Text())
		}
	}
}

func TestThePoolGrowsWithTheSizes(t *testing.T) {
	if r := run(t, "learning-curve?data=gaussian&ridge=0.1&repeats=1&sizes=100,4100"); r.Param("samples") != "8200" {
		t.Errorf("the pool has %s rows", r.Param("samples"))
	}
}
