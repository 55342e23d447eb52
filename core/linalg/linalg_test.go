package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	blasgonum "gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"
)

func random[T Real](rng *rand.Rand, rows, cols int) Dense[T] {
	m := Shape(make([]T, (rows+1)*(cols+3)), rows+1, cols+3)
	for i := range m.Data {
		m.Data[i] = T(2*rng.Float64() - 1)
	}
	return m.View(1, 2, rows, cols)
}

func gap[T Real](a, b []T) float64 {
	worst := 0.0
	for i := range a {
		worst = max(worst, math.Abs(float64(a[i]-b[i])))
	}
	return worst
}

func TestProductMatchesStockGonum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		size := rapid.OneOf(rapid.IntRange(1, 40), rapid.IntRange(250, 270))
		m, n, k := rapid.IntRange(1, 40).Draw(t, "m"), size.Draw(t, "n"), size.Draw(t, "k")
		operand := func(rows, cols int) (blas.Transpose, Matrix) {
			if rapid.Bool().Draw(t, "transposed") {
				return blas.Trans, random[float64](rng, cols, rows)
			}
			return blas.NoTrans, random[float64](rng, rows, cols)
		}
		tA, a := operand(m, k)
		tB, b := operand(k, n)
		beta := rapid.SampledFrom([]float64{0, 1, -2}).Draw(t, "beta")
		got := random[float64](rng, m, n)
		want := slices.Clone(got.Data)
		tunedBLAS{}.Dgemm(tA, tB, m, n, k, 0.5, a.Data, a.Stride, b.Data, b.Stride, beta, got.Data, got.Stride)
		blasgonum.Implementation{}.Dgemm(tA, tB, m, n, k, 0.5, a.Data, a.Stride, b.Data, b.Stride, beta, want, got.Stride)
		if g := gap(got.Data, want); !(g < 1e-12) {
			t.Fatalf("off by %g", g)
		}
	})
}

func checkLoops[T Real](t *testing.T, tolerance float64) {
	rng := rand.New(rand.NewPCG(1, 2))
	size, width := SizeOf[T](), PanelWidth[T]()
	agree := func(name string, got, want []T) {
		if g := gap(got, want); !(g < tolerance) {
			t.Errorf("%s is off by %g", name, g)
		}
	}

	a, b, c := random[T](rng, 4, 9), random[T](rng, 9, 3*width), random[T](rng, 4, 3*width)
	want := slices.Clone(c.Data)
	args := tileArgs{
		a: first(a.Data), b: first(b.Data), c: first(c.Data), depth: 9, panels: 3, alpha: -2, keep: 1,
		aRow: a.Stride * size, aCol: size, bRow: b.Stride * size, bPanel: width * size, cRow: c.Stride * size, cPanel: width * size,
	}
	for _, form := range []func(*tileArgs){tile[T, T], map[int]func(*tileArgs){4: tile32, 8: tile64}[size]} { // they differ with AVX-512
		args.c = first(c.Data)
		form(&args)
		args.c = first(want)
		tileScalar[T](&args)
		agree("tile", c.Data, want)
	}

	left, right, v := random[T](rng, 8, 300), random[T](rng, 300, 64), random[T](rng, 4, 128)
	k, copied, product, w := NewTile(make([]T, 8*64), 8, 64), NewTile(make([]T, 8*64), 8, 64), random[T](rng, 8, 64), v.Clone()
	k.SetProduct(left, Pack(right.N()), 0)
	Pack(right.N()).Mul(product, left.N(), 0)
	k.ClearFromDiagonal(50)
	for i := range product.Rows {
		clear(product.Row(i)[50+i:])
	}
	copied.CopyFrom(product)
	agree("tile layout", k.Data, copied.Data)
	k.CopyFrom(random[T](rng, 8, 64))
	k.Pass(v.Row(0), v.Row(1), v.Row(2), v.Row(3))
	passScalar[T](&passArgs{
		k: first(k.Data), xRow: first(w.Row(0)), xCol: first(w.Row(1)), yCol: first(w.Row(2)), rowSums: first(w.Row(3)),
		groups: 2, panels: 64 / width,
	})
	agree("pass", v.Clone().Data, w.Data)

	for name, f := range map[string]func(float64) float64{
		"one root":  func(t float64) float64 { return math.Exp(-math.Sqrt(2 - 2*t)) },
		"two roots": func(t float64) float64 { return t * acos(-t) / math.Pi },
	} {
		p := FitProfile[T](f, tolerance/10, 0)
		if p == nil {
			t.Fatalf("no profile with %s", name)
		}
		got := slices.Concat(random[T](rng, 1, 126).Data, []T{1, -1})
		exact, scalar := make([]T, len(got)), slices.Clone(got)
		for i, cosine := range got {
			exact[i] = T(f(float64(cosine)))
		}
		p.Apply(got)
		profileScalar[T](&profileArgs{values: first(scalar), table: first(p.table), blocks: 32 / Lanes[T](), pairs: p.pairs})
		agree(name, got, exact)
		agree(name+" against its definition", got, scalar)
	}
}

func TestVectorLoopsMatchTheirDefinitions(t *testing.T) {
	checkLoops[float32](t, 1e-5)
	checkLoops[float64](t, 1e-12)
}

func TestLookingUpMatchesItsDefinition(t *testing.T) {
	cube := func(values []float64) {
		for i, t := range values {
			values[i] = t * t * t
		}
	}
	p, cosines := fitPieces(1, cube, 1e-12), []float64{-1, 0.3, -0.77, 0.9999, 0, 1, 0.5}
	got, scalar, exact := slices.Clone(cosines), slices.Clone(cosines), slices.Clone(cosines)
	cube(exact[:5]) // the sixth is on the cusp
	if done, want := lookUp(p, &got[0], len(got)), lookUpScalar(p, &scalar[0], len(scalar)); done != 5 || want != 5 {
		t.Errorf("looked up %d, and by the definition %d", done, want)
	}
	if !floats.EqualApprox(got, scalar, 1e-14) || !floats.EqualApprox(got, exact, 1e-12) {
		t.Errorf("got %v, by the definition %v, exactly %v", got, scalar, exact)
	}
}

func TestAProfileHoldsAtEveryDistanceFromItsCusp(t *testing.T) {
	const tolerance = 1e-12
	laplace := func(t float64) float64 { return math.Exp(-math.Sqrt(2 - 2*t)) }
	rng, cosines := rand.New(rand.NewPCG(1, 1)), []float64{1, -1}
	for range 5001 {
		cosines = append(cosines, 1-2*math.Pow(rng.Float64(), 3)-1e-6*rng.Float64())
	}
	profile, got := FitProfile[float64](laplace, tolerance, 0), slices.Clone(cosines)
	if profile.Apply(got); (profile.pieces != nil) != (Lanes[float64]() == 2) {
		t.Error("pieces are for two lanes")
	}
	for i, cosine := range cosines {
		if !(math.Abs(got[i]-laplace(cosine)) <= 2*tolerance) {
			t.Fatalf("at %g it is off by %g", cosine, got[i]-laplace(cosine))
		}
	}
}

func TestProfileRefusesAKink(t *testing.T) {
	if FitProfile[float64](math.Abs, 1e-13, 0) != nil {
		t.Error("|t| has no short polynomial")
	}
}

func TestMapsMatchMath(t *testing.T) {
	x := []float64{0, 1e-300, 1e-18, 1e-9, 0.3, 0.35, 0.7, 1, 5, 40, 299, 301, 1e5, 1e300, 2, 3, 0.1}
	decayed, saturated := slices.Clone(x), slices.Clone(x)
	Decay(decayed, 1)
	Saturate(saturated, 1)
	for i, v := range x {
		if want := math.Exp(-v); !(math.Abs(decayed[i]-want) <= 1e-15*want+1e-130) {
			t.Errorf("exp(-%g) = %g, want %g", v, decayed[i], want)
		}
		if want := -math.Expm1(-v); !(math.Abs(saturated[i]-want) <= 1e-15*want) {
			t.Errorf("1 - exp(-%g) = %g, want %g", v, saturated[i], want)
		}
	}
	cosines, angles := make([]float64, 201), make([]float64, 201)
	for i := range cosines {
		cosines[i] = float64(i-100) / 100
	}
	Acos(angles, cosines)
	for i, c := range cosines {
		if !(math.Abs(angles[i]-math.Acos(c)) < 1e-14) {
			t.Errorf("acos(%g) = %.17g, want %.17g", c, angles[i], math.Acos(c))
		}
	}
	if !AnyBelow(cosines, -0.995) || AnyBelow(cosines, -1) {
		t.Error("AnyBelow misplaces the minimum -1")
	}
}

func TestCholeskySolves(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, n := range []int{1, 3, 16, 17, 70, 256, 257, 301} {
		root := random[float64](rng, n, n+5)
		a := Product(root.N(), root.T())
		want := random[float64](rng, 67, n).Clone()
		got := Product(want.N(), a.N())
		if done := Cholesky(a, 0); done != n {
			t.Fatalf("factored %d of %d rows", done, n)
		}
		SolveLower(a, got)
		SolveLowerTransposed(a, got)
		if g := gap(got.Data, want.Data); !(g < 1e-9) {
			t.Errorf("n = %d: off by %g", n, g)
		}
	}
	thin := random[float64](rng, 40, 25)
	if done := Cholesky(Product(thin.N(), thin.T()), 1e-9); done != 25 {
		t.Errorf("a matrix of rank 25 stopped at %d", done)
	}
}

func TestModesAreThoseOfTheEigenvectors(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, n := range []int{1, 2, 70} {
		x, y := random[float64](rng, n, n/2+1), random[float64](rng, 1, n).Data
		a := Product(x.N(), x.T())
		modes, _ := Modes(a, y)
		values, vectors, _ := Eigenvectors(a)
		for i, m := range modes[:x.Cols] { // the rest are 0, and have no eigenvectors of their own
			if along := Dot(vectors.Row(i), y) / Norm(y); math.Abs(m.Eigenvalue-values[i])+math.Abs(m.Share-along*along) > 1e-10 {
				t.Errorf("mode %d of %d is %v, want %g and %g", i, n, m, values[i], along*along)
			}
		}
	}
}

func BenchmarkProduct(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	x, c := random[float64](rng, 1000, 1000), New(1000, 1000)
	for b.Loop() {
		Mul(c, x.N(), x.T())
	}
	b.ReportMetric(2*float64(b.N)/b.Elapsed().Seconds(), "GFLOP/s")
}

func BenchmarkCholesky(b *testing.B) {
	x := random[float64](rand.New(rand.NewPCG(1, 1)), 1000, 1100)
	a := Product(x.N(), x.T())
	for b.Loop() {
		Cholesky(a.Clone(), 0)
	}
	b.ReportMetric(float64(b.N)/3/b.Elapsed().Seconds(), "GFLOP/s")
}

func benchmarkTileLoops[T Real](b *testing.B, tolerance float64) {
	rng := rand.New(rand.NewPCG(1, 1))
	x, v := random[T](rng, 256, 14), random[T](rng, 4, 2048)
	k, packed := NewTile(make([]T, 128*256), 128, 256), Pack(x.T())
	ntk := func(t float64) float64 { c := (2*t + 1) / 3; return 3/math.Pi*(math.Sqrt(1-c*c)+2*c*acos(-c)) + 1 }
	profile := FitProfile[T](func(t float64) float64 { return ntk(t)/7 - 0.5 }, tolerance, 0)
	run := func(name string, do func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				do()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(k.Data)), "ns/entry")
		})
	}
	run("dots", func() { k.SetProduct(x.RowRange(0, 128), packed, 0) })
	cosines := random[T](rng, 1, len(k.Data)).Data
	run("profile", func() {
		copy(k.Data, cosines)
		profile.Apply(k.Data)
	})
	run("pass", func() { k.Pass(v.Row(0), v.Row(1), v.Row(2), v.Row(3)) })
}

func BenchmarkTile32(b *testing.B) { benchmarkTileLoops[float32](b, 1e-7) }
func BenchmarkTile64(b *testing.B) { benchmarkTileLoops[float64](b, 1e-12) }

func BenchmarkDecay(b *testing.B) {
	x := make([]float64, 4096)
	for b.Loop() {
		Decay(x, 1)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(x)), "ns/entry")
}
