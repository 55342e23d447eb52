package bound

import (
	"math"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// LowRank gives the products u' B^-1 v on any prefix of the training points, for B = ridge I + U U', where U holds
// terms of the kernel's Mercer sum, so that B <= A.
type LowRank struct {
	u, vectors linalg.Matrix // a row for each point
	ridge      float64
	sizes      []int           // ascending, from 0
	grams      []linalg.Matrix // of the columns of u and vectors together, at each size
	products   map[int]products
}

// products holds u' B^-1 v for all pairs of vectors. Rounding has moved entry (i, j) by at most slack[i] slack[j].
type products struct {
	linalg.Matrix
	slack []float64
}

// NewLowRank keeps its arguments. The columns of vectors are what products are asked of. It is quickest at the given
// ascending sizes.
func NewLowRank(u, vectors linalg.Matrix, ridge float64, sizes []int) *LowRank {
	width := u.Cols + vectors.Cols
	l := &LowRank{u: u, vectors: vectors, ridge: ridge, sizes: []int{0}, grams: []linalg.Matrix{linalg.New(width, width)}, products: map[int]products{}}
	for _, size := range sizes {
		l.grams = append(l.grams, l.gram(size))
		l.sizes = append(l.sizes, size)
	}
	return l
}

// WithRidge returns the products of the same points under another ridge.
func (l *LowRank) WithRidge(ridge float64) *LowRank {
	other := *l
	other.ridge, other.products = ridge, map[int]products{}
	return &other
}

// Gram returns the lower triangle of U'U on a prefix.
func (l *LowRank) Gram(size int) linalg.Matrix { return l.gram(size).View(0, 0, l.u.Cols, l.u.Cols) }

func (l *LowRank) gram(size int) linalg.Matrix {
	at := len(l.sizes) - 1
	for l.sizes[at] > size {
		at--
	}
	gram, r := l.grams[at].Clone(), l.u.Cols
	u, v := l.u.RowRange(l.sizes[at], size), l.vectors.RowRange(l.sizes[at], size)
	linalg.MulAddLower(gram.View(0, 0, r, r), 1, u.T(), u.N())
	mixed := linalg.Product(u.T(), v.N())
	for i := range v.Cols {
		linalg.AddScaled(1, mixed.Column(i), gram.Row(r+i))
	}
	linalg.MulAdd(gram.View(r, r, v.Cols, v.Cols), 1, v.T(), v.N())
	return gram
}

// all returns the products by Woodbury's identity, or none if rounding forbids.
func (l *LowRank) all(size int) products {
	if known, is := l.products[size]; is {
		return known
	}
	gram, r, k := l.gram(size), l.u.Cols, l.vectors.Cols
	norms := list.Map(list.Count(r+k), func(i int) float64 { return math.Sqrt(gram.At(i, i)) })
	inner, mixed := gram.View(0, 0, r, r), gram.View(r, 0, k, r)
	for i := range r {
		inner.Row(i)[i] += l.ridge
	}
	if linalg.Cholesky(inner, l.ridge/2) < r {
		return products{}
	}
	p := products{Matrix: gram.View(r, r, k, k).Clone()}
	linalg.SolveLower(inner, mixed)
	linalg.MulAdd(p.Matrix, -1, mixed.N(), mixed.T())
	linalg.Scale(1/l.ridge, p.Data)

	// The subtraction leaves the square of v - U c, and cancels as far as |v| + sum |c_j| |u_j| exceeds that.
	linalg.SolveLowerTransposed(inner, mixed)
	for i := range k {
		reach := norms[r+i]
		for j, c := range mixed.Row(i) {
			reach += math.Abs(c) * norms[j]
		}
		p.slack = append(p.slack, reach*math.Sqrt(sumRounding/l.ridge))
	}
	l.products[size] = p
	return p
}

// A Term adds Eigenvalue v v' to B, where v is the vector of that index: a part of the kernel that U lacks.
type Term struct {
	Vector     int
	Eigenvalue float64
}

// Bound returns the low-rank bound on |Cross| for the feature and target with these indices, or +Inf if rounding
// forbids. Where rounding matters it errs upwards.
func (l *LowRank) Bound(f Feature, phi, y int, extra []Term, size int) float64 {
	all := l.all(size)
	if all.Rows == 0 {
		return math.Inf(1)
	}
	// The bound holds for any matrix above the true products, and n slack^2 on the diagonal makes an n x n one so.
	products, used := all.Clone(), float64(2+len(extra))
	for i, slack := range all.slack {
		products.Row(i)[i] += used * slack * slack
	}
	for _, term := range extra { // Sherman-Morrison, which cancels too
		along := products.Column(term.Vector)
		for i, v := range along {
			before := products.At(i, i)
			linalg.AddScaled(-term.Eigenvalue*v/(1+term.Eigenvalue*along[term.Vector]), along, products.Row(i))
			products.Row(i)[i] += used * sumRounding * before
		}
	}
	if !(products.At(phi, phi) >= 0 && products.At(y, y) >= 0) {
		return math.Inf(1)
	}
	return f.Below(Sums{products.At(phi, phi), products.At(phi, y), products.At(y, y)})
}
