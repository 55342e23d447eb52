package kernel

import (
	"math"

	"kernelscope/core/linalg"
)

// Nu is the smoothness of the Matern kernel.
var Nu = &Setting{
	Name: "nu", Label: "Smoothness ν", Default: "1.5", Min: 0.1, Max: 200, Slider: [2]float64{0.1, 10}, Log: true,
	Help: "How many derivatives the Matérn kernel's functions have. 0.5 is Laplace; large values approach Gaussian.",
}

var maternFamily = &Family{
	Name: "matern", Title: "Matérn", Settings: []*Setting{Length, Nu}, Reach: 1,
	Build: func(v Values, _ Shape) Kernel { return Matern{Length: v.Number(Length), Nu: v.Number(Nu)} },
}

// Matern is 2^(1-Nu)/Gamma(Nu) z^Nu BesselK(Nu, z), with z = sqrt(2 Nu) r / Length.
type Matern struct {
	radial
	Length, Nu float64
}

// On implements Kernel.
func (k Matern) On(points linalg.Matrix) Gram { return distanceGram(points, k.FromSquares) }

// Smoothness implements Radial.
func (k Matern) Smoothness() float64 { return k.Nu }

// Scale implements Radial.
func (k Matern) Scale() float64 { return k.Length }

// Rescaled implements Radial.
func (k Matern) Rescaled(length float64) Radial { return Matern{Length: length, Nu: k.Nu} }

func (k Matern) rate() float64 { return math.Sqrt(2*k.Nu) / k.Length }

// FromSquares implements Radial.
func (k Matern) FromSquares(squares []float64) {
	k.GapFromSquares(squares)
	for j, gap := range squares {
		squares[j] = 1 - gap
	}
}

// GapFromSquares implements Radial.
func (k Matern) GapFromSquares(squares []float64) {
	linalg.Sqrt(squares)
	maternTableFor(k.Nu).gaps(squares, k.rate())
}

// LogAt implements Radial.
func (k Matern) LogAt(r float64) float64 {
	const far = 30
	z := k.rate() * r
	if z < far {
		value, _ := maternPair(k.Nu, z)
		return math.Log(value)
	}
	// Debye's expansion of BesselK, with its first correction.
	root := math.Hypot(k.Nu, z)
	p := k.Nu / root
	logGamma, _ := math.Lgamma(k.Nu)
	return (1-k.Nu)*math.Ln2 - logGamma + k.Nu*math.Log(k.Nu+root) - root + math.Log(math.Pi/(2*root))/2 - (3-5*p*p)/(24*root)
}

// Taylor implements Zonal. Each Gaussian of the mixture is exp(-x) exp(x step u / (1 - t)).
func (k Matern) Taylor(t, step float64, order int) []float64 {
	const underflow = 600 // of exp(-x), with room for the weight
	z := k.rate() * math.Sqrt(2-2*t)
	result := make(series, order+1)
	if order == 0 {
		result[0], _ = maternPair(k.Nu, z)
		return result
	}
	total := maternMixture(k.Nu, z, order, func(weight, x float64) {
		rate := x * step / (1 - t)
		switch {
		case x < underflow:
			term := weight * math.Exp(-x)
			for n := 0; n <= order && term > 0; n++ {
				result[n] += term
				term *= rate / float64(n+1)
			}
		case x < 1000+10*float64(order): // further out, no term of this order counts
			logTerm := -x
			for n := range result {
				result[n] += weight * math.Exp(logTerm)
				logTerm += math.Log(rate / float64(n+1))
			}
		}
	})
	return result.affine(1/total, 0)
}

// maternMixture visits the nodes of the trapezoid rule on the Matern kernel as a Gamma-weighted mixture of
// Gaussians: K(z) is the weighted mean of exp(-x). All terms are positive, and no Bessel function can overflow.
// The nodes are close enough for derivatives up to the given order.
func maternMixture(nu, z float64, order int, visit func(weight, x float64)) (total float64) {
	step, logSquare := min(0.2, 0.5/math.Sqrt(nu+z+float64(order))), 2*math.Log(z/2)
	from := math.Floor((min(logSquare, 0) - 5 - 40/nu - math.Log1p(float64(order))) / step)
	for j, to := from, math.Ceil(math.Log(2*nu+z+50)/step); j <= to; j++ {
		t := j * step
		weight := math.Exp(nu*(t-math.Log(nu)) - math.Exp(t) + nu)
		total += weight
		visit(weight, math.Exp(logSquare-t))
	}
	return total
}

// maternPair returns K(z) and 1 - K(z), each to full relative accuracy.
func maternPair(nu, z float64) (value, gap float64) {
	switch {
	case z == 0:
		return 1, 0
	case z > 1000+10*nu:
		return 0, 1
	}
	total := maternMixture(nu, z, 0, func(weight, x float64) {
		value += weight * math.Exp(-x)
		gap -= weight * math.Expm1(-x)
	})
	return value / total, gap / total
}
