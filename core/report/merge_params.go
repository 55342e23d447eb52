package report

import (
	"slices"

	"kernelscope/core/internal/list"
	"kernelscope/core/param"
)

// mergeParams spells out once what the series share, and in each series what it chose or picked for itself. A control
// of the link that this makes then moves the same series as it did for the link's author.
func (r *Result) mergeParams(params param.Set, variants []Variant) {
	for i := range params {
		if s, isShared := sharedSetting(params, &params[i], variants); isShared {
			r.Params = append(r.Params, s)
		}
	}
	for _, v := range variants {
		own := list.Filter(v.Params, func(s param.Setting) bool {
			p := params.Find(s.Name)
			isChosen := v.Chooses(s.Name) && !slices.Contains(params.Identity(roleOf(p)), s.Name)
			return isChosen || !slices.Contains(r.Params, s) || hasOwnFile(params, p, v, variants)
		})
		for i, s := range own {
			own[i].Automatic = s.Automatic && !v.Chooses(s.Name)
		}
		for _, s := range r.Params { // a series may have reset what the others were given
			if v.Chooses(s.Name) && v.Param(s.Name) == "" {
				own = append(own, param.Setting{Name: s.Name})
			}
		}
		r.Series = append(r.Series, param.Series{Name: v.Name, Overrides: own})
	}
}

func (v Variant) setting(name string) (s param.Setting, found bool) {
	at := slices.IndexFunc(v.Params, func(s param.Setting) bool { return s.Name == name })
	if at < 0 {
		return s, false
	}
	return v.Params[at], true
}

// sharedSetting returns the value that all variants have or, failing that, all that do not choose their own.
func sharedSetting(params param.Set, p *param.Spec, variants []Variant) (param.Setting, bool) {
	followers := list.Filter(variants, func(v Variant) bool { return !hasOwnFile(params, p, v, variants) })
	if s, isShared := agreedSetting(p.Name, followers); isShared && list.All(followers, func(v Variant) bool { return v.Param(p.Name) != "" }) {
		return s, true
	}
	return agreedSetting(p.Name, list.Filter(followers, func(v Variant) bool { return !v.Chooses(p.Name) }))
}

// agreedSetting lets a variant lack a value that was given or is a default, since it has no effect there. One that a
// study picked for another variant would have one.
func agreedSetting(name string, variants []Variant) (agreed param.Setting, isShared bool) {
	isLacking := false
	for _, v := range variants {
		s, found := v.setting(name)
		switch {
		case !found:
			isLacking = true
		case isShared && s.Value != agreed.Value:
			return agreed, false
		default:
			agreed, isShared = s, true
		}
	}
	return agreed, isShared && (!isLacking || !agreed.Automatic)
}

// roleOf returns the role whose file a parameter names or is a part of, if any.
func roleOf(p *param.Spec) string {
	if p.Kind == param.Data {
		return p.Name
	}
	return p.Role
}

// hasOwnFile reports whether a parameter belongs to a file that this variant names and some other does not. A file
// is spelled out whole, in one place.
func hasOwnFile(params param.Set, p *param.Spec, v Variant, variants []Variant) bool {
	role := roleOf(p)
	if role == "" {
		return false
	}
	identity := params.Identity(role)
	isSame := func(other Variant) bool {
		return list.All(identity, func(name string) bool { return other.Param(name) == v.Param(name) })
	}
	return slices.ContainsFunc(identity, v.Chooses) && !list.All(variants, isSame)
}

// comparedBy names what the series differ in, to start the title of a figure whose variants share no start.
func comparedBy(params param.Set, variants []Variant) string {
	const mostNamed = 2
	var nouns []string
	for i := range params {
		p := &params[i]
		isChosen := slices.ContainsFunc(variants, func(v Variant) bool { return v.Chooses(p.Name) })
		differs := slices.ContainsFunc(variants, func(v Variant) bool { return v.Param(p.Name) != variants[0].Param(p.Name) })
		if p.Label != "" && p.Role == "" && isChosen && differs {
			nouns = append(nouns, params.Noun(p))
		}
	}
	if nouns == nil || len(nouns) > mostNamed {
		return "A comparison"
	}
	return "Compared by " + param.Listed(nouns, "and")
}
