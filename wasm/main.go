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
	switch start := bridge.Global.Get("kernelscopeStart"); start.Get("role").String() {
	case "page":
		paceCollections(32 << 20)
		runPage(start)
	case "coordinator":
		paceCollections(96 << 20)
		pool.RunCoordinator(start)
	default:
		paceCollections(136 << 20)
		pool.RunShard(start)
	}
	<-make(chan struct{})
}

// paceCollections puts the first one off until the heap has some bytes, so that a first figure need not wait for the
// collector's code to be compiled. Later ones are dear too, and memory never shrinks. An untouched ballast spaces them
// out while the heap is small, and a low ratio keeps garbage modest once it holds tiles.
func paceCollections(firstAt int64) {
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstAt)
	runtime.AddCleanup(new([2]int64), func(ballastBytes int) {
		debug.SetMemoryLimit(3 << 30)
		ballast = make([]byte, ballastBytes)
		debug.SetGCPercent(40)
	}, 24<<20)
}

var ballast []byte //nolint:unused // it only has to be there
