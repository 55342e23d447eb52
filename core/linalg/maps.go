package linalg

import "math"

// Each map lets its vector form in maps_simd.go take as many entries as fill whole vectors, and finishes the rest
// with the scalar definition.

// Dot returns the dot product of x with the start of y.
func Dot(x, y []float64) float64 {
	y = y[:len(x)]
	sum, done := dotVectors(x, y)
	for i := done; i < len(x); i++ {
		sum += x[i] * y[i]
	}
	return sum
}

// SquaredDistance returns that of x from the start of y.
func SquaredDistance(x, y []float64) float64 {
	y = y[:len(x)]
	sum, done := squaredDistanceVectors(x, y)
	for i := done; i < len(x); i++ {
		sum += (x[i] - y[i]) * (x[i] - y[i])
	}
	return sum
}

// Norm returns the Euclidean length of x, whose squares must not overflow.
func Norm(x []float64) float64 { return math.Sqrt(Dot(x, x)) }

// Combine sets y = a x + b y, over the length of x.
func Combine(a float64, x []float64, b float64, y []float64) {
	y = y[:len(x)]
	for i := axpyVectors(a, b, x, y); i < len(x); i++ {
		y[i] = a*x[i] + b*y[i]
	}
}

// Recur sets y = a t x + b y entry by entry, which is one step of a three-term recurrence.
func Recur(a float64, t, x []float64, b float64, y []float64) {
	x, y = x[:len(t)], y[:len(t)]
	for i := recurVectors(a, b, t, x, y); i < len(t); i++ {
		y[i] = a*t[i]*x[i] + b*y[i]
	}
}

// AddScaled adds a x to the start of y.
func AddScaled(a float64, x, y []float64) { Combine(a, x, 1, y) }

// Scale multiplies x, which must be finite, by a in place.
func Scale(a float64, x []float64) { Combine(a, x, 0, x) }

// Sqrt takes square roots in place.
func Sqrt(x []float64) {
	for i := sqrtVectors(x); i < len(x); i++ {
		x[i] = math.Sqrt(x[i])
	}
}

// decayFloor is the exponent below which a decay is 0: smaller values would only breed slow subnormal products.
const decayFloor = -300

// Decay replaces each x >= 0 with exp(-rate x).
func Decay(x []float64, rate float64) {
	for i := decayVectors(x, rate, 1, 0); i < len(x); i++ {
		exponent := -rate * x[i]
		if x[i] = 0; exponent >= decayFloor {
			x[i] = math.Exp(exponent)
		}
	}
}

// Saturate replaces each x >= 0 with 1 - exp(-rate x), to full relative accuracy.
func Saturate(x []float64, rate float64) {
	for i := decayVectors(x, rate, -1, 1); i < len(x); i++ {
		x[i] = -math.Expm1(-rate * x[i])
	}
}

// Acos sets dst to the arc cosines of x, which lie in [-1, 1].
func Acos(dst, x []float64) {
	dst = dst[:len(x)]
	for i := acosVectors(dst, x); i < len(x); i++ {
		dst[i] = acos(x[i])
	}
}

// acos keeps its relative accuracy near 1, which math.Acos does not.
func acos(x float64) float64 { return 2 * math.Atan2(math.Sqrt(1-x), math.Sqrt(1+x)) }

// AnyBelow reports whether some entry of x is less than limit.
func AnyBelow(x []float64, limit float64) bool {
	found, done := anyBelowVectors(x, limit)
	for _, v := range x[done:] {
		found = found || v < limit
	}
	return found
}

// AddToRows adds x to the start of each of some rows of m.
func AddToRows(m Matrix, rows []int, x []float64) {
	for j := addToRowsVectors(m, rows, x); j < len(x); j++ {
		for _, row := range rows {
			m.Data[row*m.Stride+j] += x[j]
		}
	}
}

// SumOfRows sets sum to that of the starts of some rows of m.
func SumOfRows(sum []float64, m Matrix, rows []int) {
	for j := sumOfRowsVectors(sum, m, rows); j < len(sum); j++ {
		sum[j] = 0
		for _, row := range rows {
			sum[j] += m.Data[row*m.Stride+j]
		}
	}
}
