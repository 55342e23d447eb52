package operator

import (
	"context"
	"slices"
	"sync"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// Attention is that kernel's matrix on every position of some sequences, one sequence after the other. It holds no
// entries. Rows that share a token, a position or both form groups, and within a group the kernel is a m + b (L + h).
// Both m and h are sums over cells, a cell being a position with its token, so a product gathers a group's vectors by
// cell and reads them back: L steps for each row, not one for each other row.
type Attention struct {
	inPlace
	kernel              kernel.Attention
	x                   linalg.Matrix // the rows as the kernel's points
	context, vocabulary int
	cells               []int // of each row; a sequence's are those of its rows
	groups              []rowGroup

	busy   sync.Mutex // over the buffer
	buffer []float64
}

// A rowGroup is rows between which the kernel gains a m + b (L + h).
type rowGroup struct {
	a, b  float64
	rows  []int // ascending
	cells []int // that their sequences take
}

// NewAttention takes sequences of one length, whose tokens are below the vocabulary.
func NewAttention(k kernel.Attention, sequences [][]int, vocabulary, budget int) *Attention {
	context := len(sequences[0])
	m := &Attention{inPlace: inPlace{budget}, kernel: k, x: linalg.New(len(sequences)*context, 1+context), context: context, vocabulary: vocabulary}
	for row := range m.x.Rows {
		sequence, position := sequences[row/context], row%context
		m.x.Set(row, 0, float64(position))
		copy(m.x.Row(row)[1:], list.Floats(sequence))
		m.cells = append(m.cells, position*vocabulary+sequence[position])
	}
	// A pair that shares both token and position is in all four kinds of group, so the slopes are differences.
	a0, b0 := k.Slopes(0, context)
	a1, b1 := k.Slopes(1, context)
	a2, b2 := k.Slopes(2, context)
	m.addGroups(a0, b0, 1, func(int) int { return 0 })
	m.addGroups(a1-a0, b1-b0, vocabulary, func(cell int) int { return cell % vocabulary })
	m.addGroups(a1-a0, b1-b0, context, func(cell int) int { return cell / vocabulary })
	m.addGroups(a2-2*a1+a0, b2-2*b1+b0, context*vocabulary, func(cell int) int { return cell })
	return m
}

func (m *Attention) addGroups(a, b float64, count int, groupOf func(cell int) int) {
	if a == 0 && b == 0 {
		return
	}
	members := make([][]int, count)
	for row, cell := range m.cells {
		members[groupOf(cell)] = append(members[groupOf(cell)], row)
	}
	takenBy := make([]int, m.context*m.vocabulary)
	for index, rows := range members {
		g := rowGroup{a: a, b: b, rows: rows}
		for _, row := range rows {
			for _, cell := range m.cellsAround(row) {
				if takenBy[cell] != index+1 {
					takenBy[cell], g.cells = index+1, append(g.cells, cell)
				}
			}
		}
		m.groups = append(m.groups, g)
	}
}

// cellsAround returns those of a row's whole sequence.
func (m *Attention) cellsAround(row int) []int { return m.cells[row-row%m.context:][:m.context] }

// Size returns the number of rows.
func (m *Attention) Size() int { return m.x.Rows }

// Diagonal returns k(x, x) for each row.
func (m *Attention) Diagonal() []float64 { return kernel.Diagonal(m.kernel, m.x) }

// Block computes the entries from (row, col) on.
func (m *Attention) Block(dst linalg.Matrix, row, col int) {
	m.kernel.On(m.x).Block(dst, m.x.RowRange(row, row+dst.Rows), col)
}

// RowFlops returns the work of a product for each row, which is the same at every size.
func (m *Attention) RowFlops(int) float64 {
	const flopsPerCell = 40 // two additions for each kind of group, at a fraction of the tile's speed
	return flopsPerCell * float64(m.context)
}

// Mul multiplies each vector, longest first, by the leading block of its length. It is always exact.
func (m *Attention) Mul(ctx context.Context, vectors []linalg.Vector, _ bool) ([]linalg.Vector, error) {
	m.busy.Lock()
	defer m.busy.Unlock()
	in, out := m.lay(vectors)
	width := len(in[0])
	sums := cellSums{byCell: linalg.New(m.context*m.vocabulary, width), byToken: linalg.New(m.vocabulary, width), pending: make([]float64, width)}
	for _, g := range m.groups {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if reached, _ := slices.BinarySearch(g.rows, len(in)); reached > 0 {
			g.rows = g.rows[:reached]
			m.addProduct(g, sums, in, out)
		}
	}
	products := list.Map(vectors, func(v linalg.Vector) linalg.Vector { return make(linalg.Vector, len(v)) })
	inBands(products, func(lane int, part linalg.Vector, first int) {
		for i := range part {
			part[i] = out[first+i][lane]
		}
	})
	return products, nil
}

// lay sets the vectors side by side, so that each step is one addition of rows, and makes room for their products.
// A row has a lane for each vector that reaches it, and zeros up to a whole number of the processor's vectors.
func (m *Attention) lay(vectors []linalg.Vector) (in, out [][]float64) {
	in, out = make([][]float64, len(vectors[0])), make([][]float64, len(vectors[0]))
	widths, lanes, total := make([]int, len(in)), len(vectors), 0
	for row := range widths {
		for len(vectors[lanes-1]) <= row {
			lanes--
		}
		widths[row] = linalg.RoundUp(lanes, linalg.Lanes[float64]())
		total += 2 * widths[row]
	}
	m.buffer = slices.Grow(m.buffer[:0], total)[:total]
	clear(m.buffer)
	free := m.buffer
	for row, width := range widths {
		in[row], out[row], free = free[:width], free[width:2*width], free[2*width:]
	}
	inBands(vectors, func(lane int, part linalg.Vector, first int) {
		for i, value := range part {
			in[first+i][lane] = value
		}
	})
	return in, out
}

// inBands visits all vectors a few rows at a time, so that those rows stay in the cache.
func inBands(vectors []linalg.Vector, visit func(lane int, part linalg.Vector, first int)) {
	const band = 32
	for first := 0; first < len(vectors[0]); first += band {
		for lane := 0; lane < len(vectors) && first < len(vectors[lane]); lane++ {
			visit(lane, vectors[lane][first:min(first+band, len(vectors[lane]))], first)
		}
	}
}

// cellSums is the scratch of a product. It is zero between groups.
type cellSums struct {
	byCell, byToken linalg.Matrix
	pending         []float64
}

// sequenceRuns visits a group's rows, those of one sequence together, which share their cells.
func (m *Attention) sequenceRuns(rows []int, visit func(run []int)) {
	for len(rows) > 0 {
		end := 1
		for end < len(rows) && rows[end]/m.context == rows[0]/m.context {
			end++
		}
		visit(rows[:end])
		rows = rows[end:]
	}
}

func (m *Attention) addProduct(g rowGroup, s cellSums, in, out [][]float64) {
	width := len(in[g.rows[0]])
	total := make([]float64, width)
	m.sequenceRuns(g.rows, func(run []int) {
		sum := s.pending[:len(in[run[0]])]
		copy(sum, in[run[0]])
		for _, row := range run[1:] {
			linalg.AddScaled(1, in[row], sum)
		}
		linalg.AddScaled(1, sum, total)
		linalg.AddToRows(s.byCell, m.cellsAround(run[0]), sum)
	})
	for _, cell := range g.cells {
		linalg.AddScaled(1, s.byCell.Row(cell)[:width], s.byToken.Row(cell%m.vocabulary))
	}
	for _, cell := range g.cells { // a row reads L cells, so each carries one total, which makes the L in L + h
		linalg.Combine(g.b, s.byToken.Row(cell % m.vocabulary)[:width], g.a, s.byCell.Row(cell))
		linalg.AddScaled(g.b, total, s.byCell.Row(cell))
	}
	m.sequenceRuns(g.rows, func(run []int) {
		sum := s.pending[:len(in[run[0]])]
		linalg.SumOfRows(sum, s.byCell, m.cellsAround(run[0]))
		for _, row := range run {
			linalg.AddScaled(1, sum[:len(out[row])], out[row])
		}
	})
	for _, cell := range g.cells {
		clear(s.byCell.Row(cell)[:width])
		clear(s.byToken.Row(cell % m.vocabulary)[:width])
	}
}
