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
const SavedVersion = 2

// A Saved is all that predicting takes without the training file.
type Saved struct {
	*Model    // Open leaves its Settings to Settle
	Selection *dataset.Selection
	Transform *dataset.Transform
	Classes   Classes
	Calibration
	Params []string // the fit's, as name=value
}

// Bytes returns the NPZ file.
func (s Saved) Bytes() ([]byte, error) {
	t, m := s.Selection.Table, s.Model
	places := map[*table.Column]float64{}
	for i := range t.Columns {
		places[&t.Columns[i]] = float64(i)
	}
	features := list.Map(s.Selection.Features, func(f dataset.Feature) []float64 { return []float64{places[f.Column], f.Level, float64(f.Kind)} })
	arrays := t.Schema(func(c *table.Column) bool { // names that the fit left out stay out of the file
		return c == s.Selection.Target || c.Levels != nil && slices.ContainsFunc(s.Selection.Features, func(f dataset.Feature) bool { return f.Column == c })
	})
	amplitude := math.NaN()
	if m.IsProcess {
		amplitude = m.Amplitude
	}
	pieces := list.Map(m.Metric.Pieces, func(p Piece) []float64 { return []float64{float64(p.Feature), p.Low, p.High, p.Stretch} })
	for name, matrix := range map[string]linalg.Matrix{
		"features": linalg.FromRows(features...), "directions": s.Transform.Directions, "x": m.X, "y": m.Y, "weights": m.Weights,
		"pieces": linalg.FromRows(pieces...), "mix": m.Metric.Mix, "places": s.Spread.Places,
	} {
		arrays[name] = table.Array{Numbers: matrix}
	}
	for name, numbers := range map[string][]float64{
		table.ModelMarker: {SavedVersion}, "target": {places[s.Selection.Target]}, "classes": s.Classes, "amplitude": {amplitude},
		"centre": s.Transform.Centre, "scale": s.Transform.Scale, "counts": m.Counts, "intercepts": m.Intercepts,
		"fills": s.Transform.Fills, "lows": s.Transform.Lows, "highs": s.Transform.Highs, "level_means": slices.Concat(s.Transform.LevelMeans...),
		"odds": {s.Odds.Sharpness, s.Odds.LogWeight}, "offsets": s.Odds.Offsets,
		"spread": {s.Spread.Factor, float64(s.Spread.Nearest), s.Spread.MeanWeight, s.NewLevelVariance}, "errors": s.Spread.Errors,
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
	if err := checkVersion(arrays); err != nil {
		return s, err
	}
	if arrays[table.ModelMarker].Numbers.Data[0] == 1 {
		if err := upgradeFrom1(arrays); err != nil {
			return s, err
		}
	}
	if err := checkArrays(arrays); err != nil {
		return s, err
	}
	t, err := table.FromSchema(file.Name, arrays)
	if err != nil {
		return s, fmt.Errorf("the model is damaged: %w", err)
	}
	numbers := func(name string) []float64 { return append([]float64(nil), arrays[name].Numbers.Data...) }
	y, amplitude, odds, spread := arrays["y"].Numbers, numbers("amplitude")[0], numbers("odds"), numbers("spread")
	s = Saved{
		Model: &Model{
			Sample:  Sample{X: arrays["x"].Numbers, Y: y, Counts: numbers("counts"), Scatter: linalg.New(y.Rows, y.Cols)},
			Weights: arrays["weights"].Numbers, Intercepts: numbers("intercepts"), IsProcess: !math.IsNaN(amplitude), Amplitude: amplitude,
		},
		Transform: &dataset.Transform{
			Cleaning: dataset.Cleaning{Fills: numbers("fills"), Lows: numbers("lows"), Highs: numbers("highs")},
			Centre:   numbers("centre"), Scale: numbers("scale"), Directions: arrays["directions"].Numbers,
		},
		Calibration: Calibration{
			Odds:             Odds{odds[0], odds[1], numbers("offsets")},
			Spread:           Spread{spread[0], int(spread[1]), spread[2], arrays["places"].Numbers, numbers("errors")},
			NewLevelVariance: spread[3],
		},
		Classes: numbers("classes"), Params: arrays["params"].Texts,
	}
	s.Metric = metricOf(arrays["pieces"].Numbers, arrays["mix"].Numbers)
	if s.Selection, err = selectionOf(t, numbers("target")[0], arrays["features"].Numbers); err != nil {
		return s, err
	}
	s.Transform.LevelMeans, err = levelMeansOf(s.Selection.Features, numbers("level_means"))
	return s, err
}

func metricOf(pieces, mix linalg.Matrix) Metric {
	m := Metric{Mix: mix}
	for i := 0; i < pieces.Rows && len(pieces.Data) > 0; i++ {
		p := pieces.Row(i)
		m.Pieces = append(m.Pieces, Piece{int(p[0]), p[1], p[2], p[3]})
	}
	return m
}

func levelMeansOf(features []dataset.Feature, joined []float64) (means []linalg.Vector, err error) {
	at := 0
	for _, f := range features {
		if f.Kind == dataset.LevelMean {
			next := at + len(f.Column.Levels)
			means, at = append(means, joined[min(at, len(joined)):min(next, len(joined))]), next
		}
	}
	return means, checkLength("level_means", len(joined), at, "features and levels")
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
		column, level, kind := features.At(i, 0), features.At(i, 1), features.At(i, 2)
		if !isIndex(column, len(t.Columns)) || !isIndex(kind, int(dataset.Kinds)) {
			return nil, damaged("features", "names a column or a kind that is not there")
		}
		f := dataset.Feature{Column: &t.Columns[int(column)], Kind: dataset.Kind(kind), Level: level}
		if f.Kind == dataset.Indicator && !isIndex(level, len(f.Column.Levels)) || f.Kind == dataset.LevelMean && f.Column.Levels == nil {
			return nil, damaged("features", "names a level that is not there")
		}
		s.Features = append(s.Features, f)
	}
	return s, nil
}

// Settle gives the model the settings that its Params stand for, and checks that all its parts fit together.
func (s Saved) Settle(settings Settings) error {
	settings.Metric = s.Metric
	s.Settings = settings
	if err := cmp.Or(s.checkClasses(), s.checkCleaning(), s.checkTransform(), s.checkSample(), s.checkFit(), s.checkCalibration()); err != nil {
		return err
	}
	s.applyDesign()
	return nil
}
