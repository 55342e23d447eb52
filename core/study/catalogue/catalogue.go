// Package catalogue lists the studies.
package catalogue

import (
	"kernelscope/core/study"
	"kernelscope/core/study/curves"
	"kernelscope/core/study/fitting"
	"kernelscope/core/study/paper"
)

// All holds every study. The first is what a visitor sees.
var All = study.Catalogue{
	paper.Learnability,
	paper.Network,
	paper.Spectrum,
	paper.Bound,
	paper.Manifold,
	paper.Parity,
	paper.Copying,
	curves.TeacherStudent,
	curves.LearningCurve,
	curves.SVM,
	fitting.Fit, fitting.Predict,
	fitting.Playground,
	fitting.Inspect,
}
