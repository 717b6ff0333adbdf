package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// operatorGCPercent lets the heap grow by a fifth between collections, where Go's default is to double it.
// Nearly all of the operator's heap is its cache, and at a real period it is idle, so memory costs more than CPU.
const operatorGCPercent = 20

func tuneMemory(profiled bool) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(operatorGCPercent)
	}
	if !profiled {
		runtime.MemProfileRate = 0 // Each sample walks a stack, which maps more of the binary's tables.
	}
}
