package symmetry

import (
	"math"
	"math/rand/v2"

	"kernelscope/core/formula"
	"kernelscope/core/linalg"
	"kernelscope/core/random"
)

// A Quadratic is the function A + B.x + x'Cx.
type Quadratic struct {
	A float64
	B []float64
	C linalg.Matrix
}

// RandomQuadratic draws every coefficient from the standard normal distribution (eq 45).
func RandomQuadratic(rng *rand.Rand, dim int) Quadratic {
	return Quadratic{rng.NormFloat64(), random.Normals(rng, 1, dim).Data, random.Normals(rng, dim, dim)}
}

// SurrogateQuadratic returns the predictor of the kernel (1 + t + t^2)/3 with the given weights on the rows of x.
func SurrogateQuadratic(x linalg.Matrix, weights []float64) Quadratic {
	q, weighted := Quadratic{B: make([]float64, x.Cols)}, x.Clone()
	for i, weight := range weights {
		linalg.Scale(weight/3, weighted.Row(i))
		linalg.AddScaled(1, weighted.Row(i), q.B)
		q.A += weight / 3
	}
	q.C = linalg.Product(weighted.T(), x.N())
	return q
}

// At evaluates the quadratic at the rows of x.
func (q Quadratic) At(x linalg.Matrix) []float64 {
	values, mixed := make([]float64, x.Rows), linalg.Product(x.N(), q.C.N())
	for i := range values {
		values[i] = q.A + linalg.Dot(q.B, x.Row(i)) + linalg.Dot(mixed.Row(i), x.Row(i))
	}
	return values
}

// Project is Space.Project for a quadratic. On the sphere it works on the matrix, which is far quicker in many
// dimensions than listing its terms.
func (q Quadratic) Project(space Space, degree int) (Feature, float64) {
	if _, onSphere := space.(Sphere); !onSphere {
		p := formula.Polynomial{"": q.A}
		for i, b := range q.B {
			p.Add(formula.Of(i), b)
			for j, c := range q.C.Row(i) {
				p.Add(formula.Of(i, j), c)
			}
		}
		return space.Project(p, degree)
	}
	dim, d, trace := len(q.B), float64(len(q.B)), 0.0
	for i := range dim {
		trace += q.C.At(i, i)
	}
	part, norm := Quadratic{B: make([]float64, dim), C: linalg.New(dim, dim)}, 0.0
	switch degree {
	case 0:
		part.A = q.A + trace/d
		norm = math.Abs(part.A)
	case 1:
		part.B, norm = q.B, linalg.Norm(q.B)/math.Sqrt(d)
	case 2:
		part.C = q.C.Transpose()
		linalg.Combine(0.5, q.C.Data, 0.5, part.C.Data)
		for i := range dim {
			part.C.Row(i)[i] -= trace / d
		}
		norm = linalg.Norm(part.C.Data) * math.Sqrt(2/(d*(d+2)))
	}
	if norm == 0 {
		return Feature{}, 0
	}
	return Feature{Degree: degree, At: scaled(part.At, 1/norm)}, norm
}
