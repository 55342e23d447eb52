package app

import (
	g "maragu.dev/gomponents"

	"kernelscope/core/param"
	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
	"kernelscope/core/study/input"
)

func presets(panel *panel) (links g.Group) {
	for _, preset := range panel.study.Presets {
		if request, applies := presetFor(panel, preset); applies {
			links = append(links, tab("#/"+request.Link(), preset.Title, request.Computation() == panel.request.Computation()))
		}
	}
	return links
}

// presetFor returns a preset's request. One that asks about any data keeps the user's files and, unless it is about
// kernels, their kernel. A Gram matrix leaves no kernel to vary, so such a preset does not apply to it.
func presetFor(panel *panel, preset study.Preset) (request param.Request, applies bool) {
	request, _ = catalogue.All.ParseLink(panel.study.Name + "?" + preset.Query) // a test opens every preset
	if !preset.AnyData {
		return request, true
	}
	if _, isOpen := request.Cases().Live(request.Params.Find(input.Family.Name)); !isOpen {
		return withDataOf(panel.request, request), !input.IsPrecomputed.Holds(panel.values())
	}
	request = withDataOf(panel.request, request)
	for _, spec := range request.Params {
		if spec.Group == input.KernelGroup && request.Given[spec.Name] == "" {
			request = withValues(request, []string{spec.Name}, panel.chosen.Given)
		}
	}
	return request, true
}
