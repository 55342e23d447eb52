package linalg

import "math"

// The maps that training takes, in float32. As in maps.go, each finishes what its vector form leaves.

// Dot32 returns the dot product of x with the start of y.
func Dot32(x, y []float32) float32 {
	y = y[:len(x)]
	sum, done := dotVectors32(x, y)
	for i := done; i < len(x); i++ {
		sum += x[i] * y[i]
	}
	return sum
}

// Multiply32 multiplies y by x, entry by entry, over the length of x.
func Multiply32(x, y []float32) {
	y = y[:len(x)]
	for i := multiplyVectors32(x, y); i < len(x); i++ {
		y[i] *= x[i]
	}
}

// Combine32 sets z = a x + b y, over the length of x. z may be either of them.
func Combine32(z []float32, a float32, x []float32, b float32, y []float32) {
	y, z = y[:len(x)], z[:len(x)]
	for i := combineVectors32(z, a, x, b, y); i < len(x); i++ {
		z[i] = a*x[i] + b*y[i]
	}
}

// Rectify32 replaces each x with max(x, 0), and writes that function's slope there.
func Rectify32(x, slopes []float32) {
	slopes = slopes[:len(x)]
	for i := rectifyVectors32(x, slopes); i < len(x); i++ {
		slopes[i] = 1
		if !(x[i] > 0) {
			x[i], slopes[i] = 0, 0
		}
	}
}

// Erf32 replaces each x with erf(x), within 1e-6, and writes that function's slope there.
func Erf32(x, slopes []float32) {
	slopes = slopes[:len(x)]
	for i := erfVectors32(x, slopes); i < len(x); i++ {
		value := float64(x[i])
		x[i], slopes[i] = float32(math.Erf(value)), float32(2/math.SqrtPi*math.Exp(-min(value*value, erfReach)))
	}
}

// erfReach is the x^2 past which the slope of erf is held, as smaller ones would only breed slow subnormal products.
const erfReach = 30
