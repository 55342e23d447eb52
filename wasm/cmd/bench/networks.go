//go:build !js

package main

import (
	"fmt"
	"math"

	"kernelscope/wasm/chrome"
)

// firstPoints resolves, with the seconds since it was called, in the frame that first shows a finite network.
const firstPoints = `globalThis.points = ((from) => new Promise((resolve) => {
	const look = () => requestAnimationFrame(document.querySelector(".plot")?.textContent.includes("finite network") ? () => resolve((performance.now() - from) / 1000) : look);
	look();
}))(performance.now()), true`

func (b *bench) networks() {
	tab := b.loaded("#/manifold")
	defer tab.Close()
	must(chrome.Eval[bool](tab, "("+firstPoints+")"))
	inPage(tab, "network")
	b.row("`network`, to its first points, in Chromium", must(chrome.Eval[float64](tab, "await points")), math.NaN(), verdict{"", true})
	for _, c := range []struct {
		work, query string
		peer        []string
	}{
		{"`network`, four widths", "", []string{"16,64,256,1024", "1", "300", "1000"}},
		{"`network`, three layers of 64 and of 128 on 1,000 samples", "widths=64,128&depth=3&samples=1000&times=1,2,3,5,10,20,30,50,100&", []string{"64,128", "3", "1000", "100"}},
	} {
		link := "network?" + c.query
		command, native := inCommandOften(link)
		numpy, want := peer(3, "network.py", append(append([]string{"descent"}, c.peer...), fmt.Sprint(native.Values["step"]))...)
		learned := native.lastCross()
		b.row(c.work+", in the command", command, numpy, within("off the peer, on other draws, by", math.Abs(learned-want), 0.05))
		b.row("The same in Chromium", newSeeds(tab, link, 3), numpy, within("off the command by", math.Abs(pageResult(tab, link).lastCross()-learned), 0.002))
	}
}
