package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// operatorGCPercent lets the heap grow by a fifth between collections, where Go's default is to double it.
	// Nearly all of the operator's heap is its cache, and at a real period it is idle, so memory costs more than CPU.
	operatorGCPercent = 20
	ballastBytes      = 4 << 20
)

// ballast keeps a small heap from being collected all the time. It is never touched, so it takes no resident memory.
var ballast []byte //nolint:unused // Only its size matters.

func tuneMemory(profiled bool) {
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, ballastBytes)
		debug.SetGCPercent(operatorGCPercent)
	}
	if !profiled {
		runtime.MemProfileRate = 0 // Each sample walks a stack, which maps more of the binary's tables.
	}
}
