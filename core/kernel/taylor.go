package kernel

import "math"

// A series holds the coefficients of u^0, u^1, ... All operands of one operation have the same length.
type series []float64

// Taylor returns the coefficients of u^0 to u^order in k(t + step u), for the kernel between unit vectors as a
// function of their dot product. It runs the kernel's own formula on power series, so that small coefficients keep
// their relative accuracy. Past order 0, t must lie strictly between -1 and 1.
func (k Kernel) Taylor(t, step float64, order int) []float64 {
	dot := make(series, order+1)
	dot[0] = t
	if order > 0 {
		dot[1] = step
	}
	switch k.Family {
	case NTK, NNGP:
		return k.networkSeries(dot)
	case Gaussian:
		rate := 1 / (k.Length * k.Length)
		return dot.affine(rate, -rate).exp()
	case Laplace:
		return dot.affine(-2, 2).pow(0.5).affine(-1/k.Length, 0).exp()
	case Matern:
		return maternSeries(k.Nu, k.Length, t, step, order)
	case Polynomial:
		base, result := dot.affine(k.Gamma, k.Offset), dot.affine(0, 1)
		for range k.Power {
			result = base.times(result)
		}
		return result
	default:
		result := dot.affine(0, 0)
		for n := len(k.Coefficients) - 1; n >= 0; n-- {
			result = dot.times(result).affine(1, k.Coefficients[n])
		}
		return result
	}
}

func (k Kernel) networkSeries(dot series) series {
	variance := k.firstLayer(1)
	covariance := dot.affine(k.WeightVar/k.InputScale, k.BiasVar)
	tangent := covariance
	for range k.Depth {
		scale := 1 / variance
		if k.Activation == Erf {
			scale = 2 / (1 + 2*variance)
		}
		r := covariance.affine(scale, 0)
		r[0] = max(-1, min(1, r[0]))
		if dot[0] == 1 && k.Activation == ReLU {
			r[0] = 1
		}
		cosecant := r.affine(-1, 1).times(r.affine(1, 1)).pow(-0.5)
		var product, slope series // of the activations, and of their derivatives
		if k.Activation == ReLU {
			sine := math.Sqrt((1 - r[0]) * (1 + r[0]))
			rest := chain(math.Atan2(sine, -r[0]), cosecant, r) // pi - theta
			product, slope = chain(sine+rest[0]*r[0], rest, r).affine(variance/(2*math.Pi), 0), rest.affine(1/(2*math.Pi), 0)
		} else {
			product, slope = chain(math.Asin(r[0]), cosecant, r).affine(2/math.Pi, 0), cosecant.affine(2*scale/math.Pi, 0)
		}
		covariance = product.affine(k.WeightVar, k.BiasVar)
		if k.Family == NTK {
			tangent = tangent.times(slope)
			for n, c := range covariance {
				tangent[n] = c + k.WeightVar*tangent[n]
			}
		}
		variance, _ = k.layerDiagonal(variance)
	}
	if k.Family == NTK {
		return tangent
	}
	return covariance
}

// affine returns scale f + shift.
func (f series) affine(scale, shift float64) series {
	g := make(series, len(f))
	for n, c := range f {
		g[n] = scale * c
	}
	g[0] += shift
	return g
}

// terms is the length without trailing zeros. The first layer's series are short, and sums stop there.
func (f series) terms() int {
	n := len(f)
	for n > 1 && f[n-1] == 0 {
		n--
	}
	return n
}

func (f series) times(g series) series {
	product := make(series, len(f))
	for i, a := range f[:f.terms()] {
		out := product[i:]
		for j, b := range g[:len(out)] {
			out[j] += a * b
		}
	}
	return product
}

func (f series) pow(p float64) series {
	g, terms := make(series, len(f)), f.terms()
	g[0] = math.Pow(f[0], p)
	for n := 1; n < len(g); n++ {
		sum := 0.0
		for j := 1; j <= n && j < terms; j++ {
			sum += ((p+1)*float64(j) - float64(n)) * f[j] * g[n-j]
		}
		g[n] = sum / (float64(n) * f[0])
	}
	return g
}

// chain returns the g with g(0) = start and g' = h f'. A nil h stands for g itself.
func chain(start float64, h, f series) series {
	g, terms := make(series, len(f)), f.terms()
	if g[0] = start; h == nil {
		h = g
	}
	for n := 1; n < len(g); n++ {
		sum := 0.0
		for j := 1; j <= n && j < terms; j++ {
			sum += float64(j) * f[j] * h[n-j]
		}
		g[n] = sum / float64(n)
	}
	return g
}

func (f series) exp() series { return chain(math.Exp(f[0]), nil, f) }
