//go:build goexperiment.simd

package linalg

import (
	"math"
	"simd"
	"sync"
	"unsafe"
)

// The vector forms of maps.go. Each returns how many leading entries it handled.

func dotVectors(x, y []float64) (sum float64, done int) {
	var s0, s1 simd.Float64s
	n := s0.Len()
	if len(x) < 2*n {
		leaveVectors()
		return 0, 0
	}
	for ; done+2*n <= len(x); done += 2 * n {
		s0 = simd.LoadFloat64s(x[done:]).MulAdd(simd.LoadFloat64s(y[done:]), s0)
		s1 = simd.LoadFloat64s(x[done+n:]).MulAdd(simd.LoadFloat64s(y[done+n:]), s1)
	}
	var lanes [8]float64
	s0.Add(s1).Store(lanes[:])
	leaveVectors()
	for _, v := range lanes[:n] {
		sum += v
	}
	return sum, done
}

func squaredDistanceVectors(x, y []float64) (sum float64, done int) {
	var squares simd.Float64s
	n := squares.Len()
	for ; done+n <= len(x); done += n {
		gap := simd.LoadFloat64s(x[done:]).Sub(simd.LoadFloat64s(y[done:]))
		squares = gap.MulAdd(gap, squares)
	}
	var lanes [8]float64
	squares.Store(lanes[:])
	leaveVectors()
	for _, v := range lanes[:n] {
		sum += v
	}
	return sum, done
}

func axpyVectors(a, b float64, x, y []float64) (done int) {
	va, vb := simd.BroadcastFloat64s(a), simd.BroadcastFloat64s(b)
	for n := va.Len(); done+2*n <= len(x); done += 2 * n {
		simd.LoadFloat64s(x[done:]).MulAdd(va, simd.LoadFloat64s(y[done:]).Mul(vb)).Store(y[done:])
		simd.LoadFloat64s(x[done+n:]).MulAdd(va, simd.LoadFloat64s(y[done+n:]).Mul(vb)).Store(y[done+n:])
	}
	leaveVectors()
	return done
}

func recurVectors(a, b float64, t, x, y []float64) (done int) {
	va, vb := simd.BroadcastFloat64s(a), simd.BroadcastFloat64s(b)
	for n := va.Len(); done+n <= len(t); done += n {
		simd.LoadFloat64s(t[done:]).Mul(va).MulAdd(simd.LoadFloat64s(x[done:]), simd.LoadFloat64s(y[done:]).Mul(vb)).Store(y[done:])
	}
	leaveVectors()
	return done
}

func addToRowsVectors(m Matrix, rows []int, x []float64) (done int) {
	n := simd.Float64s{}.Len()
	for ; done+4*n <= len(x); done += 4 * n {
		x0, x1, x2, x3 := simd.LoadFloat64s(x[done:]), simd.LoadFloat64s(x[done+n:]), simd.LoadFloat64s(x[done+2*n:]), simd.LoadFloat64s(x[done+3*n:])
		for _, row := range rows {
			y := m.Data[row*m.Stride+done:]
			simd.LoadFloat64s(y).Add(x0).Store(y)
			simd.LoadFloat64s(y[n:]).Add(x1).Store(y[n:])
			simd.LoadFloat64s(y[2*n:]).Add(x2).Store(y[2*n:])
			simd.LoadFloat64s(y[3*n:]).Add(x3).Store(y[3*n:])
		}
	}
	for ; done+n <= len(x); done += n {
		x0 := simd.LoadFloat64s(x[done:])
		for _, row := range rows {
			y := m.Data[row*m.Stride+done:]
			simd.LoadFloat64s(y).Add(x0).Store(y)
		}
	}
	leaveVectors()
	return done
}

func sumOfRowsVectors(sum []float64, m Matrix, rows []int) (done int) {
	n := simd.Float64s{}.Len()
	for ; done+4*n <= len(sum); done += 4 * n {
		var s0, s1, s2, s3 simd.Float64s
		for _, row := range rows {
			y := m.Data[row*m.Stride+done:]
			s0, s1, s2, s3 = s0.Add(simd.LoadFloat64s(y)), s1.Add(simd.LoadFloat64s(y[n:])), s2.Add(simd.LoadFloat64s(y[2*n:])), s3.Add(simd.LoadFloat64s(y[3*n:]))
		}
		s0.Store(sum[done:])
		s1.Store(sum[done+n:])
		s2.Store(sum[done+2*n:])
		s3.Store(sum[done+3*n:])
	}
	for ; done+n <= len(sum); done += n {
		var s0 simd.Float64s
		for _, row := range rows {
			s0 = s0.Add(simd.LoadFloat64s(m.Data[row*m.Stride+done:]))
		}
		s0.Store(sum[done:])
	}
	leaveVectors()
	return done
}

func sqrtVectors(x []float64) (done int) {
	for n := vectorBytes / 8; done+n <= len(x); done += n {
		simd.LoadFloat64s(x[done:]).Sqrt().Store(x[done:])
	}
	leaveVectors()
	return done
}

func anyBelowVectors(x []float64, limit float64) (found bool, done int) {
	bound := simd.BroadcastFloat64s(limit)
	var signs simd.Uint64s
	for n := bound.Len(); done+2*n <= len(x); done += 2 * n {
		below := simd.LoadFloat64s(x[done:]).Sub(bound).ToBits()
		signs = signs.Or(below).Or(simd.LoadFloat64s(x[done+n:]).Sub(bound).ToBits())
	}
	var lanes [8]uint64
	signs.Store(lanes[:])
	leaveVectors()
	for _, bits := range lanes {
		found = found || bits>>63 == 1
	}
	return found, done
}

// decayVectors sets x = gain exp(-rate x) + offset. With -rate x = k ln 2 + r this is
// gain 2^k expm1(r) + (gain 2^k + offset), which does not cancel at k = 0.
func decayVectors(x []float64, rate, gain, offset float64) (done int) {
	const (
		round  = 3<<51 + 1023 // adding it leaves the biased exponent of 2^k in the low bits
		ln2Hi  = 6.93147180369123816490e-01
		ln2Low = 1.90821492927058770002e-10
	)
	c := simd.BroadcastFloat64s
	minusRate, floor, rounder, vGain, vOffset := c(-rate), c(decayFloor), c(round), c(gain), c(offset)
	log2e, minusHi, minusLow := c(math.Log2E), c(-ln2Hi), c(-ln2Low)
	c2, c3, c4, c5, c6, c7 := c(1./2), c(1./6), c(1./24), c(1./120), c(1./720), c(1./5040)
	c8, c9, c10, c11, c12, c13 := c(1./40320), c(1./362880), c(1./3628800), c(1./39916800), c(1./479001600), c(1./6227020800)
	for n := floor.Len(); done+n <= len(x); done += n {
		exponent := simd.LoadFloat64s(x[done:]).Mul(minusRate)
		inRange := exponent.GreaterEqual(floor)
		exponent = exponent.Masked(inRange)
		rounded := exponent.MulAdd(log2e, rounder)
		k := rounded.Sub(rounder)
		r := k.MulAdd(minusLow, k.MulAdd(minusHi, exponent))
		r2 := r.Mul(r)
		r4 := r2.Mul(r2)
		low := r.MulAdd(c5, c4).MulAdd(r2, r.MulAdd(c3, c2)) // Estrin's scheme keeps the chain short
		middle := r.MulAdd(c9, c8).MulAdd(r2, r.MulAdd(c7, c6))
		high := r.MulAdd(c13, c12).MulAdd(r2, r.MulAdd(c11, c10))
		expm1 := high.MulAdd(r4, middle).MulAdd(r4, low).MulAdd(r2, r)
		scale := rounded.ToBits().ShiftAllLeft(52).BitsToFloat64().Masked(inRange).Mul(vGain)
		scale.MulAdd(expm1, scale.Add(vOffset)).Store(x[done:])
	}
	leaveVectors()
	return done
}

// acosSeries is acos(c)/sqrt(1 - c) for c in [0, 1], as a polynomial in 2c - 1.
var acosSeries = sync.OnceValue(func() []float64 {
	return Interpolate(func(z float64) float64 { return acos((z+1)/2) / math.Sqrt((1-z)/2) }, 20).Powers()
})

func acosVectors(dst, x []float64) (done int) {
	series := acosSeries()
	one, pi := simd.BroadcastFloat64s(1), simd.BroadcastFloat64s(math.Pi)
	var zero simd.Float64s
	for n := one.Len(); done+2*n <= len(x); done += 2 * n {
		x0, x1 := simd.LoadFloat64s(x[done:]), simd.LoadFloat64s(x[done+n:])
		c0, c1 := x0.Abs(), x1.Abs()
		z0, z1 := c0.Add(c0).Sub(one), c1.Add(c1).Sub(one)
		q0, q1 := z0.Mul(z0), z1.Mul(z1)
		var odd0, odd1, even0, even1 simd.Float64s
		for j := len(series) - 1; j > 0; j -= 2 {
			odd, even := simd.BroadcastFloat64s(series[j]), simd.BroadcastFloat64s(series[j-1])
			odd0, odd1, even0, even1 = odd0.MulAdd(q0, odd), odd1.MulAdd(q1, odd), even0.MulAdd(q0, even), even1.MulAdd(q1, even)
		}
		a0, a1 := odd0.MulAdd(z0, even0).Mul(one.Sub(c0).Sqrt()), odd1.MulAdd(z1, even1).Mul(one.Sub(c1).Sqrt())
		pi.Sub(a0).IfElse(x0.Less(zero), a0).Store(dst[done:])
		pi.Sub(a1).IfElse(x1.Less(zero), a1).Store(dst[done+n:])
	}
	leaveVectors()
	return done
}

// toPairsVectors joins four vectors into one, lane by lane. Adding 2^52 leaves a whole number in a float's low bits.
func toPairsVectors(dst []Pair, x []float64, scale float64, shift uint) (squares, slack float64, done int) {
	factor, rounder, lowByte := simd.BroadcastFloat64s(scale), simd.BroadcastFloat64s(1<<52), simd.BroadcastUint64s(255)
	var sums, misses simd.Float64s
	n, words := factor.Len(), unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(dst))), len(dst)/2)
	for ; done+4*n <= len(x); done += 4 * n {
		part := x[done:]
		v0, v1, v2, v3 := simd.LoadFloat64s(part).Mul(factor), simd.LoadFloat64s(part[n:]).Mul(factor), simd.LoadFloat64s(part[2*n:]).Mul(factor), simd.LoadFloat64s(part[3*n:]).Mul(factor)
		b0, b1, b2, b3 := v0.Add(rounder).ToBits().And(lowByte), v1.Add(rounder).ToBits().And(lowByte), v2.Add(rounder).ToBits().And(lowByte), v3.Add(rounder).ToBits().And(lowByte)
		b0.Or(b1.ShiftAllLeft(16)).Or(b2.ShiftAllLeft(32)).Or(b3.ShiftAllLeft(48)).ShiftAllLeft(uint64(shift)).Store(words[done/4:])
		w0, w1 := b0.Or(rounder.ToBits()).BitsToFloat64().Sub(rounder), b1.Or(rounder.ToBits()).BitsToFloat64().Sub(rounder)
		w2, w3 := b2.Or(rounder.ToBits()).BitsToFloat64().Sub(rounder), b3.Or(rounder.ToBits()).BitsToFloat64().Sub(rounder)
		sums = sums.Add(w0.MulAdd(w0, w1.Mul(w1)).Add(w2.MulAdd(w2, w3.Mul(w3))))
		v0, v1, v2, v3 = v0.Sub(w0), v1.Sub(w1), v2.Sub(w2), v3.Sub(w3)
		misses = misses.Add(v0.MulAdd(v0, v1.Mul(v1)).Add(v2.MulAdd(v2, v3.Mul(v3))))
	}
	var lanes [2][8]float64
	sums.Store(lanes[0][:])
	misses.Store(lanes[1][:])
	leaveVectors()
	for i := range n {
		squares, slack = squares+lanes[0][i], slack+lanes[1][i]
	}
	return squares, slack, done
}
