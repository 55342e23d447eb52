package paper

import (
	"fmt"
	"math"
	"slices"

	"kernelscope/core/internal/list"
	"kernelscope/core/learnability"
	"kernelscope/core/linalg"
	"kernelscope/core/param"
	"kernelscope/core/report"
)

// targetWords says which parts of a target are followed, and what is left out.
type targetWords struct {
	learnability.Target
	asked    bool // the user chose the degrees
	isColumn bool
}

func listDegrees(degrees []int, conjunction string) string {
	return "degree " + param.Listed(list.Map(degrees, report.Whole), conjunction)
}

func (t targetWords) followed() []int {
	return list.Map(t.Parts, func(p learnability.Part) int { return p.Degree })
}

// absence claims no more about the degrees with no part than is known.
func (t targetWords) absence() string {
	absent := listDegrees(t.Absent, "or")
	switch {
	case t.isColumn:
		return "a column’s features come from a quadratic fit to it, which has no part of " + absent
	case t.Sampled:
		return "the target has no part of " + absent + " that can be told from 0"
	}
	return "the target has no part of " + absent + " on this measure"
}

func (t targetWords) whyNothingIsFollowed() string {
	switch {
	case t.Absent == nil && t.Beyond == nil:
		return "the target is constant on this measure, so it has no part past degree 0"
	case t.Sampled && t.LeftOut == 0:
		return "the target has the same value at every point that was drawn from this measure"
	case t.Absent == nil:
		return fmt.Sprintf("the target has only parts of %s, and the limit is %d", listDegrees(t.Beyond, "and"), learnability.SpectrumDegree)
	case t.Beyond != nil:
		return t.absence() + "; it has " + listDegrees(t.Beyond, "and")
	case t.LeftOut > 0:
		return t.absence() + "; it does vary, so it has parts of other degrees, or parts too small to find"
	}
	return t.absence()
}

func (t targetWords) notes() (notes []string) {
	if t.asked && t.Absent != nil {
		notes = append(notes, report.Capital(t.absence())+", so that is not followed.")
	}
	if t.Beyond != nil {
		notes = append(notes, "The target also has "+listDegrees(t.Beyond, "and")+", which regression is trained on, but which is left out of the results.")
	}
	if t.LeftOut > 0 {
		notes = append(notes, t.leftOut())
	}
	for _, p := range t.Parts {
		name, overlap := degreeName(p.Degree), report.Measured(p.Estimate, report.Plain)
		standardError := report.Measured(linalg.Significant(p.OverlapError, 2), report.Plain)
		sampled := fmt.Sprintf("The %s overlap is sampled: %s, with a standard error of %s.", name, overlap, standardError)
		switch {
		case !(p.OverlapError > 0):
		case math.IsNaN(p.Overlap):
			notes = append(notes, sampled+" It cannot be told from 0, so only its numerator and bound ratio are given.")
		default:
			notes = append(notes, sampled+" Its learnability and bounds share that relative error.")
		}
	}
	return notes
}

func (t targetWords) leftOut() string {
	const negligible = 1e-4
	share := "about " + report.Percent(linalg.Significant(t.LeftOut, 2))
	if t.LeftOut < negligible {
		share = "under " + report.Percent(negligible)
	}
	lookedAt := listDegrees(slices.Sorted(slices.Values(append(t.followed(), t.Absent...))), "and")
	return fmt.Sprintf("The target was searched for parts of %s only. What is left out has %s of its variance.", lookedAt, share)
}
