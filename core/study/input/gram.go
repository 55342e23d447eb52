package input

import (
	"context"
	"math"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/table"
)

// mostGramRows is the limit of a given matrix, which is held in memory three times over while it is checked.
const mostGramRows = 7000

// A given kernel matrix: the conditions for it, and its file.
var (
	IsPrecomputed = Family.Is(kernel.PrecomputedFamily.Name)
	IsComputed    = IsPrecomputed.Not("the kernel is not precomputed")

	GramFile = NewRole(param.NewData(param.Spec{
		Name: "gram", Label: "Gram matrix", Group: KernelGroup, Choices: []param.Option{{Label: "None"}}, Invite: "Drop a Gram matrix",
		Help: "A file with the kernel between every two rows of the data, in their order, such as a network’s empirical NTK.",
	}), "Gram file")
	GramParams = param.Join(GramFile.Name, GramFile.Parts()).When(IsPrecomputed)
)

// LoadGram reads and checks the given matrix. It is too large to be sent to workers, so the run then computes in place.
func LoadGram(ctx context.Context, r *study.Run) (linalg.Matrix, error) {
	if !GramFile.Name.HasValue(r) {
		return linalg.Matrix{}, &study.MissingError{Param: GramFile.Name.Name, Name: "a Gram matrix", Reason: "A precomputed kernel needs its matrix: give a file as ‹gram›."}
	}
	r.ComputeInPlace()
	t, err := GramFile.Load(ctx, r)
	if err != nil {
		return linalg.Matrix{}, err
	}
	type key struct{ table tableKey }
	return study.Cached(r, 1, key{t.key}, func(key) (linalg.Matrix, error) {
		if t.Rows > mostGramRows {
			return linalg.Matrix{}, GramFile.Name.Blame("%s has %s, and the limit of a Gram matrix is %s", t.Name, report.Rows.Count(t.Rows), report.Whole(mostGramRows))
		}
		gram, err := GramFile.numbers(t.Table, t.Rows, "be square")
		if err != nil {
			return gram, err
		}
		r.Stage("Checking " + t.Name)
		if err := kernel.CheckGram(ctx, gram); err != nil && ctx.Err() == nil {
			return gram, GramFile.Name.Blame("%s is no kernel’s matrix: %s", t.Name, err)
		}
		return gram, ctx.Err()
	})
}

// numbers returns a file as a matrix of some width, without the names of its rows.
func (f Role) numbers(t *table.Table, width int, demand string) (linalg.Matrix, error) {
	columns := list.Filter(t.Columns, func(c table.Column) bool { return !c.RowNames })
	if len(columns) != width {
		return linalg.Matrix{}, f.Name.Blame("%s has the wrong size: it is %d × %d, and must %s", t.Name, t.Rows, len(columns), demand)
	}
	matrix := linalg.New(t.Rows, width)
	for i := range matrix.Rows {
		for j := range columns {
			value := columns[j].At(i)
			if columns[j].Levels != nil || !(math.Abs(value) < 1e100) {
				return matrix, f.Name.Blame("row %d, column %d of %s is not a finite number of moderate size", i+1, j+1, t.Name)
			}
			matrix.Set(i, j, value)
		}
	}
	return matrix, nil
}

// Select picks a table's rows and features. With a given kernel matrix, which it returns too, a row's one feature is its
// number there, or that of its first copy.
func Select(ctx context.Context, r *study.Run, t *table.Table, choice dataset.Choice) (*dataset.Selection, kernel.Precomputed, error) {
	var given kernel.Precomputed
	if IsPrecomputed.Holds(r) {
		var err error
		if given.Gram, err = LoadGram(ctx, r); err != nil {
			return nil, given, err
		}
		if IsGenerated.Holds(r) {
			return nil, given, &study.MissingError{Param: Data.Name, Name: "the targets", Reason: "A Gram matrix needs the targets of its rows: give a file with them as ‹data›."}
		}
		if t.Rows != given.Gram.Rows {
			return nil, given, GramFile.Name.Blame("the Gram matrix has the wrong size: it is %d × %d, and %s has %s", given.Gram.Rows, given.Gram.Cols, t.Name, report.Rows.Count(t.Rows))
		}
		choice.Only = numberColumn(dataset.Groups(given.Gram))
	}
	s, err := dataset.Select(t, choice)
	return s, given, err
}

func numberColumn(numbers []int) *table.Column {
	return &table.FromRows("", list.Floats(numbers), 1).Columns[0]
}

// LoadFurther reads the kernel between further rows and those of a given matrix, and selects them by their numbers.
func (f Role) LoadFurther(ctx context.Context, r *study.Run, given *kernel.Precomputed) (*dataset.Selection, error) {
	t, err := f.Load(ctx, r)
	if err != nil {
		return nil, err
	}
	n := given.Gram.Rows
	if given.Further, err = f.numbers(t.Table, n, "have a column for each of the Gram matrix’s "+report.Rows.Count(n)); err != nil {
		return nil, err
	}
	return dataset.Select(&table.Table{Name: t.Name, Rows: t.Rows}, dataset.Choice{Only: numberColumn(list.Count(n + t.Rows)[n:])})
}
