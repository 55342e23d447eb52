package linalg

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestThePairTileMatchesItsDefinition(t *testing.T) {
	rng, width := rand.New(rand.NewPCG(1, 2)), PanelWidth[Pair]()
	factors := make([]Pair, 9*3*width)
	for i := range factors {
		factors[i] = NewPair(rng.IntN(20001)-10000, rng.IntN(20001)-10000)
	}
	for keep := range 2 {
		c := random[float64](rng, 4, 3*width)
		want := slices.Clone(c.Data)
		args := tileArgs{
			a: first(factors), b: first(factors), c: first(c.Data), depth: 9, panels: 3, alpha: -2, keep: keep,
			aRow: 44, aCol: 4, bRow: 3 * width * 4, bPanel: width * 4, cRow: c.Stride * 8, cPanel: width * 8,
		}
		tile[float64, Pair](&args)
		args.c = first(want)
		if tilePairsScalar(&args); !slices.Equal(c.Data, want) {
			t.Errorf("with keep %d it is off by %g", keep, gap(c.Data, want))
		}
	}
}

func TestTheScatterOfPixelsIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, cols := rapid.SampledFrom([]int{1, 2, 7, 1025}).Draw(t, "rows"), rapid.SampledFrom([]int{1, 5, 32, 41, 290}).Draw(t, "cols")
		pixels, x, sum := make([]byte, rows*cols), New(rows, cols), New(cols, cols)
		_, _ = rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "seed")}).Read(pixels)
		NewPixelValues(1).Convert(x.Data, pixels)
		AddScatter(sum, pixels)
		if MirrorLower(sum); !slices.Equal(sum.Data, Product(x.T(), x.N()).Data) {
			t.Fatal("it differs from the product of floats")
		}
	})
}

func BenchmarkScatter(b *testing.B) {
	pixels, sum := make([]byte, 4096*784), New(784, 784)
	for b.Loop() {
		AddScatter(sum, pixels)
	}
	b.ReportMetric(4096*784*784e-9*float64(b.N)/b.Elapsed().Seconds(), "GOP/s")
}
