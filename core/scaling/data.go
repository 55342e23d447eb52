package scaling

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/work"
)

// Data is the distinct points that the repeats of a learning curve draw from. Copies would make the kernel matrix
// singular, and put test points in the training set.
type Data struct {
	X         dataset.Block
	Y         []float64 // classes as +1 and -1 in turn, or a number less its mean
	Classes   int       // 0 for a number
	Copies    int       // rows that are left out
	Transform *dataset.Transform
}

// Prepare makes the data from some rows of a selection. A classifier also takes a number with two values as classes.
func Prepare(ctx context.Context, pool work.Pool, s *dataset.Selection, rows []int, preparation dataset.Preparation, classifier bool) (d Data, err error) {
	firsts, err := s.Groups(rows)
	if err != nil {
		return d, err
	}
	var distinct []int
	for i, first := range firsts {
		if first == i {
			distinct = append(distinct, rows[i])
		}
	}
	d.Copies, d.Y = len(rows)-len(distinct), list.Map(distinct, s.Target.At)
	values := dataset.Distinct(s.Target, distinct)
	switch {
	case len(values) < 2:
		return d, &dataset.ChoiceError{Field: "target", Message: fmt.Sprintf("the target %s has a single class or value here, so there is nothing to learn", s.Target.Name)}
	case s.Target.Levels != nil && len(values) > min(dataset.MaxClasses, max(2, len(distinct)/2)):
		return d, &dataset.ChoiceError{Field: "target", Message: fmt.Sprintf("the target %s is text with %d distinct values, which are names and not classes; name the column to predict as ‹target›", s.Target.Name, len(values))}
	case s.HoldsClasses(values) || classifier && len(values) == 2:
		d.Classes = len(values)
		d.Y = dataset.InTurn(d.Y, values)
	case classifier:
		return d, &dataset.ChoiceError{Field: "learner", Message: fmt.Sprintf("the learner svm needs classes, and %s is a number with %d values", s.Target.Name, len(values))}
	default:
		floats.AddConst(-stat.Mean(d.Y, nil), d.Y)
	}
	d.Transform, d.X, err = preparation.Points(ctx, pool, s, distinct)
	return d, err
}
