package study

import (
	"context"
	"fmt"
	"math"
	"slices"

	"kernelscope/core/chart"
	"kernelscope/core/dataset"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/scaling"
	"kernelscope/core/solve"
	"kernelscope/core/symmetry"
	"kernelscope/core/work"
)

const fourDims = "compare=dim=2&compare=dim=3&compare=dim=5&compare=dim=10"

func svmStudy() *Study {
	return &Study{
		Name: "svm", Title: "Classification", run: runSVM,
		About: "A support vector machine on a simple boundary: a narrow kernel is cursed by dimension, and a wide one is not.",
		Params: []Param{
			dim.byDefault("2").with(func(p *Param) { p.Max, p.Slider, p.Log = 1000, [2]float64{2, 16}, false }),
			curveSamples, curveSizes, repeats.byDefault("20"), testPoints.byDefault("2000"), seed,
			radialFamily, length.byDefault("100").with(func(p *Param) { p.Slider = [2]float64{0.001, 1000} }), nu.byDefault("0.75"), cost.folded(),
			{
				Name: "boundary", Label: "Boundary", Group: targetGroup, Kind: Choice, Default: "plane",
				Help:    "Inputs are standard normal. Their class is the sign of x1, or whether they lie outside a sphere that holds about half of them.",
				Choices: []Option{{"plane", "A plane"}, {"sphere", "A sphere"}},
			},
		},
		Presets: []Preset{
			{"Wide kernel", ""}, {"Narrow kernel", "length=0.001"}, {"Round boundary", "boundary=sphere"},
			{"Narrow: 1/d", "length=0.001&repeats=10&" + fourDims}, {"Wide: no curse", "repeats=10&" + fourDims}, {"Wide, round", "repeats=10&boundary=sphere&" + fourDims},
			{"Matérn cusps", "dim=5&repeats=10&kernel=matern&compare=nu=0.25&compare=nu=0.75"},
		},
	}
}

type marginJob struct {
	Classifier               scaling.Classifier
	Round                    bool
	Sizes                    []int
	Dim, Tests, Seed, Repeat int
}

func (job marginJob) sample(purpose string, n int) (linalg.Matrix, []float64) {
	x := symmetry.Normals(stream(job.Seed, purpose, job.Repeat), n, job.Dim)
	return x, symmetry.Pointwise(func(point []float64) float64 {
		if job.Round {
			return math.Copysign(1, linalg.Dot(point, point)-job.radiusSquared())
		}
		return math.Copysign(1, point[0])
	})(x)
}

// radiusSquared is close to the median of a chi-squared variable, which balances the classes.
func (job marginJob) radiusSquared() float64 { return float64(job.Dim) - 2./3 }

func squaresOf(x linalg.Matrix) func(i int, row []float64) {
	distances := kernel.NewDistances(x)
	return func(i int, row []float64) { distances.Squared(linalg.Shape(row, 1, len(row)), x.RowRange(i, i+1), 0) }
}

var marginTask = work.Define("margin", func(ctx context.Context, _ *work.Memory, job marginJob) (trial, error) {
	train, y := job.sample("data", job.Sizes[len(job.Sizes)-1])
	test, testY := job.sample("test", job.Tests)
	var buffer []float64
	return classify(ctx, job.Classifier, squaresOf(train), y, job.Sizes, func(support []int) linalg.Matrix {
		buffer = slices.Grow(buffer[:0], test.Rows*len(support))
		squares := linalg.Shape(buffer, test.Rows, len(support))
		kernel.NewDistances(train.Pick(support)).Squared(squares, test, 0)
		return squares
	}, testY)
})

// regimeFactor is how far the length must be from the neighbour distance to count as narrow or wide.
const regimeFactor = 5

func runSVM(r *run) error {
	d := r.int("dim")
	k, err := r.kernel(d)
	if err != nil {
		return err
	}
	sizes, err := r.halvings(int(r.orElse("samples", 1024)))
	if err != nil {
		return err
	}
	n := sizes[len(sizes)-1]
	r.resolve("samples", float64(n))
	if err := r.expect(r.Float("repeats") * float64(n) * (float64(n) + r.Float("test-points")) * float64(200+2*d)); err != nil {
		return err
	}
	job := marginJob{Round: r.Values.Text("boundary") == "sphere", Sizes: sizes, Dim: d, Tests: r.int("test-points"), Seed: r.int("seed")}
	probe, _ := job.sample("data", min(n, 512))
	spacing := scaling.NeighbourDistances(kernel.NewDistances(probe).Among(), []int{probe.Rows})[0]
	narrow, predicted, regime := k.Length*regimeFactor < spacing, nan, "between the narrow and the wide regime, where there is no prediction"
	job.Classifier = scaling.Classifier{Kernel: k, SVM: solve.SVM{Cost: r.hardOr("cost"), Bias: !narrow}}
	switch {
	case narrow:
		predicted, regime = 1/float64(d), "narrow, so the nearest point decides, and the theory gives 1/d"
		r.caveats = append(r.caveats, fmt.Sprintf("The length is far below the neighbour distance of %s, so the bias is dropped: it would swamp every kernel term.", chart.Number(spacing)))
	case k.Length > regimeFactor*spacing && !math.IsNaN(scaling.MarginExponent(k, d)):
		predicted, regime = scaling.MarginExponent(k, d), "wide, and a scaling argument gives (d + ξ − 1)/(3d + ξ − 3)"
	case k.Length > regimeFactor*spacing:
		regime = "wide, but has no cusp, which the scaling argument needs, so there is no prediction"
	}
	var picture []chart.Figure
	if d == 2 {
		picture = drawBoundary(r.ctx, job)
	}
	return runTrials(r, marginTask, func(repeat int) marginJob {
		job.Repeat = repeat
		return job
	}, func(trials []trial) {
		c := r.drawCurve(fmt.Sprintf("%s kernel of length %s, d = %d", radialName(k), chart.Number(k.Length), d), "Share misclassified", sizes, trials, scaling.ErrorFloor, predicted)
		r.set("predicted_beta", predicted)
		r.addColumn(predictedTerm, chart.Number(predicted))
		r.Figures = append(r.Figures, picture...)
		if math.IsNaN(predicted) {
			r.note("The kernel is " + regime + ".")
		} else if c.fitted {
			r.Detail = fmt.Sprintf("The kernel is %s = %s for infinitely many samples.", regime, chart.Number(predicted))
			if math.Abs(c.law.Beta-predicted) > 3*c.law.Error() {
				r.note("Measurement and limit differ by more than noise: these sizes can show whether the curse is there, but cannot confirm the exact formula.")
			}
		}
	})
}

// drawBoundary pictures the first repeat in the plane. It draws nothing if training fails, which the curve reports.
func drawBoundary(ctx context.Context, job marginJob) []chart.Figure {
	const edge, cells = 3.0, 96
	n := min(job.Sizes[len(job.Sizes)-1], 256)
	x, y := job.sample("data", n)
	margins, err := job.Classifier.TrainPrefixes(ctx, squaresOf(x), y, []int{n})
	if err != nil {
		return nil
	}
	support, weights := margins[0].Support()
	place := func(i float64) float64 { return edge * (2*i/cells - 1) }
	line, decisions, distances := linalg.New(cells+1, 2), linalg.New(cells+1, cells+1), kernel.NewDistances(x.Pick(support))
	squares := linalg.New(cells+1, len(support))
	for i := range cells + 1 {
		for j := range cells + 1 {
			copy(line.Row(j), []float64{place(float64(i)), place(float64(j))})
		}
		distances.Squared(squares, line, 0)
		for j := range cells + 1 {
			if decisions.Set(i, j, job.Classifier.Decide(squares.Row(j), weights, margins[0].Bias)); !job.Classifier.Bias {
				decisions.Set(i, j, math.Copysign(1, decisions.At(i, j))) // only its sign is comparable between points
			}
		}
	}
	figure := chart.Figure{
		Title: fmt.Sprintf("%d samples, %d support vectors", n, len(support)), Scatter: true, Square: true,
		X: chart.Axis{Label: "x1", Min: -edge, Max: edge, Clip: true}, Y: chart.Axis{Label: "x2", Min: -edge, Max: edge, Clip: true},
	}
	for color, label := range []float64{1, -1} {
		class := x.Pick(slices.DeleteFunc(dataset.Count(n), func(i int) bool { return y[i] != label }))
		figure.Add("class "+chart.Number(label), "", color, chart.Dot, class.Column(0), class.Column(1))
	}
	if len(support) < n {
		figure.Add("", "support vector", chart.Ink, chart.Ring, x.Pick(support).Column(0), x.Pick(support).Column(1))
	}
	trueX, trueY := []float64{0, 0}, []float64{-edge, edge}
	if job.Round {
		trueX, trueY = nil, nil
		for i := range 65 {
			sin, cos := math.Sincos(math.Pi * float64(i) / 32)
			trueX, trueY = append(trueX, math.Sqrt(job.radiusSquared())*cos), append(trueY, math.Sqrt(job.radiusSquared())*sin)
		}
	}
	figure.Add("", "true boundary", chart.Ink, chart.Dashed, trueX, trueY)
	rows, cols := chart.ZeroContour(decisions)
	figure.Add("", "learned boundary", chart.Ink, chart.Solid, mapOver(rows, place), mapOver(cols, place))
	return []chart.Figure{figure}
}
