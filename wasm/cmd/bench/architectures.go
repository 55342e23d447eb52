//go:build !js

package main

import (
	"fmt"
	"math"
	"slices"

	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
)

const tenGarments = "static/data/fashion-mnist-10.tar.gz"

func presetLink(name, title string) string {
	presets := must(catalogue.All.Find(name)).Presets
	return name + "?" + presets[slices.IndexFunc(presets, func(p study.Preset) bool { return p.Title == title })].Query
}

// numbers lists what the page and the command must agree on.
func (r result) numbers() []float64 {
	return slices.Concat(r.Tables.Curve.Cross, r.Tables.Curve.Error, r.Tables.Spectrum.Eigenvalue, r.Tables.ByDegree.Counting, r.Tables.ByContext.Norm)
}

// presets times some of a study's in the page, and checks each against the command.
func (b *bench) presets(name string, titles ...string) {
	tab := b.loaded("#/manifold")
	defer tab.Close()
	for _, title := range titles {
		link := presetLink(name, title)
		seconds := inPage(tab, link)
		_, native := inCommand(link)
		got, gap := pageResult(tab, link).numbers(), 0.0
		for i, want := range native.numbers() {
			gap = max(gap, math.Abs(got[i]-want))
		}
		v := within("off the command by", gap, 2e-6)
		b.row(fmt.Sprintf("`%s`, preset “%s”, in Chromium", name, title), seconds, math.NaN(), verdict{v.text, v.ok && len(got) > 0})
	}
}

func (b *bench) architectures() {
	local := must(catalogue.All.ParseLink(presetLink("learnability", "Dense, convolutional, pooled"))).With("compare", "")
	local = local.With("architecture", "conv").With("filter", "4").With("samples", "10000").With("ridge", "1")
	for _, c := range []struct {
		work, link string
		peer       []string
		value      func(result) float64
		tolerance  float64 // about four standard deviations between draws
	}{
		{"A convolution on 10,000 corners of the cube", local.Link(), []string{"cube", "10000"}, result.lastCross, 0.002},
		{"`learning-curve` on 16 patches of each image", "learning-curve?architecture=conv&ridge=0", []string{"pictures", tenGarments}, func(r result) float64 { return r.Values["beta"] }, 0.08},
		{"`copying` by attention, 6,000 rows", "copying", []string{"attention"}, result.lastCross, 0.02},
	} {
		numpy, want := peer(3, "architectures.py", c.peer...)
		seconds, native := inCommandOften(c.link)
		b.row(c.work+", in the command", seconds, numpy, within("off the peer, on other draws, by", math.Abs(c.value(native)-want), c.tolerance))
	}
	b.presets("learnability", "Dense, convolutional, pooled", "Beyond the filter")
	b.presets("teacher-student", "Locality lifts the curse")
	b.presets("learning-curve", "Dense against convolutional")
	b.presets("copying", "Uniform tokens", "English letters", "Longer contexts", "Olsson et al.")
	b.presets("spectrum", "Convolution", "Your formula")
	b.presets("bound", "Convolution", "No ridge")
}
