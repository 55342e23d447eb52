// Package reference gives tests the independently computed values in testdata.
package reference

import (
	"embed"
	"encoding/json"
	"math"
	"testing"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

//go:embed testdata/*.json
var files embed.FS

// Section decodes one section of learnability.json or learning-curves.json.
func Section[Case any](t *testing.T, file, section string) (cases []Case) {
	t.Helper()
	var sections map[string]json.RawMessage
	raw, err := files.ReadFile("testdata/" + file + ".json")
	if err == nil {
		err = json.Unmarshal(raw, &sections)
	}
	if err == nil {
		err = json.Unmarshal(sections[section], &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatalf("section %s of %s: %d cases, %v", section, file, len(cases), err)
	}
	return cases
}

// Kernel is a kernel as either file writes it.
type Kernel struct {
	Type, Act                                  string
	Depth, Degree                              int
	W2, B2, Scale, Length, Sigma, Nu, Gamma, C float64
}

// For returns the kernel, for points of a dimension.
func (k Kernel) For(dim int) kernel.Kernel {
	switch k.Type {
	case "linear":
		return kernel.Linear(dim)
	case "surrogate":
		return kernel.Surrogate()
	case "poly":
		return kernel.Polynomial{Power: k.Degree, Gamma: k.Gamma, Offset: k.C}
	case "ntk", "nngp":
		return kernel.Network{Tangent: k.Type == "ntk", Activation: kernel.Activation(k.Act), Depth: k.Depth, WeightVar: k.W2, BiasVar: k.B2, InputScale: k.Scale}
	}
	return k.Radial()
}

// Radial returns a kernel that is one.
func (k Kernel) Radial() kernel.Radial {
	length := k.Length + k.Sigma
	switch k.Type {
	case "gaussian":
		return kernel.Gaussian{Length: length}
	case "laplace":
		return kernel.Laplace{Length: length}
	}
	return kernel.Matern{Length: length, Nu: k.Nu}
}

// Rows is a matrix in a file.
type Rows [][]float64

// Matrix returns the rows as written.
func (r Rows) Matrix() linalg.Matrix { return linalg.FromRows(r...) }

// Unit returns the rows scaled to unit length.
func (r Rows) Unit() linalg.Matrix {
	m := r.Matrix()
	for i := range m.Rows {
		linalg.Scale(1/linalg.Norm(m.Row(i)), m.Row(i))
	}
	return m
}

// Tolerance allows |got - want| <= Atol + Rtol |want|.
type Tolerance struct{ Rtol, Atol float64 }

// Check compares one number.
func (tol Tolerance) Check(t *testing.T, name string, got, want float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= tol.Atol+tol.Rtol*math.Abs(want)) {
		t.Errorf("%s = %.15g, want %.15g", name, got, want)
	}
}

// CheckAll compares lists.
func (tol Tolerance) CheckAll(t *testing.T, name string, got, want []float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d values, want %d", name, len(got), len(want))
	}
	for i := range want {
		tol.Check(t, name, got[i], want[i])
	}
}

// Curve is a case of learning-curves.json.
type Curve[Input, Expected any] struct {
	ID       string
	Input    Input
	Expected Expected
	Tol      map[string]struct{ Rel, Abs float64 }
}

// Check compares the values of one expected key.
func (c Curve[Input, Expected]) Check(t *testing.T, key string, got []float64, want ...float64) {
	t.Helper()
	Tolerance{c.Tol[key].Rel, c.Tol[key].Abs}.CheckAll(t, c.ID+" "+key, got, want)
}
