package table

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"kernelscope/core/internal/lazy"
	"kernelscope/core/internal/list"
)

var (
	testSplit = lazy.Regexp(`(?i)(^|[^a-z])(test|t10k|val|valid|validation)([^a-z]|$)`)
	namesName = lazy.Regexp(`(?i)names|^columns\.|^classes\.`)
	classWord = lazy.Regexp(`(?i)target|class|label`)
	labelName = lazy.Regexp(`(?i)(^|[^a-z])(y|labels?|targets?|class(es)?)([^a-z]|$)`)
)

// trainingSplit keeps the files that the part names, or else those that are not a test split.
func trainingSplit(files []File, options Options) (kept []File, skipped []string, err error) {
	part := options.Part
	if len(files) == 1 {
		return files, nil, nil
	}
	for _, f := range files {
		name := strings.ToLower(path.Base(f.Name))
		if isPicture(f) { // as in train/cats/1.png
			name = strings.ToLower(path.Base(path.Dir(path.Dir(f.Name))))
		}
		isTest := testSplit().MatchString(name)
		if part == "" && !isTest || part == "test" && isTest || part != "" && strings.Contains(name, strings.ToLower(part)) {
			kept = append(kept, f)
		} else {
			skipped = append(skipped, path.Base(f.Name))
		}
	}
	switch {
	case kept != nil:
		return kept, skipped, nil
	case part != "":
		return nil, nil, noPartError(fmt.Sprintf("no part is named %s; there are %s", part, someOf(skipped)))
	}
	return files, nil, nil
}

// assemble makes one table of several: batches end to end, or features with their labels.
func assemble(parts []*Table) (*Table, error) {
	if list.All(parts, func(t *Table) bool { return t.Format == cifar10Format }) && len(parts) > 1 {
		return joinCIFAR(parts), nil
	}
	parts, featureNames, classNames := takeNames(parts)
	rank := func(t *Table) int {
		if labelName().MatchString(path.Base(t.Name)) {
			return 0
		}
		return min(len(t.Columns), 2)
	}
	slices.SortStableFunc(parts, func(a, b *Table) int {
		return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(b.Rows*len(b.Columns), a.Rows*len(a.Columns)))
	})
	features := parts[0]
	features.nameColumns(featureNames)
	var labels, others []*Table
	var described []string
	for i, part := range parts {
		described = append(described, fmt.Sprintf("%s (%d by %d)", path.Base(part.Name), part.Rows, len(part.Columns)))
		switch {
		case i == 0:
		case part.Rows == features.Rows && (len(part.Columns) == 1 || rank(part) == 0 && part.collapseOneHot()):
			labels = append(labels, part)
		default:
			others = append(others, part)
		}
	}
	// Arrays that plainly do not belong together can be passed over; anything else might be the wrong choice.
	doubtful := slices.ContainsFunc(others, func(t *Table) bool {
		return t.Format != npyFormat && t.Format != idxFormat || t.Rows == features.Rows || labels == nil && rank(t) == 0
	})
	if doubtful || len(labels) > 1 {
		return nil, fmt.Errorf("cannot tell how these make one dataset: %s; features and labels need the same number of rows, and ‹part› picks files by name", someOf(described))
	}
	for _, other := range others {
		features.notef("Not read: %s. Set ‹part› to its name to read it.", path.Base(other.Name))
	}
	if labels != nil {
		if features.Find(Label) != nil {
			return nil, fmt.Errorf("%s already has a label column, so %s cannot add one", features.Name, labels[0].Name)
		}
		label := labels[0].Columns[0]
		label.Name, label.Unnamed, label.IsLabel = Label, false, true
		label.nameClasses(classNames, features.Rows)
		features.Columns = append([]Column{label}, features.Columns...)
		features.Notes = append(features.Notes, labels[0].Notes...)
	}
	return features, nil
}

// takeNames removes the arrays of text that name the features or the classes, as scikit-learn's datasets have them.
func takeNames(parts []*Table) (rest []*Table, features, classes []string) {
	longest := slices.MaxFunc(parts, func(a, b *Table) int { return cmp.Compare(a.Rows, b.Rows) }).Rows
	for _, part := range parts {
		name := path.Base(part.Name)
		isList := part.Format == npyFormat && len(part.Columns) == 1 && part.Columns[0].Levels != nil && len(parts) > 1
		switch names := func() []string { return list.Map(list.Count(part.Rows), part.Columns[0].Text) }; {
		case !isList || !namesName().MatchString(name) || part.Rows == longest && classWord().MatchString(name):
			rest = append(rest, part)
		case classWord().MatchString(name):
			classes = names()
		default:
			features = names()
		}
	}
	if rest == nil {
		return parts, nil, nil
	}
	return rest, features, classes
}

func (t *Table) nameColumns(names []string) {
	if len(names) != len(t.Columns) || distinct(names) != len(names)+1 {
		return
	}
	for j, name := range names {
		t.Columns[j].Name, t.Columns[j].Unnamed = name, false
	}
}

// nameClasses turns the numbers 0, 1, ... into the classes of those names.
func (c *Column) nameClasses(names []string, rows int) {
	codes := list.Floats(list.Count(len(names)))
	if c.Levels == nil && names != nil && list.All(list.Count(rows), func(row int) bool { return slices.Contains(codes, c.At(row)) }) {
		c.Levels = names
	}
}

// collapseOneHot makes one column of classes, if every row has a single 1 among zeros, and reports whether it has.
func (t *Table) collapseOneHot() bool {
	classes := make([]float64, t.Rows)
	for row := range classes {
		ones := 0
		for j := range t.Columns {
			if value := t.Columns[j].At(row); value == 1 {
				ones, classes[row] = ones+1, float64(j)
			} else if value != 0 {
				return false
			}
		}
		if ones != 1 {
			return false
		}
	}
	t.notef("The %d one-hot columns of %s were read as the classes 0 to %d.", len(t.Columns), path.Base(t.Name), len(t.Columns)-1)
	t.Columns = block(nil, classes, 1, 1)
	return true
}
