package catalogue_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"kernelscope/core/internal/list"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/report"
)

func everySizeUpTo(top int) string {
	return "&sizes=" + strings.Join(list.Map(list.Count(top), func(i int) string { return fmt.Sprint(i + 1) }), ",")
}

// firstSizeAt reads a crossing off a curve of every size, averaged over its repeats.
func firstSizeAt(r *report.Result, level float64) float64 {
	sizes := column(r, "curve", "samples")
	mean := make([]float64, int(last(sizes)))
	for i, cross := range column(r, "curve", "cross_dataset") {
		mean[int(sizes[i])-1] += cross * last(sizes) / float64(len(sizes))
	}
	return float64(1 + slices.IndexFunc(mean, func(value float64) bool { return value >= level }))
}

func TestACrossingDoesNotDependOnTheSizesThatAreDrawn(t *testing.T) {
	for _, link := range []string{
		"learnability?degrees=1", "learnability?degrees=2&dim=6&repeats=3&held-out=10", "learnability?degrees=1&data=fashion-mnist",
		"learnability?target=x1*x2&architecture=conv&dim=8", "manifold?ridge=30", "parity?dim=3&mixing=1&measure=cube&ridge=0.3",
		"copying?context=3&vocabulary=3", "copying?context=3&vocabulary=4&kernel=bag&ridge=0.3",
	} {
		link += "&samples=160"
		fine := run(t, link+everySizeUpTo(160))
		for _, sizes := range []string{"&sizes=150,160", "&sizes=1,160"} {
			r := run(t, link+sizes)
			got, want := []float64{r.Value("measured_samples")}, []float64{firstSizeAt(fine, 0.5)}
			if r.Study == "learnability" {
				got = append(column(r, "complexity", "measured_samples"), column(r, "complexity", "onset_samples")...)
				want = append(want, firstSizeAt(fine, 0.1))
			}
			if rows := r.Table("curve").Rows(); rows/2 != fine.Table("curve").Rows()/160 {
				t.Errorf("%s: the search shows in the curve, which has %d rows", link+sizes, rows)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: %v, and every size gives %v", link+sizes, got, want)
			}
		}
	}
}

func TestALargeCrossingIsInterpolatedBetweenCloseSizes(t *testing.T) {
	const link = "learnability?dim=8&degrees=3&samples=4000&sizes="
	size := int(column(run(t, link+"4000"), "complexity", "measured_samples")[0])
	around := column(run(t, fmt.Sprintf("%s%d,%d", link, size*95/100, size*105/100)), "curve", "cross_dataset")
	if size < 600 || !(around[0] < 0.5 && around[1] > 0.5) {
		t.Errorf("the curve is %v around %d", around, size)
	}
}

func TestTheKernelsTimeIsARootOfItsFlow(t *testing.T) {
	// One sample of the kernel t gives the flow d x1^2 (1 - exp(-time))/d, whose limit the last time shows.
	const link = "network?kernel=series&coefficients=0,1&dim=2&samples=1&target=x1&level=0.001&times="
	limit := last(column(run(t, link+"100"), "kernel_curve", "cross_dataset"))
	for _, times := range []string{"1e-6,100", "50,100"} {
		ref.Tolerance{Rtol: 1e-6}.Check(t, times, column(run(t, link+times), "complexity", "kernel_time")[0], -math.Log1p(-0.001/limit))
	}
	time := column(run(t, "network?widths=0&times=1,10000"), "complexity", "kernel_time")[0]
	there := column(run(t, fmt.Sprintf("network?widths=0&times=%g", time)), "kernel_curve", "cross_dataset")[0]
	ref.Tolerance{Atol: 2e-6}.Check(t, "the flow at its root", there, 0.5)
}

func TestAFiniteNetworksTimeIsARange(t *testing.T) {
	wantWords(t, run(t, "network?widths=64&samples=100&dim=4&times=1,200").Text(), "between 1 and 200")
}

func TestAGoalIsSearchedForBelowTheFirstSize(t *testing.T) {
	const link = "learning-curve?data=sphere&dim=3&target=x1&samples=600&ridge=1e-6&length=5&learner=ridge&sizes="
	want := run(t, link+"2,4,8,16,32,64,128&goal=0.01").Value("goal_samples")
	for _, sizes := range []string{"64,128", "2,128"} {
		ref.Tolerance{Rtol: 1e-6}.Check(t, sizes, run(t, link+sizes+"&goal=0.01").Value("goal_samples"), want)
	}
	if !(want > 2 && want < 32) {
		t.Errorf("the goal takes %g samples", want)
	}
	met := run(t, link+"64,128&goal=100")
	wantWords(t, met.Text(), "at most 2 samples", "only a limit")
	if !math.IsNaN(met.Value("goal_samples")) {
		t.Errorf("a limit is given as the value %g", met.Value("goal_samples"))
	}
}

func TestTheBandEndsWhereTheDrawnBoundPassesItsLevels(t *testing.T) {
	r := run(t, "learnability?degrees=1&samples=200"+everySizeUpTo(30))
	band, paper := r.Figures[0].Spans[0], column(r, "curve", "paper_bound")
	for level, size := range map[float64]float64{0.3: band.From, 1: band.To} {
		if at := int(size); !(paper[at-1] < level && level <= paper[at]) {
			t.Errorf("the band has %g at %g, and the bound is %v", level, size, paper)
		}
	}
}

func TestACurvesSentencesAgreeWithItsNumbers(t *testing.T) {
	const neighbours = "learning-curve?target=x1&dim=2&samples=1500&ridge=0.001&sizes=32,64,128,256&data="
	wantWords(t, run(t, neighbours+"gaussian").Detail(), "in line with the number of coordinates, 2.")
	wantWords(t, run(t, neighbours+"sphere").Detail(), ", not 2.")
	// At this ridge next to nothing is learned, though a little more at every size.
	wantWords(t, run(t, "teacher-student?ridge=1e6&samples=64").Answer, "no trend")
}
