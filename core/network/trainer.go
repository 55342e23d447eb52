package network

import (
	"context"
	"math"
	"slices"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/random"
	"kernelscope/core/work"
)

// A Descent is gradient descent of one finite network. With laziness a, it predicts f = a (net - net at time 0), and
// minimises (sum (f - y)^2 + ridge a^2 |parameters moved|^2)/(2P) with steps of Step/a^2, each of which takes Step of time.
type Descent struct {
	Kernel                kernel.Network
	Width                 int
	Laziness, Ridge, Step float64
	Seed                  random.Seed

	X      linalg.Matrix
	Y      linalg.Vector // with a root mean square of 1, or the laziness would depend on its units
	Fresh  linalg.Matrix // points from the measure
	Shapes linalg.Matrix // the features that are followed, at those: one to a row
}

const (
	// Early steps take at most this share of the time that is aimed for, so that they follow the flow.
	earlyShare = 1. / 16
	// A step that is too long makes the loss grow. Kinks and rounding may raise it by this factor, and by this much.
	toleratedRise, toleratedLoss = 1.02, 1e-5
	// MostHalvings is how often the step is halved before training is given up.
	MostHalvings = 8
)

// A trainer is a Descent under way.
type trainer struct {
	Descent
	net                  *net
	points, fresh        matrix
	initial, freshAtZero []float32

	time, leastLoss float64
	halvings        int
	saved           checkpoint
}

// A checkpoint is the last state that was reported, from which training starts again with a shorter step.
type checkpoint struct {
	time, leastLoss float64
	moved           [][]float32
}

func newTrainer(d Descent) *trainer {
	t := &trainer{Descent: d, net: newNet(d.Kernel, d.X.Cols, d.Width, d.Seed.Stream("weights", d.Width)), points: withOnes(d.X), fresh: withOnes(d.Fresh), leastLoss: math.Inf(1)}
	t.X, t.Fresh = linalg.Matrix{}, linalg.Matrix{}
	t.initial, t.freshAtZero = t.net.at(t.points), t.net.at(t.fresh)
	t.save()
	return t
}

func (t *trainer) save() {
	t.saved = checkpoint{t.time, t.leastLoss, list.Map(t.net.layers, func(l *layer) []float32 { return slices.Clone(l.moved.Data) })}
}

func (t *trainer) restore() {
	t.time, t.leastLoss = t.saved.time, t.saved.leastLoss
	for i, l := range t.net.layers {
		copy(l.moved.Data, t.saved.moved[i])
	}
	t.net.rescale()
}

// differentiate returns the loss, and leaves in the net the gradient of the residuals' part, times P/a.
func (t *trainer) differentiate() (loss float64) {
	laziness := float32(t.Laziness)
	t.net.differentiate(t.points, func(first int, outputs []float32) {
		for i := range outputs {
			outputs[i] = laziness*(outputs[i]-t.initial[first+i]) - float32(t.Y[first+i])
			loss += float64(outputs[i]) * float64(outputs[i])
		}
	})
	if t.Ridge > 0 {
		loss += t.Ridge * t.Laziness * t.Laziness * t.net.squares(movedOf)
	}
	return loss / float64(2*t.points.Rows)
}

// A Stage is how far a network has come.
type Stage struct {
	Time     float64
	Halvings int
	Diverged bool

	// Once it has reached the time that was asked for:
	Amounts, Errors linalg.Vector // the mean of each feature times f under the measure, and its standard error
	Movement        float64       // of the parameters, as a share of their length
}

// advance trains towards a time, for at most some steps. Every state that it reports has had its loss checked.
func (t *trainer) advance(ctx context.Context, until float64, steps int) (Stage, error) {
	samples := float64(t.points.Rows)
	for range steps {
		if err := ctx.Err(); err != nil {
			return Stage{}, err
		}
		loss := t.differentiate()
		if !(loss <= toleratedRise*t.leastLoss+toleratedLoss) {
			if t.halvings == MostHalvings {
				return Stage{Time: t.saved.time, Halvings: t.halvings, Diverged: true}, nil
			}
			t.halvings++
			t.restore()
			continue
		}
		t.leastLoss = min(t.leastLoss, loss)
		if t.time == until {
			t.save()
			return t.measure(), nil
		}
		step := math.Ldexp(min(t.Step, earlyShare*until), -t.halvings)
		if left := until - t.time; left <= step*(1+1e-9) {
			step, t.time = left, until
		} else {
			t.time += step
		}
		t.net.descend(float32(1-step*t.Ridge/samples), float32(step/(t.Laziness*samples)))
	}
	return Stage{Time: t.time, Halvings: t.halvings}, nil
}

// measure regresses f on each feature, whose mean square is known to be 1. That leaves only the noise of what else f holds.
func (t *trainer) measure() Stage {
	s := Stage{Time: t.time, Halvings: t.halvings, Movement: math.Sqrt(t.net.squares(movedOf) / t.net.squares(startOf))}
	f := make([]float64, t.fresh.Rows)
	for i, output := range t.net.at(t.fresh) {
		f[i] = t.Laziness * float64(output-t.freshAtZero[i])
	}
	for row := range t.Shapes.Rows {
		phi, squares := t.Shapes.Row(row), 0.0
		amount := linalg.Dot(phi, f) / linalg.Dot(phi, phi)
		for i, value := range phi {
			rest := value * (f[i] - amount*value)
			squares += rest * rest
		}
		s.Amounts, s.Errors = append(s.Amounts, amount), append(s.Errors, math.Sqrt(squares)/linalg.Dot(phi, phi))
	}
	return s
}

// A trainJob takes one of a worker's networks further.
type trainJob struct {
	Index   int
	Descent *Descent // with the network's first job
	IsFirst bool     // of the worker's jobs
	Until   float64
	Steps   int
}

var trainTask = work.Define("train", func(ctx context.Context, memory *work.Memory, j trainJob) (Stage, error) {
	if j.IsFirst {
		memory.Release()
		*work.Keep[map[int]*trainer](memory) = map[int]*trainer{}
	}
	trainers := *work.Keep[map[int]*trainer](memory)
	if j.Descent != nil {
		trainers[j.Index] = newTrainer(*j.Descent)
	}
	return trainers[j.Index].advance(ctx, j.Until, j.Steps)
})

var forgetTask = work.Define("forget", func(_ context.Context, memory *work.Memory, _ bool) (bool, error) {
	memory.Release()
	return true, nil
})
