package kernel

import "kernelscope/core/linalg"

var (
	power = &Setting{
		Name: "power", Label: "Power", Whole: true, Default: "3", Min: 1, Max: 100, Slider: [2]float64{1, 10},
		Help: "The power in (γ x·x′ + offset)^power.",
	}
	gamma = &Setting{
		Name: "gamma", Label: "Gain γ", Default: "1", Min: 1e-9, Max: 1e6, Slider: [2]float64{0.01, 10}, Log: true,
		Help:   "The γ in (γ x·x′ + offset)^power.",
		Suited: func(s Spread) float64 { return 1 / s.MeanSquare }, Rule: "1 over the mean squared length of a row",
	}
	offset = &Setting{
		Name: "offset", Label: "Offset", Default: "1", Min: 0, Max: 1e6, Slider: [2]float64{0, 4},
		Help: "The offset in (γ x·x′ + offset)^power.",
	}
)

var polynomialFamily = &Family{
	Name: "polynomial", Title: "Polynomial", Settings: []*Setting{power, gamma, offset},
	Build: func(v Values, _ Shape) Kernel {
		return Polynomial{Power: int(v.Number(power)), Gamma: v.Number(gamma), Offset: v.Number(offset)}
	},
}

// Polynomial is (Gamma t + Offset)^Power.
type Polynomial struct {
	Power         int
	Gamma, Offset float64
}

// On implements Kernel.
func (k Polynomial) On(points linalg.Matrix) Gram { return DotGram(points, each(k.ofDot)) }

// At implements Kernel.
func (k Polynomial) At(x []float64) float64 { return k.ofDot(linalg.Dot(x, x)) }

// ofDot raises by repeated squaring.
func (k Polynomial) ofDot(t float64) float64 {
	result, base := 1.0, k.Gamma*t+k.Offset
	for left := k.Power; left > 0; left /= 2 {
		if left%2 == 1 {
			result *= base
		}
		base *= base
	}
	return result
}

// Taylor implements Zonal.
func (k Polynomial) Taylor(t, step float64, order int) []float64 {
	base := line(t, step, order).affine(k.Gamma, k.Offset)
	result := line(1, 0, order)
	for range k.Power {
		result = base.times(result)
	}
	return result
}

// Powers implements Zonal. Without an offset there is only the top power.
func (k Polynomial) Powers() Powers {
	other := k.Power - 1
	if k.Offset == 0 {
		other = None
	}
	if k.Power%2 == 0 {
		return Powers{Even: k.Power, Odd: other}
	}
	return Powers{Even: other, Odd: k.Power}
}
