package kernel_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"kernelscope/core/internal/list"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/random"
)

// expectMean holds the mean of some draws to four of its standard errors.
func expectMean(t *testing.T, what string, draws []float64, want float64) {
	t.Helper()
	mean, deviation := stat.MeanStdDev(draws, nil)
	if standardError := deviation / math.Sqrt(float64(len(draws))); math.Abs(mean-want) > 4*standardError || standardError > 0.02*want {
		t.Errorf("%s: the networks give %g ± %g, and the kernel %g", what, mean, standardError, want)
	}
}

// pooledChannel is one random channel of a ReLU convolution on a square picture, averaged over each window.
func pooledChannel(picture []float64, side int, p kernel.Patches, weights []float64, bias float64) (pooled []float64) {
	count, pixels := (side+p.Stride-1)/p.Stride, float64(p.Filter*p.Filter)
	activation := func(down, across int) float64 {
		sum := 0.0
		for i, weight := range weights {
			sum += weight * picture[(down%count*p.Stride+i/p.Filter)%side*side+(across%count*p.Stride+i%p.Filter)%side]
		}
		return max(0, math.Sqrt(2*float64(side*side)/pixels)*sum+bias)
	}
	for window := range count * count {
		mean := 0.0
		for i := range p.Pool * p.Pool {
			mean += activation(window/count+i/p.Pool, window%count+i%p.Pool) / float64(p.Pool*p.Pool)
		}
		pooled = append(pooled, mean)
	}
	return pooled
}

func TestAConvolutionIsTheCovarianceOfRandomNetworksExhaustive(t *testing.T) {
	const side, channels = 5, 20000
	rng := rand.New(rand.NewPCG(1, 1))
	x := ref.SkewedPoints(rng, 2, side*side)
	base := kernel.Network{Activation: kernel.ReLU, Depth: 1, WeightVar: 2, BiasVar: 1, InputScale: 1}
	for _, p := range []kernel.Patches{{Filter: 3, Stride: 1, Pool: 1}, {Filter: 2, Stride: 2, Pool: 2}, {Filter: 3, Stride: 1, Pool: 5}} {
		p.Dim, p.Picture = side*side, kernel.Picture{Height: side, Width: side, Channels: 1}
		products := list.Map(list.Count(channels), func(int) float64 { // the readout is averaged out
			weights, bias := random.Normals(rng, 1, p.Filter*p.Filter).Data, rng.NormFloat64()
			a, b := pooledChannel(x.Row(0), side, p, weights, bias), pooledChannel(x.Row(1), side, p, weights, bias)
			return 2*linalg.Dot(a, b)/float64(len(a)) + 1
		})
		expectMean(t, fmt.Sprint(p), products, kernel.Matrix(kernel.Design{Patches: p}.Wrap(base), x, x).At(0, 1))
	}
}

func TestAConvolutionIsTheSameOnCornersAsBesideThem(t *testing.T) {
	bases := []kernel.Kernel{kernel.Network{Activation: kernel.ReLU, Depth: 2, WeightVar: 2, BiasVar: 1, InputScale: 1, Tangent: true}, kernel.Gaussian{Length: 0.7}}
	rapid.Check(t, func(t *rapid.T) {
		p := kernel.Patches{Dim: rapid.SampledFrom([]int{12, 66}).Draw(t, "dim"), Stride: rapid.IntRange(1, 5).Draw(t, "stride"), Pool: rapid.IntRange(1, 2).Draw(t, "pool")}
		p.Filter = min(p.Dim, rapid.SampledFrom([]int{2, 5, 9, 33, 64, 65}).Draw(t, "filter"))
		k := kernel.Design{Patches: p}.Wrap(rapid.SampledFrom(bases).Draw(t, "base"))
		corners := random.Normals(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), linalg.PackAlign+3, p.Dim)
		for i, value := range corners.Data {
			corners.Data[i] = math.Copysign(1/math.Sqrt(float64(p.Dim)), value)
		}
		beside := corners.Clone()
		linalg.Scale(1+1e-12, beside.Data)
		got, want := linalg.New(4, 3), linalg.New(4, 3)
		k.On(corners).Block(got, corners.RowRange(linalg.PackAlign-1, corners.Rows), linalg.PackAlign)
		k.On(beside).Block(want, beside.RowRange(linalg.PackAlign-1, corners.Rows), linalg.PackAlign)
		if !floats.EqualApprox(got.Data, want.Data, 1e-9) {
			t.Fatalf("%v on corners, and %v beside them", got.Data, want.Data)
		}
	})
}

// attend returns one output of a random attention head at the position of each point.
func attend(rng *rand.Rand, points linalg.Matrix, k kernel.Attention) []float64 {
	const width, vocabulary = 64, 3
	context := points.Cols - 1
	// A linear map of the embeddings is again a sum of independent normal vectors, for the token and for the position.
	embed := func(cols int) func(point []float64, at int) []float64 {
		table := random.Normals(rng, vocabulary+context, cols)
		return func(point []float64, at int) []float64 {
			z := table.Pick([]int{int(point[1+at])}).Data
			linalg.Combine(math.Sqrt(0.5), table.Row(vocabulary+at), math.Sqrt(0.5), z)
			return z
		}
	}
	query, key, value := embed(width), embed(width), embed(1)
	return list.Map(list.Count(points.Rows), func(i int) (output float64) {
		point := points.Row(i)
		for at := range context {
			weight := linalg.Dot(query(point, int(point[0])), key(point, at)) / math.Sqrt(width)
			if !k.Linear {
				weight = math.Exp(weight - 1)
			}
			output += weight * value(point, at)[0] / math.Sqrt(float64(context))
		}
		return output
	})
}

func TestAttentionIsTheCovarianceOfRandomHeadsExhaustive(t *testing.T) {
	const heads = 120000
	rng, points := rand.New(rand.NewPCG(2, 2)), linalg.FromRows([]float64{1, 0, 2, 2}, []float64{1, 0, 1, 2}, []float64{2, 0, 0, 2})
	for _, k := range []kernel.Attention{{Linear: true}, {}} {
		outputs := list.Map(list.Count(heads), func(int) []float64 { return attend(rng, points, k) })
		for _, other := range []int{1, 2} {
			products := list.Map(outputs, func(f []float64) float64 { return f[0] * f[other] })
			expectMean(t, fmt.Sprint(k, other), products, kernel.Matrix(k, points, points).At(0, other))
		}
	}
}

func TestEveryConvolutionIsAKernel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		k, rng := ref.SmallConvolution(t), rand.New(rand.NewPCG(3, 3))
		x := ref.SkewedPoints(rng, 45, k.Dim)
		if rapid.Bool().Draw(t, "corners") {
			x.Data = list.Map(x.Data, func(v float64) float64 { return math.Copysign(1, v) / math.Sqrt(float64(k.Dim)) })
		}
		isAKernel(t, k, x)
		crossesTheWire(t, k)
	})
}

func TestManyPatchesNeedNoTable(t *testing.T) {
	k := kernel.Design{Patches: kernel.Patches{Dim: 200, Filter: 60, Stride: 1, Pool: 1}}.Wrap(kernel.Gaussian{Length: 1})
	x := random.Normals(rand.New(rand.NewPCG(4, 4)), 300, 200) // their patches would take 58 MB
	linalg.Scale(0.05, x.Data)
	got := linalg.New(2, 10)
	k.On(x).Block(got, x.RowRange(0, 2), 288)
	ref.Tolerance{Rtol: 1e-12}.CheckAll(t, "the last columns", got.Data, kernel.Matrix(k, x.RowRange(0, 2), x.RowRange(288, 298)).Data)
}

func TestAFormulasSeriesSumsToItsValue(t *testing.T) {
	for _, text := range []string{
		"sin(t)*cos(2*t)/tan(1+t/2)", "sinh(t)-cosh(r)+tanh(t)", "asin(t/2)+acos(t)+atan(r)", "log(2+t)*erf(t)", "2^t+r^1.5+(2+t)^-2", "abs(-t)+relu(t)+relu(-t)+sign(t)+max(t,r)+min(t,r)",
	} {
		k := kernel.Formula{Text: text}
		x := linalg.FromRows([]float64{1, 0}, []float64{0.35, math.Sqrt(1 - 0.35*0.35)})
		ref.Tolerance{Rtol: 1e-12}.Check(t, text, linalg.Horner(k.Taylor(0.3, 0.05, 20), 1), kernel.Matrix(k, x, x).At(0, 1))
	}
}
