package symmetry

import (
	"math"
	"math/rand/v2"
	"slices"

	"kernelscope/core/formula"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/random"
)

// zonal replaces each cosine with the Legendre polynomial of the degree, scaled to unit norm. The recurrence is
// that of the orthonormal polynomials, which stays in range at any dimension.
func (s Sphere) zonal(degree int, cosines []float64) {
	d := float64(s.Dim)
	b := make([]float64, degree+1)
	for l := 1; l <= degree; l++ {
		b[l] = 1 / math.Sqrt(d)
		if l > 1 {
			n := float64(l)
			b[l] = math.Sqrt(n * (n + d - 3) / ((2*n + d - 2) * (2*n + d - 4)))
		}
	}
	const chunk = 1024
	var buffer [2][chunk]float64
	ones := slices.Repeat([]float64{1}, chunk)
	for from := 0; from < len(cosines); from += chunk {
		t := cosines[from:min(from+chunk, len(cosines))]
		previous, current := buffer[0][:len(t)], buffer[1][:len(t)]
		copy(current, ones)
		for l := range degree {
			linalg.Recur(1/b[l+1], t, current, -b[l]/b[l+1], previous)
			previous, current = current, previous
		}
		copy(t, current)
	}
}

// Harmonic returns the sum of weights[j] times the zonal harmonic about each unit direction, scaled to unit norm.
// It is nil if the terms cancel.
func (s Sphere) Harmonic(degree int, directions linalg.Matrix, weights []float64) Function {
	unscaled := func(x linalg.Matrix) []float64 {
		values := make([]float64, x.Rows)
		cosines := linalg.New(directions.Rows, min(x.Rows, 512))
		for from := 0; from < x.Rows; from += cosines.Cols {
			to := min(from+cosines.Cols, x.Rows)
			part := linalg.Shape(cosines.Data, cosines.Rows, to-from)
			linalg.Mul(part, directions.N(), x.RowRange(from, to).T())
			s.zonal(degree, part.Data)
			for j, weight := range weights {
				linalg.AddScaled(weight, part.Row(j), values[from:to])
			}
		}
		return values
	}
	square := linalg.Dot(weights, unscaled(directions)) * math.Exp(-s.LogMultiplicity(degree)/2)
	if !(square > 1e-4*linalg.Dot(weights, weights)) {
		return nil
	}
	return scaled(unscaled, 1/math.Sqrt(square))
}

func scaled(f Function, scale float64) Function {
	return func(x linalg.Matrix) []float64 {
		values := f(x)
		linalg.Scale(scale, values)
		return values
	}
}

// Random implements Space.
func (s Sphere) Random(rng *rand.Rand, degree int) Feature {
	for {
		if f := s.Harmonic(degree, s.Sample(rng, randomTerms), random.Normals(rng, 1, randomTerms).Data); f != nil {
			return Feature{Degree: degree, At: f}
		}
	}
}

// Project implements Space. It never expands |x|^2, so its cost does not depend on the dimension.
func (s Sphere) Project(p formula.Polynomial, degree int) (Feature, float64) {
	d, l := float64(s.Dim), float64(degree)
	// The k-th Laplacian of |x|^2k H is a multiple of the harmonic H. So q, homogeneous, has p's part of this degree.
	q, scale := formula.Polynomial{}, 1.0
	for k, rest := 1.0, p; len(rest) > 0; k, rest = k+1, rest.Laplacian() {
		for m, c := range rest.Terms() {
			if m.Degree() == degree {
				q.Add(m, scale*c)
			}
		}
		scale /= 2 * k * (d + 2*l + 2*k - 2)
	}
	// That part is a sum of Laplacians of q, and its norm follows from the Fischer product, sum of c^2 exponent!.
	harmonic, square, magnitude := formula.Polynomial{}, 0.0, 0.0
	for j, weight := 1.0, 1.0; len(q) > 0; j, q = j+1, q.Laplacian() {
		harmonic.AddScaled(weight, q)
		for m, c := range q.Terms() {
			term := weight * c * c
			for _, power := range m.Powers() {
				term *= math.Gamma(float64(power.Exponent) + 1)
			}
			square, magnitude = square+term, magnitude+math.Abs(term)
		}
		weight /= -2 * j * (d + 2*l - 2 - 2*j)
	}
	if !(square > 1e-12*magnitude) {
		return Feature{}, 0
	}
	for j := range degree {
		square /= d + 2*float64(j)
	}
	return Feature{Degree: degree, At: scaled(Pointwise(harmonic.Function()), 1/math.Sqrt(square))}, math.Sqrt(square)
}

// Basis implements Space.
func (s Sphere) Basis(dst, x linalg.Matrix, e Eigenspace) {
	d := float64(s.Dim)
	product := math.Sqrt(d * (d + 2))
	contrast := make([]float64, s.Dim) // Helmert's orthonormal contrasts of the squares
	for j := 1; j < s.Dim; j++ {
		contrast[j] = product / math.Sqrt(2*float64(j)*float64(j+1))
	}
	for i := range x.Rows {
		point, out := x.Row(i), dst.Row(i)
		switch e.Degree {
		case 0:
			out[0] = 1
		case 1:
			linalg.Combine(math.Sqrt(d), point, 0, out)
		default:
			squares := point[0] * point[0]
			for j := 1; j < s.Dim; j++ {
				scaled, pairs := product*point[j], out[:j]
				for k, v := range point[:j] {
					pairs[k] = scaled * v
				}
				out[j], out = contrast[j]*(squares-float64(j)*point[j]*point[j]), out[j+1:]
				squares += point[j] * point[j]
			}
		}
	}
}

// Products implements Space. The mean square of a product of l distinct coordinates is 1/(d (d + 2) ... (d + 2l - 2)).
func (s Sphere) Products(dst, x linalg.Matrix, sets []formula.Monomial) {
	scale := 1.0
	for j := range sets[0].Degree() {
		scale *= math.Sqrt(float64(s.Dim + 2*j))
	}
	coordinates := list.Map(sets, func(set formula.Monomial) []rune { return []rune(set) })
	for i := range x.Rows {
		point, out := x.Row(i), dst.Row(i)
		for j, set := range coordinates {
			out[j] = scale
			for _, coordinate := range set {
				out[j] *= point[coordinate]
			}
		}
	}
}
