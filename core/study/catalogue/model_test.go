package catalogue_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"kernelscope/core/disk"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/model"
	"kernelscope/core/table"
)

// shop has a number, a category, a date, a name that no fit uses, a price and a grade.
func shop(rows int, seed uint64) string {
	rng, text := rand.New(rand.NewPCG(seed, 1)), "size;kind;day;id;price;grade\n"
	for i := range rows {
		size, kind := 4*rng.Float64(), rng.IntN(3)
		line := fmt.Sprintf("%.2f;%s;%02d/01/2024;secret %d;%.3f;%s\n", size, []string{"oak", "elm", "ash"}[kind], 1+(i*7)%28, i, math.Sin(size)+float64(kind)+0.05*rng.NormFloat64(), []string{"low", "mid", "top", "top"}[int(size)])
		text += strings.ReplaceAll(line, ".", ",")
	}
	return text
}

func TestASavedModelPredictsAsItsFitDid(t *testing.T) {
	s, library := newSession(2), besideSite{"a.csv": shop(150, 1), "b.csv": shop(2, 2)}
	s.Library = library
	for _, settings := range []string{
		"target=price", "target=price&neighbours=40", "target=price&centres=30", "target=price&architecture=conv&pool=2&unit-trace", "target=price&kernel=formula&kernel-formula=1/(1%2Br)",
		"target=price&pca=3&kernel=ntk", "target=price&kernel=linear", "target=price&raw=true&ignore=id", "target=grade", "target=grade&learner=svm",
	} {
		fitted := ref.Must(attempt(s, "fit?data=a.csv&predict=b.csv&keep-model=yes&"+settings))
		library["m.npz"] = string(fitted.Model)
		var want, got strings.Builder
		_ = fitted.Table("predictions").WriteCSV(&want)
		_ = ref.Must(attempt(s, "predict?model=m.npz&data=b.csv")).Table("predictions").WriteCSV(&got)
		if got.String() != want.String() || fitted.Table("predictions").Rows() != 2 {
			t.Errorf("%s: the fit gives\n%s\nand its model\n%s", settings, &want, &got)
		}
		if arrays := ref.Must(table.ReadNPZ(t.Context(), table.File{Data: fitted.Model})); strings.Contains(fmt.Sprint(arrays), "secret") {
			t.Errorf("%s: the model holds a column that it does not use", settings)
		}
	}
}

// The file was saved by the release that brought in version 1, and must never be made again. The means are NumPy's,
// for its eight rows at length 2 and ridge 0.1.
func TestAModelOfVersion1StillPredicts(t *testing.T) {
	r := run(t, "predict?model=testdata/model-1.npz&data="+file(t, "new.csv", "size,kind\n3.5,elm\n1.5,oak\n"))
	ref.Tolerance{Rtol: 1e-12}.CheckAll(t, "means", column(r, "predictions", "mean"), []float64{5.048625412056148, 3.672127576566676})
}

func TestManyRowsOfASmoothTargetReachTheNoiseExhaustive(t *testing.T) {
	r := run(t, "fit?samples=8100&dim=8&target=x1%2Bx2*x3%2Bx4%2Bx5%2Bx6%2Bx7%2Bx8&noise=0.5")
	if r.Param("centres") == "" || r.Value("test_mse") > 1.05*0.25 || math.Abs(r.Value("interval_coverage")-0.95) > 0.02 {
		t.Errorf("the noise alone is 0.25: %s", r.Text())
	}
}

func TestMemoryChangesNoFitExhaustive(t *testing.T) {
	const link = "fit?samples=1500&dim=3&noise=0.3&kernel=laplace&length=2"
	cramped := ref.Must(attempt(disk.NewSession(disk.Library{}, 2, 6<<20), link))
	if !slices.ContainsFunc(cramped.Notes, func(note string) bool { return strings.Contains(note, "iterative") }) {
		t.Fatalf("the factor was to be too large: %s", cramped.Text())
	}
	ref.Tolerance{Atol: 2e-6}.CheckAll(t, "means", column(cramped, "held_out", "mean"), column(run(t, link), "held_out", "mean"))
}

func TestADamagedOrNewerModelIsNamed(t *testing.T) {
	s, library := newSession(1), besideSite{"a.csv": shop(60, 1)}
	s.Library = library
	whole := ref.Must(attempt(s, "fit?data=a.csv&target=price&keep-model=yes")).Model
	with := func(name string, array table.Array) string {
		arrays := ref.Must(table.ReadNPZ(t.Context(), table.File{Data: whole}))
		arrays[name] = array
		return string(ref.Must(table.WriteNPZ(arrays)))
	}
	cases := map[string]string{string(whole[:len(whole)/2]): "damaged", "a,b\n1,2\n": "no model", with(table.ModelMarker, table.NumberList(model.SavedVersion+1)): "newer"}
	for _, name := range []string{"x", "y", "weights", "intercepts", "counts", "features", "target", "centre", "column_names", "column_traits", "layout", "levels"} {
		cases[with(name, table.NumberList(1e9, 2))] = "damaged"
	}
	for content, want := range cases {
		library["m.npz"] = content
		if _, err := attempt(s, "predict?model=m.npz&data=a.csv"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRowsInTimeAreScoredAhead(t *testing.T) {
	rng, text, level := rand.New(rand.NewPCG(3, 3)), "year,level\n", 0.0
	for i := range 300 {
		level += 1 + rng.NormFloat64()
		text += fmt.Sprintf("%d,%.3f\n", 1700+i, level)
	}
	s := newSession(2)
	s.Library = besideSite{"walk.csv": text}
	if r := ref.Must(attempt(s, "fit?data=walk.csv")); !(r.Value("last_rows_mse") > 5*r.Value("test_mse")) || !strings.Contains(r.Detail(), "last fifth by year") {
		t.Errorf("a random walk is easy between its rows alone: %s", r.Text())
	}
}

func TestAForecastHoldsTheErrorThatIsLaterMeasured(t *testing.T) {
	const task = "learning-curve?data=gaussian&dim=5&target=x1*x2+sin(x3)&noise=0.3&length=30"
	pilot, later := run(t, task+"&samples=400&forecast=2000&goal=0.05"), run(t, task+"&samples=6000&sizes=2000&test-points=4000&repeats=2&ridge=0.02")
	if measured := column(later, "curve", "error")[0]; !(pilot.Value("forecast_low") < measured && measured < pilot.Value("forecast_high")) {
		t.Errorf("%g is measured, after %s", measured, pilot.Text())
	}
	if !strings.Contains(pilot.Answer, "out of reach") || !math.IsNaN(pilot.Value("goal_samples")) || pilot.Value("floor") != 0.09 {
		t.Errorf("a goal below the noise: %s", pilot.Text())
	}
}
