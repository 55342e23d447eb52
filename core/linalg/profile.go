package linalg

import "math"

// A Profile evaluates a function of the cosine t between two unit vectors as one polynomial. The variable is built
// from sqrt(1 - t), and if need be sqrt(1 + t), in which a network's kernel of any depth has no cusp.
type Profile[T Real] struct {
	table         []T
	pairs, hasFar int
	pieces        *pieces // the same function, where that is quicker
}

const (
	profileNodes    = 64
	profileMaxTerms = 48
)

// FitProfile approximates f on [-1, 1] within tolerance, or returns nil if no short polynomial does. A cosine
// within snap of 1 counts as 1, so that a rounded dot product does not climb the cusp.
func FitProfile[T Real](f func(t float64) float64, tolerance, snap float64) *Profile[T] {
	if p := fitProfile[T](f, tolerance, snap, false); p != nil {
		return p
	}
	return fitProfile[T](f, tolerance, snap, true)
}

func fitProfile[T Real](f func(t float64) float64, tolerance, snap float64, twoRoots bool) *Profile[T] {
	near, far, offset, hasFar := math.Sqrt2, 0.0, -1.0, 0
	cosine := func(z float64) float64 { return 1 - (z+1)*(z+1)/2 }
	if twoRoots {
		near, far, offset, hasFar = math.Sqrt2/2, -math.Sqrt2/2, 0, 1
		cosine = func(z float64) float64 { return -z * math.Sqrt(2-z*z) }
	}
	// Next to a cusp, rounding t moves f by more than the tolerance, so each sample is slid back to its node.
	variable := func(t float64) float64 { return near*math.Sqrt(1-t) + far*math.Sqrt(1+t) + offset }
	series := Interpolate(func(z float64) float64 {
		t, inner := cosine(z), cosine(z*(1-1e-5)-1e-7)
		return f(t) + (f(inner)-f(t))*(z-variable(t))/(variable(inner)-variable(t))
	}, profileNodes)

	terms := profileNodes
	for terms > 4 && math.Abs(series[terms-1])+math.Abs(series[terms-2]) < tolerance/2 {
		terms -= 2
	}
	if terms > profileMaxTerms {
		return nil
	}
	powers := series[:terms].Powers()
	p := &Profile[T]{pairs: terms / 2, hasFar: hasFar}
	entries := []float64{1 - snap, near, far, offset}
	for j := terms - 1; j >= 0; j-- {
		entries = append(entries, powers[j])
	}
	for _, entry := range entries {
		for range Lanes[T]() {
			p.table = append(p.table, T(entry))
		}
	}

	// The check runs through the same arithmetic as the work, and so sees cancellation among the powers.
	probes := make([]T, 3*profileNodes)
	for i := range probes {
		probes[i] = T(math.Cos(math.Pi * (float64(i) + 4) / float64(len(probes)+7)))
	}
	got := append([]T(nil), probes...)
	p.Apply(got)
	for i, t := range probes {
		moved := math.Abs(f(float64(t)+2*snap) - f(float64(t)))
		if !(math.Abs(float64(got[i])-f(float64(t))) <= 2*tolerance+moved) {
			return nil
		}
	}
	if double, is := any(p).(*Profile[float64]); is && Lanes[T]() == 2 {
		p.pieces = fitPieces(1-snap, double.Apply, tolerance/2)
	}
	return p
}

// Apply replaces each cosine with the function's value.
func (p *Profile[T]) Apply(cosines []T) {
	if p.pieces == nil {
		p.evaluate(cosines)
		return
	}
	for done := 0; done < len(cosines); done++ {
		if done += lookUp(p.pieces, at[float64](first(cosines[done:]), 0), len(cosines)-done); done < len(cosines) {
			p.evaluate(cosines[done : done+1])
		}
	}
}

func (p *Profile[T]) evaluate(cosines []T) {
	block := 4 * Lanes[T]()
	whole := len(cosines) / block * block
	if whole > 0 {
		p.applyBlocks(cosines[:whole])
	}
	if rest := cosines[whole:]; len(rest) > 0 {
		var padded [64]T
		copy(padded[:], rest)
		p.applyBlocks(padded[:block])
		copy(rest, padded[:])
	}
}

func (p *Profile[T]) applyBlocks(values []T) {
	args := profileArgs{
		values: first(values), table: first(p.table),
		blocks: len(values) / (4 * Lanes[T]()), pairs: p.pairs, hasFar: p.hasFar,
	}
	if SizeOf[T]() == 4 {
		profile32(&args)
	} else {
		profile64(&args)
	}
}
