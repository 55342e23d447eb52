package kernel

import (
	"math"
	"sync"

	"kernelscope/core/linalg"
)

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

// maternSeries is Taylor for the Matern kernel. Each Gaussian of the mixture is exp(-x) exp(x step u / (1 - t)).
func maternSeries(nu, length, t, step float64, order int) series {
	z, result := math.Sqrt(2*nu*(2-2*t))/length, make(series, order+1)
	if order == 0 {
		result[0], _ = maternPair(nu, z)
		return result
	}
	total := maternMixture(nu, z, order, func(weight, x float64) {
		rate := x * step / (1 - t)
		if x < 600 {
			for n, term := 0, weight*math.Exp(-x); n <= order && term > 0; n++ {
				result[n] += term
				term *= rate / float64(n+1)
			}
			return
		}
		for n, logTerm := 0, -x; n <= order && x < 1000+10*float64(order); n++ { // exp(-x) alone would underflow
			result[n] += weight * math.Exp(logTerm)
			logTerm += math.Log(rate / float64(n+1))
		}
	})
	return result.affine(1/total, 0)
}

const (
	maternLowestOctave = -39
	maternOctaves      = 53
	maternTerms        = 20
)

// A maternTable holds 1 - K as one polynomial for each octave of z, fitted when first needed. The mixture itself
// takes tens of microseconds an entry.
type maternTable struct {
	nu      float64
	octaves [maternOctaves]func() []float64
}

var maternTables struct {
	sync.Mutex
	byNu map[float64]*maternTable
}

func maternTableFor(nu float64) *maternTable {
	maternTables.Lock()
	defer maternTables.Unlock()
	if table := maternTables.byNu[nu]; table != nil {
		return table
	}
	if maternTables.byNu == nil || len(maternTables.byNu) > 16 {
		maternTables.byNu = map[float64]*maternTable{}
	}
	table := &maternTable{nu: nu}
	for i := range table.octaves {
		table.octaves[i] = sync.OnceValue(func() []float64 {
			return linalg.Interpolate(func(u float64) float64 {
				_, gap := maternPair(nu, math.Ldexp((u+3)/4, i+maternLowestOctave))
				return gap
			}, maternTerms).Powers()
		})
	}
	maternTables.byNu[nu] = table
	return table
}

// gaps replaces each r with 1 - K(scale r).
func (m *maternTable) gaps(r []float64, scale float64) {
	var fitted [maternOctaves]*[maternTerms]float64
	for j, distance := range r {
		bits := math.Float64bits(scale * distance)
		octave := int(bits>>52) - 1022 - maternLowestOctave
		if octave < 0 || octave >= maternOctaves {
			_, r[j] = maternPair(m.nu, scale*distance)
			continue
		}
		if fitted[octave] == nil {
			fitted[octave] = (*[maternTerms]float64)(m.octaves[octave]())
		}
		c, u := fitted[octave], 2*math.Float64frombits(bits&(1<<52-1)|1023<<52)-3
		u2 := u * u
		u4 := u2 * u2
		sum := c[16] + u*c[17] + u2*(c[18]+u*c[19]) // unrolled: a loop here would triple the cost in wasm
		sum = c[12] + u*c[13] + u2*(c[14]+u*c[15]) + u4*sum
		sum = c[8] + u*c[9] + u2*(c[10]+u*c[11]) + u4*sum
		sum = c[4] + u*c[5] + u2*(c[6]+u*c[7]) + u4*sum
		r[j] = c[0] + u*c[1] + u2*(c[2]+u*c[3]) + u4*sum
	}
}
