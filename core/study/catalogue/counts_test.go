package catalogue_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/report"
)

// wantWords fails unless the text has all the phrases.
func wantWords(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in: %s", phrase, text)
		}
	}
}

func bestCount(r *report.Result) float64 { return math.Pow(10, r.Value("log10_best_samples")) }

func TestTheLargestProvedCountLeadsAndIsNamed(t *testing.T) {
	// The kernel t has the one eigenvalue 1/d, d times. On the cube, t^2 gives parity of two bits the eigenvalue 1/2.
	const linear, parity = "bound?kernel=series&coefficients=0,1&dim=50&degree=1", "parity?kernel=series&coefficients=0,0,1&dim=2&measure=cube&samples=0"
	// For match at L = 4 and V = 3, eigenvalue = (1 + 3/4)/36, N = 6, and overlap^2 / |Y|^2 = 1/2. For bag, the gain is 1/36 + 1/2304.
	const copying, eigenvalue = "copying?context=4&vocabulary=3&samples=0", 1.75 / 36
	for _, c := range []struct {
		link  string
		count float64
		words []string
	}{
		{linear + "&ridge=4&level=0.2", 4 * 50 * 0.2 / 0.8, []string{"at least 50 samples, by the sharp bound", "eq 8 gives at least 40"}},
		{linear + "&ridge=4", 4 * 50, []string{"at least 200 samples, by the sharp bound"}}, // a tie with the counting bound
		{linear + "&ridge=0.2", 0.5 * (50 + 0.2*50), []string{"On average", "at least 30 samples, by the counting bound", "One chosen feature takes at least 10 "}},
		{"bound?irrep-dim=96", 96, []string{"at least 96 samples, by the norm bound"}},
		{"bound?irrep-dim=96&eigenfunction", 96, []string{"at least 96 samples, by the sharp bound", "eq 8 gives at least 48"}},
		{"bound?irrep-dim=96&eigenfunction&ridge=0.25", 48, []string{"by the counting bound"}}, // by the rank alone
		{parity + "&ridge=10&level=0.8", 10 * 2 * 0.8 / 0.2, []string{"at least 80 samples, by the sharp bound", "eq 8 gives at least 16"}},
		{copying + "&kernel=match&ridge=10", 10 / eigenvalue / 1.5, []string{"by the counting bound", "eq 8 gives at least 60 "}},
		{copying + "&kernel=match&ridge=0.01", 0.5 * (6 + 0.01/eigenvalue/1.5), []string{"by the counting bound"}},
		{copying + "&kernel=bag&ridge=10", 4 * 10 * 0.25 * 0.5 / (1./36 + 1./2304), []string{"by the norm bound"}},
	} {
		r := run(t, c.link)
		ref.Tolerance{Rtol: 1e-9}.Check(t, c.link, bestCount(r), c.count)
		wantWords(t, r.Answer+" "+r.Detail(), c.words...)
	}
}

func TestAnAssumptionNeverLowersTheCount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		between := func(name string, low, high float64) string {
			return fmt.Sprintf("&%s=%.6f", name, low*math.Pow(high/low, rapid.Float64Range(0, 1).Draw(t, name)))
		}
		question := between("ridge", 1e-5, 100) + between("level", 0.01, 0.99) + between("trace", 0.1, 10) +
			between("overlap", 0.1, 3) + between("feature-norm", 0.1, 3) + between("target-norm", 0.1, 3)
		dim := rapid.IntRange(3, 40).Draw(t, "dim")
		group := fmt.Sprintf("bound?irrep-dim=%d", dim*(dim-1)/2)
		weaker := 0.0
		for _, link := range []string{group, group + "&eigenfunction", fmt.Sprintf("bound?measure=cube&kernel=gaussian&degree=2&dim=%d", dim)} {
			count := bestCount(ref.Must(attempt(session, link+question)))
			if !(count >= weaker*(1-1e-8)) {
				t.Fatalf("%s gives %g, and fewer assumptions %g", link+question, count, weaker)
			}
			weaker = count
		}
	})
}

// With t as the kernel and almost no ridge, regression learns one direction from each sequence, as fast as counting allows.
func TestCopyingComesCloseToItsCountingBound(t *testing.T) {
	r := run(t, "copying?kernel=series&coefficients=0,1&context=8&vocabulary=9&ridge=1e-4&samples=60")
	if proved, measured := bestCount(r), r.Value("measured_samples"); math.Round(proved) != 7*8/2 || !(measured <= 1.3*proved) {
		t.Errorf("the bound is %g, and regression took %g", proved, measured)
	}
	sizes := column(r, "curve", "samples")
	for i, cross := range column(r, "curve", "cross_dataset") {
		if !(cross <= sizes[i]/(7*8)) {
			t.Errorf("%g sequences teach %g", sizes[i], cross)
		}
	}
}

func TestTheSharpBoundHasNoCliffWhereADegreeStopsFitting(t *testing.T) {
	for link, dim := range map[string]int{ // the last dimension in which the degree fits
		"degrees=2":                        21,
		"target=x1*x2":                     21,
		"degrees=2&data=cube&measure=cube": 22,
		"degrees=2&data=gaussian&measure=gaussian&kernel=gaussian&length=8": 21,
		"degrees=1": 255,
		"degrees=1&data=cube&measure=cube&architecture=conv&filter=4&stride=4": 252,
	} {
		count := func(dim int) float64 {
			r := run(t, fmt.Sprintf("learnability?ridge=1e-4&samples=300&sizes=100,300&dim=%d&%s", dim, link))
			for i, cross := range column(r, "curve", "cross_dataset") {
				if sharp := column(r, "curve", "sharp_bound")[i]; !(cross <= sharp+1e-6) {
					t.Errorf("%s, d = %d: %g is above its bound %g", link, dim, cross, sharp)
				}
			}
			return column(r, "complexity", "sharp_samples")[0]
		}
		// Half of a feature in a space of about 250 functions takes about 125 samples.
		if fits, spills := count(dim), count(dim+4); !(min(fits, spills) > 95) {
			t.Errorf("%s: %g at d = %d, and then %g", link, fits, dim, spills)
		}
	}
}

func TestAGuessLiesAboveWhatIsProvedTooFew(t *testing.T) {
	// With the level just above the bound at the last sample, the guess is a few samples more, and would round to 500.
	const link = "learnability?dim=6&degrees=3&samples=500&sizes=500"
	level := 1.002 * last(column(run(t, link), "curve", "sharp_bound"))
	answer := run(t, fmt.Sprintf("%s&level=%g", link, level)).Answer
	wantWords(t, answer, "more than 500 samples; by extrapolation, roughly 50")
	if strings.Contains(answer, "roughly 500") {
		t.Error(answer)
	}
}

func TestWhatAConvolutionNeverLearnsIsSaidOfItsArchitecture(t *testing.T) {
	const design = "architecture=conv&filter=3&depth=3&dim=8&"
	for _, link := range []string{
		"bound?" + design + "degree=4", "parity?" + design + "samples=0", "spectrum?" + design + "measure=cube",
		"learnability?" + design + "samples=10&target=x1*x5", "network?" + design + "samples=10&target=x1*x5",
	} {
		wantWords(t, run(t, link).Text(), "never learn", "single convolution with a field of view 3 wide")
	}
	if text := run(t, "bound?bias-var=0").Text(); !strings.Contains(text, "This kernel never learns") || strings.Contains(text, "convolution") {
		t.Error(text)
	}
}

func TestOlssonIsComparedWithOnlyAtTheirSize(t *testing.T) {
	small := run(t, "copying?context=4&samples=0")
	if text := small.Detail() + strings.Join(small.Notes, " "); strings.Contains(text, "Olsson") {
		t.Error(text)
	}
	wantWords(t, run(t, "copying?context=8192&vocabulary=65536&samples=0").Detail(), "16,000 times", "Olsson")
}
