package symmetry

import (
	"math"
	"math/rand/v2"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/random"
)

// Sphere is the uniform measure on the unit sphere in Dim >= 2 dimensions. Its eigenfunctions are the spherical
// harmonics, for every zonal kernel.
type Sphere struct {
	diagonal
	Dim int
}

// LogMultiplicity implements Measure.
func (s Sphere) LogMultiplicity(degree int) float64 {
	if degree == 0 {
		return 0
	}
	return math.Log(float64(2*degree+s.Dim-2)/float64(degree)) + logBinomial(degree+s.Dim-3, degree-1)
}

// Sample implements Space.
func (s Sphere) Sample(rng *rand.Rand, n int) linalg.Matrix {
	x := random.Normals(rng, n, s.Dim)
	for i := range n {
		linalg.Scale(1/linalg.Norm(x.Row(i)), x.Row(i))
	}
	return x
}

// Place implements Space.
func (Sphere) Place(x linalg.Matrix, floor float64) error { return toUnitLength(x, floor) }

// Spectrum implements Measure. Integrating k against a Legendre polynomial would cancel, so each route below sums
// positive terms, or nearly so.
func (s Sphere) Spectrum(k kernel.Kernel, maxDegree int) (Spectrum, error) {
	zonal, err := asZonal(k)
	if err != nil {
		return Spectrum{}, err
	}
	logs, powers := make([]float64, maxDegree+1), zonal.Powers()
	bell, isGaussian := k.(kernel.Gaussian)
	switch {
	case mayBeNegative(k):
		all := make([]float64, max(maxDegree, checkedDegree)+1)
		if err := checkShares(all, s.byParts(zonal, all), kernel.Size(zonal)); err != nil {
			return Spectrum{}, err
		}
		copy(logs, all)
	case powers.Degree() < kernel.Endless:
		coefficients := zonal.Taylor(0, 1, max(powers.Degree(), 0))
		for degree := range logs {
			logs[degree] = s.ofPowerSeries(coefficients, degree)
		}
	case isGaussian:
		for degree := range logs {
			logs[degree] = s.ofGaussian(2*bell.Rate(), degree)
		}
	default:
		s.byParts(zonal, logs)
	}
	return byDegree(s, logs, kernel.OfCosine(zonal, 1), powers.Reaches), nil
}

// ofPowerSeries sums a_n n! / (2^n m! (d/2)_(l+m)) over n = l + 2m.
func (s Sphere) ofPowerSeries(coefficients []float64, l int) float64 {
	sum, half := math.Inf(-1), float64(s.Dim)/2
	for n := l; n < len(coefficients); n += 2 {
		m := float64(n-l) / 2
		rising := logGamma(half+float64(l)+m) - logGamma(half)
		sum = LogAdd(sum, math.Log(coefficients[n])+logGamma(float64(n)+1)-float64(n)*math.Ln2-logGamma(m+1)-rising)
	}
	return sum
}

// ofGaussian is exp(-b) (b/2)^l / (d/2)_l times the sum of (b^2/4)^m / (m! (d/2+l)_m), for b = 1/length^2.
func (s Sphere) ofGaussian(b float64, l int) float64 {
	order := float64(s.Dim)/2 + float64(l)
	peak := math.Floor((math.Hypot(order, b) - order) / 2) // the terms fall off on both sides of this m
	sum := 1.0
	for m, term := peak+1, 1.0; term > 1e-18; m++ {
		term *= b * b / 4 / (m * (order + m - 1))
		sum += term
	}
	for m, term := peak, 1.0; m > 0 && term > 1e-18; m-- {
		term *= m * (order + m - 1) / (b * b / 4)
		sum += term
	}
	return -b + (float64(l)+2*peak)*math.Log(b/2) - logGamma(peak+1) - logGamma(order+peak) + logGamma(float64(s.Dim)/2) + math.Log(sum)
}

// byParts uses Rodrigues' formula: the eigenvalue is the product of j/(d+2j-3) over j <= l, times the mean
// coefficient of u^l in k(cos a + u sin^2 a). It also returns each eigenvalue times its multiplicity, or 0 where its
// sign is rounding.
func (s Sphere) byParts(k kernel.Zonal, logEigenvalues []float64) (shares []float64) {
	maxDegree := len(logEigenvalues) - 1
	sums, magnitudes, total := make([]float64, maxDegree+1), make([]float64, maxDegree+1), 0.0
	for angle, weight := range s.angles(k, maxDegree) {
		t := math.Cos(angle)
		total += weight
		for l, c := range k.Taylor(t, (1-t)*(1+t), maxDegree) {
			sums[l] += weight * c
			magnitudes[l] += weight * math.Abs(c)
		}
	}
	logFactor, shares := -math.Log(total), make([]float64, len(sums))
	for l, sum := range sums {
		if l > 0 {
			logFactor += math.Log(float64(l) / float64(s.Dim+2*l-3))
		}
		logEigenvalues[l] = math.NaN()
		if magnitudes[l] > nearUnderflow && math.Abs(sum) > cancelled*magnitudes[l] {
			logEigenvalues[l] = logFactor + math.Log(sum)
			shares[l] = math.Copysign(math.Exp(logFactor+math.Log(math.Abs(sum))+s.LogMultiplicity(l)), sum)
		}
	}
	return shares
}

// angles visits a quadrature rule for the angle between two random points, with weights that lack a common factor.
func (s Sphere) angles(k kernel.Kernel, maxDegree int) func(func(angle, weight float64) bool) {
	panels := max(16, math.Ceil(math.Sqrt(float64(s.Dim+2*maxDegree))))
	panels = max(panels, math.Ceil(2/width(k)))
	span := math.Pi / panels
	edges := []float64{0}
	if s.Dim < 8 { // the poles carry weight here, and a small bias or smoothness makes them rough
		edges = append(edges, span/64, span/16, span/4)
	}
	for i := 1.0; i < panels; i++ {
		edges = append(edges, i*span)
	}
	if s.Dim < 8 {
		edges = append(edges, math.Pi-span/4, math.Pi-span/16, math.Pi-span/64)
	}
	edges = append(edges, math.Pi)
	nodes, weights := linalg.Legendre16()
	return func(yield func(angle, weight float64) bool) {
		for i, from := range edges[:len(edges)-1] {
			for j, node := range nodes {
				span := edges[i+1] - from
				angle := from + span*node
				weight := span * weights[j] * math.Exp(float64(s.Dim-2)*math.Log(math.Sin(angle)))
				if weight > nearUnderflow && !yield(angle, weight) {
					return
				}
			}
		}
	}
}

// LogParityNorm returns the log of the mean of (x1 ... xd)^2 on the sphere through the corners of {-1, 1}^d (eq 21).
func (s Sphere) LogParityNorm() float64 {
	half := float64(s.Dim) / 2
	return 2*half*math.Log(half) + logGamma(half) - logGamma(3*half)
}
