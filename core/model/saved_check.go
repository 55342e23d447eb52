package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/table"
)

// An arrayRule is what the format says of one array, whatever the others hold.
type arrayRule struct {
	name       string
	isText     bool
	length     int  // 0 if it is not fixed
	cols       int  // likewise
	mayBeEmpty bool // where the fit has no use for it
	mayBeNaN   bool
	isOptional bool
}

var arrayRules = []arrayRule{
	{name: "params", isText: true},
	{name: "column_names", isText: true},
	{name: "column_kinds", isText: true},
	{name: "column_units", isText: true},
	{name: "column_traits", cols: 4},
	{name: "levels", isText: true, mayBeEmpty: true},
	{name: "layout", length: 11},
	{name: "grid", length: 4, isOptional: true},
	{name: "features", cols: 3},
	{name: "target", length: 1},
	{name: "centre", mayBeEmpty: true},
	{name: "scale", mayBeEmpty: true},
	{name: "directions", mayBeEmpty: true},
	{name: "x"},
	{name: "y"},
	{name: "counts", mayBeEmpty: true},
	{name: "weights", mayBeEmpty: true},
	{name: "intercepts", mayBeEmpty: true},
	{name: "classes", mayBeEmpty: true},
	{name: "amplitude", length: 1, mayBeNaN: true},
	{name: "fills", mayBeEmpty: true},
	{name: "lows", mayBeEmpty: true},
	{name: "highs", mayBeEmpty: true},
	{name: "level_means", mayBeEmpty: true},
	{name: "pieces", cols: 4, mayBeEmpty: true},
	{name: "mix", mayBeEmpty: true},
	{name: "odds", length: 2, mayBeNaN: true},
	{name: "offsets", mayBeEmpty: true},
	{name: "spread", length: 4},
	{name: "places", mayBeEmpty: true},
	{name: "errors", mayBeEmpty: true},
}

func damaged(array, fault string, args ...any) error {
	return fmt.Errorf("the model is damaged: its array %s %s; save it again", array, fmt.Sprintf(fault, args...))
}

// checkArrays checks all that does not depend on the model's settings.
func checkArrays(arrays map[string]table.Array) error {
	for _, rule := range arrayRules {
		if err := rule.check(arrays); err != nil {
			return err
		}
	}
	columns, traits := len(arrays["column_names"].Texts), arrays["column_traits"].Numbers
	return cmp.Or(
		checkLength("column_kinds", len(arrays["column_kinds"].Texts), columns, "column_names"),
		checkLength("column_units", len(arrays["column_units"].Texts), columns, "column_names"),
		checkShape("column_traits", traits, columns, traits.Cols, "column_names"),
		checkLength("levels", len(arrays["levels"].Texts), int(floats.Sum(traits.Column(0))), "column_traits"),
	)
}

func checkVersion(arrays map[string]table.Array) error {
	marker, found := arrays[table.ModelMarker]
	version := marker.Numbers.Data
	switch {
	case !found:
		return errors.New("this is no model that Kernelscope saved, as it has no array " + table.ModelMarker + "; make one with fit")
	case len(version) != 1 || version[0] == 0 || !isIndex(version[0], math.MaxInt32):
		return damaged(table.ModelMarker, "holds no version")
	case version[0] > SavedVersion:
		return fmt.Errorf("the model has format version %g, and this release reads up to %d; use a newer Kernelscope", version[0], SavedVersion)
	}
	return nil
}

func (r arrayRule) check(arrays map[string]table.Array) error {
	array, found := arrays[r.name]
	length := len(array.Texts) + len(array.Numbers.Data)
	isForbidden := func(value float64) bool { return math.IsInf(value, 0) || math.IsNaN(value) && !r.mayBeNaN }
	switch {
	case !found && r.isOptional:
		return nil
	case !found:
		return damaged(r.name, "is missing")
	case length == 0 && !r.mayBeEmpty:
		return damaged(r.name, "is empty")
	case r.isText && len(array.Numbers.Data) > 0:
		return damaged(r.name, "holds numbers, not text")
	case !r.isText && len(array.Texts) > 0:
		return damaged(r.name, "holds text, not numbers")
	case r.length > 0 && length != r.length:
		return damaged(r.name, "has length %d, not %d", length, r.length)
	case r.cols > 0 && length > 0 && array.Numbers.Cols != r.cols:
		return damaged(r.name, "has %d columns, not %d", array.Numbers.Cols, r.cols)
	case slices.ContainsFunc(array.Numbers.Data, isForbidden):
		return damaged(r.name, "holds a number that is not finite")
	}
	return nil
}

// checkLength also names the arrays that the right length comes from, since the damage may be in those.
func checkLength(array string, got, want int, others string) error {
	if got != want {
		return damaged(array, "has length %d, but needs %d to go with %s", got, want, others)
	}
	return nil
}

func checkShape(array string, got linalg.Matrix, rows, cols int, others string) error {
	if got.Rows != rows || got.Cols != cols {
		return damaged(array, "is %d x %d, but needs %d x %d to go with %s", got.Rows, got.Cols, rows, cols, others)
	}
	return nil
}

func (s Saved) outputs() int { return s.Classes.Encode(nil).Rows }

func (s Saved) checkClasses() error {
	levels := s.Selection.Target.Levels
	isLevel := func(class float64) bool { return isIndex(class, len(levels)) }
	switch {
	case len(s.Classes) == 1, levels != nil && len(s.Classes) == 0:
		return damaged("classes", "has fewer than two classes")
	case levels != nil && !list.All(s.Classes, isLevel):
		return damaged("classes", "names a level that the target does not have")
	}
	return nil
}

func (s Saved) checkTransform() error {
	features, t := len(s.Selection.Features), s.Transform
	var centre, scale error
	if len(t.Centre) > 0 {
		centre = checkLength("centre", len(t.Centre), features, "features")
	}
	if len(t.Scale) > 0 {
		scale = checkLength("scale", len(t.Scale), features, "features")
	}
	if t.Directions.Rows == 0 {
		return cmp.Or(centre, scale, s.checkMetric(features))
	}
	return cmp.Or(centre, scale, checkShape("directions", t.Directions, t.Directions.Rows, features, "features"), s.checkMetric(t.Directions.Rows))
}

// checkMetric takes the number of prepared coordinates.
func (s Saved) checkMetric(coordinates int) error {
	m := s.Metric
	if slices.ContainsFunc(m.Pieces, func(p Piece) bool { return p.Feature < 0 || p.Feature >= coordinates }) {
		return damaged("pieces", "names a feature that is not there")
	}
	if m.Mix.Rows > 0 && m.Mix.Cols != len(m.Pieces) {
		return checkShape("mix", m.Mix, m.Mix.Rows, len(m.Pieces), "pieces")
	}
	return checkShape("x", s.X, s.X.Rows, m.Dim(coordinates), "features, directions, pieces and mix")
}

func (s Saved) checkCleaning() error {
	c, features := s.Transform.Cleaning, len(s.Selection.Features)
	if len(c.Fills)+len(c.Lows)+len(c.Highs)+len(c.LevelMeans) == 0 { // pixels
		return nil
	}
	return cmp.Or(
		checkLength("fills", len(c.Fills), features, "features"),
		checkLength("lows", len(c.Lows), features, "features"),
		checkLength("highs", len(c.Highs), features, "features"),
	)
}

func (s Saved) checkCalibration() error {
	switch spread, offsets := s.Spread, len(s.Odds.Offsets); {
	case offsets > 0 && offsets != len(s.Classes):
		return checkLength("offsets", offsets, len(s.Classes), "classes")
	case spread.Nearest == 0:
		return cmp.Or(checkLength("errors", len(spread.Errors), 0, "spread"), checkLength("places", len(spread.Places.Data), 0, "spread"))
	case spread.Nearest < 0 || spread.Nearest >= len(spread.Errors):
		return damaged("spread", "asks for more rows than errors has")
	}
	return checkShape("places", s.Spread.Places, len(s.Spread.Errors), places(s.X.RowRange(0, 0), nil, 0).Cols, "errors and x")
}

func (s Saved) checkSample() error {
	points := s.X.Rows
	if err := checkShape("y", s.Y, s.outputs(), points, "classes and x"); err != nil {
		return err
	}
	if isMachine := uses[Machine](s.Settings) && !s.IsProcess; isMachine && len(s.Counts) == 0 { // its rows are not merged
		return nil
	}
	if slices.ContainsFunc(s.Counts, func(count float64) bool { return count < 1 }) {
		return damaged("counts", "holds a count below 1")
	}
	return checkLength("counts", len(s.Counts), points, "x")
}

func (s Saved) checkFit() error {
	_, isRadial := s.Kernel.(kernel.Radial)
	switch {
	case s.IsProcess && s.X.Rows > MostFactoredRows:
		return damaged("amplitude", "is that of a process, for which x has too many rows")
	case uses[Local](s.Settings) && !isRadial:
		return damaged("params", "asks for neighbours with a kernel that is not radial")
	case s.fitsWhenPredicting():
		return cmp.Or(checkLength("weights", len(s.Weights.Data), 0, "params"), checkLength("intercepts", len(s.Intercepts), 0, "params"))
	}
	intercepts := s.outputs()
	if uses[Machine](s.Settings) { // one for each pair of classes
		intercepts *= s.outputs()
	}
	return cmp.Or(
		checkShape("weights", s.Weights, s.outputs(), s.X.Rows, "classes and x"),
		checkLength("intercepts", len(s.Intercepts), intercepts, "classes and params"),
	)
}
