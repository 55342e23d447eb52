package catalogue_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
	"kernelscope/core/study/fitting"
)

var (
	sweepRuns = flag.Int("sweep-runs", 200, "requests for each study")
	sweepSeed = flag.Uint64("sweep-seed", 1, "seed of the sweep")
)

// These only set how long a run takes, so the sweep keeps them low. They are always given.
var effortLimits = map[string]float64{"samples": 48, "repeats": 3, "test-points": 40}

// These are drawn from their whole range where no regression runs.
var sizeLimits = map[string]float64{"dim": 30, "context": 12, "vocabulary": 30, "held-out": 30, "pca": 12, "filter": 6, "stride": 4, "pool": 8, "teacher-filter": 4}

var sweptTexts = map[string][]string{
	"target":         {"x1", "x1*x2", "abs(x1)+x2^3", "sin(5*x1)", "1e9*x1+x2^2", "1", "quadratic"},
	"degrees":        {"0", "1", "2", "1,2,3", "2,5"},
	"kernel-formula": {"exp(t)", "1/(1+r^2)", "1+t-t^2", "abs(t)", "(3*t^2-1)/2", "t^3+t", "exp(-r)", "0", "1/t"},
	"coefficients":   {"1", "0,1", "1,0,0,1e-12", "0,0,5"},
	"sizes":          {"2,3,4", "2,8,16,27", "4,9,16,25,36", "30"},
	"times":          {"1e-6", "1,10,30", "0.5,2,100", "1e7"},
	"widths":         {"0", "1", "3,40", "16"},
	"data":           {"sphere", "cube", "gaussian", "train/data.csv"},
}

// drawNumber takes an end of the range, the usual range, or any order of magnitude.
func drawNumber(rng *rand.Rand, p param.Spec, high float64) float64 {
	low := p.Min
	switch way := rng.IntN(8); {
	case way == 0:
		return low
	case way == 1:
		return high
	case way < 5 && p.Slider[1] > 0 && p.Slider[0] < high:
		low, high = p.Slider[0], min(high, p.Slider[1])
	}
	value := low + rng.Float64()*(high-low)
	if least := max(low, 1e-20); low >= 0 && high > 20*least && (p.Kind == param.Number || high > 100) {
		if p.Kind == param.Integer {
			least = max(least, 1)
		}
		value = least * math.Pow(high/least, rng.Float64())
	}
	if p.Kind == param.Integer {
		value = math.Round(value)
	}
	return min(max(value, low), high)
}

func drawRequest(rng *rand.Rand, s *study.Study) param.Request {
	request := s.Request()
	samples := s.Params.Find("samples")
	boundsAlone := s.Name == "bound" || s.Name == "spectrum" || samples != nil && samples.Min == 0 && rng.IntN(3) == 0
	for _, p := range s.Params {
		high, isEffort := effortLimits[p.Name]
		if limit, isSize := sizeLimits[p.Name]; isSize && !boundsAlone {
			high = limit
		} else if !isEffort {
			high = p.Max
		}
		switch texts := sweptTexts[p.Name]; {
		case !isEffort && !slices.Contains([]string{"data", "times", "widths"}, p.Name) && rng.IntN(3) > 0:
		case p.Name == "samples" && boundsAlone && p.Min == 0:
			request.Given[p.Name] = "0"
		case p.Name == "data" && (s.Name == "copying" || boundsAlone):
		case p.Kind == param.Number || p.Kind == param.Integer:
			request.Given[p.Name] = param.FormatNumber(drawNumber(rng, p, min(high, p.Max)))
		case p.Kind == param.Flag:
			request.Given[p.Name] = "true"
		case p.Kind == param.Choice:
			request.Given[p.Name] = p.Choices[rng.IntN(len(p.Choices))].Value
		case texts != nil:
			request.Given[p.Name] = texts[rng.IntN(len(texts))]
		}
	}
	if request.Given["kernel"] == "precomputed" {
		request.Given["gram"], request.Given["data"] = "gram.csv", "train/data.csv"
	}
	if rng.IntN(5) == 0 && s.Params.Find("ridge") != nil {
		request.Compare = []string{"ridge=0.01", "ridge=3"}
	}
	return request
}

var unsayable = regexp.MustCompile(`NaN|Inf\b|∞|(^|[ (])–([ ,.)]|$)|%!|(^|[^\d.,])1 (samples|rows|points|sequences|tokens|draws)|\.\.|unknown number`)

func faultsInWords(r *report.Result) (faults []string) {
	texts := slices.Concat([]string{r.Answer}, r.Details, r.Notes)
	for _, step := range r.Steps {
		texts = append(texts, step.Text, step.Formula)
	}
	for _, f := range r.Figures {
		texts = append(texts, f.Title, f.Caption)
	}
	if r.Answer == "" {
		faults = append(faults, "no answer")
	}
	return append(faults, list.Filter(texts, unsayable.MatchString)...)
}

func faultsInBounds(r *report.Result) (faults []string, checked int) {
	below := func(table, lower, upper string, slack float64) {
		low, high := column(r, table, lower), column(r, table, upper)
		for i := 0; i < len(low) && i < len(high); i++ {
			if math.IsNaN(low[i] + high[i]) {
				continue
			}
			if checked++; math.Abs(low[i]) > high[i]+slack*max(1, high[i]) {
				faults = append(faults, fmt.Sprintf("%s %g is above %s %g", lower, low[i], upper, high[i]))
			}
		}
	}
	for _, bound := range []string{"sharp_bound", "paper_bound", "norm_bound", "spread_bound"} {
		below("curve", "cross_dataset", bound, 2e-6)
	}
	below("kernel_curve", "cross_dataset", "time_bound", 2e-6)
	below("complexity", "bound_time", "kernel_time", 0)
	below("complexity", "sharp_samples", "measured_samples", 0)
	below("complexity", "paper_samples", "sharp_samples", 0)
	for _, proved := range []string{"log10_paper_samples", "log10_irrep_samples", "log10_norm_samples", "log10_sharp_samples", "log10_best_samples"} {
		if measured := r.Value("measured_samples"); r.Study != "manifold" && math.Log10(measured) < r.Value(proved)-1e-9 {
			faults = append(faults, fmt.Sprintf("measured_samples %g is below %s %g", measured, proved, r.Value(proved)))
		}
	}
	return faults, checked
}

// claimsFalseZero reports whether a kernel that is known to have no zero eigenvalue is said to have one.
func claimsFalseZero(r *report.Result) bool {
	positive := func(name string) bool { return r.Param(name) != "" && r.Param(name) != "0" }
	isFull := slices.Contains([]string{"gaussian", "laplace", "matern"}, r.Param("kernel")) ||
		slices.Contains([]string{"ntk", "nngp"}, r.Param("kernel")) && positive("bias-var") && positive("weight-var") && positive("depth")
	text, isDense := r.Text(), r.Param("architecture") != "conv" // a convolution has true zeros, which enumeration checks
	return isFull && isDense && (strings.Contains(text, "never learned") || strings.Contains(text, "exactly 0"))
}

func TestSweepOfEveryStudy(t *testing.T) {
	for index, s := range catalogue.All {
		if s == fitting.Predict { // its one setting is a model
			continue
		}
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			rng, session := rand.New(rand.NewPCG(*sweepSeed, uint64(index))), newSession(1)
			library := twoFolders()
			library["gram.csv"], session.Library = givenMatrix()["gram.csv"], library
			answered, compared := 0, 0
			for range *sweepRuns {
				request := drawRequest(rng, s)
				r, err := session.Run(t.Context(), request, study.Observer{Patience: 1})
				_, isBadInput := errors.AsType[*param.Error](err)
				_, isLong := errors.AsType[*study.LongRunError](err)
				if err != nil {
					if !isBadInput && !isLong || unsayable.MatchString(err.Error()) {
						t.Errorf("%s: %v", request.Link(), err)
					}
					continue
				}
				faults, checked := faultsInBounds(r)
				if faults = append(faults, faultsInWords(r)...); claimsFalseZero(r) {
					faults = append(faults, "a false zero: "+r.Answer)
				}
				if faults != nil {
					t.Errorf("%s: %s", request.Link(), faults[0])
				}
				for i := range r.Figures {
					var svg strings.Builder
					if err := chart.Write(&svg, &r.Figures[i], chart.Look{}); err != nil || strings.Contains(svg.String(), "NaN") {
						t.Errorf("%s: figure %d holds NaN, or %v", request.Link(), i+1, err)
					}
				}
				answered, compared = answered+1, compared+checked
			}
			hasBounds := slices.Contains([]string{"learnability", "manifold", "parity", "copying", "network"}, s.Name)
			if answered < *sweepRuns/8 || hasBounds && compared < *sweepRuns {
				t.Errorf("only %d requests were answered, and %d bounds checked", answered, compared)
			}
		})
	}
}
