package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"kernelscope/core/chart"
	"kernelscope/core/dataset"
	"kernelscope/core/linalg"
	"kernelscope/core/symmetry"
	"kernelscope/core/table"
)

// points is the data of a study that judges on a symmetric measure: generated, or the prepared rows of a table.
type points struct {
	dim, available int
	space          symmetry.Space // nil for a table
	*preparedRows
}

type preparedRows struct {
	selection      *dataset.Selection
	rows, heldRows []int // of the table
	x, heldX       linalg.Matrix
	notes          []string
}

// A draw is one training set, in order, with the rows of the table that it came from.
type draw struct {
	x    linalg.Matrix
	rows []int
}

// points prepares the data. If the target names a column of the table, that column is no feature.
func (r *run) points(target string) (p points, err error) {
	if isGenerated(r.Values) {
		p.dim, p.available = r.int("dim"), math.MaxInt32
		p.space, err = r.generator()
		return p, err
	}
	t, err := r.load("data", "checksum")
	if err != nil {
		return p, err
	}
	if coordinateName().MatchString(target) || t.Find(target) == nil && target != table.Label {
		target = ""
	}
	selection, err := dataset.Select(t.Table, r.choice(target))
	if err != nil {
		return p, err
	}
	r.preparation(selection)
	key, held := t.key+target+r.key(slices.Concat(selectParams, prepareParams)...), r.int("held-out")
	if held > 0 {
		key += r.key(seed, noShuffle) + count(held)
	}
	p.preparedRows, err = r.prepared.get(key, 6, func() (*preparedRows, error) { return r.prepare(selection, held) })
	if err != nil {
		return p, err
	}
	p.dim, p.available, r.caveats = p.x.Cols, p.x.Rows, append(r.caveats, p.notes...)
	return p, nil
}

func (r *run) prepare(s *dataset.Selection, held int) (*preparedRows, error) {
	if held >= len(s.Rows) {
		return nil, blame("held-out", "held-out is %d, which leaves none of the %d rows to train on", held, len(s.Rows))
	}
	r.progress("Preparing the data", 0)
	order, kept := r.shuffled(s.Rows, "held-out", 0), len(s.Rows)-held
	p := &preparedRows{selection: s, rows: slices.Sorted(slices.Values(order[:kept])), heldRows: order[kept:]}
	transform, x, err := r.coordinates(s, p.rows)
	if err != nil {
		return nil, err
	}
	p.x, p.notes = x, slices.Concat(s.Notes, transform.Notes)
	if transform.Variances != nil {
		p.notes = append(p.notes, fmt.Sprintf("%d principal components keep %s%% of the variance.", x.Cols, chart.Number(100*transform.Kept())))
	}
	p.heldX, err = r.apply(transform, s, p.heldRows)
	return p, err
}

// draw returns the first n training points of one repeat, on the measure's support.
func (r *run) draw(p points, n, repeat int) (draw, error) {
	if err := dataset.CheckSize(n, p.dim); err != nil {
		return draw{}, err
	}
	if p.space != nil {
		return r.onSupport(p, draw{x: p.space.Sample(r.stream("data", repeat), n)})
	}
	order := r.shuffled(dataset.Count(p.x.Rows), "shuffle", repeat)[:n]
	return r.onSupport(p, draw{p.x.Pick(order), mapOver(order, func(i int) int { return p.rows[i] })})
}

// heldOut returns the points that are not trained on.
func (r *run) heldOut(p points) (draw, error) {
	if p.space == nil {
		return r.onSupport(p, draw{p.heldX.Clone(), p.heldRows})
	}
	if err := dataset.CheckSize(r.int("held-out"), p.dim); err != nil {
		return draw{}, err
	}
	return r.onSupport(p, draw{x: p.space.Sample(r.stream("held-out", 0), r.int("held-out"))})
}

// onSupport scales rows onto the unit sphere, unless the measure is Gaussian. The theorem needs the data to lie in
// the measure's support, so for the cube it checks that they do.
func (r *run) onSupport(p points, d draw) (draw, error) {
	name := r.Values.Text("measure")
	if name == "gaussian" {
		return d, nil
	}
	floor := 0.0
	if p.space == nil && (!r.flag("raw") || r.int("pca") > 0) { // centring leaves rounding where a row equals the mean
		floor = 1e-12 * linalg.Norm(p.x.Data) / math.Sqrt(float64(p.x.Rows))
	}
	for i := range d.x.Rows {
		norm := linalg.Norm(d.x.Row(i))
		if !(norm > floor) || math.IsInf(norm, 0) {
			return d, blame("data", "row %d of %s has norm %.3g once prepared, and a zero or infinite norm cannot be scaled onto the sphere", d.rows[i]+1, p.selection.Table.Name, norm)
		}
		linalg.Scale(1/norm, d.x.Row(i))
	}
	side := 1 / math.Sqrt(float64(p.dim))
	onCube := !slices.ContainsFunc(d.x.Data, func(v float64) bool { return math.Abs(math.Abs(v)-side) > 1e-9 })
	switch {
	case name == "cube" && !onCube:
		return d, uncoveredError("The theorem needs the data to lie on the measure, and these rows are not corners of the hypercube. " +
			"Judge on the sphere, or give rows whose coordinates are all ±1 and set raw.")
	case name == "sphere" && onCube && d.x.Rows > 0:
		r.caveats = append(r.caveats, "These rows are corners of the hypercube, so judging on the cube is valid too, and closer to the data.")
	}
	return d, nil
}

// dataTitle names the data in a figure.
func (r *run) dataTitle(dim int) string {
	title := r.title
	if at := slices.IndexFunc(generatedData, func(o Option) bool { return o.Value == r.Values.Text("data") }); at >= 0 {
		title = generatedData[at].Label
	}
	if r.flag("whiten") {
		title += ", whitened"
	}
	return cmp.Or(title, "Data") + ", d = " + count(dim)
}
