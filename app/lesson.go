package app

import (
	"html"
	"regexp"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kernelscope/core/param"
	"kernelscope/core/study/catalogue"
	"kernelscope/core/study/input"
)

// liveFigure is how a fenced block of the language "figure" comes out of Markdown. It holds a link.
var liveFigure = regexp.MustCompile(`<pre><code class="language-figure">([^<]*)</code></pre>`)

// A lesson is prose with a live figure between each two pieces.
type lesson struct{ prose, figures []string }

func splitLesson(content string) (l lesson) {
	for _, match := range liveFigure.FindAllStringSubmatch(content, -1) {
		l.figures = append(l.figures, strings.TrimSpace(html.UnescapeString(match[1])))
	}
	l.prose = liveFigure.Split(content, -1)
	return l
}

func (p *Page) lessonKey() string {
	if p.lesson == "" && len(p.Lessons) > 0 {
		return "lessons/" + p.Lessons[0].Value
	}
	return "lessons/" + p.lesson
}

// openLesson shows the lesson's figures as its reader left them, or else as its author set them.
func (p *Page) openLesson() {
	if p.panels = p.visited[p.lessonKey()]; p.panels != nil {
		for _, panel := range p.panels {
			if !panel.finished() {
				panel.setRequest(panel.request)
			}
		}
		return
	}
	for _, link := range splitLesson(p.Prose[p.lessonKey()]).figures {
		if request, err := catalogue.All.ParseLink(link); err == nil {
			p.addPanel(request, false)
		}
	}
	p.visited[p.lessonKey()] = p.panels
}

// shareData lets the other figures of a lesson that offer a source follow the one whose file the reader has changed.
func (p *Page) shareData(source *panel) {
	for _, other := range p.panels {
		if request := withDataOf(source.request, other.request); other != source && slices.Contains(request.Controls, input.Data.Name) && request.Link() != other.request.Link() {
			other.setRequest(request)
		}
	}
}

// studyLink is a link to a study, without settings, in a lesson's prose.
var studyLink = regexp.MustCompile(`href="#/[a-z-]+"`)

// withReadersData makes the links to studies take along the dataset of the figure above them.
func withReadersData(prose string, above *panel) string {
	return studyLink.ReplaceAllStringFunc(prose, func(attribute string) string {
		request, err := catalogue.All.ParseLink(strings.TrimSuffix(attribute, `"`))
		if err != nil {
			return attribute
		}
		return `href="#/` + html.EscapeString(withDataOf(above.request, request).Link()) + `"`
	})
}

func (p *Page) lessonPage() g.Node {
	content, found := p.Prose[p.lessonKey()]
	if !found {
		content = "<h1>There is no such lesson.</h1>"
	}
	var body, contents g.Group
	for i, prose := range splitLesson(content).prose {
		if i > 0 && i <= len(p.panels) {
			prose = withReadersData(prose, p.panels[i-1])
		}
		if body = append(body, h.Div(h.Class("prose"), g.Raw(strings.Replace(prose, "<h1", `<h1 tabindex="-1"`, 1)))); i < len(p.panels) {
			body = append(body, p.compact(p.panels[i]))
		}
	}
	var previous param.Option
	for _, l := range p.Lessons {
		contents = append(contents, h.Li(tab("#/lessons/"+l.Value, l.Label, "lessons/"+l.Value == p.lessonKey())))
		if "lessons/"+previous.Value == p.lessonKey() {
			body = append(body, h.P(h.A(h.Class("button"), h.Href("#/lessons/"+l.Value), g.Text("Next: "+l.Label))))
		}
		previous = l
	}
	return h.Main(h.Class("lesson"), h.ID(strings.ReplaceAll(p.lessonKey(), "/", "-")), h.Article(h.ID("output"), body), h.Nav(h.Class("contents"), h.Aria("label", "Lessons"), h.Ol(contents)))
}
