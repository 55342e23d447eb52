package study

import (
	"fmt"
	"math"
	"slices"

	"kernelscope/core/bound"
	"kernelscope/core/chart"
)

func manifold() *Study {
	return &Study{
		Name: "manifold", Title: "Manifold", run: runManifold,
		About: "Linear regression on data that lies along one line (section 4.1): the bound sees that this is easy.",
		Params: slices.Concat(
			[]Param{dim.byDefault("20")}, vignetteParams("10,000", 100000), []Param{ridge.byDefault("100"), level}),
		Presets: []Preset{{"d = 20", ""}, {"d = 1,000", "dim=1000&samples=100000"}},
	}
}

// The kernel is x.x'/d and the measure N(0, I), but the data has x1 ~ N(0, d) and all else 0. With the target x1
// the kernel matrix has rank one, so exact regression is S/(S + ridge), where S is the sum of x1^2/d.
func runManifold(r *run) error {
	d, ridge, level := r.Float("dim"), r.Float("ridge"), r.Float("level")
	if ridge == 0 {
		return uncoveredError(noRidgeNote)
	}
	sizes, err := r.prefixSizes(10000, math.MaxInt32)
	if err != nil {
		return err
	}
	onLine := bound.Demand{Ridge: ridge, Level: level, Overlap: 1, FeatureNorm: math.Sqrt(d), TargetNorm: math.Sqrt(d)}.LogPaperSamples(-math.Log(d))
	spread := onLine + math.Log(d)
	r.set("log10_paper_samples", onLine/math.Ln10)
	r.set("log10_symmetric_samples", spread/math.Ln10)
	r.Answer = fmt.Sprintf("On a line, %s%% of x₁ takes about %s samples at the least, whatever the dimension.", chart.Number(100*level), atLeast(onLine))
	r.Detail = fmt.Sprintf("At ridge %s, by eq 8 with the data’s expected norms. Drawn from the symmetric measure it would take at least %s.", chart.Number(ridge), atLeast(spread))
	r.note("The sharp bound is exact here. The Gaussians of the paper’s eq 16 and 17 lack the minus signs in their exponents.")
	if sizes == nil {
		return nil
	}
	x1, rng := make([]float64, sizes[len(sizes)-1]), r.stream("data", 0)
	for i := range x1 {
		x1[i] = math.Sqrt(d) * rng.NormFloat64()
	}
	sums := runningSums(x1, x1)
	v := vignette{Feature: bound.Feature{Eigenvalue: 1 / d, Overlap: 1, Ridge: ridge}, sizes: sizes, eigenfunction: true}
	v.sums = mapOver(sizes, func(size int) bound.Sums { return sums[size] })
	v.cross = mapOver(v.sums, func(s bound.Sums) float64 { return s.YY / d / (s.YY/d + ridge) })
	v.draw(r, "Linear kernel, d = "+chart.Number(d), "on a line")
	prediction := bound.NewEffectiveRidge([]float64{-math.Log(d)}, func(int) float64 { return math.Log(d) }, 1, ridge)
	predicted := mapOver(toFloats(sizes), func(n float64) float64 { return 1 / (1 + d*prediction.Kappa(n)) })
	r.Tables[0].Columns = append(r.Tables[0].Columns, numbers("predicted", predicted))
	r.Figures[0].Add("spread out", predictedKind, 1, chart.Dotted, toFloats(sizes), predicted)
	return nil
}
