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

func fiveSteps(v param.Reader, measure *input.MeasureKind, c calculation) []report.Step {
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
		lastStep(demandOf(v), c, logIrrep),
	}
}

func exactlyOrAbout(c calculation) string {
	if c.Vanishes() {
		return "= 0"
	}
	return "≈ " + operand(c.LogEigenvalue)
}

func lastStep(d bound.Demand, c calculation, logIrrep float64) report.Step {
	of := func(value float64) string { return factor(math.Log(value)) }
	if d.Ridge == 0 {
		step := report.Step{Title: "Sample bound", Text: "The theorem needs a ridge. Without one, the learnabilities of the M features that share the eigenvalue still sum to at most P."}
		step.Formula = "λ = 0, so nothing is learned"
		if !c.Vanishes() {
			step.Formula = fmt.Sprintf("P* ≥ (1 − ε) M = %s × %s %s", of(d.Level), factor(c.LogDimension), outcome(c.counting))
		}
		return step
	}
	if !c.eigenfunction {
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
