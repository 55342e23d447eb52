package network

import (
	"math"
	"math/rand/v2"
	"slices"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

type matrix = linalg.Dense[float32]

func newMatrix(rows, cols int) matrix { return linalg.Shape(make([]float32, rows*cols), rows, cols) }

// stripRows is how many points go forward and back together: few enough for their activations to stay in the cache.
const stripRows = 32

// A net is a fully connected network whose tangent kernel tends to a kernel.Network's as it widens. A layer gives
// sqrt(WeightVar/fan-in) W z + sqrt(BiasVar) b, with standard normal W and b; the first divides by InputScale instead.
//
// Its layers are padded to the tile's width with units that have no weights, and so never get any. Each layer's input ends
// with a 1, whose weights are the biases.
type net struct {
	layers   []*layer // the hidden ones, and then the readout
	activate func(x, slopes []float32)
	units    int // with the padding
}

// A layer's matrices have a row for each input. The readout's one column is stored as a row.
type layer struct {
	weightScale, biasScale float32
	fanIn                  int    // with the padding, and without the 1
	start                  matrix // the parameters at time 0
	moved                  matrix // from there; kept apart, since a step may be far below the rounding of a parameter
	scaled                 matrix // the parameters times their scales, which is what points are multiplied by
	gradient               matrix // by the scaled parameters

	backward       matrix // scaled, transposed and without the biases
	output, slopes matrix // of a hidden layer, on one strip of points
}

func newNet(k kernel.Network, dim, width int, rng *rand.Rand) *net {
	const offCacheSet = 16 // columns that keep the rows of a wide matrix apart
	n := &net{activate: linalg.Rectify32, units: linalg.RoundUp(width, linalg.PanelWidth[float32]())}
	if k.Activation == kernel.Erf {
		n.activate = linalg.Erf32
	}
	wide := func(rows int) matrix { return newMatrix(rows, n.units+offCacheSet) }
	for depth := range k.Depth + 1 {
		l, inputs := &layer{weightScale: float32(math.Sqrt(k.WeightVar / float64(width))), biasScale: float32(math.Sqrt(k.BiasVar)), fanIn: n.units}, width
		if depth == 0 {
			l.weightScale, l.fanIn, inputs = float32(math.Sqrt(k.WeightVar/k.InputScale)), dim, dim
		}
		if depth == k.Depth {
			l.start = newMatrix(1, n.units+1)
			drawNormals(rng, l.start.Data[:width])
			drawNormals(rng, l.start.Data[n.units:])
		} else {
			l.start, l.output, l.slopes = wide(l.fanIn+1), wide(stripRows), wide(stripRows)
			for i := range inputs {
				drawNormals(rng, l.start.Row(i)[:width])
			}
			drawNormals(rng, l.start.Row(l.fanIn)[:width])
			for i := range stripRows {
				l.output.Set(i, n.units, 1)
			}
		}
		if depth > 0 && depth < k.Depth {
			l.backward = wide(n.units)
		}
		l.moved, l.scaled, l.gradient = newMatrix(l.start.Rows, l.start.Cols), newMatrix(l.start.Rows, l.start.Cols), newMatrix(l.start.Rows, l.start.Cols)
		n.layers = append(n.layers, l)
	}
	n.rescale()
	return n
}

func drawNormals(rng *rand.Rand, values []float32) {
	for i := range values {
		values[i] = float32(rng.NormFloat64())
	}
}

// parts visits the weights and then the biases, as a range of the layer's data with its scale.
func (l *layer) parts(visit func(from, to int, scale float32)) {
	biases := l.fanIn * l.start.Stride
	if l.start.Rows == 1 {
		biases = l.fanIn
	}
	visit(0, biases, l.weightScale)
	visit(biases, len(l.start.Data), l.biasScale)
}

func (n *net) hidden() []*layer { return n.layers[:len(n.layers)-1] }

func (n *net) readout() *layer { return n.layers[len(n.layers)-1] }

// rescale brings the scaled parameters up to date.
func (n *net) rescale() {
	for _, l := range n.layers {
		l.parts(func(from, to int, scale float32) {
			linalg.Combine32(l.scaled.Data[from:to], scale, l.start.Data[from:to], scale, l.moved.Data[from:to])
		})
		if l.backward.Rows > 0 {
			l.backward.CopyTransposed(l.scaled.View(0, 0, n.units, n.units))
		}
	}
	if top := n.hidden()[len(n.hidden())-1]; top.backward.Rows > 0 { // see backward
		for j, weight := range n.readout().scaled.Data[:n.units] {
			linalg.Combine32(top.backward.Row(j), weight, top.backward.Row(j), 0, top.backward.Row(j))
		}
	}
}

// withOnes returns points in the form that a net takes.
func withOnes(x linalg.Matrix) matrix {
	points := newMatrix(x.Rows, x.Cols+1)
	for i := range x.Rows {
		linalg.Convert(points.Row(i), x.Row(i))
		points.Set(i, x.Cols, 1)
	}
	return points
}

// forward writes the outputs at one strip of points, and keeps its activations.
func (n *net) forward(outputs []float32, strip matrix) {
	input := strip
	for _, l := range n.hidden() {
		linalg.MulUnpacked(l.output.View(0, 0, strip.Rows, n.units), input.N(), l.scaled, false)
		for i := range strip.Rows {
			n.activate(l.output.Row(i)[:n.units], l.slopes.Row(i))
		}
		input = l.output.View(0, 0, strip.Rows, n.units+1)
	}
	for i := range strip.Rows {
		outputs[i] = linalg.Dot32(input.Row(i), n.readout().scaled.Data)
	}
}

// inStrips visits the points a strip at a time.
func inStrips(points matrix, visit func(first int, strip matrix)) {
	for first := 0; first < points.Rows; first += stripRows {
		visit(first, points.RowRange(first, min(first+stripRows, points.Rows)))
	}
}

// at returns the outputs at some points.
func (n *net) at(points matrix) []float32 {
	outputs := make([]float32, points.Rows)
	inStrips(points, func(first int, strip matrix) { n.forward(outputs[first:], strip) })
	return outputs
}

// differentiate sets the gradients to those of a sum of the outputs. weigh turns a strip's outputs into their weights.
func (n *net) differentiate(points matrix, weigh func(first int, outputs []float32)) {
	for _, l := range n.layers {
		clear(l.gradient.Data)
	}
	var weights [stripRows]float32
	weighted := newMatrix(stripRows, points.Cols)
	inStrips(points, func(first int, strip matrix) {
		n.forward(weights[:], strip)
		weigh(first, weights[:strip.Rows])
		weighted.RowRange(0, strip.Rows).CopyFrom(strip)
		n.backward(weighted.RowRange(0, strip.Rows), weights[:strip.Rows])
	})
	top := n.hidden()[len(n.hidden())-1]
	for i := range top.gradient.Rows {
		linalg.Multiply32(n.readout().scaled.Data[:n.units], top.gradient.Row(i))
	}
}

// backward adds a strip's share to the gradients, and spoils the strip and the activations. The derivative by the last
// layer's preactivations is weight times slope times readout. To spare a pass over them, the weights go into that
// layer's inputs, and the readout into its backward matrix and, at the end, its gradient.
func (n *net) backward(strip matrix, weights []float32) {
	rows, hidden := strip.Rows, n.hidden()
	units := func(m matrix) matrix { return m.View(0, 0, rows, n.units) }
	scaleRows := func(m matrix) {
		for i, weight := range weights {
			linalg.Combine32(m.Row(i), weight, m.Row(i), 0, m.Row(i))
		}
	}
	top, sums := hidden[len(hidden)-1], n.readout().gradient.Data
	for i, weight := range weights {
		linalg.Combine32(sums, weight, top.output.Row(i)[:n.units+1], 1, sums)
	}
	for depth, l := range slices.Backward(hidden) {
		input := strip
		if depth > 0 {
			input = hidden[depth-1].output.View(0, 0, rows, n.units+1)
		}
		if l == top {
			scaleRows(input)
		}
		linalg.MulUnpacked(l.gradient.ColRange(0, n.units), input.T(), units(l.slopes), true)
		if depth == 0 {
			return
		}
		below := hidden[depth-1] // whose slopes become the derivative by its preactivations
		linalg.MulUnpacked(units(below.output), units(l.slopes).N(), l.backward, false)
		if l == top {
			scaleRows(units(below.output))
		}
		for i := range rows {
			linalg.Multiply32(below.output.Row(i)[:n.units], below.slopes.Row(i))
			below.output.Set(i, n.units, 1)
		}
	}
}

// descend shrinks the parameters' displacement by a factor, and moves them against the gradient.
func (n *net) descend(shrink, rate float32) {
	for _, l := range n.layers {
		l.parts(func(from, to int, scale float32) {
			linalg.Combine32(l.moved.Data[from:to], shrink, l.moved.Data[from:to], -rate*scale, l.gradient.Data[from:to])
		})
	}
	n.rescale()
}

// squares sums those of one of each layer's matrices.
func (n *net) squares(of func(*layer) matrix) (sum float64) {
	for _, l := range n.layers {
		for m, i := of(l), 0; i < m.Rows; i++ {
			sum += float64(linalg.Dot32(m.Row(i), m.Row(i)))
		}
	}
	return sum
}

func startOf(l *layer) matrix { return l.start }
func movedOf(l *layer) matrix { return l.moved }
