package kernel

import (
	"math"
	"sync"

	"kernelscope/core/linalg"
)

const (
	maternLowestOctave = -39
	maternOctaves      = 53
	maternTerms        = 20
)

// A maternTable holds 1 - K as one polynomial for each octave of z, fitted when first needed. The mixture itself
// takes tens of microseconds an entry.
type maternTable struct {
	nu      float64
	octaves [maternOctaves]func() []float64
}

var maternTables struct {
	sync.Mutex
	byNu map[float64]*maternTable
}

func maternTableFor(nu float64) *maternTable {
	maternTables.Lock()
	defer maternTables.Unlock()
	if table := maternTables.byNu[nu]; table != nil {
		return table
	}
	if maternTables.byNu == nil || len(maternTables.byNu) > 16 {
		maternTables.byNu = map[float64]*maternTable{}
	}
	table := &maternTable{nu: nu}
	for i := range table.octaves {
		table.octaves[i] = sync.OnceValue(func() []float64 {
			return linalg.Interpolate(func(u float64) float64 {
				_, gap := maternPair(nu, math.Ldexp((u+3)/4, i+maternLowestOctave))
				return gap
			}, maternTerms).Powers()
		})
	}
	maternTables.byNu[nu] = table
	return table
}

// gaps replaces each r with 1 - K(scale r).
func (m *maternTable) gaps(r []float64, scale float64) {
	var fitted [maternOctaves]*[maternTerms]float64
	for j, distance := range r {
		bits := math.Float64bits(scale * distance)
		octave := int(bits>>52) - 1022 - maternLowestOctave
		if octave < 0 || octave >= maternOctaves {
			_, r[j] = maternPair(m.nu, scale*distance)
			continue
		}
		if fitted[octave] == nil {
			fitted[octave] = (*[maternTerms]float64)(m.octaves[octave]())
		}
		c, u := fitted[octave], 2*math.Float64frombits(bits&(1<<52-1)|1023<<52)-3
		u2 := u * u
		u4 := u2 * u2
		sum := c[16] + u*c[17] + u2*(c[18]+u*c[19]) // unrolled: a loop here would triple the cost in wasm
		sum = c[12] + u*c[13] + u2*(c[14]+u*c[15]) + u4*sum
		sum = c[8] + u*c[9] + u2*(c[10]+u*c[11]) + u4*sum
		sum = c[4] + u*c[5] + u2*(c[6]+u*c[7]) + u4*sum
		r[j] = c[0] + u*c[1] + u2*(c[2]+u*c[3]) + u4*sum
	}
}
