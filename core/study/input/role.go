package input

import (
	"cmp"
	"context"
	"errors"

	"kernelscope/core/param"
	"kernelscope/core/study"
	"kernelscope/core/table"
)

// A Role is a place for a file in a study. It declares, finds and reads the param.File that a request has there.
type Role struct {
	Name, Checksum param.Handle[string]
	Reading        Reading
}

// MainFile is the data that a study trains on. Its parameters have no prefix.
var MainFile = newRole(Data, "", FileGroup, IsFile)

// NewRole declares a further role, whose parameters start with its name and stand in a group of their own.
func NewRole(name param.Handle[string], group string) Role {
	return newRole(name, name.Name+"-", group, name.IsNot(""))
}

func newRole(name param.Handle[string], prefix, group string, isFile param.Condition) Role {
	declare := func(option, label, help string) param.Spec {
		if prefix != "" {
			help = "As " + option + ", for the file in " + name.Name + "."
		}
		return param.Spec{Name: prefix + option, Label: label, Help: help, Group: group, More: true, Role: name.Name, Applies: []param.Condition{isFile}}
	}
	checksum := declare(param.ChecksumOption, "", "Identifies your file by content, so that a link finds it under any name and never runs on another.")
	return Role{name, param.NewText(checksum), newReading(prefix, declare)}
}

// Parts lists the file's parameters, apart from its name.
func (f Role) Parts() param.Set { return param.Join(f.Checksum, f.Reading.Params()) }

// PartsReadLike is Parts for a role that is read by LoadLike.
func (f Role) PartsReadLike() param.Set {
	parts := f.Parts()
	for i, p := range parts {
		if p.Auto != "" {
			parts[i].Auto = "as in the file that was fitted, unless its content shows otherwise"
		}
	}
	return parts.Replace(f.Reading.Encoding.Automatic("that of the file that was fitted"))
}

// Find locates the dataset, and records its checksum.
func (f Role) Find(ctx context.Context, r *study.Run) (study.Source, error) {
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
		return source, f.Name.Blame("%s is not the file that this was made from: its checksum is %s, not %s. Leave %s out to use it anyway",
			name, source.Checksum, wanted, f.Checksum.Name)
	}
	f.Checksum.Resolve(r, source.Checksum)
	source.Title = cmp.Or(bundledTitle[name], study.Optional[name].Title, source.Title)
	return source, nil
}

// Blame reports that the file cannot be read, unless that is because the run was stopped.
func (f Role) Blame(ctx context.Context, err error) error {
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

// Load reads the file as its parameters say.
func (f Role) Load(ctx context.Context, r *study.Run) (Table, error) {
	return f.load(ctx, r, f.Reading.options(r))
}

// LoadLike reads the file like a first one, which was the main file under some values.
func (f Role) LoadLike(ctx context.Context, r *study.Run, first *table.Table, readWith param.Reader) (Table, error) {
	options := inherit(f.Reading.options(r), MainFile.Reading.options(readWith), &first.Layout)
	f.Reading.Encoding.OrElse(r, cmp.Or(options.Encoding, table.Encodings[0]))
	return f.load(ctx, r, options)
}

func (f Role) load(ctx context.Context, r *study.Run, options table.Options) (Table, error) {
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
	f.Reading.resolve(r, t.Layout)
	return t, nil
}
