package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	solveBlock = depthBlock // rows of a triangle solved by substitution; larger ones are split around a product
	solveWidth = 64         // right-hand sides substituted together; a multiple of every panel width
)

// SolveLower replaces each row b of rhs with the x that solves l x = b, for the lower triangle of l.
func SolveLower(l, rhs Matrix) {
	for j := 0; j < l.Rows; j += solveBlock {
		n := min(solveBlock, l.Rows-j)
		MulAdd(rhs.ColRange(j, j+n), -1, rhs.ColRange(0, j).N(), l.View(j, 0, n, j).T())
		substitute(l.View(j, j, n, n), rhs.ColRange(j, j+n), false)
	}
}

// SolveLowerTransposed replaces each row b of rhs with the x that solves l' x = b, for the lower triangle of l.
func SolveLowerTransposed(l, rhs Matrix) {
	for j := (l.Rows - 1) / solveBlock * solveBlock; j >= 0 && l.Rows > 0; j -= solveBlock {
		n := min(solveBlock, l.Rows-j)
		substitute(l.View(j, j, n, n), rhs.ColRange(j, j+n), true)
		MulAdd(rhs.ColRange(0, j), -1, rhs.ColRange(j, j+n).N(), l.View(j, 0, n, j).N())
	}
}

// substitute solves with the right-hand sides side by side in vector lanes, so that all but the 4 by 4 triangles on
// the diagonal goes through the tile. No inverse is formed: that would cost the digits of a small variance.
func substitute(l, rhs Matrix, transposed bool) {
	n, width := l.Rows, PanelWidth[float64]()
	if rhs.Rows == 0 {
		return
	}
	_ = l.At(n-1, n-1)
	a := l.N()
	if transposed {
		a = l.T()
	}
	Split(rhs.Rows, rhs.Rows*n*n, func(from, to int) {
		buffer, _ := packBuffers.Get().(*[depthBlock * widthBlock]float64)
		defer packBuffers.Put(buffer)
		for ; from < to; from += solveWidth {
			part := rhs.RowRange(from, min(from+solveWidth, to))
			x := Shape(buffer[:], n, RoundUp(part.Rows, width))
			if x.Cols > part.Rows {
				clear(x.Data)
			}
			x.CopyTransposed(part)
			// The ragged group comes first, where no solved rows have to be subtracted.
			for done, rows := 0, (n-1)%tileRows+1; done < n; done, rows = done+rows, tileRows {
				group, solved := done, 0
				if transposed {
					group, solved = n-done-rows, n-done
				}
				if done > 0 {
					tile[float64, float64](&tileArgs{
						a: first(a.data[group*a.rowStep+solved*a.colStep:]), b: first(x.Row(solved)), c: first(x.Row(group)),
						depth: done, panels: x.Cols / width, aRow: a.rowStep * 8, aCol: a.colStep * 8,
						bRow: x.Cols * 8, bPanel: width * 8, cRow: x.Cols * 8, cPanel: width * 8, alpha: -1, keep: 1,
					})
				}
				substituteGroup(a.view(group, group, rows, rows), x.RowRange(group, group+rows), transposed)
			}
			part.CopyTransposed(x.ColRange(0, part.Rows))
		}
	})
}

func substituteGroup(a Operand[float64], x Matrix, upper bool) {
	index := func(step int) int {
		if upper {
			return x.Rows - 1 - step
		}
		return step
	}
	for step := range x.Rows {
		i := index(step)
		inverse := 1 / a.data[i*(a.rowStep+a.colStep)]
		if step == 0 {
			Scale(inverse, x.Row(i))
		}
		for earlier := range step {
			j, scale := index(earlier), 1.0
			if earlier == step-1 {
				scale = inverse
			}
			Combine(-a.data[i*a.rowStep+j*a.colStep]*scale, x.Row(j), scale, x.Row(i))
		}
	}
}

// Cholesky replaces the lower triangle of a with its factor, and spoils the upper one. It stops at the first pivot
// that is not above floor, and returns the number of rows factored.
func Cholesky(a Matrix, floor float64) int {
	if a.Rows > 16 {
		half := RoundUp(a.Rows/2, 16)
		rest := a.Rows - half
		if done := Cholesky(a.View(0, 0, half, half), floor); done < half {
			return done
		}
		below, corner := a.View(half, 0, rest, half), a.View(half, half, rest, rest)
		SolveLower(a.View(0, 0, half, half), below)
		MulAddLower(corner, -1, below.N(), below.T())
		return half + Cholesky(corner, floor)
	}
	for i := range a.Rows {
		row := a.Row(i)
		for j := 0; j <= i; j++ {
			sum, other := row[j], a.Row(j)
			for k, v := range row[:j] {
				sum -= v * other[k]
			}
			switch {
			case j < i:
				row[j] = sum / other[j]
			case sum > floor:
				row[j] = math.Sqrt(sum)
			default:
				return i
			}
		}
	}
	return a.Rows
}

// PivotedCholesky picks up to limit rows of the positive semidefinite matrix a, each time the one that the earlier
// ones explain least, until no row has more than floor unexplained. It returns them and their Cholesky factor.
func PivotedCholesky(a Matrix, limit int, floor float64) (picked []int, factor Matrix) {
	columns, unexplained := New(a.Rows, limit), make([]float64, a.Rows)
	for i := range unexplained {
		unexplained[i] = a.At(i, i)
	}
	for k := range min(limit, a.Rows) {
		pivot := floats.MaxIdx(unexplained)
		if !(unexplained[pivot] > floor) {
			break
		}
		picked = append(picked, pivot)
		root, earlier := math.Sqrt(unexplained[pivot]), columns.Row(pivot)[:k]
		for i, entry := range a.Row(pivot) {
			v := (entry - Dot(earlier, columns.Row(i))) / root
			columns.Set(i, k, v)
			unexplained[i] -= v * v
		}
		unexplained[pivot] = 0
	}
	return picked, columns.ColRange(0, len(picked)).Pick(picked)
}

// LeastSquares solves normal equations, given as a lower triangle, for each row of moments. A column that the
// others already explain gets 0.
func LeastSquares(normal, moments Matrix) Matrix {
	n := normal.Rows
	scaled, scales := New(n, n), make([]float64, n)
	for i := range n {
		if normal.At(i, i) > 0 {
			scales[i] = 1 / math.Sqrt(normal.At(i, i))
		}
		for j := range i + 1 {
			scaled.Set(i, j, normal.At(i, j)*scales[i]*scales[j])
		}
	}
	MirrorLower(scaled)
	picked, factor := PivotedCholesky(scaled, n, 1e-9)
	solved, coefficients := New(moments.Rows, len(picked)), New(moments.Rows, n)
	for row := range solved.Rows {
		for i, j := range picked {
			solved.Set(row, i, moments.At(row, j)*scales[j])
		}
	}
	SolveLower(factor, solved)
	SolveLowerTransposed(factor, solved)
	for row := range solved.Rows {
		for i, j := range picked {
			coefficients.Set(row, j, solved.At(row, i)*scales[j])
		}
	}
	return coefficients
}
