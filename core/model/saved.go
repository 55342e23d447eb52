package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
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

var errDamaged = errors.New("the model is damaged: its arrays do not fit together; save it again")

// Open reads what Bytes wrote.
func Open(ctx context.Context, file table.File) (s Saved, err error) {
	arrays, err := table.ReadNPZ(ctx, file)
	if err != nil {
		return s, fmt.Errorf("the model is damaged: %w", err)
	}
	numbers := func(name string) []float64 { return append([]float64(nil), arrays[name].Numbers.Data...) }
	switch version := numbers(table.ModelMarker); {
	case len(version) != 1:
		return s, errors.New("this is no model that Kernelscope saved; make one with fit")
	case version[0] > SavedVersion:
		return s, fmt.Errorf("the model has format version %g, and this release reads up to %d; use a newer Kernelscope", version[0], SavedVersion)
	case len(numbers("target")) != 1 || len(numbers("sharpness")) != 1 || len(numbers("amplitude")) != 2 || arrays["features"].Numbers.Cols != 2:
		return s, errDamaged
	}
	t, err := table.FromSchema(file.Name, arrays)
	if err != nil {
		return s, fmt.Errorf("the model is damaged: %w", err)
	}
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
		return nil, errDamaged
	}
	s := &dataset.Selection{Table: t, Target: &t.Columns[int(target)]}
	for i := range features.Rows {
		column, level := features.At(i, 0), features.At(i, 1)
		if !isIndex(column, len(t.Columns)) || level != -1 && !isIndex(level, len(t.Columns[int(column)].Levels)) {
			return nil, errDamaged
		}
		s.Features = append(s.Features, dataset.Feature{Column: &t.Columns[int(column)], Level: level})
	}
	return s, nil
}

// Settle gives the model the settings that its Params stand for, and checks that all its parts fit together.
func (s Saved) Settle(settings Settings) error {
	s.Settings = settings
	features, points, outputs := len(s.Selection.Features), s.X.Rows, s.Classes.Encode(nil).Rows
	coordinates, intercepts := features, outputs
	if s.Transform.Directions.Rows > 0 {
		coordinates = s.Transform.Directions.Rows
	}
	if s.Cost > 0 && outputs > 1 {
		intercepts *= outputs
	}
	_, isRadial := s.Kernel.(kernel.Radial)
	noneOr := func(got, want int) bool { return got == 0 || got == want }
	isClass := func(class float64) bool {
		return s.Selection.Target.Levels == nil || isIndex(class, len(s.Selection.Target.Levels))
	}
	fits := points > 0 && s.X.Cols == coordinates && s.Y.Rows == outputs && s.Y.Cols == points && len(s.Classes) != 1 && list.All(s.Classes, isClass) &&
		noneOr(len(s.Transform.Centre), features) && noneOr(len(s.Transform.Scale), features) && (s.Transform.Directions.Rows == 0 || s.Transform.Directions.Cols == features) &&
		(s.Cost > 0 && !s.IsProcess || len(s.Counts) == points && slices.Min(s.Counts) >= 1) && (!s.IsProcess || points <= MostFactoredRows)
	hasWeights := s.Weights.Rows == outputs && s.Weights.Cols == points && len(s.Intercepts) == intercepts
	if !fits || s.Neighbours > 0 && !isRadial || s.Neighbours == 0 && s.Centres == 0 && !hasWeights {
		return errDamaged
	}
	s.applyDesign()
	return nil
}
