package network

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

// MaxDepth is the most hidden layers of a finite network.
const MaxDepth = 4

const (
	freshPoints, freshNumbers = 8192, 1 << 21 // on which learnability is estimated, and the most numbers in them
	jobFlops                  = 2e9           // after which a worker reports
)

// A Network is one finite network, trained on one target.
type Network struct {
	Width int
	Stage // the latest, of which the measurements are in the fields below
	// By feature and time. NaN is not measured yet, or a feature of another target.
	Values, Errors [][]float64
	Movements      []float64 // by time

	features []int
	scale    float64 // of its target
	descent  *Descent
	reached  int // of the times
}

func (e Experiment) architecture() kernel.Network {
	k, _ := e.Kernel.(kernel.Network) // only that has widths
	return k
}

// LongestStep returns that of a descent: half the longest that the infinite network's descent would bear.
func (e Experiment) LongestStep() float64 {
	const rows, rounds = 200, 20
	head := e.Train.X.RowRange(0, min(rows, e.Train.X.Rows))
	k, v, top := kernel.Matrix(e.Kernel, head, head), linalg.FromRows(kernel.Diagonal(e.Kernel, head)), 0.0
	for range rounds {
		linalg.Scale(1/(linalg.Norm(v.Data)+math.SmallestNonzeroFloat64), v.Data)
		v = linalg.Product(v.N(), k.N())
		top = linalg.Norm(v.Data)
	}
	return linalg.Significant(1/(top/float64(head.Rows)+e.Ridge/float64(e.Train.X.Rows)), 2) // so that every host takes the same
}

func (e Experiment) parameters(width int) float64 {
	return float64(width) * float64(e.Train.X.Cols+2+(e.architecture().Depth-1)*(width+1))
}

// stepFlops is the work of one step: a product forward and two back, and a few maps.
func (e Experiment) stepFlops(width int) float64 {
	const perUnit, perPoint = 16, 1000
	return float64(e.Train.X.Rows) * (6*e.parameters(width) + float64(perUnit*width*e.architecture().Depth) + perPoint)
}

// Steps estimates how many each network takes, if none has to be shortened.
func (e Experiment) Steps() float64 {
	return list.Last(e.Times)/e.LongestStep() + float64(len(e.Times))/earlyShare
}

// TrainingFlops estimates the work of all networks, in float64 operations of the same time.
func (e Experiment) TrainingFlops() float64 {
	return e.Steps() * float64(e.targetCount()) * floats.Sum(list.Map(e.Widths, e.stepFlops)) / 2
}

// TrainingBytes returns the memory that all networks take together.
func (e Experiment) TrainingBytes() float64 {
	const copies = 7 // at the start, moved, scaled, transposed, the gradient, and a checkpoint with the one before it
	points := float64(len(e.Train.X.Data) + freshNumbers)
	return 4 * float64(e.targetCount()) * floats.Sum(list.Map(e.Widths, func(width int) float64 { return copies*e.parameters(width) + points }))
}

// networks sets them up, with nothing trained yet.
func (e Experiment) networks(o *Outcome, targets linalg.Matrix) (all []*Network) {
	fresh := e.Space.Sample(e.Seed.Stream("fresh", 0), min(freshPoints, freshNumbers/e.Train.X.Cols))
	shapes := linalg.FromRows(list.Map(o.Features, func(f *Feature) []float64 { return f.At(fresh) })...)
	unmeasured := func(*Feature) []float64 { return list.NaNs(len(e.Times)) }
	for _, width := range e.Widths {
		for target := range targets.Rows {
			y := slices.Clone(targets.Row(target))
			n := &Network{Width: width, Values: list.Map(o.Features, unmeasured), Errors: list.Map(o.Features, unmeasured), Movements: unmeasured(nil), features: o.featuresOf(target)}
			n.scale = cmp.Or(linalg.Norm(y)/math.Sqrt(float64(len(y))), 1)
			linalg.Scale(1/n.scale, y)
			n.descent = &Descent{
				Kernel: e.architecture(), Width: width, Laziness: e.Laziness, Ridge: e.Ridge, Step: o.Step, Seed: e.Seed,
				X: e.Train.X, Y: y, Fresh: fresh, Shapes: shapes.Pick(n.features),
			}
			all = append(all, n)
		}
	}
	return all
}

// deal gives each network to the worker that has least so far, the widest first. A network stays on its worker, so
// their number changes no result.
func (e Experiment) deal(networks []*Network, workers int) [][]int {
	hands, loads := make([][]int, workers), make([]float64, workers)
	for i, n := range slices.Backward(networks) {
		least := floats.MinIdx(loads)
		hands[least], loads[least] = append(hands[least], i), loads[least]+e.stepFlops(n.Width)
	}
	return hands
}

// train lets each worker take its networks to one time after the other, so that all curves grow together.
func (e Experiment) train(ctx context.Context, pool work.Pool, o *Outcome, targets linalg.Matrix, watch Watcher) error {
	o.Step = e.LongestStep()
	o.Networks = e.networks(o, targets)
	hands := e.deal(o.Networks, pool.Workers())
	var lock sync.Mutex
	record := func(n *Network, s Stage) {
		lock.Lock()
		defer lock.Unlock()
		n.record(s, o.Features)
		watch.Training(e.trained(o.Networks))
		if s.Amounts != nil {
			watch.Partial(o)
		}
	}
	return work.Together(ctx, len(hands), func(ctx context.Context, worker int) error {
		isFirst := true
		for at, time := range e.Times {
			for _, i := range hands[worker] {
				for n := o.Networks[i]; n.reached == at && !n.Diverged; isFirst = false {
					job := trainJob{Index: i, Descent: n.descent, IsFirst: isFirst, Until: time, Steps: 2 + int(jobFlops/e.stepFlops(n.Width))}
					stage, err := trainTask.On(ctx, pool, worker, job)
					if err != nil {
						return err
					}
					record(n, stage)
				}
			}
		}
		_, err := forgetTask.On(ctx, pool, worker, true)
		return err
	})
}

func (n *Network) record(s Stage, features []*Feature) {
	n.Stage, n.descent = s, nil
	if s.Amounts == nil {
		return
	}
	for row, i := range n.features {
		n.Values[i][n.reached] = n.scale * s.Amounts[row] / features[i].Divisor
		n.Errors[i][n.reached] = n.scale * s.Errors[row] / math.Abs(features[i].Divisor)
	}
	n.Movements[n.reached] = s.Movement
	n.reached++
}

// trained returns the share of the work that is done.
func (e Experiment) trained(networks []*Network) float64 {
	done, all := 0.0, 0.0
	for _, n := range networks {
		done, all = done+n.Time*e.stepFlops(n.Width), all+list.Last(e.Times)*e.stepFlops(n.Width)
	}
	return done / all
}

// A Summary is what the networks of one width have done, for each feature and time.
type Summary struct {
	Width          int
	Values, Errors [][]float64
	Gap, GapError  float64 // the largest distance from the flow, and the standard error there; NaN unless all times are done
	Movement       float64 // by the last time
	Halvings       int
	DivergedAfter  float64 // NaN if none did
}

// ByWidth summarises the networks.
func (o *Outcome) ByWidth() (summaries []Summary) {
	for _, n := range o.Networks {
		if len(summaries) == 0 || list.Last(summaries).Width != n.Width {
			summaries = append(summaries, Summary{Width: n.Width, Values: slices.Clone(n.Values), Errors: slices.Clone(n.Errors), DivergedAfter: math.NaN()})
		}
		s := &summaries[len(summaries)-1]
		s.Movement, s.Halvings = max(s.Movement, list.Last(n.Movements)), max(s.Halvings, n.Halvings)
		if n.Diverged {
			s.DivergedAfter = n.Time
		}
		for _, i := range n.features {
			s.Values[i], s.Errors[i] = slices.Clone(n.Values[i]), slices.Clone(n.Errors[i])
			for at, flow := range o.Features[i].Flow {
				if gap := math.Abs(n.Values[i][at] - flow); !(gap <= s.Gap) && !math.IsNaN(s.Gap) {
					s.Gap, s.GapError = gap, n.Errors[i][at]
				}
			}
		}
	}
	return summaries
}
