package catalogue_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"kernelscope/core/internal/list"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/report"
	"kernelscope/core/study/fitting"
)

// drawn writes a table whose lines come from a seeded generator.
func drawn(header string, rows int, line func(i int, rng *rand.Rand) string) string {
	rng := rand.New(rand.NewPCG(7, uint64(rows)))
	return header + "\n" + strings.Join(list.Map(list.Count(rows), func(i int) string { return line(i, rng) }), "\n") + "\n"
}

// fitBoth fits a table and predicts for a second one, and checks that its saved model and its link give the same.
func fitBoth(t *testing.T, train, query, settings string) *report.Result {
	t.Helper()
	s, library := newSession(2), besideSite{"a.csv": train, "b.csv": query}
	s.Library = library
	fitted := ref.Must(attempt(s, "fit?data=a.csv&predict=b.csv&keep-model=yes&"+settings))
	library["m.npz"] = string(fitted.Model)
	for _, link := range []string{"predict?model=m.npz&data=b.csv", fitted.Request(fitting.Fit.Params).Link()} {
		again := ref.Must(attempt(s, link))
		for _, c := range fitted.Table(fitting.Predictions).Columns {
			expectAlike(t, link+": "+c.Name, ref.Tolerance{Rtol: 1e-9}, column(again, fitting.Predictions, c.Name), c.Numbers)
		}
	}
	return fitted
}

func expectPredicted(t *testing.T, r *report.Result, name string, within float64, want ...float64) {
	t.Helper()
	expectAlike(t, name, ref.Tolerance{Atol: within}, column(r, fitting.Predictions, name), want)
}

// expectAlike also takes undefined values, which must stand in the same rows.
func expectAlike(t *testing.T, name string, tolerance ref.Tolerance, got, want []float64) {
	t.Helper()
	if !slices.Equal(list.Map(got, math.IsNaN), list.Map(want, math.IsNaN)) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
	tolerance.CheckAll(t, name, list.Known(got), list.Known(want))
}

func TestRowsWithGapsAreFittedAndPredicted(t *testing.T) {
	train := drawn("area,age,pool,price", 120, func(i int, rng *rand.Rand) string {
		area, age, pool := 10*rng.Float64(), []string{"", "3", "9"}[i%3], []string{"NA", "big"}[i%2]
		return fmt.Sprintf("%.2f,%s,%s,%.2f", area, age, pool, area+float64(5*(i%2))+0.1*rng.NormFloat64())
	})
	r := fitBoth(t, train, "area,age,pool\n4,,NA\n,,\n4,3,big\n", "")
	expectPredicted(t, r, "mean", 0.2, 4, math.NaN(), 9)
	if r.Value("rows_used") != 120 || !strings.Contains(r.NoteLines(), "filled: 100, in age, pool") {
		t.Error(r.Text())
	}
	if dropped := fitBoth(t, train, "area,age,pool\n4,,big\n", "gaps=drop"); dropped.Value("rows_used") != 40 {
		t.Error(dropped.Text())
	}
}

func TestManyLevelsAreUsedAndUnseenOnesScored(t *testing.T) {
	effect := func(zone int) float64 { return float64(zone*zone%7 - 2) }
	train := drawn("zone,u,y", 480, func(i int, rng *rand.Rand) string {
		return fmt.Sprintf("z%d,%.2f,%.3f", i%60, rng.Float64(), effect(i%60)+0.1*rng.NormFloat64())
	})
	r := fitBoth(t, train, "zone,u\nz2,0.5\nz7,0.5\n", "")
	expectPredicted(t, r, "mean", 0.3, effect(2), effect(7))
	if r.Value("test_mse") > 0.05 || !(r.Value("unseen_mse") > 0.8) || !strings.Contains(r.Detail(), "a value of zone") {
		t.Errorf("the zones have a variance of 1.6, and the noise of 0.01: %s", r.Text())
	}
	if wide := fitBoth(t, train, "zone,u\nnew,0.5\n", ""); column(wide, fitting.Predictions, "high")[0]-column(wide, fitting.Predictions, "low")[0] < 3 {
		t.Errorf("a new zone has a deviation of 1.3: %s", wide.Text())
	}
	if apart := fitBoth(t, train, "zone,u\nz2,0.5\n", "split-by=zone"); apart.Value("test_mse") < 0.8 || !strings.Contains(apart.Answer, "not clearly better than a constant") {
		t.Error(apart.Text())
	}
}

func TestTheScatterOfReplicatesIsNoise(t *testing.T) {
	train := drawn("dose,y", 600, func(i int, rng *rand.Rand) string {
		return fmt.Sprintf("%d,%.2f", i%4, float64(i%4*(i%4))+0.5*rng.NormFloat64())
	})
	r := fitBoth(t, train, "dose\n2\n", "")
	expectPredicted(t, r, "low", 0.2, 4-0.98)
	expectPredicted(t, r, "high", 0.2, 4+0.98)
	ref.Tolerance{Atol: 0.07}.CheckAll(t, "errors", []float64{r.Value("test_mse"), r.Value("loo_mse")}, []float64{0.25, 0.25})
}

func TestAFlagOnCategoriesGetsItsShares(t *testing.T) {
	shares := []float64{0.1, 0.5, 0.8}
	train := drawn("deck,survived", 1500, func(i int, rng *rand.Rand) string {
		return []string{"a", "b", "c"}[i%3] + map[bool]string{false: ",0", true: ",1"}[rng.Float64() < shares[i%3]]
	})
	r := fitBoth(t, train, "deck\na\nb\nc\n", "")
	ref.Tolerance{Atol: 0.06}.CheckAll(t, "chances", column(r, "probabilities", "1"), shares)
	ref.Tolerance{Atol: 0.07}.Check(t, "accuracy", r.Value("test_accuracy"), (0.9+0.5+0.8)/3)
}

func TestAWeekACounterAndAWildCellAreUsed(t *testing.T) {
	weekly := drawn("day,y", 400, func(i int, rng *rand.Rand) string {
		return fmt.Sprintf("%s,%.3f", time.Date(2020, 1, 6+9*i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), math.Sin(2*math.Pi*float64(9*i)/7)+0.1*rng.NormFloat64())
	})
	expectPredicted(t, fitBoth(t, weekly, "day\n2024-01-03\n", ""), "mean", 0.1, math.Sin(4*math.Pi/7)) // two days after a Monday

	counted := drawn("step,u,y", 300, func(i int, rng *rand.Rand) string {
		u := rng.NormFloat64()
		return fmt.Sprintf("%d,%.3f,%.3f", i+1, map[bool]float64{false: u, true: 123450}[i == 17], u+float64(i)/100+0.1*rng.NormFloat64())
	})
	r := fitBoth(t, counted, "step,u\n101,1\n900,1\n", "")
	ref.Tolerance{Atol: 0.15}.Check(t, "mean", column(r, fitting.Predictions, "mean")[0], 2)
	if got := r.Table(fitting.Predictions).Column("outside").Texts; !slices.Equal(got, []string{"", "step"}) {
		t.Errorf("outside: %q", got)
	}
}

func TestAPatternFinerThanASubsampleIsFoundExhaustive(t *testing.T) {
	wave := func(at float64) float64 { return at/500 + math.Sin(2*math.Pi*at/7) }
	train := drawn("t,y", 3650, func(i int, rng *rand.Rand) string {
		return fmt.Sprintf("%d.5,%.3f", i, wave(float64(i)+0.5)+0.1*rng.NormFloat64())
	})
	if r := fitBoth(t, train, "t\n1000\n", ""); r.Value("test_mse") > 0.06 {
		t.Errorf("the wave has a variance of 0.5, and the noise of 0.01: %s", r.Text())
	}
}

func TestRowOrderAndHeldOutGroupsGiveNoClassAway(t *testing.T) {
	sorted := drawn("n,u,kind", 150, func(i int, rng *rand.Rand) string { return fmt.Sprintf("%d,%.3f,k%d", i+1, rng.Float64(), i/50) })
	if r := run(t, "fit?data="+file(t, "sorted.csv", sorted)); r.Value("test_accuracy") > 0.6 {
		t.Errorf("the file is sorted by class, and holds nothing else: %s", r.Text())
	}
	sum, draws := 0.0, 12
	for seed := range draws {
		labels := rand.New(rand.NewPCG(uint64(seed), 9)).Perm(20)
		visits := drawn("patient,u,kind", 200, func(i int, rng *rand.Rand) string {
			return fmt.Sprintf("p%d,%.3f,k%d", i/10, rng.Float64(), labels[i/10]%2)
		})
		sum += run(t, "fit?metric=fixed&split-by=patient&data="+file(t, "visits.csv", visits)).Value("test_accuracy")
	}
	if mean := sum / float64(draws); mean > 0.56 {
		t.Errorf("labels that are random for each patient are right on %g", mean)
	}
}

func TestADateIsPredictedAsOne(t *testing.T) {
	train := drawn("u,due", 90, func(i int, _ *rand.Rand) string {
		return fmt.Sprintf("%d.5,%s", i*7%90, time.Date(2020, 1, 1+i*7%90, 12, 0, 0, 0, time.UTC).Format(time.DateTime))
	})
	if got := fitBoth(t, train, "u\n40.5\n", "").Table(fitting.Predictions).Column("date").Texts[0]; !strings.HasPrefix(got, "2020-02-10") {
		t.Errorf("40 days after New Year's Day is not %s", got)
	}
}
