package disk

import (
	"context"

	"kernelscope/core/dataset"
	"kernelscope/core/table"
	"kernelscope/core/table/workbook"
)

// Cut returns the first training images of some classes, untouched and in their order, in the form that the site
// and the command bundle.
func Cut(ctx context.Context, name string, classes []string, limit int) ([]byte, error) {
	files, err := Load(name)
	if err != nil {
		return nil, err
	}
	t, err := table.Read(ctx, files, table.Options{}, workbook.Read)
	if err != nil {
		return nil, err
	}
	s, err := dataset.Select(t, dataset.Choice{Classes: classes})
	if err != nil {
		return nil, err
	}
	return table.PackImages(t, s.Rows[:min(limit, len(s.Rows))])
}
