package linalg

import (
	"math"
	"unsafe"
)

// With only two lanes, looking a float64 up is quicker than a Profile's long polynomial.
// The pieces divide each octave of s = edge - t evenly, and so crowd towards the cusp as the function's bends do.
const (
	octaveBits, pieceCount = 8, 16 << octaveBits
	pieceShift             = 52 - octaveBits           // leaves a float's exponent and leading bits
	firstPiece             = (1023 - 14) << octaveBits // that of s = 2^-14
)

// A cubic has its coefficients from the lowest power up.
type cubic [4]float64

func (c *cubic) at(s float64) float64 { return ((c[3]*s+c[2])*s+c[1])*s + c[0] }

// pieces hold a function of t as a cubic in s on each piece.
type pieces struct {
	edge   float64
	cubics [pieceCount]cubic
}

// fitPieces follows a function, which it applies to many t in place, within a tolerance, or else returns nil.
func fitPieces(edge float64, apply func([]float64), tolerance float64) *pieces {
	const used = pieceCount - 1<<octaveBits + 1 // up to s = 2
	places := [...]uint64{1, 10, 22, 31, 16}    // in 32nds of a piece: Chebyshev's nodes, and one for a check
	node := func(i int) float64 {
		return math.Float64frombits((uint64(firstPiece+i/len(places))<<5 + places[i%len(places)]) << (pieceShift - 5))
	}
	values := make([]float64, used*len(places))
	for i := range values {
		values[i] = edge - node(i)
	}
	apply(values)
	p := &pieces{edge: edge}
	for i := range used {
		at := i * len(places)
		p.cubics[i] = through([4]float64{node(at), node(at + 1), node(at + 2), node(at + 3)}, [4]float64(values[at:]))
		if !(math.Abs(p.cubics[i].at(node(at+4))-values[at+4]) <= tolerance) {
			return nil
		}
	}
	return p
}

// through interpolates by divided differences, and multiplies Newton's form out.
func through(x, y [4]float64) cubic {
	for order := 1; order < 4; order++ {
		for i := 3; i >= order; i-- {
			y[i] = (y[i] - y[i-1]) / (x[i] - x[i-order])
		}
	}
	for i := 2; i >= 0; i-- {
		for power := i; power < 3; power++ {
			y[power] -= x[i] * y[power+1]
		}
	}
	return y
}

// lookUpScalar replaces each t, up to the first that is too near the cusp, and returns how many it has.
func lookUpScalar(p *pieces, values *float64, count int) (done int) {
	for ; done < count; done++ {
		t := at[float64](unsafe.Pointer(values), 8*done)
		s := p.edge - *t
		piece := math.Float64bits(s)>>pieceShift - firstPiece
		if piece >= pieceCount {
			break
		}
		*t = p.cubics[piece].at(s)
	}
	return done
}
