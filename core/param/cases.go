package param

import (
	"slices"

	"kernelscope/core/internal/list"
)

// A Case is one run that a request asks for: that of a series or, without a comparison, of the request itself.
type Case struct {
	Series
	Request Request
	Values  Values // usable even with an error: what is at fault keeps its default
	Err     error
}

// Cases are those of one request. There is at least one.
type Cases []Case

// Cases resolves what the series share, once for all of them. Sets that are at fault override nothing: Series reports them.
func (r Request) Cases() Cases {
	series, _ := r.Series()
	if len(series) == 0 {
		series = []Series{{}}
	}
	cases := Cases(list.Map(series, func(s Series) Case { return newCase(s, r.overridden(s)) }))
	for i := range r.Params {
		if p := &r.Params[i]; p.DefaultFor != nil {
			cases.shareDefault(p)
		}
	}
	return cases
}

func newCase(s Series, r Request) Case {
	values, err := r.Values()
	return Case{s, r, values, err}
}

// shareDefault gives one value to all the cases that leave a parameter to its default. A default that departs from the
// usual one is what its series needs, as a convolution needs the cube, so the first such one wins.
func (cases Cases) shareDefault(p *Spec) {
	isOpen := func(c Case) bool { return c.Values.given[p.Name] == "" && !c.Sets(p.Name) }
	defaults := list.Map(list.Filter(cases, isOpen), func(c Case) string { return p.DefaultFor(c.Values) })
	needed := slices.IndexFunc(defaults, func(value string) bool { return value != p.Default })
	if needed < 0 {
		return
	}
	for i, c := range cases {
		if isOpen(c) && p.DefaultFor(c.Values) != defaults[needed] {
			request := c.Request.Assigning(p.Name, defaults[needed])
			request.Automatic = append(request.Automatic, p.Name)
			cases[i] = newCase(c.Series, request)
		}
	}
}

// Live returns values under which a parameter has an effect, if there are any: in a comparison, those of a series that
// does not choose it for itself.
func (cases Cases) Live(p *Spec) (Values, bool) {
	for _, c := range cases {
		if c.Values.Applies(p) && !c.Owns(p) {
			return c.Values, true
		}
	}
	return cases[0].Values, false
}

// Owns reports whether the series has its own value of a parameter, which a control does not move.
func (c Case) Owns(p *Spec) bool {
	hasOwnFile := p.Role != "" && c.Chooses(p.Role) && c.Request.File(p.Role).Checksum != ""
	return c.Chooses(p.Name) || hasOwnFile
}
