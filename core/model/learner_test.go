package model

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"kernelscope/core/internal/list"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
)

// A learnerCase is one learner on bands of the first feature, as classes.
type learnerCase struct {
	settings   Settings
	classes    Classes
	x, queries linalg.Matrix
}

func (c learnerCase) labels(x linalg.Matrix) []float64 {
	return list.Map(x.Column(0), func(value float64) float64 { return math.Round(min(max(value+1, 0), list.Last(c.classes))) })
}

func (c learnerCase) fit(t *testing.T, x linalg.Matrix) *Model {
	j, _ := Split{X: x, Y: c.classes.Encode(c.labels(x))}.job(c.settings)
	return fit(t, j.Sample, c.settings, solve.AlwaysFactor)
}

func (c learnerCase) means(t *testing.T, m *Model, queries linalg.Matrix) linalg.Matrix {
	return ref.Must(m.Predict(t.Context(), queries)).Means
}

// learnerChecks are what every learner must pass.
var learnerChecks = map[string]func(*testing.T, learnerCase){
	"it learns": func(t *testing.T, c learnerCase) {
		if accuracy := c.classes.Score(c.means(t, c.fit(t, c.x), c.queries), c.labels(c.queries)); accuracy < 0.85 {
			t.Errorf("the accuracy is %g", accuracy)
		}
	},
	"the order of rows does not count": func(t *testing.T, c learnerCase) {
		backwards := list.Count(c.x.Rows)
		slices.Reverse(backwards)
		got := c.means(t, c.fit(t, c.x.Pick(backwards)), c.queries)
		ref.Tolerance{Atol: 1e-3}.CheckAll(t, "means", got.Data, c.means(t, c.fit(t, c.x), c.queries).Data)
	},
	"a query does not depend on the others": func(t *testing.T, c learnerCase) {
		m := c.fit(t, c.x)
		ref.Tolerance{Atol: 1e-10}.CheckAll(t, "means", c.means(t, m, c.queries.RowRange(7, 8)).Data, c.means(t, m, c.queries).Column(7))
	},
	"workers give the same, also for no query": func(t *testing.T, c learnerCase) {
		for _, queries := range []linalg.Matrix{c.queries, linalg.New(0, c.x.Cols)} {
			got := ref.Must(c.fit(t, c.x).PredictOn(t.Context(), wire, queries, func(float64) {})).Means
			ref.Tolerance{Atol: 1e-10}.CheckAll(t, "means", got.Data, c.means(t, c.fit(t, c.x), queries).Data)
		}
	},
	"its inputs stay as they were": func(t *testing.T, c learnerCase) {
		x, queries := c.x.Clone(), c.queries.Clone()
		c.means(t, c.fit(t, x), queries)
		if !slices.Equal(x.Data, c.x.Data) || !slices.Equal(queries.Data, c.queries.Data) {
			t.Error("they have changed")
		}
	},
	"it can be stopped": func(t *testing.T, c learnerCase) {
		stopped, stop := context.WithCancel(t.Context())
		stop()
		if _, err := c.fit(t, c.x).Predict(stopped, c.queries); err == nil {
			t.Error("it predicts all the same")
		}
	},
}

func TestEveryLearnerPassesTheSameChecks(t *testing.T) {
	const rows = 100
	x := wave(rows + 40).X
	for _, learner := range []Learner{Exact{}, Local{30}, Centres{rows}, Machine{3}} {
		for _, classes := range []Classes{{0, 1}, {0, 1, 2}} {
			settings := Settings{Kernel: bell, Ridge: 0.1, Intercept: true, Learner: learner, Stretch: []float64{2, 0.5}}
			for name, check := range learnerChecks {
				t.Run(fmt.Sprintf("%T, %d classes: %s", learner, len(classes), name), func(t *testing.T) {
					check(t, learnerCase{settings, classes, x.RowRange(0, rows), x.RowRange(rows, x.Rows)})
				})
			}
		}
	}
}
