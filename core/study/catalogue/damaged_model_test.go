package catalogue_test

import (
	"maps"
	"math"
	"regexp"
	"strings"
	"testing"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/linalg"
	"kernelscope/core/table"
)

// damagesOf returns ways to spoil an array, by name.
func damagesOf(name string, whole table.Array) map[string]table.Array {
	if whole.Texts != nil {
		damages := map[string]table.Array{"of numbers": table.NumberList(1)}
		if name != "params" { // it has no fixed length
			damages["longer"] = table.TextList(append([]string{"more"}, whole.Texts...)...)
			damages["shorter"] = table.TextList(whole.Texts[1:]...)
		}
		return damages
	}
	numbers := whole.Numbers
	damages := map[string]table.Array{
		"of text": table.TextList("1"),
		"wider":   {Numbers: linalg.New(max(1, numbers.Rows), numbers.Cols+1)},
	}
	if len(numbers.Data) == 0 {
		return damages
	}
	endingIn := func(value float64) table.Array {
		spoilt := numbers.Clone()
		spoilt.Data[len(spoilt.Data)-1] = value
		return table.Array{Numbers: spoilt}
	}
	damages["narrower"] = table.Array{Numbers: numbers.ColRange(0, numbers.Cols-1)}
	damages["infinite"] = endingIn(math.Inf(1))
	if name != "odds" && name != "amplitude" { // NaN stands for none
		damages["NaN"] = endingIn(math.NaN())
	}
	if numbers.Rows > 1 {
		damages["shorter"] = table.Array{Numbers: numbers.RowRange(1, numbers.Rows)}
	}
	return damages
}

func TestEveryDamagedArrayOfAModelIsNamed(t *testing.T) {
	s, library := newSession(1), besideSite{"a.csv": shop(60, 1)}
	s.Library = library
	predict := func(arrays map[string]table.Array) error {
		library["m.npz"] = string(ref.Must(table.WriteNPZ(arrays)))
		_, err := attempt(s, "predict?model=m.npz&data=a.csv")
		return err
	}
	for _, settings := range []string{
		"target=price&ridge=0.1", "target=price&ridge=0.1&pca=3", "target=price&ridge=0.1&neighbours=20", "target=grade&learner=svm",
	} {
		saved := ref.Must(attempt(s, "fit?data=a.csv&keep-model=yes&length=2&"+settings)).Model
		whole := ref.Must(table.ReadNPZ(t.Context(), table.File{Data: saved}))
		if err := predict(whole); err != nil {
			t.Fatalf("%s: %v", settings, err)
		}
		for name, array := range whole {
			arrays := maps.Clone(whole)
			delete(arrays, name)
			switch err := predict(arrays); {
			case name == "grid": // the first models of version 1 have none
				if err != nil {
					t.Errorf("%s, without grid: %v", settings, err)
				}
			case err == nil || !strings.Contains(err.Error(), "array "+name):
				t.Errorf("%s, without %s: %v", settings, name, err)
			}

			namesIt := regexp.MustCompile(`damaged: .*\b` + name + `\b`)
			for damage, spoilt := range damagesOf(name, array) {
				arrays[name] = spoilt
				if err := predict(arrays); err == nil || !namesIt.MatchString(err.Error()) {
					t.Errorf("%s, %s %s: %v", settings, name, damage, err)
				}
			}
		}
	}
}
