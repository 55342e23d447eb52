package table

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPlainNumbersAreThoseOfStrconv(t *testing.T) {
	spellings := rapid.StringMatching(`[-+]?[0-9]{0,18}\.?[0-9]{0,18}([eE][-+]?[0-9]{1,2}|[:/x -])?`)
	rapid.Check(t, func(t *rapid.T) {
		for _, cell := range rapid.SliceOfN(spellings, 30, 30).Draw(t, "cells") {
			want, err := strconv.ParseFloat(cell, 64)
			for _, decimal := range []string{".", ","} {
				if got, ok := plainNumber([]byte(strings.Replace(cell, ".", decimal, 1)), decimal[0]); ok != (err == nil) || ok && got != want {
					t.Fatalf("%q with %s: %g (%t), want %g (%v)", cell, decimal, got, ok, want, err)
				}
			}
		}
	})
}
