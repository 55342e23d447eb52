package solve

import (
	"context"
	"math"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// A Probe asks for u' F y at each time, where F = A^-1 (I - exp(-time A)) and y is the target of that index. F y is
// where the flow w' = y - A w has come from 0.
type Probe struct {
	Vector    []float64
	Target    int
	Tolerance float64 // absolute
}

const (
	mostFlowSteps = 1500
	// The tridiagonal matrix is diagonalised after this many steps, or this share of those so far.
	stepsPerCheck, checkShare = 4, 12
)

// A FlowAt gives the probes' values at any time, or nil if they cannot be certified there.
type FlowAt func(time float64) []float64

// Flow answers the probes at the ascending times, from one Lanczos run for each row of targets. It calls report
// whenever more of the times are certified, and fails with a Refusal if it cannot certify them all.
func (s *Solver) Flow(ctx context.Context, targets linalg.Matrix, probes []Probe, times []float64, report func(FlowAt)) error {
	// Up to a time, the flow is as well conditioned as a ridge of its inverse would make it. Every product must be exact.
	s.K.Prepare(ctx, s.floor+1/list.Last(times))
	s.K.Refine(ctx)
	_, kept := s.K.Kept()
	limit := min(targets.Cols, mostFlowSteps, max(SmallSize, (s.K.Budget()-kept)/(8*len(targets.Data))))
	runs := list.Map(list.Count(targets.Rows), func(i int) *lanczos { return newLanczos(targets.Row(i)) })
	certified := 0 // of the times
	for step, check := 1, stepsPerCheck; certified < len(times); step++ {
		growing := list.Filter(runs, func(l *lanczos) bool { return l.next != nil })
		if err := s.extend(ctx, growing); err != nil {
			return err
		}
		isLast := step >= limit || growing == nil
		if step < check && !isLast {
			continue
		}
		check = step + max(stepsPerCheck, step/checkShare)
		at, err := s.flowAt(runs, probes)
		if err != nil {
			return err
		}
		before := certified
		for certified < len(times) && at(times[certified]) != nil {
			certified++
		}
		if certified > before {
			report(at)
			s.progress(float64(certified) / float64(len(times)))
		}
		if isLast && certified < len(times) {
			return &Refusal{targets.Cols, Stalled}
		}
	}
	return nil
}

// A lanczos run builds an orthonormal Q with A Q = Q T + beta q e', where T is tridiagonal and Q starts along the target.
type lanczos struct {
	norm             float64 // of the target
	basis            [][]float64
	diagonal, beside []float64 // the last of beside is beta
	next             []float64 // q; nil once the space is exhausted
}

func newLanczos(target []float64) *lanczos {
	l := &lanczos{norm: linalg.Norm(target)}
	if l.norm > 0 {
		l.next = make([]float64, len(target))
		linalg.AddScaled(1/l.norm, target, l.next)
	}
	return l
}

// extend takes one step of each run, in one pass over K.
func (s *Solver) extend(ctx context.Context, runs []*lanczos) error {
	if runs == nil {
		return nil
	}
	products, err := s.multiply(ctx, list.Map(runs, func(l *lanczos) linalg.Vector { return l.next }), true)
	for i, product := range products {
		l := runs[i]
		l.basis, l.diagonal = append(l.basis, l.next), append(l.diagonal, linalg.Dot(l.next, product))
		for range 2 { // once leaves rounding that would bring the largest eigenvalues back again and again
			for _, earlier := range l.basis {
				linalg.AddScaled(-linalg.Dot(earlier, product), earlier, product)
			}
		}
		beta := linalg.Norm(product)
		l.beside, l.next = append(l.beside, beta), nil
		if beta > s.noise() && len(l.basis) < len(product) {
			linalg.Scale(1/beta, product)
			l.next = product
		}
	}
	return err
}

// flowAt returns the flow as the runs know it now.
func (s *Solver) flowAt(runs []*lanczos, probes []Probe) (_ FlowAt, err error) {
	estimates := make([]flowEstimate, len(probes))
	for i, p := range probes {
		if estimates[i], err = runs[p.Target].estimate(p.Vector); err != nil {
			return nil, err
		}
	}
	return func(time float64) []float64 {
		values := make([]float64, len(probes))
		for i, e := range estimates {
			var slack float64
			if values[i], slack = e.at(time, s.floor, s.noise()); !(slack <= probes[i].Tolerance) {
				return nil
			}
		}
		return values
	}, nil
}

// A flowEstimate holds, along each eigenvector of T, the target, the last vector of the basis and the probe.
type flowEstimate struct {
	eigenvalues     []float64
	along           linalg.Matrix
	beta, probeNorm float64
}

func (l *lanczos) estimate(probe []float64) (flowEstimate, error) {
	steps := len(l.basis)
	if steps == 0 {
		return flowEstimate{}, nil
	}
	e := flowEstimate{eigenvalues: append([]float64(nil), l.diagonal...), along: linalg.New(steps, 3), beta: list.Last(l.beside), probeNorm: linalg.Norm(probe)}
	e.along.Set(0, 0, l.norm)
	e.along.Set(steps-1, 1, 1)
	for i, vector := range l.basis {
		e.along.Set(i, 2, linalg.Dot(vector, probe))
	}
	return e, linalg.Diagonalise(e.eigenvalues, append([]float64(nil), l.beside...), e.along)
}

// at returns the probe's value, and how far that can be from the truth. The estimate follows the flow but for a force
// along q, which only grows with time, and for rounding. A is positive semidefinite, so neither is magnified.
func (e flowEstimate) at(time, floor, noise float64) (value, slack float64) {
	last, square := 0.0, 0.0
	for k, eigenvalue := range e.eigenvalues {
		weight := e.along.At(k, 0) * reached(time, max(eigenvalue, floor))
		value, last, square = value+weight*e.along.At(k, 2), last+weight*e.along.At(k, 1), square+weight*weight
	}
	force := e.beta*math.Abs(last) + noise*math.Sqrt(square)
	return value, e.probeNorm * force * reached(time, floor)
}

// reached returns (1 - exp(-time rate))/rate.
func reached(time, rate float64) float64 {
	if rate == 0 {
		return time
	}
	return -math.Expm1(-time*rate) / rate
}
