package dataset

import (
	"math"
	"slices"

	"kernelscope/core/internal/list"
	"kernelscope/core/table"
)

// A Kind says what a feature takes from its column.
type Kind int

// The kinds of feature. Saved models hold these numbers.
const (
	Number    Kind = iota
	Indicator      // 1 where the column has the value Level
	Gap            // 1 where it has none
	LevelMean      // the mean target of the row's level; for several classes, the share of the class Level
	Cycle          // the wave number Level of a date
	Kinds          // how many there are
)

// A Feature is one number that a row gets from one column.
type Feature struct {
	Column *table.Column
	Kind   Kind
	Level  float64

	codes []float64 // of a LevelMean in a second table: for each of its levels, that of the first table
}

// periods are those of a date's waves, in days. Each has a sine and a cosine.
var periods = []float64{7, 365.25}

// Waves is the number of a date's cycles.
const Waves = 4

// At returns the feature in a row, or NaN for a number that is to be filled. A LevelMean is still its level's code.
func (f Feature) At(row int) float64 {
	value := f.Column.At(row)
	switch {
	case f.Kind == Indicator:
		return oneIf(value == f.Level)
	case f.Kind == Gap:
		return oneIf(math.IsNaN(value))
	case math.IsNaN(value):
		return math.NaN()
	case f.Kind == Cycle:
		period, quarterTurns := periods[int(f.Level)/2], math.Mod(f.Level, 2)
		return math.Sin(2 * math.Pi * (math.Mod(value, period)/period + quarterTurns/4))
	case f.codes != nil:
		return f.codes[int(value)]
	}
	return value
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// Name says what the feature is, for a reader.
func (f Feature) Name() string {
	switch f.Kind {
	case Indicator:
		return f.Column.Name + " = " + f.Column.Format(f.Level)
	case Gap:
		return f.Column.Name + " is missing"
	case Cycle:
		return f.Column.Name + []string{", day of the week", ", day of the year"}[int(f.Level)/2]
	default:
		return f.Column.Name
	}
}

// Columns lists those that the features come from, each once.
func (s *Selection) Columns() (columns []*table.Column) {
	seen := map[*table.Column]bool{}
	for _, f := range s.Features {
		if !seen[f.Column] {
			seen[f.Column], columns = true, append(columns, f.Column)
		}
	}
	return columns
}

// addFeatures gives each column its own features, and after them all what is derived.
func (s *Selection) addFeatures(used []*table.Column, choice Choice) {
	var derived []Feature
	for _, c := range used {
		switch {
		case c.Levels == nil:
			s.Features = append(s.Features, Feature{Column: c})
		case len(c.Levels) > MaxLevels && choice.ManyLevels == AsMeans:
			derived = append(derived, s.levelMeans(c)...)
		default:
			for _, level := range Distinct(c, s.Rows) {
				s.Features = append(s.Features, Feature{Column: c, Kind: Indicator, Level: level})
			}
		}
		if c.IsDate && choice.Derives {
			derived = append(derived, s.cycles(c)...)
		}
	}
	s.Features = append(s.Features, derived...)
}

// levelMeans returns one feature for a number, and one for each of the commonest classes but the first.
func (s *Selection) levelMeans(c *table.Column) []Feature {
	const mostClasses = 10
	values := Distinct(s.Target, s.Rows)
	if !s.HoldsClasses(values) {
		return []Feature{{Column: c, Kind: LevelMean, Level: ofNumber}}
	}
	counts := map[float64]int{}
	for _, row := range s.Rows {
		counts[s.Target.At(row)]++
	}
	slices.SortStableFunc(values, func(a, b float64) int { return counts[b] - counts[a] })
	classes := values[min(1, len(values)-1):min(len(values), mostClasses)]
	return list.Map(classes, func(class float64) Feature { return Feature{Column: c, Kind: LevelMean, Level: class} })
}

// ofNumber is the Level of a LevelMean whose target has no classes. No class is a fraction.
const ofNumber = -0.5

// cycles returns the waves that the dates go through at least twice, and do not meet in one place only.
func (s *Selection) cycles(c *table.Column) (features []Feature) {
	days := Distinct(c, s.Rows)
	for wave := range Waves {
		period := periods[wave/2]
		isOtherPhase := func(day float64) bool { return math.Abs(math.Remainder(day-days[0], period)) >= 1 }
		if len(days) > 0 && list.Last(days)-days[0] >= 2*period && slices.ContainsFunc(days, isOtherPhase) {
			features = append(features, Feature{Column: c, Kind: Cycle, Level: float64(wave)})
		}
	}
	return features
}
