package model

import (
	"context"

	"kernelscope/core/linalg"
)

// leftOut is how a process does at each of its points without that point.
type leftOut struct {
	Residuals linalg.Matrix // the point's target less its prediction, for each output
	Variances linalg.Vector // of the function there, in units of the amplitude
}

func (m *Model) leaveOut(ctx context.Context) (l leftOut, err error) {
	process, err := m.asProcess(ctx)
	if err != nil {
		return l, err
	}
	l.Residuals, l.Variances, err = process.LeaveOneOut(ctx)
	for i := range l.Variances {
		l.Variances[i] = max(0, l.Variances[i]-m.Ridge/m.Counts[i])
	}
	return l, err
}

// pull returns how far a row's replicates draw its prediction from that of the other points to their own mean. Copies
// are left out with it, and so have none.
func (m *Model) pull(l leftOut, point int) float64 {
	switch {
	case !m.isReplicated(point):
		return 0
	case m.Ridge == 0:
		return 1
	}
	return l.Variances[point] / (l.Variances[point] + m.Ridge/(m.Counts[point]-1))
}

// leftOutLoss sums, over the rows of the first points, the squared error of predicting each from all other rows.
func (m *Model) leftOutLoss(l leftOut, points int) (sum float64) {
	for i, count := range m.Counts[:points] {
		pull := m.pull(l, i)
		ofScatter := 1 + pull/max(1, count-1)
		for output := range m.Y.Rows {
			miss := (1 - pull) * l.Residuals.At(output, i)
			sum += count*miss*miss + ofScatter*ofScatter*m.Scatter.At(output, i)
		}
	}
	return sum
}

// leftOutRows predicts some rows, each from all other rows. They have the targets y, and lie at some of the points.
func (m *Model) leftOutRows(l leftOut, y linalg.Matrix, points []int) Prediction {
	p := Prediction{Means: linalg.New(y.Rows, len(points))}
	for row, i := range points {
		pull, count := m.pull(l, i), m.Counts[i]
		for output := range y.Rows {
			mean := m.Y.At(output, i)
			ofOthers, ofReplicates := mean-l.Residuals.At(output, i), mean-(y.At(output, row)-mean)/max(1, count-1)
			p.Means.Set(output, row, ofOthers+pull*(ofReplicates-ofOthers))
		}
		p.Variances, p.Noises = append(p.Variances, m.Amplitude*(1-pull)*l.Variances[i]), append(p.Noises, m.Noise())
	}
	return p
}
