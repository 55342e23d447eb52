package model

import (
	"context"
	"math"
	"slices"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// A Calibration makes a model's confidence that which rows it has not seen bear out.
type Calibration struct {
	Odds   Odds   // of classes
	Spread Spread // of a number
	// The mean squared error on individuals that a fit has never seen, or 0
	NewLevelVariance float64
}

// WidenForNewLevels gives at least that variance to the rows of a query whose level has no mean.
func (c Calibration) WidenForNewLevels(query *dataset.Selection, p Prediction) {
	for i := 0; i < len(p.Variances) && c.NewLevelVariance > 0; i++ {
		isNew := func(f dataset.Feature) bool { return f.Kind == dataset.LevelMean && math.IsNaN(f.At(query.Rows[i])) }
		if slices.ContainsFunc(query.Features, isNew) {
			p.Noises[i] = max(p.Noises[i], c.NewLevelVariance-p.Variances[i])
		}
	}
}

// Apply calibrates a prediction for the prepared rows x.
func (c Calibration) Apply(ctx context.Context, settings Settings, classes Classes, x linalg.Matrix, p Prediction) (Prediction, error) {
	if classes != nil {
		p.Chances = c.Odds.chances(classes, p.Means)
		return p, nil
	}
	if c.Spread.Nearest > 0 {
		x = settings.stretched(x)
	}
	return c.Spread.apply(ctx, x, p)
}

// evidence is predictions for rows that neither the fit nor its metric had seen.
type evidence struct {
	Prediction
	x     linalg.Matrix // prepared
	truth []float64
	rows  []int // of the table
}

// where returns the evidence of some of the table's rows, spread evenly over them if they are more than some number.
func (e evidence) where(most int, isWanted func(row int) bool) evidence {
	wanted := list.Filter(list.Count(len(e.rows)), func(i int) bool { return isWanted(e.rows[i]) })
	if n := len(wanted); n > most {
		wanted = list.Map(list.Count(most), func(i int) int { return wanted[i*n/most] })
	}
	return evidence{e.Pick(wanted), e.x.Pick(wanted), list.Pick(e.truth, wanted), list.Pick(e.rows, wanted)}
}

// calibrate leaves the intervals of a process with no intercept as they are, since that was asked for as it stands.
func (e evidence) calibrate(ctx context.Context, settings Settings, classes Classes, isWanted func(row int) bool) (c Calibration, err error) {
	const mostForOdds, mostForSpread = 5000, 2000
	switch {
	case classes != nil:
		e = e.where(mostForOdds, isWanted)
		c.Odds = fitOdds(classes, e.Means, e.truth, !settings.Intercept)
	case settings.Intercept && e.Variances != nil:
		e = e.where(mostForSpread, isWanted)
		c.Spread, err = fitSpread(ctx, settings.stretched(e.x), e.Prediction, e.truth)
	}
	return c, err
}

// calibrateHeld calibrates each half of the held-out groups by the evidence without it, so that they still test it.
func (e evidence) calibrateHeld(ctx context.Context, settings Settings, classes Classes, s Split, held Prediction) (Prediction, error) {
	const halves = 2
	whole := Prediction{Means: held.Means, Variances: held.Variances, Noises: slices.Clone(held.Noises), Chances: linalg.New(len(classes), held.Means.Cols)}
	for half := range halves {
		own := list.Filter(list.Count(len(s.QueryRows)), func(i int) bool { return s.Groups[i]%halves == half })
		if len(own) == 0 {
			continue
		}
		c, err := e.calibrate(ctx, settings, classes, func(row int) bool {
			at, isHeld := slices.BinarySearch(s.QueryRows, row)
			return !isHeld || s.Groups[at]%halves != half
		})
		if err != nil {
			return held, err
		}
		part, err := c.Apply(ctx, settings, classes, s.Queries.Pick(own), held.Pick(own))
		if err != nil || part.Chances.Rows != len(classes) {
			return held, err
		}
		for i, at := range own {
			if part.Noises != nil {
				whole.Noises[at] = part.Noises[i]
			}
			for class := range classes {
				whole.Chances.Set(class, at, part.Chances.At(class, i))
			}
		}
	}
	return whole, nil
}
