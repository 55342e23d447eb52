package reference

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"pgregory.net/rapid"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// AnyKernel draws a kernel of any family, for points of a dimension, with each setting near its default.
func AnyKernel(dim int) *rapid.Generator[kernel.Kernel] {
	return rapid.Custom(func(t *rapid.T) kernel.Kernel {
		family := kernel.Families[rapid.IntRange(0, len(kernel.Families)-1).Draw(t, "family")]
		return KernelOf(t, family, kernel.Shape{Dim: dim})
	})
}

// KernelOf draws the settings of a family near their defaults.
func KernelOf(t *rapid.T, family *kernel.Family, shape kernel.Shape) kernel.Kernel {
	drawn := map[*kernel.Setting]string{}
	for _, s := range family.Settings {
		usual, _ := strconv.ParseFloat(s.Default, 64) // unless it is a choice or a list
		switch {
		case s.Choices != nil:
			drawn[s] = rapid.SampledFrom(s.Choices).Draw(t, s.Name).Value
		case s.Check != nil:
			drawn[s] = rapid.SampledFrom([]string{s.Default, "1/(1 + r^2)", "t^2 + exp(-r)"}).Draw(t, s.Name)
		case s.List:
			drawn[s] = rapid.SampledFrom([]string{s.Default, "0.2,1,0,0.5", "0,0,1"}).Draw(t, s.Name)
		case s.Whole:
			drawn[s] = strconv.Itoa(rapid.IntRange(int(s.Min), int(usual)+2).Draw(t, s.Name))
		case s.Min == 0:
			drawn[s] = fmt.Sprint(usual * rapid.SampledFrom([]float64{0, 0.1, 1}).Draw(t, s.Name))
		default:
			drawn[s] = fmt.Sprint(usual * rapid.SampledFrom([]float64{0.4, 0.55, 1, 1.5}).Draw(t, s.Name))
		}
	}
	return family.Build(func(s *kernel.Setting) string { return drawn[s] }, shape)
}

// SmallConvolution draws one of any kernel, on a row or a picture of so few coordinates that their cube can be listed.
func SmallConvolution(t *rapid.T) kernel.Convolution {
	p := kernel.Patches{Dim: rapid.IntRange(3, 8).Draw(t, "dim")}
	side := p.Dim
	if rapid.Bool().Draw(t, "picture") {
		p.Picture = rapid.SampledFrom([]kernel.Picture{{Height: 2, Width: 4, Channels: 1}, {Height: 3, Width: 2, Channels: 1}, {Height: 2, Width: 2, Channels: 2}, {Height: 2, Width: 2, Channels: 2, Planar: true}}).Draw(t, "shape")
		p.Dim, side = p.Picture.Height*p.Picture.Width*p.Picture.Channels, 2
	}
	p.Filter, p.Stride, p.Pool = rapid.IntRange(1, side).Draw(t, "filter"), rapid.IntRange(1, 4).Draw(t, "stride"), rapid.IntRange(1, 9).Draw(t, "pool")
	return kernel.Convolution{Patches: p, Base: AnyKernel(p.Dim).Draw(t, "base"), Gain: 1.5}
}

// Corners lists all of the cube.
func Corners(dim int) linalg.Matrix {
	x := linalg.New(1<<dim, dim)
	for i := range x.Data {
		x.Data[i] = float64(1-2*(i/dim>>(i%dim)&1)) / math.Sqrt(float64(dim))
	}
	return x
}

// SkewedPoints draws unit vectors that are far from uniform, with some rows repeated.
func SkewedPoints(rng *rand.Rand, n, dim int) linalg.Matrix {
	x := linalg.New(n, dim)
	for i := range n {
		row := x.Row(i)
		if i > 0 && rng.IntN(10) == 0 {
			copy(row, x.Row(rng.IntN(i)))
			continue
		}
		for j := range row {
			row[j] = 0.4 + rng.NormFloat64()*math.Pow(0.7, float64(j))
		}
		linalg.Scale(1/linalg.Norm(row), row)
	}
	return x
}
