package bound

import (
	"math"

	"kernelscope/core/linalg"
)

// LowRank gives the products u' B^-1 v on any prefix of the training points, for B = ridge I + U U', where U holds
// terms of the kernel's Mercer sum, so that B <= A.
type LowRank struct {
	u, vectors linalg.Matrix // a row for each point
	ridge      float64
	sizes      []int           // ascending, from 0
	grams      []linalg.Matrix // of the columns of u and vectors together, at each size
	products   map[int]linalg.Matrix
}

// NewLowRank keeps its arguments. The columns of vectors are what products are asked of. It is quickest at the given
// ascending sizes.
func NewLowRank(u, vectors linalg.Matrix, ridge float64, sizes []int) *LowRank {
	width := u.Cols + vectors.Cols
	l := &LowRank{u: u, vectors: vectors, ridge: ridge, sizes: []int{0}, grams: []linalg.Matrix{linalg.New(width, width)}, products: map[int]linalg.Matrix{}}
	for _, size := range sizes {
		l.grams = append(l.grams, l.gram(size))
		l.sizes = append(l.sizes, size)
	}
	return l
}

// Columns returns the width of U.
func (l *LowRank) Columns() int { return l.u.Cols }

// WithRidge returns the products of the same points under another ridge.
func (l *LowRank) WithRidge(ridge float64) *LowRank {
	other := *l
	other.ridge, other.products = ridge, map[int]linalg.Matrix{}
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

// all returns the products of all pairs of vectors, by Woodbury's identity, or an empty matrix if rounding forbids.
func (l *LowRank) all(size int) linalg.Matrix {
	if products, known := l.products[size]; known {
		return products
	}
	gram, r, k := l.gram(size), l.u.Cols, l.vectors.Cols
	inner, mixed, products := gram.View(0, 0, r, r), gram.View(r, 0, k, r), gram.View(r, r, k, k).Clone()
	for i := range r {
		inner.Row(i)[i] += l.ridge
	}
	if linalg.Cholesky(inner, l.ridge/2) < r {
		return linalg.Matrix{}
	}
	linalg.SolveLower(inner, mixed)
	for i := range k {
		products.Row(i)[i] *= 1 + 64*0x1p-52 // the subtraction below cancels, and must not end up too low
	}
	linalg.MulAdd(products, -1, mixed.N(), mixed.T())
	linalg.Scale(1/l.ridge, products.Data)
	l.products[size] = products
	return products
}

// A Term adds Eigenvalue v v' to B, where v is the vector of that index: an eigenfunction that U lacks.
type Term struct {
	Vector     int
	Eigenvalue float64
}

// Bound returns the low-rank bound on |Cross| for the feature and target with these indices, or +Inf if rounding
// forbids. It never falls as the size grows.
func (l *LowRank) Bound(f Feature, phi, y int, extra []Term, size int) float64 {
	products := l.all(size).Clone()
	if products.Rows == 0 {
		return math.Inf(1)
	}
	for _, term := range extra { // Sherman-Morrison
		along := products.Column(term.Vector)
		for i, v := range along {
			linalg.AddScaled(-term.Eigenvalue*v/(1+term.Eigenvalue*along[term.Vector]), along, products.Row(i))
		}
	}
	if products.At(phi, phi) < 0 || products.At(y, y) < 0 {
		return math.Inf(1)
	}
	return f.Below(Sums{products.At(phi, phi), products.At(phi, y), products.At(y, y)})
}
