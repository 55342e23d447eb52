package param

import (
	"maps"
	"slices"
	"strings"

	"kernelscope/core/internal/list"
)

// A File is a dataset as a request names it: which one it is, and how it is read. It is the same value in every role,
// where a role is the name of a Data parameter, such as data, predict, gram or model.
type File struct {
	Name     string
	Checksum string            // of a user's file; empty if the name alone is to find it
	Reading  map[string]string // by option, such as separator; a role ignores those that it does not take
}

// ChecksumOption names a file's checksum among its options.
const ChecksumOption = "checksum"

// option returns the name of a file's parameter, whatever its role: predict-dates is dates.
func (s Spec) option() string { return strings.TrimPrefix(s.Name, s.Role+"-") }

func (s Spec) isChecksum() bool { return s.Role != "" && s.option() == ChecksumOption }

// Roles lists the parameters that name a file.
func (s Set) Roles() []string {
	return NamesOf(Set(list.Filter(s, func(p Spec) bool { return p.Kind == Data })))
}

// partsOf lists the parameters of a role's file, apart from its name.
func (s Set) partsOf(role string) []Spec {
	return list.Filter(s, func(p Spec) bool { return p.Role == role })
}

// Identity lists the parameters that say which file a role has: its name and its checksum.
func (s Set) Identity(role string) []string {
	checksums := list.Filter(s.partsOf(role), func(p Spec) bool { return p.isChecksum() })
	return append([]string{role}, NamesOf(Set(checksums))...)
}

// File returns what is given of the file in a role.
func (r Request) File(role string) File {
	f := File{Name: r.Given[role], Reading: map[string]string{}}
	for _, p := range r.Params.partsOf(role) {
		switch value := r.Given[p.Name]; {
		case p.isChecksum():
			f.Checksum = value
		case value != "" && value != p.Default:
			f.Reading[p.option()] = value
		}
	}
	return f
}

// Equal reports whether two files are one, read in one way.
func (f File) Equal(other File) bool {
	return f.Name == other.Name && f.Checksum == other.Checksum && maps.Equal(f.Reading, other.Reading)
}

// WithFile returns the request with another file in a role. The files of the other roles stay.
func (r Request) WithFile(role string, f File) Request {
	if r.File(role).Equal(f) {
		return r
	}
	return r.With(role, "").With(role, f.Name).AssigningFile(role, f)
}

// AssigningFile is WithFile for a file that the request was made for, so that all else that was chosen for it stays.
func (r Request) AssigningFile(role string, f File) Request {
	r = r.Assigning(role, f.Name)
	for _, p := range r.Params.partsOf(role) {
		value := f.Reading[p.option()]
		if p.isChecksum() {
			value = f.Checksum
		}
		r.assign(p.Name, value)
	}
	return r
}

// A Use is a file in a role.
type Use struct {
	Role string
	File
}

// Uses lists the files that have an effect in some case, each once.
func (cases Cases) Uses() (uses []Use) {
	for _, c := range cases {
		for _, role := range c.Request.Params.Roles() {
			use := Use{role, c.Request.File(role)}
			isListed := slices.ContainsFunc(uses, func(other Use) bool { return other.Role == role && other.Equal(use.File) })
			if use.Name != "" && !isListed && c.Values.Applies(c.Request.Params.Find(role)) {
				uses = append(uses, use)
			}
		}
	}
	return uses
}
