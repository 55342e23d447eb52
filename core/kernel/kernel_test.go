package kernel_test

import (
	"math"
	"testing"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

func TestReferenceMatrices(t *testing.T) {
	for _, c := range ref.Section[struct {
		ref.Tolerance
		Kernel ref.Kernel
		X, K   ref.Rows
	}](t, "learnability", "kernels") {
		x := c.X.Matrix()
		k := c.Kernel.For(x.Cols)
		c.CheckAll(t, c.Kernel.Type, kernel.Matrix(k, x, x).Data, c.K.Matrix().Data)
		c.Check(t, c.Kernel.Type+" diagonal", k.At(x.Row(1)), c.K[1][1])
		unit := c.X.Unit()
		c.Check(t, c.Kernel.Type+" zonal", kernel.OfCosine(k.(kernel.Zonal), linalg.Dot(unit.Row(0), unit.Row(1))), kernel.Matrix(k, unit, unit).At(0, 1))
	}
}

func TestReferenceRadialKernels(t *testing.T) {
	type input struct {
		Kernel ref.Kernel
		R      []float64
	}
	for _, c := range ref.Section[ref.Curve[input, struct{ K, G []float64 }]](t, "learning-curves", "matern") {
		k := c.Input.Kernel.Radial()
		var values, gaps []float64
		for _, r := range c.Input.R {
			values, gaps = append(values, r*r), append(gaps, r*r)
		}
		k.FromSquares(values)
		k.GapFromSquares(gaps)
		c.Check(t, "k", values, c.Expected.K...)
		c.Check(t, "g", gaps, c.Expected.G...)
	}
}

func relu(tangent bool, depth int, weightVar, biasVar float64, dim int) kernel.Kernel {
	return kernel.Network{Tangent: tangent, Activation: kernel.ReLU, Depth: depth, WeightVar: weightVar, BiasVar: biasVar, InputScale: float64(dim)}
}

func TestNetworksAtTheirEdges(t *testing.T) {
	for _, c := range []struct {
		name               string
		a, b               []float64
		depth              int
		weightVar, biasVar float64
		nngp, ntk          float64
	}{
		{"cosine rounds above 1", []float64{1, 1, 1}, []float64{1, 1, 1}, 1, 2, 0, 2, 4},
		{"parallel", []float64{1, 1, 1}, []float64{2, 2, 2}, 1, 2, 0, 4, 8},
		{"opposite", []float64{1, 1, 1}, []float64{-1, -1, -1}, 1, 2, 0, 0, 0},
		{"cosine rounds below 1", []float64{1, 1}, []float64{1, 1}, 1, 2, 0, 2, 4},
		{"zero rows", []float64{0, 0}, []float64{0, 0}, 1, 2, 0, 0, 0},
		{"one zero row", []float64{0, 0}, []float64{1, 0}, 1, 2, 0, 0, 0},
		{"sparse", []float64{0, 1}, []float64{1, 0}, 1, 2, 0, 1 / math.Pi, 1 / math.Pi},
		{"zero row with bias", []float64{0, 0}, []float64{1, 0}, 1, 2, 0.01, 0.0471482437926846, 0.0524654989669901},
		{"deep diagonal", []float64{1, 0}, []float64{1, 0}, 20, 200, 0, 1e42, 2.1e43},
		{"deep", []float64{1, 0}, []float64{0, 1}, 20, 200, 0, 9.48428479155985e41, 6.48732719170185e42},
	} {
		for tangent, want := range map[bool]float64{false: c.nngp, true: c.ntk} {
			copies := linalg.FromRows(c.b).Pick(make([]int, 17)) // enough for the vector maps, and one for the scalar ones
			for _, got := range kernel.Matrix(relu(tangent, c.depth, c.weightVar, c.biasVar, len(c.a)), linalg.FromRows(c.a), copies).Data {
				ref.Tolerance{Rtol: 1e-12, Atol: 1e-15}.Check(t, c.name, got, want)
			}
		}
	}
}

func TestDistancesFarFromTheOrigin(t *testing.T) {
	x := linalg.FromRows([]float64{1700000000}, []float64{1700000001}, []float64{1700000002}, []float64{1700000003}, []float64{0})
	k := kernel.Matrix(kernel.Gaussian{Length: 1}, x, x)
	for i := range 3 {
		ref.Tolerance{Rtol: 1e-14}.Check(t, "neighbours", k.At(i, i+1), 0.606530659712633)
	}
}

func TestMaternAtItsEdges(t *testing.T) {
	for _, c := range [][3]float64{
		{1, 0, 1}, {2.1, 0, 1}, {2.1, 1e-8, 1}, {2.1, 1, 0.511295552422899}, {2.5, 1, 0.523994108831820},
		{200, 0.1, 0.994987542638808}, {200, 1, 0.605393240790289}, {100, 0.001, 0.999999494949624},
	} {
		got := []float64{c[1] * c[1]}
		kernel.Matern{Nu: c[0], Length: 1}.FromSquares(got)
		ref.Tolerance{Rtol: 1e-13}.Check(t, "matern", got[0], c[2])
	}
	// At nu = 5/2 the kernel is (1 + z + z^2/3) e^-z.
	far := kernel.Matern{Nu: 2.5, Length: math.Sqrt(5)}.LogAt(1000)
	ref.Tolerance{Atol: 1e-6}.Check(t, "log of an underflowing value", far, math.Log(1+1000+1e6/3)-1000)
}

func TestMaternOfOneHalfHasTheLaplaceSeries(t *testing.T) {
	got := kernel.Matern{Nu: 0.5, Length: 0.7}.Taylor(0.3, 0.5, 40)
	ref.Tolerance{Rtol: 1e-10}.CheckAll(t, "series", got, kernel.Laplace{Length: 0.7}.Taylor(0.3, 0.5, 40))
}

// With weight variance 1 and bias variance 1 each layer halves the gap 1 - cos, and at the fixed point the angle
// enters the tangent kernel as 2 angle/pi, summed over the layers with weight 2^-j and angle sqrt(2)^j.
func TestDeepNetworkKeepsTheDigitsOfItsAngle(t *testing.T) {
	x := linalg.FromRows([]float64{1, 0}, []float64{0, 1}).Pick([]int{0, 1, 1, 1, 1, 1, 1, 1, 1, 1})
	drop := func(depth int) float64 {
		k := relu(true, depth, 1, 1, 1)
		return k.At(x.Row(0)) - kernel.Matrix(k, x, x).At(0, 1)
	}
	ref.Tolerance{Rtol: 1e-4}.Check(t, "ten more layers", drop(60)/drop(50), 1./32)
	ref.Tolerance{Rtol: 1e-5}.Check(t, "the series", drop(60), 4-kernel.OfCosine(relu(true, 60, 1, 1, 1).(kernel.Zonal), 0))
}

func TestChaoticNetworkAgreesWithItselfOnTheDiagonal(t *testing.T) {
	points := linalg.Shape([]float64{0.6, 0.8, -0.6, -0.8}, 2, 2)
	for _, bias := range []float64{0, 0.01} {
		k := kernel.Network{Tangent: true, Activation: kernel.Erf, Depth: 200, WeightVar: 2.6, BiasVar: bias, InputScale: 1}
		want, matrix := k.At(points.Row(0)), kernel.Matrix(k, points, points)
		got := []float64{kernel.OfCosine(k, 1), matrix.At(0, 0), matrix.At(1, 1)}
		if bias == 0 {
			got = append(got, -matrix.At(0, 1), -kernel.OfCosine(k, -1))
		}
		for _, value := range got {
			if !(math.Abs(value/want-1) < 1e-10) {
				t.Errorf("bias %g: %g, and the recursion for one point gives %g", bias, got, want)
			}
		}
	}
}
