package formula

import (
	"math"
	"strings"
	"testing"
)

func TestValues(t *testing.T) {
	for text, want := range map[string]float64{
		"-x1^2": -4, "2^3^2": 512, "x1**2 * X2": 12, "(x1+x2)^2/5": 5, "1e-1*x2": 0.3, "7/2": 3.5,
		"max(x1, x2) - abs(-x1)": 1, "sin(pi/2)*x1": 2, "x1^-1": 0.5, ".5*x1": 1, "x1^0.5": math.Sqrt2,
	} {
		f, err := Parse(text, 2)
		if err != nil || math.Abs(f.At([]float64{2, 3})-want) > 1e-12 {
			t.Fatalf("%s: %v", text, err)
		}
		if f.Polynomial != nil && math.Abs(f.Polynomial.Function()([]float64{2, 3})-want) > 1e-12 {
			t.Errorf("%s expands to %v", text, f.Polynomial)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"x9": "x9", "x0": "x0", "foo(x1)": "foo", "2 x1": "character 3", "x1 +": "ends too early", "sin(x1, x2)": "sin",
		`"a"`: "character 1", "(1,5)": "comma", strings.Repeat("x1+", MaxLength): "limit",
	} {
		if _, err := Parse(text, 2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("(x1 - 2*x2)^3 + sin(x3)/4")
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := Parse(text, 3); err == nil {
			parsed.At([]float64{0.1, 0.2, 0.3})
			if parsed.Polynomial.Degree() > maxDegree {
				t.Error("the expansion passed its limit")
			}
		}
	})
}
