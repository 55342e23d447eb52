package paper

import (
	"math"
	"slices"
	"strings"

	"kernelscope/core/chart"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study/input"
)

var (
	boundOfTerm    = report.Term{Label: "Feature", Help: "What is to be learned."}
	bestTerm       = report.Term{Label: "P*, largest", Help: "The largest of the proved counts in this row."}
	anyDataTerm    = report.Term{Label: "P*, sharp bound", Help: "The least number for one chosen eigenfunction, with the exact eigenvalue if that is known."}
	ownKernelTerm  = report.Term{Label: "P*, this kernel", Help: "The least number of samples by eq 8, with the kernel’s exact eigenvalue."}
	symmetryTerm   = report.Term{Label: "P*, symmetry alone", Help: "The least number for any kernel with this symmetry and trace, if the feature is an eigenfunction."}
	anyFeatureTerm = report.Term{Label: "P*, any feature", Help: "The least number by the norm bound, which needs no eigenfunction."}
)

// A boundReport words a calculation.
type boundReport struct {
	calculation
	v       param.Reader
	feature string
}

func provedSamples(log float64) report.Claim { return report.ProvedLog(log, report.Samples) }

// explain gives the answer and the five steps.
func explain(v param.Reader, measure *input.MeasureKind, c calculation) *report.Result {
	r := &report.Result{Steps: fiveSteps(v, measure, c)}
	b := boundReport{c, v, "a " + degreeName(c.Degree) + " feature"}
	switch {
	case measure == ownGroup:
		b.feature = "the feature"
	case input.IsConvolutional.Holds(v):
		b.feature = "the easiest " + degreeName(c.Degree) + " feature"
	}
	switch {
	case c.Vanishes():
		sayNever(r, v, strings.Replace(b.feature, "the easiest", "any", 1))
	case c.countingLeads():
		b.answerByCounting(r)
	default:
		b.answerForChosen(r)
	}
	b.summarise(r)
	b.note(r)
	r.Set("log10_paper_samples", inLog10(c.Paper))
	r.Set("log10_irrep_samples", inLog10(c.Irrep))
	r.Set("log10_norm_samples", inLog10(c.Norm))
	r.Set("log10_counting_samples", inLog10(c.counting))
	r.Set("log10_sharp_samples", inLog10(c.Sharp))
	r.Set("log10_best_samples", inLog10(c.best()))
	r.Set("log10_eigenvalue", inLog10(c.LogEigenvalue))
	r.Set("log10_multiplicity", inLog10(c.LogDimension))
	r.Set("trace", c.trace)
	return r
}

func (b boundReport) hasRidge() bool { return input.Ridge.Of(b.v) > 0 }

// chosenName names the bound that gives the count for one chosen feature.
func (b boundReport) chosenName() string {
	if b.eigenfunction {
		return "the sharp bound"
	}
	return "the norm bound"
}

func (b boundReport) answerForChosen(r *report.Result) {
	r.Say("%s takes %s, by %s.", report.Capital(levelOf(b.v, b.feature)), provedSamples(b.chosen()), b.chosenName())
	r.Add("%s, for any training data with these norms, judged on the whole measure.", atRidge(b.v))
	b.addPaper(r)
}

func (b boundReport) answerByCounting(r *report.Result) {
	r.Say("On average over its eigenspace, %s takes %s, by the counting bound.", levelOf(b.v, b.feature), provedSamples(b.counting))
	r.Add("%s, for any training data, judged on the whole measure.", atRidge(b.v))
	r.Add("That is the mean over the features that share the eigenvalue, %s in all, each as its own target.", report.ExactLog(b.LogDimension))
	if b.hasRidge() {
		r.Add("One chosen feature takes %s with these norms, by %s.", provedSamples(b.chosen()).Short(), b.chosenName())
		b.addPaper(r)
	}
}

// addPaper gives the paper's count, where it is proved.
func (b boundReport) addPaper(r *report.Result) {
	switch {
	case !b.eigenfunction:
		r.Add("The paper’s eq 8 needs the feature to be an eigenfunction, and the norm bound does not.")
	case math.IsNaN(b.Paper):
		r.Add("The paper’s eq 8 gives %s, with the irrep bound for the eigenvalue.", provedSamples(b.Irrep).Short())
	default:
		r.Add("The paper’s eq 8 gives %s, with this kernel’s exact eigenvalue.", provedSamples(b.Paper).Short())
	}
}

func (b boundReport) summarise(r *report.Result) {
	chosen, counting := provedSamples(b.chosen()), provedSamples(b.counting)
	topic := "Samples for " + levelOf(b.v, b.feature)
	r.Headlines = []report.Headline{{Topic: topic + ", taken by itself", Claim: chosen}, {Topic: topic + ", on average over its eigenspace", Claim: counting}}
	if b.countingLeads() {
		slices.Reverse(r.Headlines)
	}
	r.Trend.Axis = neededAxis
	r.Trend.Add("", "proved", chart.Solid, chosen.Log10)
	r.Trend.Add("", countingKind, chart.Dashed, counting.Log10)

	r.Summary.Add(0, boundOfTerm.Text(b.feature), bestTerm.Claim(provedSamples(b.best())))
	if b.hasRidge() {
		irrep := math.NaN()
		if b.eigenfunction {
			irrep = b.Irrep
		}
		r.Summary.Extend(anyDataTerm.Claim(provedSamples(b.Sharp)), ownKernelTerm.Claim(provedSamples(b.Paper)))
		r.Summary.Extend(symmetryTerm.Claim(provedSamples(irrep)), anyFeatureTerm.Claim(provedSamples(b.Norm)))
	}
	r.Summary.Extend(countingTerm.Claim(counting))
}

func (b boundReport) note(r *report.Result) {
	if !b.hasRidge() {
		r.Note(onlyCounting)
		return
	}
	if !b.eigenfunction {
		r.Aside("log10_irrep_samples holds only if the feature is an eigenfunction. So do the sharp and the counting bound, which are left out.")
	}
	if math.IsNaN(b.Paper) {
		r.Note("The exact eigenvalue is not known here, so only its irrep bound is used.")
	}
	if provedSamples(b.counting).IsNever() && !b.Vanishes() {
		r.Note(neverAll)
	}
}
