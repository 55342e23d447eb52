//go:build goexperiment.simd

package linalg

import (
	"math"
	"simd"
	"unsafe"
)

// The vector forms of single.go. Each returns how many leading entries it handled. They take four vectors to a step
// and check no bounds within it, because in wasm the loop would otherwise cost more than its body.

type singleVector [maxVectorBytes / 4]float32

func vectorAt(x []float32, i int) []float32 {
	if checksPointers {
		return x[i:]
	}
	return (*singleVector)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(x)), 4*i))[:]
}

func loadAt(x []float32, i int) simd.Float32s { return simd.LoadFloat32s(vectorAt(x, i)) }

func dotVectors32(x, y []float32) (sum float32, done int) {
	var s0, s1, s2, s3 simd.Float32s
	n := s0.Len()
	for ; done+4*n <= len(x); done += 4 * n {
		s0, s1 = loadAt(x, done).MulAdd(loadAt(y, done), s0), loadAt(x, done+n).MulAdd(loadAt(y, done+n), s1)
		s2, s3 = loadAt(x, done+2*n).MulAdd(loadAt(y, done+2*n), s2), loadAt(x, done+3*n).MulAdd(loadAt(y, done+3*n), s3)
	}
	for ; done+n <= len(x); done += n {
		s0 = loadAt(x, done).MulAdd(loadAt(y, done), s0)
	}
	var lanes singleVector
	s0.Add(s1).Add(s2.Add(s3)).Store(lanes[:])
	leaveVectors()
	for i := 0; i < n; i += 4 {
		sum += (lanes[i] + lanes[i+1]) + (lanes[i+2] + lanes[i+3])
	}
	return sum, done
}

func multiplyVectors32(x, y []float32) (done int) {
	for n := (simd.Float32s{}).Len(); done+2*n <= len(x); done += 2 * n {
		loadAt(x, done).Mul(loadAt(y, done)).Store(vectorAt(y, done))
		loadAt(x, done+n).Mul(loadAt(y, done+n)).Store(vectorAt(y, done+n))
	}
	leaveVectors()
	return done
}

func combineVectors32(z []float32, a float32, x []float32, b float32, y []float32) (done int) {
	va, vb := simd.BroadcastFloat32s(a), simd.BroadcastFloat32s(b)
	for n := va.Len(); done+2*n <= len(x); done += 2 * n {
		loadAt(x, done).MulAdd(va, loadAt(y, done).Mul(vb)).Store(vectorAt(z, done))
		loadAt(x, done+n).MulAdd(va, loadAt(y, done+n).Mul(vb)).Store(vectorAt(z, done+n))
	}
	leaveVectors()
	return done
}

func rectifyAt(x, slopes []float32, i int, zero, one simd.Float32s) {
	value := loadAt(x, i)
	positive := value.Greater(zero)
	value.Masked(positive).Store(vectorAt(x, i))
	one.Masked(positive).Store(vectorAt(slopes, i))
}

func rectifyVectors32(x, slopes []float32) (done int) {
	zero, one := simd.BroadcastFloat32s(0), simd.BroadcastFloat32s(1)
	n := one.Len()
	for ; done+4*n <= len(x); done += 4 * n {
		x0, x1, x2, x3 := loadAt(x, done), loadAt(x, done+n), loadAt(x, done+2*n), loadAt(x, done+3*n)
		p0, p1, p2, p3 := x0.Greater(zero), x1.Greater(zero), x2.Greater(zero), x3.Greater(zero)
		x0.Masked(p0).Store(vectorAt(x, done))
		x1.Masked(p1).Store(vectorAt(x, done+n))
		x2.Masked(p2).Store(vectorAt(x, done+2*n))
		x3.Masked(p3).Store(vectorAt(x, done+3*n))
		one.Masked(p0).Store(vectorAt(slopes, done))
		one.Masked(p1).Store(vectorAt(slopes, done+n))
		one.Masked(p2).Store(vectorAt(slopes, done+2*n))
		one.Masked(p3).Store(vectorAt(slopes, done+3*n))
	}
	for ; done+n <= len(x); done += n {
		rectifyAt(x, slopes, done, zero, one)
	}
	leaveVectors()
	return done
}

// erfVectors32 uses 1 - erf(x) = exp(-x^2) times a polynomial in 1/(1 + p x) (Abramowitz and Stegun 7.1.26), whose
// exponential is the slope too. That is 2^k exp(r), for -x^2 = k ln 2 + r.
func erfVectors32(x, slopes []float32) (done int) {
	const round = 3<<22 + 127 // adding it leaves the biased exponent of 2^k in the low bits
	c := simd.BroadcastFloat32s
	one, zero, reach, rounder := c(1), c(0), c(erfReach), c(round)
	for n := one.Len(); done+n <= len(x); done += n {
		value := loadAt(x, done)
		square := value.Mul(value)
		square = square.IfElse(square.Less(reach), reach)
		rounded := square.MulAdd(c(-math.Log2E), rounder)
		r := rounded.Sub(rounder).MulAdd(c(-math.Ln2), square.Neg())
		bell := r.MulAdd(c(1./720), c(1./120)).MulAdd(r, c(1./24)).MulAdd(r, c(1./6)).MulAdd(r, c(0.5)).MulAdd(r, one).MulAdd(r, one)
		bell = bell.Mul(rounded.ToBits().ShiftAllLeft(23).BitsToFloat32())
		t := one.Div(value.Abs().MulAdd(c(0.3275911), one))
		tail := t.MulAdd(c(1.061405429), c(-1.453152027)).MulAdd(t, c(1.421413741)).MulAdd(t, c(-0.284496736)).MulAdd(t, c(0.254829592)).Mul(t)
		size := one.Sub(tail.Mul(bell))
		size.Masked(value.Greater(zero)).Sub(size.Masked(value.Less(zero))).Store(vectorAt(x, done))
		bell.Mul(c(2 / math.SqrtPi)).Store(vectorAt(slopes, done))
	}
	leaveVectors()
	return done
}
