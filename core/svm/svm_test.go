package svm_test

import (
	"errors"
	"math"
	"testing"

	"kernelscope/core/internal/list"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/svm"
)

func TestReferenceSVM(t *testing.T) {
	type input struct {
		Kernel      ref.Kernel
		C           *float64
		Bias        bool
		Train, Test ref.Rows
		Y           []float64
	}
	type expected struct {
		C, Labels, Decision  []float64
		B, Objective, Margin float64
		Support              float64 `json:"n_support"`
	}
	for _, c := range ref.Section[ref.Curve[input, expected]](t, "learning-curves", "svm") {
		in, train := c.Input, c.Input.Train.Matrix()
		classifier := svm.Classifier{Kernel: in.Kernel.For(0), Machine: svm.Machine{Cost: math.Inf(1), Bias: in.Bias}}
		if in.C != nil {
			classifier.Cost = *in.C
		}
		margins, err := classifier.TrainPrefixes(t.Context(), operator.Local(classifier.Working(), train, 1<<20), in.Y, []int{train.Rows - 3, train.Rows})
		if err != nil {
			t.Fatal(c.ID, err)
		}
		m, decisions := margins[1], ref.Must(classifier.Decide(t.Context(), train, margins, in.Test.Matrix())).Row(1)
		labels := list.Map(decisions, func(decision float64) float64 { return math.Copysign(1, decision) })
		c.Check(t, "c", m.C, c.Expected.C...)
		c.Check(t, "b", []float64{m.Bias}, c.Expected.B)
		c.Check(t, "objective", []float64{m.Objective}, c.Expected.Objective)
		c.Check(t, "margin", []float64{1 / m.Norm}, c.Expected.Margin)
		c.Check(t, "n_support", []float64{float64(m.SupportVectors)}, c.Expected.Support)
		c.Check(t, "labels", labels, c.Expected.Labels...)
		if c.Expected.Decision != nil {
			c.Check(t, "decision", decisions, c.Expected.Decision...)
		}
	}
}

func TestSVMRefusals(t *testing.T) {
	classifier := svm.Classifier{Kernel: kernel.Laplace{Length: 1}, Machine: svm.Machine{Cost: math.Inf(1), Bias: true}}
	copies := linalg.New(2, 1)
	margins, err := classifier.TrainPrefixes(t.Context(), operator.Local(classifier.Working(), copies, 1<<20), []float64{-1, 1}, []int{1, 2})
	if !errors.Is(err, svm.ErrNoSeparator) || len(margins) != 1 {
		t.Fatalf("two copies of a point with different labels: %v, after %d sizes", err, len(margins))
	}
	for _, classifier.Bias = range []bool{true, false} {
		if decisions, err := classifier.Decide(t.Context(), copies, margins, linalg.Shape([]float64{5}, 1, 1)); err != nil || decisions.At(0, 0) >= 0 {
			t.Errorf("having seen only the class -1, the machine answers %v, %v", decisions.Data, err)
		}
	}
}

func TestRowCacheKeepsTheLastTwoRows(t *testing.T) {
	x := linalg.Shape(list.Floats(list.Count(10)), 10, 1)
	row := svm.Rows(operator.Local(kernel.Linear(1), x, 0))
	for i := range 100 {
		a, b := row(i%10), row(i*7%10)
		if a[1] != float64(i%10) || b[1] != float64(i*7%10) {
			t.Fatalf("rows %d and %d came back as %g and %g", i%10, i*7%10, a[1], b[1])
		}
	}
}
