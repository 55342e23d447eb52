package input

import (
	"maps"
	"slices"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/param"
	"kernelscope/core/random"
	"kernelscope/core/study"
)

// The names of the data that needs no file.
const (
	NoData        = "none"
	TwoGarments   = "fashion-mnist"
	TenGarments   = "fashion-mnist-10"
	GaussianData  = "gaussian"
	standInTitle  = "Fashion-MNIST"
	usualImagePCA = 14
)

var (
	generators    = list.Filter(Measures, func(m *MeasureKind) bool { return m.AsData != "" })
	generatedData = list.Map(generators, func(m *MeasureKind) param.Option { return param.Option{Value: m.Name, Label: m.AsData} })
	// BundledData lists the tables that come with the product.
	BundledData  = []param.Option{{Value: TwoGarments, Label: standInTitle}, {Value: TenGarments, Label: "Fashion, 10 classes"}}
	bundledTitle = map[string]string{TwoGarments: "Fashion-MNIST: T-shirts and trousers", TenGarments: standInTitle}
	optionalData = list.Map(slices.Sorted(maps.Keys(study.Optional)), func(name string) param.Option {
		return param.Option{Value: name, Label: study.Optional[name].Title}
	})
)

func optionValues(options []param.Option) []string { return param.Spec{Choices: options}.Values() }

// Data names the dataset, and the conditions tell its kinds apart.
var (
	Data = param.NewData(param.Spec{
		Name: "data", Label: "Source", Group: DataGroup, Default: Sphere.Name, Choices: slices.Concat(generatedData, BundledData), Unlisted: optionalData,
		Invite: "Drop your own file",
		Help:   "Where the inputs come from: drawn at random, bundled, or your own file, folder or comma-separated files.",
	})
	IsGenerated = Data.Is(optionValues(generatedData)...)
	IsTable     = IsGenerated.Or(Data.Is(NoData, "")).Not("data is a table or images")
	IsFile      = IsGenerated.Or(Data.Is(NoData, "", TwoGarments, TenGarments)).Not("data is a file of your own")

	// GeneratedDim is Dim for a study that also takes tables.
	GeneratedDim = Dim.When(IsGenerated).With(func(s *param.Spec) {
		s.Instead = func(param.Values) string { return "For a dataset, ‹pca› sets the dimension" }
	})
	StandIn = param.NewFlag(param.Spec{
		Name: "stand-in", Group: DataGroup, Help: "If mnist or cifar10 is not at hand, run on Fashion-MNIST and say so.",
	}).When(Data.Is(optionValues(optionalData)...))
)

// ofTable declares a parameter of any table.
func ofTable(name, label, help string) param.Spec {
	return param.Spec{Name: name, Label: label, Help: help, Group: DataGroup, Applies: []param.Condition{IsTable}, More: true}
}

// ofColumns declares a list of the main file's columns.
func ofColumns(name, label, help string) param.Handle[[]string] {
	s := ofTable(name, label, help)
	s.Applies = []param.Condition{IsComputed, IsFile}
	return param.NewNames(s).With(namingColumns).Needing(oneTable)
}

// OneColumn declares a parameter that names a column of the main file.
func OneColumn(name, label, help string) param.Handle[string] {
	s := ofTable(name, label, help)
	s.Applies = []param.Condition{IsComputed, IsFile}
	return param.NewText(s).Needing(oneTable)
}

// oneTable are the parameters that settle which table is read, and so which columns and classes there are.
var oneTable = param.Join(Data, MainFile.Reading.Part)

func namingColumns(s *param.Spec) { s.NamesColumns = true }

// mayBeRotated holds where PCA would destroy neither patches nor the numbers of a given matrix's rows.
var mayBeRotated = IsConvolutional.Or(IsPrecomputed).Not("the kernel is dense, and not precomputed")

// Which part of a table is used, and how that becomes points.
var (
	Classes = param.NewNames(ofTable("classes", "Classes", "Keep only the rows of these classes.")).Needing(oneTable)
	columns = ofColumns("columns", "Columns", "Use only these columns as features.")
	ignore  = ofColumns("ignore", "Ignore", "Leave these columns out.")

	Raw = param.NewFlag(ofTable("raw", "As it stands", "Use every column as it is: no identifier is dropped, and nothing is standardised or tuned."))
	pca = param.NewInteger(param.Spec{
		Name: "pca", Label: "PCA dimension", Group: DataGroup, Default: "0", Min: 0, Max: dataset.MaxComponents, Slider: [2]float64{2, 40},
		Help: "Keep this many principal components; 0 keeps the features as they are.",
	}).When(IsTable).When(mayBeRotated).Needing(Data)
	whiten = param.NewFlag(ofTable("whiten", "Whiten", "Give every principal component the same variance, which makes the data more like the sphere.")).
		With(func(s *param.Spec) { s.More = false }).When(mayBeRotated)
	signs = param.NewFlag(ofTable("signs", "By its signs", "Put the data on the hypercube: each prepared coordinate becomes +1 if it is above 0, and otherwise −1. Pixels are centred first.")).
		With(func(s *param.Spec) { s.More = false }).When(Measure.Is(Cube.Name))
	noCenter  = param.NewFlag(ofTable("no-center", "Do not centre", "Do not subtract the mean before scaling or PCA."))
	NoShuffle = param.NewFlag(ofTable("no-shuffle", "Keep row order", "Take the rows in the file's order."))

	SelectParams = param.Join(Classes, columns, ignore)
	TableParams  = param.Join(SelectParams, Raw, pca, whiten, noCenter, NoShuffle, MainFile.Parts())
	// UnitTableParams are those of the studies that scale rows onto the sphere.
	UnitTableParams = param.Join(TableParams.Replace(pca.Automatic("14 for images, otherwise 0").DefaultWhen(IsConvolutional, 0)), signs)
)

// Choice returns the part of a table that is asked for.
func Choice(v param.Reader, target string) dataset.Choice {
	return dataset.Choice{Target: target, Columns: columns.Of(v), Ignore: ignore.Of(v), Classes: Classes.Of(v), Raw: Raw.Of(v)}
}

// Preparation resolves pca for a selection.
func Preparation(v param.Reader, s *dataset.Selection) dataset.Preparation {
	if !IsTable.Holds(v) || IsPrecomputed.Holds(v) {
		return dataset.Preparation{}
	}
	p := dataset.Preparation{Standardise: !Raw.Of(v), Whiten: whiten.Of(v), NoCenter: noCenter.Of(v), Signs: signs.Of(v)}
	if !mayBeRotated.Holds(v) {
		return p
	}
	usual := 0
	if s.Table.Image.Pixels() > 0 && p.Standardise {
		usual = min(usualImagePCA, len(s.Features))
	}
	p.Components = pca.OrElse(v, usual)
	if p.Whiten && p.Components == 0 { // whitening is along the principal components
		p.Components = min(len(s.Features), dataset.MaxComponents)
		pca.Resolve(v, p.Components)
	}
	return p
}

// BlamePCA reports that the points have too many coordinates.
func BlamePCA(format string, args ...any) error { return pca.Blame(format, args...) }

// Order returns the order in which rows are taken.
func Order(v param.Reader) random.Order {
	return random.Order{Seed: SeedOf(v), AsGiven: NoShuffle.Of(v)}
}
