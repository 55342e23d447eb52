package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"kernelscope/core/dataset"
	"kernelscope/core/formula"
	"kernelscope/core/linalg"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/symmetry"
	"kernelscope/core/table"
)

// A File is a parameter that names a dataset, with those that hold its checksum and say how it is read.
type File struct {
	Name, Checksum param.Handle[string]
	Reading        Reading
}

// MainFile is the data that a study trains on.
var MainFile = File{Data, Checksum, newReading("", func(s param.Spec) param.Spec { return s })}

// Find locates the dataset, and records its checksum.
func (f File) Find(ctx context.Context, r *study.Run) (study.Source, error) {
	name, wanted := f.Name.Of(r), f.Checksum.Of(r)
	source, err := r.Session.Library.Find(ctx, name, wanted)
	missing, isMissing := errors.AsType[*study.MissingError](err)
	switch {
	case isMissing && StandIn.Of(r):
		absent := study.Optional[name]
		f.Name.Resolve(r, TwoGarments)
		r.StandIn(absent.Title)
		r.Caveat("%s is not ours to redistribute, so %s stands in. To use it, add %s as a dataset named %s.", absent.Title, standInTitle, absent.Files, name)
		source, err = r.Session.Library.Find(ctx, TwoGarments, "")
		source.Title = standInTitle + ", in place of " + absent.Title
		return source, err
	case isMissing:
		return source, &study.MissingError{Param: f.Name.Name, Name: name, Checksum: wanted, Reason: missing.Reason}
	case err != nil:
		return source, f.Blame(ctx, err)
	case wanted != "" && source.Checksum != "" && source.Checksum != wanted:
		return source, f.Name.Blame("%s is not the file that this was made from: its checksum is %s, not %s. Leave %s out to use it anyway", name, source.Checksum, wanted, f.Checksum.Name)
	}
	f.Checksum.Resolve(r, source.Checksum)
	source.Title = cmp.Or(bundledTitle[name], study.Optional[name].Title, source.Title)
	return source, nil
}

// Blame reports that the file cannot be read, unless that is because the run was stopped.
func (f File) Blame(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	bad := &param.Error{Param: f.Name.Name, Message: err.Error()}
	if d, isDoubt := errors.AsType[*table.Doubt](err); isDoubt {
		bad.Fixes, bad.Lines = study.Fixes(d.Fixes), d.Head
	}
	return bad
}

// A Table is a dataset that has been read.
type Table struct {
	*table.Table
	key tableKey
}

// A tableKey identifies a table's content. A file without a checksum is one that the site holds, under its whole name.
type tableKey struct {
	name, checksum, title string
	options               table.Options
}

// Load reads the main file as its parameters say.
func Load(ctx context.Context, r *study.Run) (Table, error) {
	t, err := MainFile.load(ctx, r, MainFile.Reading.options(r))
	if err == nil {
		MainFile.Reading.resolve(r, t.Layout)
	}
	return t, err
}

// LoadLike reads a second file with the layout of the first, which was read with some values.
func (f File) LoadLike(ctx context.Context, r *study.Run, first *table.Table, readWith param.Reader) (Table, error) {
	options, main := f.Reading.options(r), MainFile.Reading.options(readWith)
	options.Like, options.Encoding, options.Categories = &first.Layout, cmp.Or(options.Encoding, main.Encoding), main.Categories
	options.Missing = slices.Concat(options.Missing, main.Missing)
	if options.Part == "" && main.Part != "" { // the first file's sheet, if this one has it too
		options.Part, options.PartIsOptional = main.Part, true
	}
	return f.load(ctx, r, options)
}

func (f File) load(ctx context.Context, r *study.Run, options table.Options) (Table, error) {
	source, err := f.Find(ctx, r)
	if err != nil {
		return Table{}, err
	}
	t, err := study.Cached(r, 3, tableKey{f.Name.Of(r), source.Checksum, source.Title, options}, func(key tableKey) (Table, error) {
		r.Stage("Reading " + key.title)
		files, err := source.Files(ctx)
		if err != nil {
			return Table{}, err
		}
		t, err := table.Read(ctx, files, key.options, r.Session.Workbook)
		if err != nil {
			return Table{}, err
		}
		t.Name = key.title
		return Table{t, key}, nil
	})
	if err != nil {
		return t, f.Blame(ctx, err)
	}
	for _, d := range t.Doubts {
		r.Doubt(t.Name, d)
	}
	return t, nil
}

// The parameters of a study that predicts a column.
var (
	Target = param.NewText(param.Spec{
		Name: "target", Label: "Target", Group: TargetGroup, Auto: "label if there is one, otherwise the last column",
		Help: "The column to predict, or for generated data a formula in x1, x2, …",
	}).Needing(Data)
	Noise = param.NewNumber(param.Spec{
		Name: "noise", Label: "Noise", Group: TargetGroup, Default: "0.1", Min: 0, Max: 1e6, Slider: [2]float64{0, 1},
		Help: "The standard deviation of the noise added to a formula's values.",
	}).When(IsGenerated)
)

// Supervised returns the table of a study that predicts a column, and that column's name. Generated data gets its
// target from a formula.
func Supervised(ctx context.Context, r *study.Run, generatedRows int) (t *table.Table, target string, err error) {
	if IsGenerated.Holds(r) {
		t, err = generate(r, Samples.OrElse(r, generatedRows))
		return t, generatedTarget, err
	}
	loaded, err := Load(ctx, r)
	if err != nil {
		return nil, "", err
	}
	usual := cmp.Or(loaded.Find(table.Label), &loaded.Columns[len(loaded.Columns)-1])
	return loaded.Table, Target.OrElse(r, usual.Name), nil
}

const generatedTarget = "y"

// generator returns the measure that draws generated data.
func generator(v param.Reader) (symmetry.Space, error) {
	m, err := measureNamed(Data.Of(v)).Build(v, Dim.Of(v), nil)
	return Setting{Measure: m}.Space(), err
}

func generate(v param.Reader, rows int) (*table.Table, error) {
	dim := Dim.Of(v)
	space, err := generator(v)
	if err = cmp.Or(err, dataset.CheckSize(rows, dim)); err != nil {
		return nil, err
	}
	f, err := formula.Parse(Target.OrElse(v, fmt.Sprintf("sin(2*x1) + x%d^2/2", min(dim, 2))), dim)
	if err != nil {
		return nil, Target.Blame("target: %s", err)
	}
	cells, rng, noise := linalg.New(rows, dim+1), SeedOf(v).Stream("noise", 0), Noise.Of(v)
	cells.ColRange(0, dim).CopyFrom(space.Sample(SeedOf(v).Stream("data", 0), rows))
	for i := range rows {
		y := f.At(cells.Row(i)) + noise*rng.NormFloat64()
		if math.IsInf(y, 0) {
			y = math.NaN()
		}
		cells.Set(i, dim, y)
	}
	t := table.FromRows(Data.Title(Data.Of(v)), cells.Data, dim+1)
	t.Columns[dim].Name = generatedTarget
	return t, nil
}

// Title names, for a figure, the data of a table or a generator once it has a dimension.
func Title(v param.Reader, name string, dim int) string {
	if whiten.Of(v) {
		name += ", whitened"
	}
	if signs.Of(v) {
		name += ", by its signs"
	}
	if IsPrecomputed.Holds(v) {
		return name
	}
	return name + ", d = " + report.Whole(dim)
}
