package model

import (
	"math"

	"kernelscope/core/dataset"
	"kernelscope/core/linalg"
	"kernelscope/core/table"
)

// rulesOf1 are those of the arrays that version 1 had in another form.
var rulesOf1 = []arrayRule{
	{name: "params", isText: true},
	{name: "features", cols: 2},
	{name: "sharpness", length: 1, mayBeNaN: true},
	{name: "amplitude", length: 2, mayBeNaN: true},
}

// upgradeFrom1 rewrites the arrays of version 1 as those of version 2, which predict the same.
func upgradeFrom1(arrays map[string]table.Array) error {
	for _, rule := range rulesOf1 {
		if err := rule.check(arrays); err != nil {
			return err
		}
	}
	old, amplitude := arrays["features"].Numbers, arrays["amplitude"].Numbers.Data
	features := linalg.New(old.Rows, 3)
	for i := range old.Rows {
		kind := dataset.Indicator
		if old.At(i, 1) == -1 {
			kind = dataset.Number
		}
		copy(features.Row(i), []float64{old.At(i, 0), old.At(i, 1), float64(kind)})
	}
	widening := amplitude[1] // of an interval's variance
	if math.IsNaN(widening) {
		return damaged("amplitude", "holds a widening that is not finite")
	}
	arrays["features"] = table.Array{Numbers: features}
	arrays["amplitude"] = table.NumberList(amplitude[0])
	arrays["odds"] = table.NumberList(arrays["sharpness"].Numbers.Data[0], 0)
	arrays["spread"] = table.NumberList(math.Sqrt(max(1, widening)), 0, 0, 0)
	arrays["params"] = table.TextList(append(arrays["params"].Texts, "gaps=drop")...)
	for _, name := range []string{"fills", "lows", "highs", "level_means", "pieces", "mix", "offsets", "places", "errors"} {
		arrays[name] = table.Array{}
	}
	return nil
}
