package dataset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/linalg"
	"kernelscope/core/table"
	"kernelscope/core/work"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(t *testing.T, content string) *table.Table {
	return must(table.Read(t.Context(), []table.File{{Name: "a.csv", Data: []byte(content)}}, table.Options{}, nil))
}

func TestSelectionLeavesOutWhatIsNoFeature(t *testing.T) {
	text := ",patient_id,order,name,colour,size,y\n"
	for i := range 60 {
		text += fmt.Sprintf("%d,%d,%d,n%d,%s,%s,%d\n", 3*i, i/2, 60-i, i, []string{"red", "blue"}[i%2], []string{"NA", "1.5", "2"}[min(i, 1+i%2)], i)
	}
	s := must(Select(parse(t, text), Choice{Target: "Y"}))
	var names []string
	for _, f := range s.Features {
		names = append(names, f.Column.Name)
	}
	if !slices.Equal(names, []string{"colour", "colour", "size"}) || s.Incomplete != 1 || len(s.Notes) != 5 {
		t.Errorf("features %v, %d incomplete, notes %q", names, s.Incomplete, s.Notes)
	}
	if got := must(s.Block([]int{3, 2})).Floats; !slices.Equal(got, []float64{1, 0, 2, 0, 1, 1.5}) {
		t.Errorf("one-hot rows %v", got)
	}
	m := must(s.Match(parse(t, "Size,extra,colour\n3,0,Red\nNA,0,red\n4,0,green\n"), "predict"))
	if got := must(m.Block(m.Rows)).Floats; !slices.Equal(got, []float64{0, 1, 3, 0, 0, 4}) || len(m.Notes) != 2 {
		t.Errorf("matched rows %v, notes %q", got, m.Notes)
	}
	if _, err := s.Match(parse(t, "size,z\n1,2\n"), "predict"); err == nil || !strings.Contains(err.Error(), "colour") {
		t.Errorf("a missing column: %v", err)
	}
}

func TestNamelessColumnsMatchByPosition(t *testing.T) {
	s := must(Select(parse(t, "9,1,2\n8,3,4\n"), Choice{Target: "x1"}))
	for _, other := range []string{"5,6\n", "0,5,6\n"} {
		if m := must(s.Match(parse(t, other), "predict")); !slices.Equal(must(m.Block(m.Rows)).Floats, []float64{5, 6}) {
			t.Errorf("%q does not match", other)
		}
	}
}

func TestWhiteningKeepsOnlyRealDirections(t *testing.T) {
	b := Block{Rows: 5, Cols: 3, Unit: 1, Floats: []float64{1, 2, 3, 2, 1, 3, 4, 3, 7, 3, 5, 8, 0, 1, 1}}
	transform := must(Preparation{Components: 3, Whiten: true}.Fit(t.Context(), work.NewLocal(2, 0), b))
	ref.Tolerance{Rtol: 1e-7}.CheckAll(t, "variances", transform.Variances, []float64{13.2054854, 0.8945146})
	x := must(transform.Apply(t.Context(), b))
	for i, want := range []float64{16. / 35, 56. / 45, 632. / 315, 848. / 315, 8. / 5} {
		ref.Tolerance{Rtol: 1e-12}.Check(t, "squared norm", linalg.Dot(x.Row(i), x.Row(i)), want)
	}
	if len(transform.Notes) != 1 {
		t.Error("the lost direction is not reported")
	}
}

func TestLanczosMatchesASingularValueDecomposition(t *testing.T) {
	const rows, cols, kept = 4301, 200, 9
	rng := rand.New(rand.NewPCG(1, 1))
	b, dense := Block{Rows: rows, Cols: cols, Unit: 1, IsImage: true, Bytes: make([]byte, rows*cols)}, mat.NewDense(rows, cols, nil)
	for i := range b.Bytes {
		b.Bytes[i] = byte(rng.Float64() * 255 / math.Sqrt(float64(1+i%cols)))
		dense.Set(i/cols, i%cols, float64(b.Bytes[i]))
	}
	var pc stat.PC
	var directions mat.Dense
	pc.PrincipalComponents(dense, nil)
	pc.VectorsTo(&directions)
	for i, block := range []Block{b, b, BlockOf(b.Head(rows)), BlockOf(b.Head(rows))} { // pixels have a way of their own
		transform := must(Preparation{Components: kept}.Fit(t.Context(), ref.Wire{Local: work.NewLocal(1+i%2*2, 0)}, block))
		ref.Tolerance{Rtol: 1e-10}.CheckAll(t, "variances", transform.Variances, pc.VarsTo(nil)[:kept])
		for i := range kept {
			want := mat.Col(nil, i, &directions)
			if -slices.Min(want) > slices.Max(want) {
				linalg.Scale(-1, want)
			}
			ref.Tolerance{Atol: 1e-9}.CheckAll(t, "direction", transform.Directions.Row(i), want)
		}
	}
}

func TestEqualPicturesHaveNoComponent(t *testing.T) {
	b := Block{Rows: 49, Cols: 4, Unit: 1. / 255, IsImage: true, Bytes: slices.Repeat([]byte{1, 77, 200, 255}, 49)}
	if _, err := (Preparation{Components: 2}).Fit(t.Context(), work.NewLocal(2, 0), b); linalg.HasPairTile && (err == nil || !strings.Contains(err.Error(), "all rows are the same")) {
		t.Error(err)
	}
}
