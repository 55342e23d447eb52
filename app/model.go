package app

import (
	"math"
	"path"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kernelscope/core/linalg"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study/curves"
	"kernelscope/core/study/fitting"
	"kernelscope/core/study/input"
	"kernelscope/core/table"
)

const modelBox = "Model"

// modelFile names a model's file after what it predicts, and from what.
func modelFile(result *report.Result) string {
	data, _, _ := strings.Cut(path.Base(result.Param(input.Data.Name)), ".")
	words := []string{"model", data}
	if values, _ := result.Request(fitting.Fit.Params).Values(); input.IsTable.Holds(values) { // otherwise it is a formula
		words = append(words, result.Param(input.Target.Name))
	}
	return strings.Join(words, "-") + ".npz"
}

// saving is how far the making of a model's file has come.
type saving struct {
	running bool
	status  string
}

// saveModel fits again with the settings as they were tuned, and downloads the model or keeps it in the browser.
func (p *Page) saveModel(panel *panel, download bool) {
	panel.saving = saving{running: true, status: "Fitting the model…"}
	p.RunForScript(panel.shared().Assigning(fitting.KeepModel.Name, table.Yes).Computation(), func(result *report.Result, err error) {
		switch panel.saving = (saving{}); {
		case err != nil:
			panel.saving.status = panel.say(param.Message(err))
		case download:
			go p.host.Save(modelFile(result), "application/octet-stream", result.Model)
		default:
			add := func() (Dataset, error) { return p.host.AddFile(modelFile(result), result.Model) }
			p.store(add, func(d *Dataset) { p.open(startLink(d)) })
		}
	})
}

func modelControls(panel *panel) g.Node {
	waiting := g.If(!panel.finished() || panel.saving.running, h.Disabled())
	return h.Div(h.Class("share"), h.ID("model"), h.P(g.Text(fitting.ModelWarning)),
		h.P(h.Class("fixes"), button("Keep it here, and predict", "model", "keep", h.Class("button"), waiting), button("Download it", "model", "download", h.Class("button"), waiting),
			h.Span(h.Role("status"), g.Text(panel.saving.status))))
}

// forecastLink leads from a dataset or a fit to the error that ten times its rows would give.
func forecastLink(panel *panel) g.Node {
	if !panel.finished() || !input.IsFile.Holds(panel.values()) {
		return nil
	}
	rows := panel.result.Value("rows_used")
	if math.IsNaN(rows) {
		rows = panel.result.Value("rows")
	}
	if !(rows > 0) {
		return nil
	}
	request := withDataOf(panel.request, curves.LearningCurve.Request())
	request = request.With(curves.ForecastRows.Name, strconv.Itoa(int(linalg.Significant(10*rows, 1))))
	return h.A(h.ID("forecast"), h.Href("#/"+request.Link()), g.Text("What would more rows buy?"))
}
