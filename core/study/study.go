// Package study is what a front end calls. A study is a function from flat parameters to a result. This package holds
// what all share: the catalogue that finds one, the session that runs it, the caches, and the library of datasets.
// The studies themselves are in the packages below it, and listed in package catalogue.
package study

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"kernelscope/core/internal/list"
	"kernelscope/core/param"
	"kernelscope/core/report"
)

// A Study answers one kind of question. Its Run reads the parameters, calls one experiment, and words the result.
type Study struct {
	Name, Title, About string
	Params             param.Set
	Presets            []Preset
	Run                func(ctx context.Context, r *Run) (*report.Result, error)
}

// A Preset is a named starting point, as the query of a link.
type Preset struct {
	Title, Query string
	AnyData      bool // it is a question about whatever data is in use
}

// Request returns the request in which nothing is given.
func (s *Study) Request() param.Request {
	return param.Request{Study: s.Name, Params: s.Params, Given: map[string]string{}}
}

// A Catalogue lists studies. The first is what a visitor sees.
type Catalogue []*Study

// Find returns a study by name.
func (c Catalogue) Find(name string) (*Study, error) {
	if at := slices.IndexFunc(c, func(s *Study) bool { return s.Name == name }); at >= 0 {
		return c[at], nil
	}
	names := list.Map(c, func(s *Study) string { return s.Name })
	return nil, &param.Error{Message: fmt.Sprintf("there is no study named %.40q; there are %s", name, strings.Join(names, ", "))}
}

// ParseLink reads "STUDY?name=value&...", alone or as the fragment of a link.
func (c Catalogue) ParseLink(link string) (param.Request, error) {
	request, err := param.ParseLink(link)
	if err != nil {
		return request, err
	}
	if request.Study == "" {
		request.Study = c[0].Name
	}
	s, err := c.Find(request.Study)
	if err != nil {
		return request, err
	}
	request.Params = s.Params
	return request, nil
}
