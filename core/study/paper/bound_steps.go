package paper

import (
	"fmt"
	"math"
	"strings"

	"kernelscope/core/bound"
	"kernelscope/core/chart"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study/input"
)

var (
	boundOfTerm    = report.Term{Label: "Feature", Help: "What is to be learned."}
	ownKernelTerm  = report.Term{Label: "P*, this kernel", Help: "The least number of samples by eq 8, with the kernel’s exact eigenvalue."}
	symmetryTerm   = report.Term{Label: "P*, symmetry alone", Help: "The least number for any kernel with this symmetry and trace, if the feature is an eigenfunction."}
	anyFeatureTerm = report.Term{Label: "P*, any feature", Help: "The least number by the norm bound, which needs no eigenfunction."}
)

// explain gives the answer and the five steps.
func explain(v param.Reader, measure *input.MeasureKind, c calculation, eigenfunction bool) *report.Result {
	r := &report.Result{Steps: fiveSteps(v, measure, c, eigenfunction)}
	feature := "a " + degreeName(c.Degree) + " feature"
	switch {
	case measure == ownGroup:
		feature = "the feature"
	case input.IsConvolutional.Holds(v):
		feature = "the easiest " + degreeName(c.Degree) + " feature"
	}
	r.Trend.Axis = neededAxis
	if input.Ridge.Of(v) == 0 {
		answerByCounting(r, v, c, feature)
	} else {
		answerByTheorem(r, v, c, feature, eigenfunction)
	}
	r.Set("log10_paper_samples", inLog10(c.Paper))
	r.Set("log10_irrep_samples", inLog10(c.Irrep))
	r.Set("log10_norm_samples", inLog10(c.Norm))
	r.Set("log10_counting_samples", inLog10(c.counting))
	r.Set("log10_eigenvalue", inLog10(c.LogEigenvalue))
	r.Set("log10_multiplicity", inLog10(c.LogDimension))
	r.Set("trace", c.trace)
	return r
}

func sayNever(r *report.Result, feature string) {
	r.Say("This kernel never learns %s.", strings.Replace(feature, "the easiest", "any", 1))
	r.Add("Its eigenvalue is exactly 0, so no number of samples helps.")
	r.Note("The eigenvalue is 0, so no sample count follows from it.")
}

func answerByCounting(r *report.Result, v param.Reader, c calculation, feature string) {
	least := report.ProvedLog(c.counting, report.Samples)
	r.Note(onlyCounting)
	if least.IsNever() {
		sayNever(r, feature)
	} else {
		r.Say("On average over its eigenspace, %s takes %s.", levelOf(v, feature), least)
		r.Add("%s, for any training data, judged on the whole measure.", atRidge(v))
		r.Add("From the counting bound: P samples can fit no more than P of the %s features that share the eigenvalue.", report.ExactLog(c.LogDimension))
	}
	r.Headlines = []report.Headline{{Topic: "Samples for " + levelOf(v, feature) + ", on average over its eigenspace", Claim: least}}
	r.Summary.Add(0, boundOfTerm.Text(feature), countingTerm.Claim(least))
	r.Trend.Add("", countingKind, chart.Solid, least.Log10)
}

func answerByTheorem(r *report.Result, v param.Reader, c calculation, feature string, eigenfunction bool) {
	paper, irrep, norm := report.ProvedLog(c.Paper, report.Samples), report.ProvedLog(c.Irrep, report.Samples), report.ProvedLog(c.Norm, report.Samples)
	best, how := paper, "eq 8 with this kernel’s exact eigenvalue"
	switch {
	case !eigenfunction:
		best, how = norm, "the norm bound, which does not need the feature to be an eigenfunction"
		irrep = report.Proved(math.NaN(), report.Samples)
		r.Note("log10_irrep_samples holds only if the feature is an eigenfunction.")
	case !paper.IsKnown():
		best, how = irrep, "eq 8 with the irrep bound"
	}
	if !paper.IsKnown() {
		r.Note("The exact eigenvalue is not known here, so only its irrep bound is used.")
	}
	if best.IsNever() {
		sayNever(r, feature)
	} else {
		r.Say("%s takes %s.", report.Capital(levelOf(v, feature)), best)
		r.Add("%s, for any training data with these norms, judged on the whole measure.", atRidge(v))
		r.Add("From %s.", how)
	}
	r.Headlines = []report.Headline{{Topic: "Samples for " + levelOf(v, feature), Claim: best}}
	r.Summary.Add(0, boundOfTerm.Text(feature), ownKernelTerm.Claim(paper), symmetryTerm.Claim(irrep), anyFeatureTerm.Claim(norm))
	r.Summary.Extend(countingTerm.Claim(report.ProvedLog(c.counting, report.Samples)))
	r.Trend.Add("", "proved", chart.Solid, best.Log10)
}

// What goes into a step has more digits than what comes out, so that a reader who redoes it gets the same.
const operandDigits, resultDigits = 7, 5

func operand(log float64) string { return chart.Digits(inLog10(log), operandDigits) }

// factor is an operand within a product, where a power of ten needs brackets.
func factor(log float64) string {
	text := operand(log)
	if strings.Contains(text, "×") {
		return "(" + text + ")"
	}
	return text
}

// outcome ends a line of the last step: the quotient, and the whole number of samples that follows.
func outcome(log float64) string {
	return fmt.Sprintf("≈ %s, so %s", chart.Digits(inLog10(log), resultDigits), report.ProvedLog(log, report.Samples).Short())
}

func fiveSteps(v param.Reader, measure *input.MeasureKind, c calculation, eigenfunction bool) []report.Step {
	setting := "supp q ⊇ data"
	switch {
	case measure == ownGroup:
	case input.OnPoints.Holds(v):
		setting = fmt.Sprintf("d = %d, l = %d", input.Dim.Of(v), c.Degree)
	default:
		setting = fmt.Sprintf("L = %d, V = %d, l = %d", input.Context.Of(v), input.Vocabulary.Of(v), c.Degree)
	}
	logIrrep := bound.LogIrrep(c.trace, c.LogIrrep)
	eigenvalue := fmt.Sprintf("λ ≤ trace / N = %s / %s ≈ %s", factor(math.Log(c.trace)), factor(c.LogIrrep), operand(logIrrep))
	if !math.IsNaN(c.LogEigenvalue) {
		eigenvalue += "\nFor this kernel, λ " + exactlyOrAbout(c)
	}
	return []report.Step{
		{Title: "Symmetry", Text: measure.Symmetry, Formula: "k(gx, gx′) = k(x, x′)"},
		{Title: "Measure", Text: measure.Support, Formula: "q(gx) = q(x);  " + setting},
		{Title: "Irrep", Text: measure.Irrep, Formula: "N = " + measure.Dimension + " = " + operand(c.LogIrrep)},
		{Title: "Eigenvalue bound", Text: "Its N features share one eigenvalue, and all eigenvalues sum to the trace.", Formula: eigenvalue},
		lastStep(demandOf(v), c, logIrrep, eigenfunction),
	}
}

func exactlyOrAbout(c calculation) string {
	if c.Vanishes() {
		return "= 0"
	}
	return "≈ " + operand(c.LogEigenvalue)
}

func lastStep(d bound.Demand, c calculation, logIrrep float64, eigenfunction bool) report.Step {
	of := func(value float64) string { return factor(math.Log(value)) }
	if d.Ridge == 0 {
		step := report.Step{Title: "Sample bound", Text: "The theorem needs a ridge. Without one, the learnabilities of the M features that share the eigenvalue still sum to at most P."}
		step.Formula = "λ = 0, so nothing is learned"
		if !c.Vanishes() {
			step.Formula = fmt.Sprintf("P* ≥ (1 − ε) M = %s × %s %s", of(d.Level), factor(c.LogDimension), outcome(c.counting))
		}
		return step
	}
	if !eigenfunction {
		return report.Step{
			Title: "Sample bound",
			Text:  "Eq 8 needs an eigenfunction, and symmetry does not make one if the representation occurs more than once. The norm bound holds for any feature.",
			Formula: fmt.Sprintf("P* ≥ 4 σ² (1 − ε)² overlap² / (λ ‖y‖²) ≥ 4 × %s × %s² × %s² / (%s × %s²) %s",
				of(d.Ridge), of(d.Level), of(d.Overlap), factor(logIrrep), of(d.TargetNorm), outcome(c.Norm)),
		}
	}
	quotient := func(logEigenvalue float64) string {
		return fmt.Sprintf("%s × %s × %s / (%s × %s × %s)", of(d.Ridge), of(d.Level), of(d.Overlap), factor(logEigenvalue), of(d.FeatureNorm), of(d.TargetNorm))
	}
	formula := "P* ≥ σ² (1 − ε) |overlap| / (λ ‖φ‖ ‖y‖) ≥ " + quotient(logIrrep) + " " + outcome(c.Irrep)
	if c.LogEigenvalue > math.Inf(-1) {
		formula += "\nFor this kernel, P* ≥ " + quotient(c.LogEigenvalue) + " " + outcome(c.Paper)
	}
	return report.Step{Title: "Sample bound", Text: "The theorem (eq 8) turns the eigenvalue into a number of samples.", Formula: formula}
}
