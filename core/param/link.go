package param

import (
	"net/url"
	"strings"

	"kernelscope/core/internal/lazy"
)

// The keys that a link has besides a study's parameters.
const (
	Compare       = "compare"
	automaticKey  = "auto"
	EmbedControls = "controls"
	Figure        = "figure"
)

// ParseLink reads "STUDY?name=value&...", alone or as the fragment of a link. It leaves Params for the caller to set.
func ParseLink(link string) (Request, error) {
	link = strings.TrimSpace(link)
	if _, fragment, found := strings.Cut(link, "#"); found {
		link = fragment
	}
	name, query, _ := strings.Cut(link, "?")
	if strings.Contains(name, "://") { // an address without a fragment
		name, query = "", ""
	}
	r := Request{Study: strings.TrimPrefix(strings.Trim(name, "/"), "embed/"), Given: map[string]string{}}
	for pair := range strings.SplitSeq(strings.ReplaceAll(query, "&amp;", "&"), "&") {
		key, escaped, _ := strings.Cut(pair, "=")
		value, err := url.PathUnescape(escaped) // a plus stays a plus, as people type it in a formula
		switch {
		case err != nil:
			return r, blame(key, "the link is damaged at %s=%.40s", key, escaped)
		case key == Compare:
			r.Compare = append(r.Compare, value)
		case key == automaticKey:
			r.Automatic = SplitNames(value)
		case key == EmbedControls:
			r.Controls = SplitNames(value)
		case key == Figure:
			r.Figure = value
		case key != "":
			r.Given[key] = value
		}
	}
	return r.takeLooks(), nil
}

// pairs lists what was given, and then the series.
func (r Request) pairs() []Setting {
	pairs := r.Settings()
	for _, set := range r.Compare {
		pairs = append(pairs, Setting{Name: Compare, Value: set})
	}
	return pairs
}

var readable = strings.NewReplacer("+", "%20", "%2C", ",", "%2F", "/", "%3A", ":")

// Link returns "STUDY?name=value&...".
func (r Request) Link() string {
	pairs := r.pairs()
	if len(r.Automatic) > 0 {
		pairs = append(pairs, Setting{Name: automaticKey, Value: JoinNames(r.Automatic)})
	}
	var query []string
	for _, s := range append(pairs, r.lookPairs()...) {
		query = append(query, url.QueryEscape(s.Name)+"="+readable.Replace(url.QueryEscape(s.Value)))
	}
	return strings.TrimSuffix(r.Study+"?"+strings.Join(query, "&"), "?")
}

var shellSafe = lazy.Regexp(`^[\w./,:+@%-]+$`)

func shellWord(text string) string {
	if shellSafe().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Command returns the same request for a POSIX shell. It has the look of the shown figure alone.
func (r Request) Command() string {
	words := []string{"kernelscope", r.Study}
	r.Looks = map[string]map[string]string{r.Shown(): r.Looks[r.Shown()]}
	for _, s := range append(r.pairs(), r.lookPairs()...) {
		flag, p := shellWord("--"+s.Name), r.Params.Find(s.Name)
		switch {
		case p == nil || p.Kind != Flag:
			words = append(words, flag, shellWord(s.Value))
		case s.Value == "true" || s.Value == "":
			words = append(words, flag)
		default:
			words = append(words, flag+"="+shellWord(s.Value))
		}
	}
	return strings.Join(words, " ")
}
