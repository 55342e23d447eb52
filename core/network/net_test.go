package network

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// A plainNet is the definition of a net, in float64 and without padding: parameters[layer][unit] ends with the bias.
type plainNet struct {
	kernel.Network
	parameters [][][]float64
}

// eachParameter visits those of a net that are not padding, with a way to find one in any of its layer's matrices.
func eachParameter(n *net, dim, width int, visit func(depth, unit, input int, scale float32, in func(matrix) *float32)) {
	for depth, l := range n.layers {
		inputs, units := width, width
		if depth == 0 {
			inputs = dim
		}
		if l == n.readout() {
			units = 1
		}
		for unit := range units {
			for input := range inputs + 1 {
				row, scale := input, l.weightScale
				if input == inputs {
					row, scale = l.fanIn, l.biasScale
				}
				visit(depth, unit, input, scale, func(m matrix) *float32 {
					if l == n.readout() {
						return &m.Data[row]
					}
					return &m.Row(row)[unit]
				})
			}
		}
	}
}

func plain(k kernel.Network, n *net, dim, width int) plainNet {
	p := plainNet{k, make([][][]float64, len(n.layers))}
	eachParameter(n, dim, width, func(depth, unit, input int, _ float32, in func(matrix) *float32) {
		if input == 0 {
			p.parameters[depth] = append(p.parameters[depth], nil)
		}
		p.parameters[depth][unit] = append(p.parameters[depth][unit], float64(*in(n.layers[depth].start)))
	})
	return p
}

// at returns the output, and how near to 0 a hidden unit's input comes.
func (p plainNet) at(z []float64) (output, nearestKink float64) {
	nearestKink = math.Inf(1)
	for depth, layer := range p.parameters {
		fanIn, next := float64(len(z)), make([]float64, len(layer))
		if depth == 0 {
			fanIn = p.InputScale
		}
		for unit, weights := range layer {
			output = math.Sqrt(p.WeightVar/fanIn)*linalg.Dot(z, weights[:len(z)]) + math.Sqrt(p.BiasVar)*weights[len(z)]
			next[unit] = math.Erf(output)
			if p.Activation == kernel.ReLU {
				next[unit], nearestKink = max(output, 0), min(nearestKink, math.Abs(output))
			}
		}
		z = next
	}
	return output, nearestKink
}

func TestTheGradientMatchesFiniteDifferences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		k := kernel.Network{
			Activation: rapid.SampledFrom([]kernel.Activation{kernel.ReLU, kernel.Erf}).Draw(t, "activation"), Depth: rapid.IntRange(1, MaxDepth).Draw(t, "depth"),
			WeightVar: rapid.Float64Range(0.5, 3).Draw(t, "weights"), BiasVar: rapid.Float64Range(0.1, 2).Draw(t, "biases"), InputScale: rapid.Float64Range(0.5, 4).Draw(t, "scale"),
		}
		dim, width, rows := rapid.IntRange(2, 9).Draw(t, "dim"), rapid.SampledFrom([]int{1, 5, 16, 70}).Draw(t, "width"), rapid.IntRange(1, 2*stripRows+3).Draw(t, "rows")
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		n, x := newNet(k, dim, width, rng), ref.SkewedPoints(rng, rows, dim)
		p, weights := plain(k, n, dim, width), make([]float32, rows)
		drawNormals(rng, weights)
		for i, got := range n.at(withOnes(x)) {
			want, nearestKink := p.at(x.Row(i))
			if math.Abs(float64(got)-want) > 1e-4 {
				t.Fatalf("output %d is %g, want %g", i, got, want)
			}
			if nearestKink < 1e-4 { // rounding may put it on the other side
				weights[i] = 0
			}
		}
		n.differentiate(withOnes(x), func(first int, outputs []float32) { copy(outputs, weights[first:]) })
		eachParameter(n, dim, width, func(depth, unit, input int, scale float32, in func(matrix) *float32) {
			if rng.IntN(len(p.parameters[depth])*len(p.parameters[depth][0])) > 1 {
				return
			}
			const step = 1e-6
			parameter, want := &p.parameters[depth][unit][input], 0.0
			for _, sign := range []float64{1, -1} {
				*parameter += sign * step
				for i, weight := range weights {
					output, _ := p.at(x.Row(i))
					want += sign * float64(weight) * output / (2 * step)
				}
				*parameter -= sign * step
			}
			if got := float64(scale * *in(n.layers[depth].gradient)); math.Abs(got-want) > 2e-4*max(1, math.Abs(want)) {
				t.Fatalf("layer %d, unit %d, input %d: derivative %g, want %g", depth, unit, input, got, want)
			}
		})
	})
}

func TestAWideNetsTangentKernelIsTheNTK(t *testing.T) {
	const dim, width, starts = 5, 256, 100 // at four layers, one start is off by a quarter
	rng := rand.New(rand.NewPCG(1, 0))
	x := ref.SkewedPoints(rng, 3, dim)
	for _, activation := range []kernel.Activation{kernel.ReLU, kernel.Erf} {
		for _, depth := range []int{1, 2, MaxDepth} {
			k := kernel.Network{Tangent: true, Activation: activation, Depth: depth, WeightVar: 1.5, BiasVar: 0.3, InputScale: 0.7}
			mean, gradients := linalg.New(x.Rows, x.Rows), make([][]float32, x.Rows)
			for range starts {
				n := newNet(k, dim, width, rng)
				for i := range gradients {
					n.differentiate(withOnes(x.RowRange(i, i+1)), func(_ int, outputs []float32) { outputs[0] = 1 })
					gradients[i] = gradients[i][:0]
					for _, l := range n.layers {
						l.parts(func(from, to int, scale float32) {
							part := l.gradient.Data[from:to]
							linalg.Combine32(part, scale, part, 0, part)
						})
						gradients[i] = append(gradients[i], l.gradient.Data...)
					}
					for j := range i + 1 {
						mean.Set(i, j, mean.At(i, j)+float64(linalg.Dot32(gradients[i], gradients[j]))/starts)
						mean.Set(j, i, mean.At(i, j))
					}
				}
			}
			ref.Tolerance{Rtol: 0.08}.CheckAll(t, string(activation), mean.Data, kernel.Matrix(k, x, x).Data)
		}
	}
}
