package catalogue_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/param"
	"kernelscope/core/random"
)

func asCSV(header string, m linalg.Matrix) string {
	for i := range m.Rows {
		header += strings.ReplaceAll(strings.Trim(fmt.Sprint(m.Row(i)), "[]"), " ", ",") + "\n"
	}
	return header
}

// givenMatrix has a table of 60 rows, its target alone, and a Gaussian kernel's matrices on it.
func givenMatrix() besideSite {
	k, cells := kernel.Gaussian{Length: 2}, random.Normals(rand.New(rand.NewPCG(1, 1)), 63, 4)
	for i := range cells.Rows {
		cells.Row(i)[3] = math.Sin(cells.At(i, 0)) + cells.At(i, 3)/10
	}
	x, further := cells.View(0, 0, 60, 3).Clone(), cells.View(60, 0, 3, 3).Clone()
	return besideSite{
		"xy.csv": asCSV("a,b,c,y\n", cells.RowRange(0, 60)), "y.csv": asCSV("y\n", cells.View(0, 3, 60, 1)), "further.csv": asCSV("a,b,c\n", further),
		"gram.csv": asCSV("", kernel.Matrix(k, x, x)), "block.csv": asCSV("", kernel.Matrix(k, further, x)),
	}
}

func TestAGivenMatrixOrFormulaIsTheKernelThatItStandsFor(t *testing.T) {
	s := newSession(2)
	s.Library = givenMatrix()
	const own, given, typed = "&data=xy.csv&kernel=gaussian&length=2", "&data=y.csv&kernel=precomputed&gram=gram.csv", "&data=xy.csv&kernel=formula&kernel-formula=exp(-r^2/8)"
	same := func(link, other, table, name string) {
		want := column(ref.Must(attempt(s, link)), table, name)
		if len(want) == 0 {
			t.Fatalf("%s has no %s", link, name)
		}
		ref.Tolerance{Rtol: 1e-8, Atol: 1e-12}.CheckAll(t, other, column(ref.Must(attempt(s, other)), table, name), want)
	}
	for _, start := range []string{"learning-curve?raw&ridge=0.1&sizes=10,40", "learning-curve?raw&ridge=0.1&sizes=10,40&unit-trace"} {
		same(start+own, start+given, "curve", "error")
		same(start+own, start+typed, "curve", "error")
	}
	const fit = "fit?raw&ridge=0.1"
	same(fit+own, fit+given, "held_out", "variance")
	same(fit+own+"&predict=further.csv", fit+given+"&predict=block.csv", "predictions", "mean")
	if tuned := ref.Must(attempt(s, "fit?"+given)); !(tuned.Value("test_mse") < tuned.Value("constant_mse")/3) {
		t.Error(tuned.Text())
	}

	r := ref.Must(attempt(s, "spectrum?"+given))
	ref.Tolerance{Rtol: 1e-9}.Check(t, "the eigenvalues sum to the trace", floats.Sum(column(r, "empirical", "eigenvalue")), 1)
	if shares := column(r, "empirical", "target_share"); !(shares[9] > 0.8) || last(shares) < 0.999 {
		t.Errorf("the target is smooth: %v", shares)
	}
}

func TestWhatIsNoKernelIsRefusedWithTheReason(t *testing.T) {
	s, library := newSession(1), givenMatrix()
	s.Library = library
	library["three.csv"], library["lopsided.csv"], library["saddle.csv"] = "y\n1.5\n2\n4\n", "2,1,0\n1,2,0\n0,1,2\n", "1,2,0\n2,1,0\n0,0,1\n"
	library["gap.csv"] = "2,1,0\n1,,0\n0,0,2\n"
	for link, want := range map[string][2]string{
		"fit?kernel=precomputed&data=three.csv&gram=lopsided.csv":            {"gram", "not symmetric: row 3, column 2"},
		"fit?kernel=precomputed&data=three.csv&gram=saddle.csv":              {"gram", "not positive semidefinite"},
		"fit?kernel=precomputed&data=three.csv&gram=gap.csv":                 {"gram", "row 2, column 2"},
		"fit?kernel=precomputed&data=three.csv&gram=gram.csv":                {"gram", "60 × 60"},
		"spectrum?kernel=precomputed&gram=block.csv":                         {"gram", "square"},
		"fit?kernel=precomputed&data=y.csv&gram=gram.csv&predict=saddle.csv": {"predict", "60 rows"},
		"fit?kernel=precomputed&data=y.csv&gram=gram.csv&keep-model=yes":     {"kernel", "not saved"},
		"learnability?samples=9&kernel=formula&kernel-formula=1-t":           {"kernel-formula", "degree 1 are negative"},
		"spectrum?kernel=formula&kernel-formula=abs(t)":                      {"kernel-formula", "negative"},
		"copying?kernel=formula&kernel-formula=1-t":                          {"kernel-formula", "negative"},
		"fit?kernel=formula&kernel-formula=tanh(t)":                          {"kernel-formula", "negative eigenvalue"},
		"svm?kernel=formula&kernel-formula=acos(t)":                          {"kernel-formula", "finite"},
		"bound?kernel=formula&kernel-formula=exp(x)":                         {"kernel-formula", "t and r"},
		"learnability?architecture=conv&filter=15":                           {"filter", "14"},
		"svm?architecture=conv&dim=400&pool=400":                             {"pool", "limit"},
		"copying?kernel=attention&context=2":                                 {"context", "at least 3"},
	} {
		_, err := attempt(s, link)
		if bad := new(param.Error); !errors.As(err, &bad) || bad.Param != want[0] || !strings.Contains(bad.Message, want[1]) {
			t.Errorf("%s: %v", link, err)
		}
	}
}

func TestEveryStudyThatRegressesOnCoordinatesConvolves(t *testing.T) {
	for _, start := range []string{
		"learnability?samples=40", "parity?samples=40&dim=4&filter=4", "teacher-student?sizes=20,40&repeats=1", "svm?dim=5&sizes=20,40&repeats=1&cost=1",
		"learning-curve?sizes=20,40&repeats=1&samples=100", "learnability?data=fashion-mnist&signs&samples=40&degrees=1",
	} {
		conv := run(t, start+"&architecture=conv&pool=2").Table("curve")
		measured := slices.Concat(conv.Column("cross_dataset").Numbers, conv.Column("error").Numbers)
		if len(measured) == 0 || math.IsNaN(last(measured)) {
			t.Errorf("%s measures %v", start, measured)
		}
	}
	if r := run(t, "fit?dim=12&samples=300&target=sin(x1%2Bx2)%2Bx7*x8&architecture=conv&filter=2"); !(r.Value("test_mse") < 0.1) {
		t.Errorf("a local target: %s", r.Text())
	}
}

func TestAConvolutionOffTheCubeOffersAWayThere(t *testing.T) {
	for link, want := range map[string]string{"data=fashion-mnist": "signs", "data=sphere": "data", "measure=sphere": "measure"} {
		if r := run(t, "learnability?samples=10&architecture=conv&"+link); len(r.Fixes) != 1 || r.Fixes[0].Param != want || r.Tables != nil {
			t.Errorf("%s: %v, %s", link, r.Fixes, r.Text())
		}
	}
}

func TestAUnitTraceIsARescaledRidge(t *testing.T) {
	for _, start := range []string{"learnability?samples=600&depth=3", "learnability?samples=50&architecture=conv&pool=3", "learnability?samples=50&kernel=formula&kernel-formula=3*exp(t)", "copying?samples=20"} {
		scaled := run(t, start+"&unit-trace")
		ridge := param.FormatNumber(run(t, start).Value("trace"))
		ref.Tolerance{Atol: 2e-6}.CheckAll(t, start, column(scaled, "curve", "cross_dataset"), column(run(t, start+"&ridge="+ridge), "curve", "cross_dataset"))
		ref.Tolerance{Rtol: 1e-12}.Check(t, start, scaled.Value("trace"), 1)
	}
}

func TestLocalityLiftsTheCurse(t *testing.T) {
	const lesson = "teacher-student?dim=8&teacher-filter=3&samples=512&repeats=2&test-points=100"
	dense, local := run(t, lesson), run(t, lesson+"&architecture=conv")
	ref.Tolerance{Rtol: 1e-12}.CheckAll(t, "predicted", []float64{dense.Value("predicted_beta"), local.Value("predicted_beta")}, []float64{1. / 8, 1. / 3})
	if math.Abs(local.Value("beta")-1./3) > 0.05 || dense.Value("beta") > 0.25 || !math.IsNaN(run(t, lesson+"&architecture=conv&filter=2").Value("predicted_beta")) {
		t.Errorf("dense: %s\nlocal: %s", dense.Answer, local.Answer)
	}
}
