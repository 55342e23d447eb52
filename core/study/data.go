package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"kernelscope/core/dataset"
	"kernelscope/core/formula"
	"kernelscope/core/internal/lazy"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/symmetry"
	"kernelscope/core/table"
)

// A Library finds datasets: the bundled ones, and the user's. It returns a MissingError for one that it lacks.
type Library interface {
	Find(ctx context.Context, name, checksum string) (Source, error)
}

// A Source is a dataset that has been found, but not necessarily loaded.
type Source struct {
	Title    string
	Checksum string // of a user's files; empty for what is bundled with, or published beside, the site
	Files    func(ctx context.Context) ([]table.File, error)
}

// A MissingError asks for a dataset that the host does not have.
type MissingError struct{ Param, Name, Checksum, Reason string }

func (e *MissingError) Error() string { return e.Reason }

// Optional lists the datasets that a site's owner may bundle, but that the project cannot redistribute.
var Optional = map[string]struct{ Title, Files string }{
	"mnist":   {"MNIST", "train-images-idx3-ubyte.gz and train-labels-idx1-ubyte.gz"},
	"cifar10": {"CIFAR-10", "cifar-10-binary.tar.gz"},
}

func standsIn(name string) bool { return Optional[name].Title != "" }

var (
	generatedData = []Option{{"sphere", "Uniform on the sphere"}, {"cube", "Uniform on the cube"}, {"gaussian", "Gaussian"}}
	bundledData   = []Option{{"fashion-mnist", "Fashion-MNIST"}, {"fashion-mnist-10", "Fashion, 10 classes"}}
	isGenerated   = is("data", "sphere", "cube", "gaussian")
	isTable       = not(is("data", "sphere", "cube", "gaussian", "none", ""))
	isFile        = func(v Values) bool { return isTable(v) && !is("data", "fashion-mnist", "fashion-mnist-10")(v) }

	data = Param{
		Name: "data", Label: "Source", Group: dataGroup, Kind: Data, Default: "sphere", Choices: slices.Concat(generatedData, bundledData),
		Help: "Where the inputs come from: drawn at random, bundled, or your own file, folder or comma-separated files.",
	}
	checksum = fileParam("checksum", "", "Identifies your file by content, so that a link finds it under any name and never runs on another.", Text)
	standIn  = Param{
		Name: "stand-in", Group: dataGroup, Kind: Flag, Applies: func(v Values) bool { return standsIn(v.Text("data")) },
		Help: "If mnist or cifar10 is not at hand, run on Fashion-MNIST and say so.",
	}
	readParams = []Param{
		checksum,
		fileParam("separator", "Separator", "What separates the columns of a text file.", Choice, "comma", "semicolon", "tab", "space", "bar"),
		fileParam("decimal", "Decimal mark", "The decimal mark of a text file.", Choice, "point", "comma"),
		fileParam("header", "Header row", "Whether the first row names the columns.", Choice, "yes", "no"),
		fileParam("part", "Sheet or part", "The sheet of a workbook, or a word in the names of the files or arrays to read, such as test.", Text),
	}
	rawFlag = tableParam("raw", "As it stands", "Use every column as it is: no identifier is dropped, and nothing is standardised or tuned.", Flag)
	pca     = Param{
		Name: "pca", Label: "PCA dimension", Group: dataGroup, Kind: Integer, Default: "0", Min: 0, Max: dataset.MaxComponents, Slider: [2]float64{2, 40},
		Help: "Keep this many principal components; 0 keeps the features as they are.", Applies: isTable, Follows: []string{"data"},
	}
	selectParams = []Param{
		tableParam("classes", "Classes", "Keep only the rows of these classes.", Names),
		tableParam("columns", "Columns", "Use only these columns as features.", Names).when(isFile),
		tableParam("ignore", "Ignore", "Leave these columns out.", Names).when(isFile),
	}
	prepareParams = []Param{
		rawFlag, pca,
		tableParam("whiten", "Whiten", "Give every principal component the same variance, which makes the data more like the sphere.", Flag).with(func(p *Param) { p.More, p.Follows = false, nil }),
		tableParam("no-center", "Do not centre", "Do not subtract the mean before scaling or PCA.", Flag),
	}
	noShuffle = tableParam("no-shuffle", "Keep row order", "Take the rows in the file's order.", Flag)
	// tableParams says how a dataset is read and prepared.
	tableParams = slices.Concat(selectParams, prepareParams, []Param{noShuffle}, readParams)

	// unitPCA is the default of the studies that scale rows onto the sphere.
	unitPCA = pca.auto("14 for images, otherwise 0", "raw")
)

func tableParam(name, label, help string, kind Kind) Param {
	return Param{Name: name, Label: label, Help: help, Kind: kind, Group: dataGroup, Applies: isTable, Follows: []string{"data"}, More: true}
}

func fileParam(name, label, help string, kind Kind, choices ...string) Param {
	p := tableParam(name, label, help, kind).when(isFile)
	for _, choice := range choices {
		p.Choices, p.Auto = append(p.Choices, Option{choice, choice}), "from the content"
	}
	return p
}

// loaded is a table with the key that identifies its content.
type loaded struct {
	*table.Table
	key string
}

// find locates the dataset that a parameter names, and records its checksum in another.
func (r *run) find(param, checksumParam string) (Source, error) {
	name, wanted := r.Values.Text(param), r.active(checksumParam)
	source, err := r.Library.Find(r.ctx, name, wanted)
	var missing *MissingError
	switch {
	case errors.As(err, &missing) && r.flag("stand-in"):
		absent := Optional[name]
		r.resolved["data"], r.title = "fashion-mnist", "Fashion-MNIST, in place of "+absent.Title
		r.absent = absent.Title
		r.caveats = append(r.caveats, fmt.Sprintf("%s is not ours to redistribute, so Fashion-MNIST stands in. To use it, add %s as a dataset named %s.", absent.Title, absent.Files, name))
		return r.Library.Find(r.ctx, "fashion-mnist", "")
	case missing != nil:
		missing.Param, missing.Name, missing.Checksum = param, name, wanted
		return source, err
	case err != nil:
		return source, r.blameFile(param, err)
	case wanted != "" && source.Checksum != "" && source.Checksum != wanted:
		return source, blame(param, "%s is not the file that this was made from: its checksum is %s, not %s. Leave %s out to use it anyway", name, source.Checksum, wanted, checksumParam)
	}
	r.resolved[checksumParam] = source.Checksum
	return source, nil
}

func (r *run) blameFile(param string, err error) error {
	if r.ctx.Err() != nil {
		return r.ctx.Err()
	}
	return blame(param, "%s", err)
}

// load reads the table that a parameter names.
func (r *run) load(param, checksumParam string) (loaded, error) {
	source, err := r.find(param, checksumParam)
	if err != nil {
		return loaded{}, err
	}
	marks := map[string]byte{"comma": ',', "semicolon": ';', "tab": '\t', "space": ' ', "bar": '|', "point": '.'}
	var options table.Options
	if param == "data" {
		options = table.Options{Separator: marks[r.active("separator")], Decimal: marks[r.active("decimal")], Header: r.active("header"), Part: r.active("part")}
		titles := map[string]string{"fashion-mnist": "Fashion-MNIST: T-shirts and trousers", "fashion-mnist-10": "Fashion-MNIST: ten classes"}
		r.title = cmp.Or(r.title, titles[r.Values.Text(param)], Optional[r.Values.Text(param)].Title, source.Title)
	}
	key := fmt.Sprint(source.Title, source.Checksum, options)
	return r.tables.get(key, 3, func() (loaded, error) {
		r.progress("Reading "+source.Title, 0)
		files, err := source.Files(r.ctx)
		if err != nil {
			return loaded{}, r.blameFile(param, err)
		}
		t, err := table.Read(r.ctx, files, options, r.Workbook)
		if err != nil {
			return loaded{}, r.blameFile(param, err)
		}
		t.Name = source.Title
		return loaded{t, key}, nil
	})
}

func (r *run) choice(target string) dataset.Choice {
	return dataset.Choice{Target: target, Columns: r.names("columns"), Ignore: r.names("ignore"), Classes: r.names("classes"), Raw: r.flag("raw")}
}

// preparation resolves pca for a selection.
func (r *run) preparation(s *dataset.Selection) dataset.Preparation {
	p := dataset.Preparation{Standardise: !r.flag("raw") && isTable(r.Values), Whiten: r.flag("whiten"), NoCenter: r.flag("no-center")}
	if r.active("pca") == "" && s.Table.Image.Pixels() > 0 && !r.flag("raw") {
		r.resolve("pca", float64(min(14, len(s.Features))))
	}
	if isTable(r.Values) {
		p.Components = int(r.orElse("pca", 0))
	}
	if p.Whiten && p.Components == 0 { // whitening is along the principal components
		p.Components = min(len(s.Features), dataset.MaxComponents)
		r.resolve("pca", float64(p.Components))
	}
	return p
}

// generator returns the measure that draws generated data.
func (r *run) generator() (symmetry.Space, error) {
	switch d := r.int("dim"); {
	case r.Values.Text("data") == "cube":
		return symmetry.NewCube(d), nil
	case r.Values.Text("data") == "gaussian":
		return symmetry.NewGaussian(d, cmp.Or(r.Float("variance"), 1), kernel.Kernel{}), nil
	case d < 2:
		return nil, blame("dim", "the sphere needs a dimension (dim) of at least 2")
	default:
		return symmetry.Sphere{Dim: d}, nil
	}
}

var (
	coordinateName = lazy.Regexp(`^[xX]\d+$`)
	noise          = Param{
		Name: "noise", Label: "Noise", Group: targetGroup, Default: "0.1", Min: 0, Max: 1e6, Slider: [2]float64{0, 1}, Applies: isGenerated,
		Help: "The standard deviation of the noise added to a formula's values.",
	}
	columnTarget = Param{
		Name: "target", Label: "Target", Group: targetGroup, Kind: Text, Follows: []string{"data"},
		Help: "The column to predict, or for generated data a formula in x1, x2, …", Auto: "label if there is one, otherwise the last column",
	}
)

// supervised returns the table of a study that predicts a column. Generated data gets its target from a formula.
func (r *run) supervised(generatedRows int) (loaded, string, error) {
	if isTable(r.Values) {
		t, err := r.load("data", "checksum")
		if err == nil && r.Values.Text("target") == "" {
			r.resolved["target"] = cmp.Or(t.Find(table.Label), &t.Columns[len(t.Columns)-1]).Name
		}
		return t, r.Values.Text("target"), err
	}
	d, n := r.int("dim"), int(r.orElse("samples", float64(generatedRows)))
	space, err := r.generator()
	if err = cmp.Or(err, dataset.CheckSize(n, d)); err != nil {
		return loaded{}, "", err
	}
	r.resolved["target"] = cmp.Or(r.Values.Text("target"), fmt.Sprintf("sin(2*x1) + x%d^2/2", min(d, 2)))
	f, err := formula.Parse(r.Values.Text("target"), d)
	if err != nil {
		return loaded{}, "", blame("target", "target: %s", err)
	}
	cells, rng := linalg.New(n, d+1), r.stream("noise", 0)
	cells.ColRange(0, d).CopyFrom(space.Sample(r.stream("data", 0), n))
	for i := range n {
		if cells.Set(i, d, f.At(cells.Row(i))+r.Float("noise")*rng.NormFloat64()); math.IsInf(cells.At(i, d), 0) {
			cells.Set(i, d, nan)
		}
	}
	t := table.FromRows("the generated data", cells.Data, d+1)
	t.Columns[d].Name = "y"
	return loaded{Table: t}, "y", nil
}

// shuffled returns the rows in the order of one repeat.
func (r *run) shuffled(rows []int, purpose string, repeat int) []int {
	rows = slices.Clone(rows)
	if !r.flag("no-shuffle") {
		r.stream(purpose, repeat).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	}
	return rows
}

// coordinates fits the preparation on some rows, and returns it with their coordinates.
func (r *run) coordinates(s *dataset.Selection, rows []int) (*dataset.Transform, linalg.Matrix, error) {
	block, err := s.Block(rows)
	if err != nil {
		return nil, linalg.Matrix{}, err
	}
	transform, err := r.preparation(s).Fit(r.ctx, r.Pool, block)
	if err != nil {
		return nil, linalg.Matrix{}, err
	}
	x, err := transform.Apply(r.ctx, block)
	return transform, x, err
}

// apply returns the coordinates of rows that the transform was not fitted on.
func (r *run) apply(transform *dataset.Transform, s *dataset.Selection, rows []int) (linalg.Matrix, error) {
	block, err := s.Block(rows)
	if err != nil {
		return linalg.Matrix{}, err
	}
	return transform.Apply(r.ctx, block)
}
