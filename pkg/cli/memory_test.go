package cli

import (
	"runtime"
	"runtime/debug"
	"testing"
)

func TestMemoryTuningYieldsToTheUser(t *testing.T) {
	const usersPercent = 200
	rate, percent := runtime.MemProfileRate, debug.SetGCPercent(usersPercent)
	t.Cleanup(func() { runtime.MemProfileRate, _ = rate, debug.SetGCPercent(percent) })

	t.Setenv("GOGC", "200")
	tuneMemory(true)
	if got := debug.SetGCPercent(usersPercent); got != usersPercent || runtime.MemProfileRate != rate {
		t.Errorf("with GOGC and profiles, the percentage is %d and the sampling rate %d", got, runtime.MemProfileRate)
	}
	t.Setenv("GOGC", "")
	tuneMemory(false)
	if got := debug.SetGCPercent(usersPercent); got != operatorGCPercent || runtime.MemProfileRate != 0 {
		t.Errorf("by default, the percentage is %d and the sampling rate %d", got, runtime.MemProfileRate)
	}
}
