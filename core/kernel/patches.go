package kernel

import (
	"math"

	"kernelscope/core/linalg"
)

// A Picture is the shape of points that are images. It is zero for any others.
type Picture struct {
	Height, Width, Channels int
	Planar                  bool // one whole channel after the other
}

// Patches cut a point into overlapping parts: runs of Filter coordinates or, of a picture, squares of that side with
// all channels. They start at multiples of Stride and wrap around. Pooling averages over Pool of them along each axis.
type Patches struct {
	Dim                  int
	Picture              Picture
	Filter, Stride, Pool int
}

// An Axis is one direction in which patches move.
type Axis struct{ Side, Filter, Stride, Pool int }

// Count returns the number of patches along the axis.
func (a Axis) Count() int { return (a.Side + a.Stride - 1) / a.Stride }

// window is the number of patches that pooling averages.
func (a Axis) window() int { return min(a.Pool, a.Count()) }

// Weight returns the entry of W = A'A/N, where A averages over each cyclic window, for patches some steps apart.
func (a Axis) Weight(steps int) float64 {
	n, window := a.Count(), a.window()
	shared := max(0, window-steps) + max(0, window-(n-steps))
	return float64(shared) / float64(window*window*n)
}

// Response returns the eigenvalue of W for a wave with some periods along the axis. It is exactly 0 where a window
// holds whole periods.
func (a Axis) Response(periods int) float64 {
	n, window := a.Count(), a.window()
	switch {
	case periods == 0:
		return 1 / float64(n)
	case periods*window%n == 0:
		return 0
	}
	angle := math.Pi * float64(periods) / float64(n)
	mean := math.Sin(angle*float64(window)) / math.Sin(angle) / float64(window)
	return mean * mean / float64(n)
}

// Axes returns the vertical and the horizontal one. A row of coordinates is a picture one pixel high.
func (p Patches) Axes() (down, across Axis) {
	if p.Picture.Width == 0 {
		return Axis{1, 1, 1, 1}, Axis{p.Dim, p.Filter, p.Stride, p.Pool}
	}
	return Axis{p.Picture.Height, p.Filter, p.Stride, p.Pool}, Axis{p.Picture.Width, p.Filter, p.Stride, p.Pool}
}

// Channels returns the number of coordinates at each pixel.
func (p Patches) Channels() int { return max(1, p.Picture.Channels) }

// Count returns the number of patches.
func (p Patches) Count() int {
	down, across := p.Axes()
	return down.Count() * across.Count()
}

// Size returns the number of coordinates in a patch.
func (p Patches) Size() int {
	down, across := p.Axes()
	return down.Filter * across.Filter * p.Channels()
}

// Pairs returns the number of pairs of patches that pooling joins, which is the base kernel's values for each entry.
func (p Patches) Pairs() int {
	down, across := p.Axes()
	return p.Count() * min(2*down.window()-1, down.Count()) * min(2*across.window()-1, across.Count())
}

// Cells lists the coordinates of a patch. The same place in two patches has the same index.
func (p Patches) Cells(patch int) []int {
	down, across := p.Axes()
	top, left := patch/across.Count()*down.Stride, patch%across.Count()*across.Stride
	cells := make([]int, 0, p.Size())
	for row := range down.Filter {
		for col := range across.Filter {
			pixel := (top+row)%down.Side*across.Side + (left+col)%across.Side
			for channel := range p.Channels() {
				if p.Picture.Planar {
					cells = append(cells, channel*down.Side*across.Side+pixel)
				} else {
					cells = append(cells, pixel*p.Channels()+channel)
				}
			}
		}
	}
	return cells
}

// A Partner is a patch that pooling joins with another, and their entry of W.
type Partner struct {
	Patch  int
	Weight float64
}

// Partners lists those of a patch. It is the first itself.
func (p Patches) Partners(patch int) (partners []Partner) {
	down, across := p.Axes()
	row, col := patch/across.Count(), patch%across.Count()
	for i := range down.Count() {
		for j := 0; j < across.Count() && down.Weight(i) > 0; j++ {
			if weight := down.Weight(i) * across.Weight(j); weight > 0 {
				partners = append(partners, Partner{(row+i)%down.Count()*across.Count() + (col+j)%across.Count(), weight})
			}
		}
	}
	return partners
}

// Window lists the patches that one window of pooling averages. There are as many windows as patches.
func (p Patches) Window(first int) (patches []int) {
	down, across := p.Axes()
	row, col := first/across.Count(), first%across.Count()
	for i := range down.window() {
		for j := range across.window() {
			patches = append(patches, (row+i)%down.Count()*across.Count()+(col+j)%across.Count())
		}
	}
	return patches
}

// cut returns one patch of each point, scaled by sqrt(d/m) so that lengths keep their meaning.
func (p Patches) cut(points linalg.Matrix, cells []int) linalg.Matrix {
	patches := linalg.New(points.Rows, len(cells))
	p.cutInto(patches, points, cells)
	return patches
}

func (p Patches) cutInto(dst, points linalg.Matrix, cells []int) {
	scale := math.Sqrt(float64(p.Dim) / float64(len(cells)))
	for i := range points.Rows {
		point, patch := points.Row(i), dst.Row(i)[:len(cells)]
		for j, cell := range cells {
			patch[j] = scale * point[cell]
		}
	}
}
