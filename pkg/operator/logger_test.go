package operator

import (
	"errors"
	"slices"
	"testing"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
)

func TestALazyLoggerWritesTheSameLines(t *testing.T) {
	written := func(wrap func(logr.Logger) logr.Logger) (lines []string) {
		log := wrap(funcr.New(func(name, args string) { lines = append(lines, name+args) }, funcr.Options{LogCaller: funcr.All}))
		shared := log.WithValues("controller", "c").WithName("sync").WithValues("namespace", "n")
		first, second := shared.WithValues("name", "first"), shared.WithValues("name", "second")
		first.Info("Sent", "reason", "Drift")
		second.Error(errors.New("refused"), "Failed")
		first.V(1).Info("Too verbose")
		log.Info("Plain")
		return lines
	}
	if got, want := written(lazily), written(func(log logr.Logger) logr.Logger { return log }); len(want) != 3 || !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}
