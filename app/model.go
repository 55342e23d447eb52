package app

import (
	"math"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kernelscope/core/linalg"
	"kernelscope/core/report"
	"kernelscope/core/study/curves"
	"kernelscope/core/study/fitting"
	"kernelscope/core/study/input"
	"kernelscope/core/table"
)

const modelBox, modelFile = "Model", "kernelscope-model.npz"

// saving is how far the making of a model's file has come.
type saving struct {
	running bool
	status  string
}

// saveModel fits again with the settings as they were tuned, and downloads the model or keeps it in the browser.
func (p *Page) saveModel(panel *panel, download bool) {
	panel.saving = saving{running: true, status: "Fitting the model…"}
	p.RunForScript(panel.shared().With(fitting.KeepModel.Name, table.Yes).Computation(), func(result *report.Result, err error) {
		switch panel.saving = (saving{}); {
		case err != nil:
			panel.saving.status = err.Error()
		case download:
			go p.host.Save(modelFile, "application/octet-stream", result.Model)
		default:
			name := "model of " + result.Param(input.Target.Name) + ".npz"
			p.store(func() (Dataset, error) { return p.host.AddFile(name, result.Model) }, func(d *Dataset) {
				p.open(p.withDataset(fitting.Predict.Request(), fitting.ModelFile.Name, storedPrefix+d.ID).Link())
			})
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
