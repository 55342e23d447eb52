package app

import (
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kernelscope/core/study/catalogue"
)

// sections are the main tabs. One with several studies shows them as a second row.
var sections = []struct {
	title   string
	studies []string
}{
	{"Learnability", []string{"learnability"}},
	{"Network", []string{"network"}},
	{"Bounds", []string{"bound", "manifold", "parity", "copying"}},
	{"Spectrum", []string{"spectrum"}},
	{"Learning curves", []string{"teacher-student", "learning-curve", "svm"}},
	{"Fit", []string{"fit", "predict", "playground"}},
	{"Datasets", []string{"datasets", "inspect"}},
}

func tab(href, title string, current bool) g.Node {
	return h.A(h.Href(href), g.If(current, h.Aria("current", "page")), g.Text(title))
}

// View returns the content of the document's body.
func (p *Page) View() g.Node {
	var main g.Node
	switch {
	case p.badLink != "":
		main = h.Main(h.Class("narrow"), h.ID("bad-link"), h.H1(h.Class("sentence"), g.Text("This link cannot be opened.")),
			h.P(h.Class("alert"), h.Role("alert"), g.Text(p.badLink)), h.P(h.A(h.Href("#/"), g.Text("Go to Figure 1"))))
	case p.view == embedView:
		return h.Main(h.Class("embed"), h.ID("embed"), p.compact(p.panels[0]))
	case p.view == lessonView:
		main = p.lessonPage()
	case p.view == datasetsView:
		main = p.datasetsPage()
	default:
		main = p.studyPage(p.panels[0])
	}
	return g.Group{p.header(), p.banners(), main, p.footer()}
}

func (p *Page) header() g.Node {
	current := ""
	if p.view == datasetsView {
		current = "datasets"
	} else if p.view == studyView && len(p.panels) > 0 {
		current = p.panels[0].study.Name
	}
	var tabs g.Group
	for _, section := range sections {
		tabs = append(tabs, tab("#/"+section.studies[0], section.title, slices.Contains(section.studies, current)))
	}
	return h.Header(h.ID("header"), h.A(h.Class("brand"), h.Href("#/"), g.Text("Kernelscope")),
		h.Nav(h.Class("tabs"), h.Aria("label", "Sections"), tabs, tab("#/lessons", "Lessons", p.view == lessonView)),
		h.Div(h.Class("aside"), h.Span(h.Class("muted"), h.ID("offline"), h.Role("status"), g.Text(p.Offline)),
			button("Open link", "show", "opening", h.Class("link"), h.Aria("expanded", strconv.FormatBool(p.drafts["opening"] != "")))))
}

func (p *Page) banners() g.Node {
	return h.Section(h.ID("banners"), h.Aria("label", "Messages"),
		g.If(p.drafts["opening"] != "", h.Div(h.Class("banner"), h.ID("opening"),
			h.Label(h.For("link"), g.Text("Paste a link from any copy of Kernelscope")),
			h.Input(h.Type("text"), h.ID("link"), h.Data("draft", "link"), h.Data("enter", "open-link"), h.AutoFocus(), h.Value(p.drafts["link"])), button("Open", "open-link", "", h.Class("button")),
			g.If(p.drafts["link-problem"] != "", h.P(h.Class("error"), h.Role("alert"), g.Text(p.drafts["link-problem"]))))),
		g.If(p.Upgrade, h.Div(h.Class("banner"), h.ID("upgrade"), g.Text(p.sayUpgrade()), button("Reload", "upgrade", "", h.Class("button")))),
		g.If(p.shelf.storing > 0, h.Div(h.Class("banner"), h.ID("storing"), h.Role("status"), g.Text("Storing your file…"))),
		g.If(p.shelf.message != "", h.Div(h.Class("banner warning"), h.ID("shelf-message"), h.Role("alert"), g.Text(p.shelf.message), button("Dismiss", "dismiss", "", h.Class("link")))))
}

// HasUnkeptData reports whether reloading would lose a dataset.
func (p *Page) HasUnkeptData() bool {
	return slices.ContainsFunc(p.shelf.datasets, func(d Dataset) bool { return d.Unkept })
}

func (p *Page) sayUpgrade() string {
	if p.HasUnkeptData() {
		return "A new release is ready. Reloading loses the datasets that only this tab holds, so export those first."
	}
	return "A new release is ready. Your datasets will be kept."
}

func (p *Page) footer() g.Node {
	return h.Footer(h.ID("footer"), h.Span(g.Text("Kernelscope "+p.Version+". Everything is computed in this browser, and your data never leaves it.")),
		g.If(p.Download != "", h.A(h.Href(p.Download), h.Download(""), g.Text("Download as one file"))),
		h.A(h.Href("#/lessons/glossary"), g.Text("Glossary")), h.A(h.Href("#/lessons/credits"), g.Text("Sources and licences")))
}

func (p *Page) studyPage(panel *panel) g.Node {
	var siblings g.Group
	for _, section := range sections {
		for _, name := range section.studies {
			if s, err := catalogue.All.Find(name); err == nil && len(section.studies) > 1 && slices.Contains(section.studies, panel.study.Name) {
				siblings = append(siblings, tab("#/"+name, s.Title, s == panel.study))
			}
		}
	}
	return h.Main(panel.attributes("study"),
		h.Div(h.Class("output"), h.ID("output"),
			g.If(siblings != nil, h.Nav(h.Class("tabs minor"), h.ID("siblings"), h.Aria("label", "Studies"), siblings)),
			h.Nav(h.Class("presets"), h.ID("presets"), h.Aria("label", "Presets"), presets(panel)),
			p.output(panel, h.H1)),
		p.form(panel))
}
