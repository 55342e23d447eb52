package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// Odds turn a model's scores into probabilities. A class's logit is Sharpness times its score, plus LogWeight times the
// logarithm of the share that the score estimates, plus its offset.
type Odds struct {
	Sharpness, LogWeight float64
	Offsets              linalg.Vector // may be nil
}

// logShares returns, for each class, the logarithm of (1 + score)/2, kept a little above 0.
func (c Classes) logShares(outputs linalg.Matrix, column int) []float64 {
	const least = 0.02
	scores := outputs.Column(column)
	if len(c) == 2 {
		scores = []float64{-scores[0], scores[0]}
	}
	return list.Map(scores, func(score float64) float64 { return math.Log(max(0, (1+score)/2) + least) })
}

// logChances returns the logarithm of the softmax of the logits.
func (o Odds) logChances(scores, logShares []float64) []float64 {
	logits := make([]float64, len(scores))
	copy(logits, o.Offsets)
	floats.AddScaled(logits, o.Sharpness, scores)
	floats.AddScaled(logits, o.LogWeight, logShares)
	floats.AddConst(-floats.LogSumExp(logits), logits)
	return logits
}

// chances has a row for each class and a column for each of the outputs', or is empty if the odds are not known.
func (o Odds) chances(c Classes, outputs linalg.Matrix) linalg.Matrix {
	if math.IsNaN(o.Sharpness) {
		return linalg.Matrix{}
	}
	chances := linalg.New(len(c), outputs.Cols)
	for i := range outputs.Cols {
		for class, log := range o.logChances(c.scores(outputs, i), c.logShares(outputs, i)) {
			chances.Set(class, i, math.Exp(log))
		}
	}
	return chances
}

// An oddsFit is the logistic regression of the true classes of unseen rows on their scores. Its unknowns are the
// sharpness, the weight of the logarithm, and the offsets. Normal priors keep a few right rows from giving certainty.
type oddsFit struct {
	scores, logShares   [][]float64
	truth               []int
	centres, precisions []float64 // of the priors
}

// fitOdds keeps to a sharpness alone if plain is set, so that the best score is the likeliest class.
func fitOdds(c Classes, outputs linalg.Matrix, truth []float64, plain bool) Odds {
	const mostSteps, settled, pinned = 40, 1e-12, 1e30
	if len(truth) == 0 {
		return Odds{Sharpness: math.NaN()}
	}
	f := oddsFit{
		centres:    append([]float64{0.5, 0.5}, make([]float64, len(c))...),
		precisions: append([]float64{0.1, 1}, slices.Repeat([]float64{0.5}, len(c))...),
	}
	if plain {
		f.centres[1], f.precisions = 0, append(f.precisions[:1], slices.Repeat([]float64{pinned}, len(c)+1)...)
	}
	for i, class := range truth {
		f.scores, f.logShares = append(f.scores, c.scores(outputs, i)), append(f.logShares, c.logShares(outputs, i))
		f.truth = append(f.truth, slices.Index(c, class))
	}
	at := slices.Clone(f.centres)
	loss, step := f.newton(at)
	for range mostSteps {
		next := floats.SubTo(make([]float64, len(at)), at, step)
		nextLoss, nextStep := f.newton(next)
		if math.Abs(nextLoss-loss) <= settled*loss {
			return oddsOf(next)
		}
		if nextLoss < loss {
			at, loss, step = next, nextLoss, nextStep
		} else {
			linalg.Scale(0.5, step)
		}
	}
	return oddsOf(at)
}

func oddsOf(unknowns []float64) Odds { return Odds{unknowns[0], unknowns[1], unknowns[2:]} }

// newton returns minus the log posterior, which is convex, and the step to subtract.
func (f oddsFit) newton(at []float64) (loss float64, step []float64) {
	gradient, hessian := make([]float64, len(at)), linalg.New(len(at), len(at))
	means := linalg.New(len(f.truth), len(at)) // of each unknown's factor in the logit, under a row's chances
	for i, class := range f.truth {
		logs, scores, shares, mean := oddsOf(at).logChances(f.scores[i], f.logShares[i]), f.scores[i], f.logShares[i], means.Row(i)
		loss -= logs[class]
		for k, log := range logs {
			chance := math.Exp(log)
			mean[0], mean[1], mean[2+k] = mean[0]+chance*scores[k], mean[1]+chance*shares[k], chance
			hessian.Row(0)[0] += chance * scores[k] * scores[k]
			hessian.Row(1)[0] += chance * scores[k] * shares[k]
			hessian.Row(1)[1] += chance * shares[k] * shares[k]
			row := hessian.Row(2 + k)
			row[0], row[1], row[2+k] = row[0]+chance*scores[k], row[1]+chance*shares[k], row[2+k]+chance
		}
		floats.Add(gradient, mean)
		gradient[0], gradient[1], gradient[2+class] = gradient[0]-scores[class], gradient[1]-shares[class], gradient[2+class]-1
	}
	linalg.MulAddLower(hessian, -1, means.T(), means.N())
	for j, precision := range f.precisions {
		distance := at[j] - f.centres[j]
		loss += precision * distance * distance / 2
		gradient[j] += precision * distance
		hessian.Row(j)[j] += precision
	}
	return loss, linalg.LeastSquares(hessian, linalg.FromRows(gradient)).Data
}
