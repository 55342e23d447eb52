//go:build !goexperiment.simd

package linalg

const vectorBytes = 16

func tile32(p *tileArgs)       { tileScalar[float32](p) }
func tile64(p *tileArgs)       { tileScalar[float64](p) }
func pass32(p *passArgs)       { passScalar[float32](p) }
func pass64(p *passArgs)       { passScalar[float64](p) }
func profile32(p *profileArgs) { profileScalar[float32](p) }
func profile64(p *profileArgs) { profileScalar[float64](p) }

// The vector maps handle no entry here, which leaves them all to their scalar definitions.

func dotVectors(_, _ []float64) (sum float64, done int)  { return 0, 0 }
func axpyVectors(_, _ float64, _, _ []float64) int       { return 0 }
func recurVectors(_, _ float64, _, _, _ []float64) int   { return 0 }
func sqrtVectors(_ []float64) int                        { return 0 }
func decayVectors(_ []float64, _, _, _ float64) int      { return 0 }
func acosVectors(_, _ []float64) int                     { return 0 }
func anyBelowVectors(_ []float64, _ float64) (bool, int) { return false, 0 }

func addToRowsVectors(Matrix, []int, []float64) int { return 0 }

func sumOfRowsVectors([]float64, Matrix, []int) int { return 0 }

func squaredDistanceVectors(_, _ []float64) (sum float64, done int) { return 0, 0 }

func dotVectors32(_, _ []float32) (sum float32, done int)                              { return 0, 0 }
func multiplyVectors32(_, _ []float32) int                                             { return 0 }
func combineVectors32(_ []float32, _ float32, _ []float32, _ float32, _ []float32) int { return 0 }
func rectifyVectors32(_, _ []float32) int                                              { return 0 }
func erfVectors32(_, _ []float32) int                                                  { return 0 }

func toPairsVectors([]Pair, []float64, float64, uint) (squares, slack float64, done int) {
	return 0, 0, 0
}

func lookUp(p *pieces, values *float64, count int) int { return lookUpScalar(p, values, count) }
