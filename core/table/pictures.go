package table

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // registers its decoder
	_ "image/png"  // likewise
	"path"
	"slices"
	"strings"
)

func isPicture(f File) bool {
	return bytes.HasPrefix(f.Data, []byte("\x89PNG")) || bytes.HasPrefix(f.Data, []byte("\xFF\xD8\xFF"))
}

// readPictures makes a row of each picture. If they lie in several folders, the folder is the label.
func readPictures(ctx context.Context, files []File) (*Table, error) {
	files = slices.SortedStableFunc(slices.Values(files), func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	shape, err := commonShape(files)
	if err != nil {
		return nil, err
	}
	if err := checkSize(len(files), shape.Pixels(), true); err != nil {
		return nil, fmt.Errorf("pictures of %d × %d pixels: %w; make them smaller", shape.Width, shape.Height, err)
	}
	pixels := make([]byte, 0, len(files)*shape.Pixels())
	label := Column{Name: Label, IsLabel: true, stride: 1}
	for _, f := range files {
		picture, _, err := image.Decode(bytes.NewReader(f.Data))
		if err != nil || ctx.Err() != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, cmp.Or(err, ctx.Err()))
		}
		pixels = appendPlanes(pixels, picture, shape)
		class := path.Base(path.Dir(f.Name))
		if !slices.Contains(label.Levels, class) {
			label.Levels = append(label.Levels, class)
		}
		label.floats = append(label.floats, float64(slices.Index(label.Levels, class)))
	}
	t := &Table{Format: "pictures", Rows: len(files), Image: shape, Columns: block(pixels, nil, shape.Pixels(), shape.Pixels())}
	if len(label.Levels) > 1 {
		t.Columns = slices.Insert(t.Columns, 0, label)
		t.notef("Each picture’s label is the name of its folder.")
	}
	return t, nil
}

// commonShape has three channels unless all pictures are grey.
func commonShape(files []File) (shape Image, err error) {
	for i, f := range files {
		config, _, err := image.DecodeConfig(bytes.NewReader(f.Data))
		if err != nil {
			return shape, fmt.Errorf("%s: %w", f.Name, err)
		}
		if i == 0 {
			shape = Image{min(config.Height, 1<<20), min(config.Width, 1<<20), 1, true}
		}
		if config.Width != shape.Width || config.Height != shape.Height {
			return shape, fmt.Errorf("%s has %d × %d pixels, and %s has %d × %d; give all pictures one size", f.Name, config.Width, config.Height, files[0].Name, shape.Width, shape.Height)
		}
		if _, hasPalette := config.ColorModel.(color.Palette); hasPalette || config.ColorModel != color.GrayModel && config.ColorModel != color.Gray16Model {
			shape.Channels = 3
		}
	}
	return shape, nil
}

func appendPlanes(pixels []byte, picture image.Image, shape Image) []byte {
	plane, corner := shape.Width*shape.Height, picture.Bounds().Min
	own := pixels[len(pixels):][:shape.Pixels()]
	for at := range plane {
		red, green, blue, _ := picture.At(corner.X+at%shape.Width, corner.Y+at/shape.Width).RGBA()
		for channel, value := range []uint32{red, green, blue}[:shape.Channels] {
			own[channel*plane+at] = byte(value >> 8)
		}
	}
	return pixels[:len(pixels)+len(own)]
}
