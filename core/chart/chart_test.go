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
