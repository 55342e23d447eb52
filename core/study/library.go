package study

import (
	"context"

	"kernelscope/core/param"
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

func (e *MissingError) Error() string { return param.Unmarked(e.Reason) }

// Optional lists the datasets that a site's owner may bundle, but that the project cannot redistribute.
var Optional = map[string]struct{ Title, Files string }{
	"mnist":   {"MNIST", "train-images-idx3-ubyte.gz and train-labels-idx1-ubyte.gz"},
	"cifar10": {"CIFAR-10", "cifar-10-binary.tar.gz"},
}
