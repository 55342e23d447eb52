//go:build js && wasm

// The wasm module. One build serves the page's thread, the coordinator that runs studies, and the shard workers;
// the start-up glue says which this instance is. All use of syscall/js is in this folder.
package main

import (
	"runtime"
	"runtime/debug"

	"kernelscope/wasm/bridge"
	"kernelscope/wasm/pool"
)

func main() {
	// Collections are dear in wasm and memory never shrinks. An untouched ballast spaces them out while the heap is
	// small, and a low ratio keeps garbage modest once it holds tiles.
	ballast := make([]byte, 48<<20)
	debug.SetGCPercent(40)
	debug.SetMemoryLimit(3 << 30)

	switch start := bridge.Global.Get("kernelscopeStart"); start.Get("role").String() {
	case "page":
		runPage(start)
	case "coordinator":
		pool.RunCoordinator(start)
	default:
		pool.RunShard(start)
	}
	<-make(chan struct{})
	runtime.KeepAlive(ballast)
}
