package table

import (
	"encoding/binary"
	"math"
)

// Thumbnails returns the first pictures side by side, as a 24-bit BMP file: browsers show it, and it needs no encoder.
func (t *Table) Thumbnails(limit int) []byte {
	const gap, header = 2, 54
	im, n := t.Image, min(limit, t.Rows)
	pixels, low, high := t.Columns[len(t.Columns)-im.Pixels():], math.Inf(1), math.Inf(-1)
	for i := range n * len(pixels) {
		if value := pixels[i%len(pixels)].At(i / len(pixels)); !math.IsNaN(value) {
			low, high = min(low, value), max(high, value)
		}
	}
	width := n*(im.Width+gap) - gap
	stride := (3*width + 3) / 4 * 4
	file := []byte("BM")
	for _, field := range []int{header + stride*im.Height, 0, header, 40, width, im.Height, 24<<16 | 1, 0, 0, 0, 0, 0, 0} {
		file = binary.LittleEndian.AppendUint32(file, uint32(field))
	}
	for y := im.Height - 1; y >= 0; y-- {
		for at := range stride {
			picture, x, channel := at/3/(im.Width+gap), at/3%(im.Width+gap), 0
			if im.Channels >= 3 {
				channel = 2 - at%3
			}
			index := (y*im.Width+x)*im.Channels + channel
			if im.Planar {
				index = (channel*im.Height+y)*im.Width + x
			}
			shade := 128.0
			if picture < n && x < im.Width {
				shade = 255 * (pixels[index].At(picture) - low) / (high - low)
			}
			file = append(file, byte(int(shade)))
		}
	}
	return file
}
