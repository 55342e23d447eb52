package catalogue_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/param"
)

func TestEveryDegreeOfATargetIsFollowedOrNamed(t *testing.T) {
	const seven = "x1*x2*x3*x4*x5*x6*x7"
	for query, want := range map[string]struct {
		degrees []float64
		words   string
	}{
		"target=x1%2B" + seven:                   {[]float64{1, 7}, "degree-7"},
		"data=cube&measure=cube&target=" + seven: {[]float64{7}, "degree-7"},
		"degrees=1&target=x1%2B" + seven:         {[]float64{1}, "also has degree 7"},
		"target=x1^26":                           {[]float64{2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24}, "also has degree 26"},
		"target=x1*x2%2Bsin(x1*x2*x3*x4*x5)":     {[]float64{2}, "degree 1, 2 and 3 only"},
		"target=sin(x1*x2*x3*x4)":                {[]float64{4}, "degree 1, 2, 3 and 4 only"},
		"degrees=1&target=sin(x1*x2*x3)":         {[]float64{1}, "cannot be told from 0"},
		// On the 2-sphere x1 is uniform, and degrees 1 and 3 hold 3/4 and 7/64 of the variance of its sign.
		"dim=3&target=sign(x1)": {[]float64{1, 3}, "about 14% of its variance"},
		"dim=2&data=gaussian&measure=gaussian&kernel=gaussian&target=x1": {[]float64{1, 3}, "of its variance"},
	} {
		r := run(t, "learnability?samples=20&"+query)
		if got := column(r, "complexity", "degree"); !slices.Equal(got, want.degrees) {
			t.Errorf("%s: degrees %v", query, got)
		}
		wantWords(t, r.Text(), want.words)
	}
}

func TestATargetWithNoFeatureToFollowIsRefusedWithTheReason(t *testing.T) {
	for query, want := range map[string]string{
		"data=cube&measure=cube&target=x1^2":        "is constant",
		"architecture=conv&target=abs(x1)":          "the same value at every point",
		"degrees=2&target=x1*x2*x3":                 "no part of degree 2 on this measure; it has degree 3",
		"degrees=2&target=sin(x1)":                  "it does vary",
		"data=fashion-mnist&target=label&degrees=3": "come from a quadratic fit",
	} {
		if _, err := attempt(session, "learnability?samples=20&"+query); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", query, err)
		}
	}
}

func TestCopyingSaysWhatItUsesOfAText(t *testing.T) {
	const link = "copying?samples=5&vocabulary=4&data="
	mixed := file(t, "mixed.txt", strings.Repeat("ab + 12 = c3\n", 20))
	letters := run(t, link+mixed)
	wantWords(t, letters.Text(), "use 37.5% of the text’s characters", "left out")
	if len(letters.Fixes) != 1 || letters.Fixes[0].Value != "characters" {
		t.Errorf("the fixes are %v", letters.Fixes)
	}
	// Of 13 characters to a line, the four spaces and two others have symbols of their own.
	characters := run(t, link+mixed+"&tokens=characters").Text()
	wantWords(t, characters, "10 different tokens", "53.8%")
	if strings.Contains(characters, "left out") {
		t.Error(characters)
	}
	_, err := attempt(session, link+file(t, "sums.txt", "1 + 2 = 3\n2 + 2 = 4\n"))
	if refusal, is := errors.AsType[*param.Error](err); !is || len(refusal.Fixes) != 1 || !strings.Contains(refusal.Message, "Digits") {
		t.Errorf("a text of sums: %v", err)
	}
}

func TestCopyingReadsEveryFile(t *testing.T) {
	const link, first, second = "copying?samples=30&data=", "aaaa aaaa aaaa", "the quick brown fox jumps over the lazy dog"
	folder := filepath.Dir(file(t, "one.txt", first))
	if err := os.WriteFile(filepath.Join(folder, "two.txt"), []byte(second), 0o600); err != nil {
		t.Fatal(err)
	}
	both, joined := run(t, link+folder), run(t, link+file(t, "joined.txt", first+"\n"+second))
	wantWords(t, both.Text(), "one.txt and two.txt")
	ref.Tolerance{}.CheckAll(t, "learnability", column(both, "curve", "cross_dataset"), column(joined, "curve", "cross_dataset"))
}

// On the 2-sphere sin(r)/r is the sum of (2l + 1) j_l(1)^2 P_l, with the spherical Bessel functions j.
func TestSincHasTheSpectrumOfItsAdditionTheorem(t *testing.T) {
	sin, cos := math.Sincos(1)
	eigenvalues := column(run(t, "spectrum?dim=3&kernel=formula&kernel-formula=sin(r)/r"), "spectrum", "log10_eigenvalue")
	for degree, bessel := range []float64{sin, sin - cos, 2*sin - 3*cos, 9*sin - 14*cos} {
		ref.Tolerance{Atol: 1e-9}.Check(t, "eigenvalue", eigenvalues[degree], 2*math.Log10(bessel))
	}
	// The true one is about 1e-22, far below what the cancelling terms resolve.
	if tenth := column(run(t, "spectrum?dim=3&kernel=formula&kernel-formula=(1-cos(r))/r^2"), "spectrum", "log10_eigenvalue")[10]; !math.IsNaN(tenth) {
		t.Errorf("rounding passes for an eigenvalue of 1e%g", tenth)
	}
}
