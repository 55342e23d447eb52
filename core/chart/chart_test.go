package chart

import (
	"encoding/xml"
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNumbers(t *testing.T) {
	for want, got := range map[string]string{
		"5,337": Number(5337), "0.00656": Number(0.0065578), "−1,000": Number(-999.7), "1.23 × 10⁻⁷": Number(1.234e-7), "–": Number(math.NaN()),
		"10³¹⁸": Power(318), "2 × 10⁻⁴⁰⁰": Power(-400 + math.Log10(2)), "0": Power(math.Inf(-1)), "546": Power(math.Log10(546)),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnyFigureIsWellFormedAndKeepsTextAsText(t *testing.T) {
	values := rapid.SliceOfN(rapid.OneOf(rapid.Float64Range(-1e30, 1e30), rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(1)})), 3, 3)
	rapid.Check(t, func(t *rapid.T) {
		name := "</text><script>\x00\xff" + rapid.String().Draw(t, "name")
		f := Figure{Title: name, X: Axis{Label: name, Log: rapid.Bool().Draw(t, "log x")}, Y: Axis{Label: name, Log: rapid.Bool().Draw(t, "log y")}}
		f.Add(name, name, 11, Mark(rapid.IntRange(0, int(Thin)).Draw(t, "mark")), values.Draw(t, "x"), values.Draw(t, "y"))
		var svg strings.Builder
		if err := Write(&svg, &f, Look{}); err != nil || strings.Contains(svg.String(), "<script") || strings.Contains(svg.String(), `="NaN`) {
			t.Fatalf("%v in %s", err, svg.String())
		}
		for decoder := xml.NewDecoder(strings.NewReader(svg.String())); ; {
			if _, err := decoder.Token(); errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestReadoutNamesTheNearestPoint(t *testing.T) {
	f := Figure{X: Axis{Log: true}}
	f.Add("cubic", "measured", 0, Dot, []float64{1, 100}, []float64{0.25, 0.75})
	l := Place(&f, Look{}, 600)
	var svg strings.Builder
	if err := l.Readout(l.Pixel(90, 0.7)).Render(&svg); err != nil || !strings.Contains(svg.String(), "cubic at 100") || !strings.Contains(svg.String(), "measured: 0.75") {
		t.Errorf("%v: %s", err, svg.String())
	}
}

func threeDegrees() *Figure {
	f := &Figure{Title: "Its own", Caption: "A caveat.", X: Axis{Log: true}}
	for color, group := range []string{"linear", "quadratic", "cubic"} {
		f.Add(group, "measured", color, Dot, []float64{1, 10, 100}, []float64{0, 0.5, 1})
		f.Add(group, "paper’s bound (proved)", color, Dashed, []float64{1, 100}, []float64{0, 9}).Off = true
	}
	return f
}

func written(t *testing.T, f *Figure, look Look) string {
	var svg strings.Builder
	if err := Write(&svg, f, look); err != nil {
		t.Fatal(err)
	}
	return svg.String()
}

func TestALookHidesShowsAndSizes(t *testing.T) {
	f := threeDegrees()
	look := Look{Title: new("Mine"), Width: 8.5, Height: 7}.Toggled(f, "cubic").Toggled(f, "papers-bound")
	plain, changed := written(t, f, Look{}), written(t, f, look)
	for _, only := range []string{"cubic", "Its own", `width="16.00cm"`} {
		if !strings.Contains(plain, only) || strings.Contains(changed, only) {
			t.Errorf("%s should be in the plain figure alone", only)
		}
	}
	for _, only := range []string{"paper’s bound", "Mine", `width="8.50cm" height="7.00cm"`} {
		if strings.Contains(plain, only) || !strings.Contains(changed, only) {
			t.Errorf("%s should be in the changed figure alone", only)
		}
	}
	if back := look.Toggled(f, "cubic").Toggled(f, "papers-bound"); len(back.Hide)+len(back.Show) > 0 || !strings.Contains(changed, "A caveat.") {
		t.Errorf("a second click leaves %v, or the caption is lost", back)
	}
}

func TestLinesAreCutToTheRange(t *testing.T) {
	l := Place(threeDegrees(), Look{X: Range{Low: new(10.0)}, Y: Range{High: new(6.75)}, Show: []string{"papers-bound"}}, 600)
	var d strings.Builder
	p := l.panes[0]
	p.polyline(&d, p.Series[1])
	// The line from (1, 0) to (100, 9) enters at (10, 4.5), and leaves three quarters along.
	x0, y0 := l.Pixel(10, 4.5)
	x1, y1 := l.Pixel(math.Pow(10, 1.5), 6.75)
	if want := segment(x0, y0, x1, y1); d.String() != want {
		t.Errorf("got %s, want %s", d.String(), want)
	}
}

func TestPanesNeverOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := threeDegrees()
		if rapid.Bool().Draw(t, "beside") {
			f.Beside = threeDegrees()
		}
		split := rapid.Bool().Draw(t, "split")
		for _, layer := range f.Layers() {
			if split {
				layer.Pane = layer.Group
			}
		}
		l := Place(f, Look{}, rapid.Float64Range(270, 1400).Draw(t, "width"))
		for i, a := range l.panes {
			for _, b := range l.panes[i+1:] {
				if a.x.to > b.left && a.y.from > b.y.to || b.x.to > l.Width {
					t.Fatalf("panes at %v and %v", a.x, b.x)
				}
			}
		}
	})
}

func TestNoTwoSeriesLookAlike(t *testing.T) {
	looks := map[string]bool{}
	for color := range 60 {
		looks[palette[color%Colours]+marker(Dot, color, 0, 0, usualRadius)] = true
	}
	if len(looks) != 60 {
		t.Errorf("60 groups have %d looks", len(looks))
	}
}
