package curves

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/model"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/scaling"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
)

// ForecastRows asks for the error at more rows.
var ForecastRows = param.NewInteger(param.Spec{
	Name: "forecast", Label: "Forecast at", Group: input.TargetGroup, Min: 2, Max: 1e12, Slider: [2]float64{1000, 1e6}, Log: true, Auto: "none",
	Help: "A number of training rows, at which the error is forecast with a range.",
}).When(input.UsesRidge)

var retune = param.NewFlag(param.Spec{
	Name: "retune", Group: input.KernelGroup, Help: "The forecast tunes the ridge at each size, as whoever had more rows would.",
}).Automatic("true unless ridge is given").When(input.UsesRidge)

// tuneRidge resolves the ridge: the one with the least leave-one-out error on the first rows.
func tuneRidge(ctx context.Context, r *study.Run, d scaling.OnData) error {
	const mostRows = 600
	if input.Ridge.HasValue(r) || !input.UsesRidge.Holds(r) {
		return nil
	}
	rows := min(mostRows, list.Last(d.Sizes))
	pilot := model.Split{X: d.X.Head(rows), Y: linalg.FromRows(d.Y[:rows])}
	tuned, err := model.Problem{}.Tune(ctx, r.Pool, pilot, model.Settings{Kernel: d.Kernel}, model.Search{Ridge: true, Progress: r.Stage("Tuning")})
	if errors.Is(err, model.ErrOverflow) {
		return learners.Choice.Blame("%s", err)
	}
	input.Ridge.Resolve(r, min(max(tuned.Ridge, input.Ridge.Min), input.Ridge.Max))
	return err
}

// forecast returns nil if none is asked for, or if the data gives none.
func forecast(ctx context.Context, r *study.Run, d scaling.OnData) (*scaling.Forecast, error) {
	const usualPilot, largestPilot = 1000, 3000
	if !input.UsesRidge.Holds(r) || !goal.HasValue(r) && !ForecastRows.HasValue(r) {
		return nil, nil
	}
	rows := min(d.X.Rows, max(usualPilot, list.Last(d.Sizes)), largestPilot)
	if rows < scaling.LeastPilot {
		r.Caveat("A forecast takes at least %d rows, and there are %d.", scaling.LeastPilot, rows)
		return nil, nil
	}
	p := scaling.Pilot{Kernel: d.Kernel, Ridges: []float64{d.Ridge}, X: d.X.Head(rows), Y: d.Y[:rows], Noise: math.NaN(), Seed: d.Seed}
	if input.IsGenerated.Holds(r) {
		p.Noise = input.Noise.Of(r) * input.Noise.Of(r)
	}
	if retune.OrElse(r, !input.Ridge.Given(r)) {
		size := stat.Mean(kernel.Diagonal(d.Kernel, p.X), nil)
		p.Ridges = list.Map([]float64{1e-8, 1e-6, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 10}, func(share float64) float64 { return share * size })
	}
	f, err := p.Forecast(ctx, r.Pool, r.Stage("Forecasting"))
	if errors.Is(err, scaling.ErrNoForecast) {
		r.Caveat("There is no forecast: %s.", err)
		return nil, nil
	}
	return &f, err
}

var (
	forecastTerm = report.Term{Label: "Forecast error", Help: "The middle of the forecast, at the number of rows that was asked for."}
	floorTerm    = report.Term{Label: "Floor", Help: "The error that no number of rows gets below: the noise if that is known, and otherwise the middle of its forecast."}
)

func guess(value float64) report.Claim {
	return report.Extrapolated(linalg.Significant(value, 2), report.Plain)
}

// wordForecast lets the error at more rows be the answer, and draws it up to some number of them.
func wordForecast(r *report.Result, v param.Reader, f *scaling.Forecast, upTo float64) {
	const points = 24
	floor := f.Floor()
	r.Set("floor", floor.Middle)
	r.Summary.Extend(floorTerm.Claim(guess(floor.Middle)))
	r.Notef("The forecast fits a floor plus a power law to the leave-one-out errors of %s and of its halves, quarters and eighths. A range is meant to hold the truth nine times in ten.", report.Rows.Count(f.Pilot))
	if ForecastRows.HasValue(v) {
		rows := ForecastRows.Of(v)
		at := f.At(float64(rows))
		upTo = max(upTo, float64(rows))
		r.Set("forecast_error", at.Middle)
		r.Set("forecast_low", at.Low)
		r.Set("forecast_high", at.High)
		r.Summary.Extend(forecastTerm.Claim(guess(at.Middle)))
		r.Headlines = slices.Insert(r.Headlines, 0, report.Headline{Topic: "The error forecast for " + report.Rows.Count(rows), Claim: guess(at.Middle)})
		sentence := "With " + report.Rows.Count(rows) + " the mean squared error would be " + guess(at.Middle).String() + ": between " + guess(at.Low).Number() + " and " + guess(at.High).Number() + "."
		if goal.HasValue(v) {
			r.Add("%s", sentence)
		} else {
			r.Say("%s", sentence)
			r.Add("That is a forecast from %s, where it is %s.", report.Rows.Count(f.Pilot), report.Measured(f.Error, report.Plain))
		}
	}

	pilot := float64(f.Pilot)
	sizes := list.Map(list.Count(points+1), func(i int) float64 { return pilot * math.Pow(max(upTo/pilot, 2), float64(i)/points) })
	ranges := list.Map(sizes, f.At)
	part := func(of func(scaling.Range) float64) []float64 { return list.Map(ranges, of) }
	low, middle, high := part(func(r scaling.Range) float64 { return r.Low }), part(func(r scaling.Range) float64 { return r.Middle }), part(func(r scaling.Range) float64 { return r.High })
	r.Tables = append(r.Tables, report.NewTable("forecast", report.Numbers("samples", sizes), report.Numbers("error", middle), report.Numbers("low", low), report.Numbers("high", high)))
	figure := &r.Figures[0]
	figure.Add("", "forecast", 0, chart.Dotted, sizes, middle)
	figure.Add("", "its range", 0, chart.Area, sizes, high).Low = low
	floorKind := "floor, as forecast"
	if floor.Low == floor.High {
		floorKind = "floor of the noise"
	}
	if floor.Middle > 0 {
		figure.Add("", floorKind, 0, chart.Dashed, []float64{figure.Series[0].X[0], list.Last(sizes)}, []float64{floor.Middle, floor.Middle})
	}
}
