package linalg

import "math"

// Pixels are small whole numbers. Held two to a lane, their products are exact, and several times as quick as float64's.

// A Pair is two signed numbers of 16 bits.
type Pair uint32

// MaxPairDepth is the most Pairs in a product's sums.
const MaxPairDepth = 2050

// NewPair joins two numbers.
func NewPair(low, high int) Pair { return Pair(uint16(low)) | Pair(high)<<16 }

func (p Pair) dot(q Pair) float64 {
	return float64(int16(p))*float64(int16(q)) + float64(int16(p>>16))*float64(int16(q>>16))
}

// MulPairs sets c to alpha a times the columns of b from firstCol on, a multiple of PackAlign, or with keep adds that.
// Each sum must fit 32 bits.
func MulPairs(c Matrix, alpha float64, a Operand[Pair], b Packed[Pair], firstCol int, keep bool) {
	if firstCol%PackAlign != 0 || firstCol+c.Cols > RoundUp(b.cols, PanelWidth[Pair]()) || a.cols != b.depth || a.rows != c.Rows || b.depth > MaxPairDepth {
		panic("linalg: shapes do not match")
	}
	width := RoundUp(2*depthBlock*widthBlock/b.depth, PackAlign)
	for j := 0; j < c.Cols && c.Rows > 0; j += width {
		multiplyBlock(c.ColRange(j, min(j+width, c.Cols)), alpha, a, packedPanels(b.data[(firstCol+j)*b.depth:], b.depth), keep)
	}
}

// pixelSlack is how far the values of one row may together be from whole numbers, squared.
const pixelSlack = 1e-22

// ToPairs writes x/unit, shifted left by some bits, in an order that depends only on the length. It returns the sum of
// the squares of x/unit, and whether all those are whole numbers from 0 to 255.
func ToPairs(dst []Pair, x []float64, unit float64, shift uint) (squares float64, ok bool) {
	dst = dst[:(len(x)+1)/2]
	squares, slack, done := toPairsVectors(dst, x, 1/unit, shift)
	clear(dst[done/2:])
	for i := done; i < len(x); i++ {
		value := x[i] / unit
		whole := min(math.Abs(math.RoundToEven(value)), 255)
		squares, slack = squares+whole*whole, slack+(value-whole)*(value-whole)
		dst[i/2] |= Pair(whole) << (shift + uint(i%2*16))
	}
	return squares, slack <= pixelSlack
}

// AddScatter adds x'x to the lower triangle of sum, for rows of pixels that lie end to end. Entries above the diagonal,
// up to PackAlign from it, receive their share too.
func AddScatter(sum Matrix, pixels []byte) {
	const rowsAtOnce = 1024
	cols, width := sum.Cols, PanelWidth[Pair]()
	buffer := Borrow(rowsAtOnce/4, RoundUp(cols, width))
	defer buffer.Return()
	for ; len(pixels) > 0; pixels = pixels[min(len(pixels), rowsAtOnce*cols):] {
		packed := packRowPairs(Reinterpret[Pair](buffer.Data), pixels[:min(len(pixels), rowsAtOnce*cols)], cols)
		for left := 0; left < cols; left += widthBlock {
			for top := left; top < cols; top += width { // a panel, transposed, is the left factor
				rows, reach := min(width, cols-top), min(left+widthBlock, top+width, cols)
				panel := Shape(packed.data[top*packed.depth:], packed.depth, width).ColRange(0, rows)
				MulPairs(sum.View(top, left, rows, reach-left), 1, panel.T(), packed, left, true)
			}
		}
	}
}

// packRowPairs packs rows of pixels, each joined with the next.
func packRowPairs(buffer []Pair, pixels []byte, cols int) Packed[Pair] {
	width, depth := PanelWidth[Pair](), (len(pixels)/cols+1)/2
	low, high := make([]byte, RoundUp(cols, width)), make([]byte, RoundUp(cols, width))
	for k := range depth {
		copy(low[:cols], pixels[2*k*cols:])
		if copy(high[:cols], pixels[(2*k+1)*cols:]) == 0 {
			clear(high)
		}
		for j := 0; j < len(low); j += 8 { // unrolled, because in wasm the loop costs more than its body
			to, a, b := (*[8]Pair)(buffer[(j&-width)*depth+k*width+j&(width-1):]), (*[8]byte)(low[j:]), (*[8]byte)(high[j:])
			to[0], to[1], to[2], to[3] = Pair(a[0])|Pair(b[0])<<16, Pair(a[1])|Pair(b[1])<<16, Pair(a[2])|Pair(b[2])<<16, Pair(a[3])|Pair(b[3])<<16
			to[4], to[5], to[6], to[7] = Pair(a[4])|Pair(b[4])<<16, Pair(a[5])|Pair(b[5])<<16, Pair(a[6])|Pair(b[6])<<16, Pair(a[7])|Pair(b[7])<<16
		}
	}
	return Packed[Pair]{buffer, depth, cols}
}

// PixelValues holds what each byte stands for.
type PixelValues [256]float64

// NewPixelValues returns the multiples of a unit.
func NewPixelValues(unit float64) *PixelValues {
	var values PixelValues
	for i := range values {
		values[i] = float64(i) * unit
	}
	return &values
}

// Convert turns pixels into numbers. It is unrolled because in wasm the loop costs more than its body.
func (v *PixelValues) Convert(dst []float64, src []byte) {
	i := 0
	for ; i+8 <= len(src); i += 8 {
		to, from := (*[8]float64)(dst[i:]), (*[8]byte)(src[i:])
		to[0], to[1], to[2], to[3] = v[from[0]], v[from[1]], v[from[2]], v[from[3]]
		to[4], to[5], to[6], to[7] = v[from[4]], v[from[5]], v[from[6]], v[from[7]]
	}
	for ; i < len(src); i++ {
		dst[i] = v[src[i]]
	}
}
