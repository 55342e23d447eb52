package kernel

import "math"

// A series holds the coefficients of u^0, u^1, ... All operands of one operation have the same length.
type series []float64

// line returns t + step u, cut at an order.
func line(t, step float64, order int) series {
	f := make(series, order+1)
	f[0] = t
	if order > 0 {
		f[1] = step
	}
	return f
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
	g[0] = start
	if h == nil {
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
