package report_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"kernelscope/core/report"
)

func TestClaimsAreWordedByHowTheyAreKnown(t *testing.T) {
	samples := report.Samples
	for want, claim := range map[string]report.Claim{
		"at least 1 sample":           report.Proved(0.04, samples),
		"at least 2,595 samples":      report.Proved(2594.2, samples),
		"at least 399,000,000 tokens": report.Proved(399912107, report.Tokens),
		"at least 10⁴⁰⁰ samples":      report.ProvedLog(400*math.Ln10+1e-9, samples),
		"about 280 samples":           report.Measured(283, samples),
		"about 31 samples":            report.Measured(29, samples).NotBelow(report.Proved(31, samples)),
		"about 284 samples":           report.Measured(284, samples).NotBelow(report.Proved(282, samples)),
		"at most 8 samples":           report.Between(0, 8, samples),
		"between 8 and 64 samples":    report.Between(8, 64, samples),
		"more than 50 samples":        report.Measured(math.NaN(), samples).OrMoreThan(50),
		"roughly 11,000 samples":      report.Extrapolated(11400, samples),
		"0.256 ± 0.025":               report.Measured(0.2561, report.Plain).PlusMinus(0.0249),
		"99.99%":                      report.Measured(0.9999, report.Share),
	} {
		if got := claim.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAProvedCountIsNeverRoundedPastWhatIsProved(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bound := math.Pow(10, rapid.Float64Range(-3, 8.9).Draw(t, "exponent"))
		written, err := strconv.ParseFloat(strings.ReplaceAll(report.Proved(bound, report.Samples).Number(), ",", ""), 64)
		if err != nil || written > math.Ceil(bound*(1+1e-11)) || written < 0.99*bound {
			t.Fatalf("%g is written as %g: %v", bound, written, err)
		}
	})
}

func TestALimitIsNeverGivenAsAValue(t *testing.T) {
	for _, limit := range []report.Claim{
		report.Between(0, 8, report.Samples),
		report.Between(8, 64, report.Samples).NotBelow(report.Proved(10, report.Samples)),
		report.Measured(math.NaN(), report.Samples).OrMoreThan(50),
	} {
		if value := limit.Reached(); !math.IsNaN(value) {
			t.Errorf("%s has the value %g", limit, value)
		}
	}
}

func TestASentenceThatStartsWithAFileKeepsItsName(t *testing.T) {
	for text, want := range map[string]string{"t.csv: line 2 is short": "t.csv: line 2 is short", "done. Go on": "Done. Go on", "stop": "Stop"} {
		if got := report.Capital(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
