package kernel

import (
	"encoding/gob"
	"reflect"
	"strconv"
	"strings"
)

// Families lists the kernels that a user can choose. Every study that regresses offers them all.
var Families = []*Family{
	ntkFamily,
	nngpFamily,
	gaussianFamily,
	laplaceFamily,
	maternFamily,
	polynomialFamily,
	surrogateFamily,
	linearFamily,
	seriesFamily,
	formulaFamily,
}

// TokenFamilies lists the further kernels for sequences of tokens.
var TokenFamilies = []*Family{matchFamily, bagFamily}

func init() {
	for _, families := range [][]*Family{Families, TokenFamilies} {
		for _, family := range families {
			gob.Register(family.Default(Shape{Dim: 1}))
		}
	}
}

// A Family is a formula with the settings that it takes. They become the form's controls and the command's flags.
type Family struct {
	Name, Title string
	Settings    []*Setting
	Build       func(v Values, shape Shape) Kernel
	// Reach is the Length that suits interpolation without a ridge, in median distances between points.
	Reach float64
}

// Default builds the family's kernel with the default of every setting.
func (f *Family) Default(shape Shape) Kernel {
	return f.Build(func(s *Setting) string { return s.Default }, shape)
}

// A Shape says what the points are.
type Shape struct {
	Dim        int // of a point with coordinates; 1 for sequences, whose t is the share of positions that agree
	Vocabulary int // of a sequence
	Picture    Picture
}

// A Setting is a number, a list of numbers, a choice or a text, which several families may share.
type Setting struct {
	Name, Label, Help string
	Default           string
	Min, Max          float64
	Slider            [2]float64 // the usual range
	Log               bool       // the slider is logarithmic
	Whole, List       bool
	Choices           []Choice
	Rare              bool                    // folded away in the page
	Check             func(text string) error // of a setting that is text

	// Suited, if set, gives the value that suits points of some spread, and Rule says that in words.
	Suited func(Spread) float64
	Rule   string
}

// A Choice is one value of a setting, and what the page calls it.
type Choice struct{ Value, Label string }

// A Spread is the size of a cloud of points.
type Spread struct {
	Distance   float64 // typical, between two points
	MeanSquare float64 // of a point's length
}

// Values gives the text of each setting, checked against its range.
type Values func(*Setting) string

// Number returns a setting that is a number.
func (v Values) Number(s *Setting) float64 { return v.Numbers(s)[0] }

// Numbers returns a setting that is a list.
func (v Values) Numbers(s *Setting) (numbers []float64) {
	for item := range strings.SplitSeq(v(s), ",") {
		number, _ := strconv.ParseFloat(item, 64) // checked
		numbers = append(numbers, number)
	}
	return numbers
}

// FamilyOf returns the first family that builds kernels of the example's type.
func FamilyOf(example Kernel) *Family {
	for _, family := range Families {
		if reflect.TypeOf(family.Default(Shape{Dim: 1})) == reflect.TypeOf(example) {
			return family
		}
	}
	return nil
}

// IsRadial reports whether the family's kernels depend on distance alone.
func (f *Family) IsRadial() bool {
	_, is := f.Default(Shape{Dim: 1}).(Radial)
	return is
}
