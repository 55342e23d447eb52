package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/table"
)

// SavedVersion is that of the format. A later one must still open every earlier one.
const SavedVersion = 1

// A Saved is all that predicting takes without the training file.
type Saved struct {
	*Model    // Open leaves its Settings to Settle
	Selection *dataset.Selection
	Transform *dataset.Transform
	Classes   Classes
	Sharpness float64
	Params    []string // the fit's, as name=value
}

// Bytes returns the NPZ file.
func (s Saved) Bytes() ([]byte, error) {
	t, m := s.Selection.Table, s.Model
	places := map[*table.Column]float64{}
	for i := range t.Columns {
		places[&t.Columns[i]] = float64(i)
	}
	features := list.Map(s.Selection.Features, func(f dataset.Feature) []float64 { return []float64{places[f.Column], f.Level} })
	arrays := t.Schema(func(c *table.Column) bool { // names that the fit left out stay out of the file
		return c == s.Selection.Target || c.Levels != nil && slices.ContainsFunc(s.Selection.Features, func(f dataset.Feature) bool { return f.Column == c })
	})
	amplitude := math.NaN()
	if m.IsProcess {
		amplitude = m.Amplitude
	}
	for name, matrix := range map[string]linalg.Matrix{"features": linalg.FromRows(features...), "directions": s.Transform.Directions, "x": m.X, "y": m.Y, "weights": m.Weights} {
		arrays[name] = table.Array{Numbers: matrix}
	}
	for name, numbers := range map[string][]float64{
		table.ModelMarker: {SavedVersion}, "target": {places[s.Selection.Target]}, "classes": s.Classes, "sharpness": {s.Sharpness}, "amplitude": {amplitude, m.Widening},
		"centre": s.Transform.Centre, "scale": s.Transform.Scale, "counts": m.Counts, "intercepts": m.Intercepts,
	} {
		arrays[name] = table.NumberList(numbers...)
	}
	arrays["params"] = table.TextList(s.Params...)
	return table.WriteNPZ(arrays)
}

// Open reads what Bytes wrote.
func Open(ctx context.Context, file table.File) (s Saved, err error) {
	arrays, err := table.ReadNPZ(ctx, file)
	if err != nil {
		return s, fmt.Errorf("the model is damaged: %w", err)
	}
	if err := checkArrays(arrays); err != nil {
		return s, err
	}
	t, err := table.FromSchema(file.Name, arrays)
	if err != nil {
		return s, fmt.Errorf("the model is damaged: %w", err)
	}
	numbers := func(name string) []float64 { return append([]float64(nil), arrays[name].Numbers.Data...) }
	amplitude := numbers("amplitude")[0]
	s = Saved{
		Model: &Model{
			Sample:  Sample{X: arrays["x"].Numbers, Y: arrays["y"].Numbers, Counts: numbers("counts")},
			Weights: arrays["weights"].Numbers, Intercepts: numbers("intercepts"), IsProcess: !math.IsNaN(amplitude), Amplitude: amplitude, Widening: numbers("amplitude")[1],
		},
		Transform: &dataset.Transform{Centre: numbers("centre"), Scale: numbers("scale"), Directions: arrays["directions"].Numbers},
		Classes:   numbers("classes"), Sharpness: numbers("sharpness")[0], Params: arrays["params"].Texts,
	}
	s.Selection, err = selectionOf(t, numbers("target")[0], arrays["features"].Numbers)
	return s, err
}

func isIndex(value float64, n int) bool {
	return value >= 0 && value < float64(n) && value == math.Floor(value)
}

func selectionOf(t *table.Table, target float64, features linalg.Matrix) (*dataset.Selection, error) {
	if !isIndex(target, len(t.Columns)) {
		return nil, damaged("target", "names no column")
	}
	s := &dataset.Selection{Table: t, Target: &t.Columns[int(target)]}
	for i := range features.Rows {
		column, level := features.At(i, 0), features.At(i, 1)
		if !isIndex(column, len(t.Columns)) || level != -1 && !isIndex(level, len(t.Columns[int(column)].Levels)) {
			return nil, damaged("features", "names a column or a level that is not there")
		}
		s.Features = append(s.Features, dataset.Feature{Column: &t.Columns[int(column)], Level: level})
	}
	return s, nil
}

// Settle gives the model the settings that its Params stand for, and checks that all its parts fit together.
func (s Saved) Settle(settings Settings) error {
	s.Settings = settings
	if err := cmp.Or(s.checkClasses(), s.checkTransform(), s.checkSample(), s.checkFit()); err != nil {
		return err
	}
	s.applyDesign()
	return nil
}
