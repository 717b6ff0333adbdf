// Package filewatch follows configuration files. It polls their content, which works on any file system
// and sees through the symlinks that a mounted ConfigMap swaps.
package filewatch

import (
	"context"
	"fmt"
	"reflect"
	"time"
)

// Interval is the time between two readings.
const Interval = time.Second

// Poll calls changed once for each new content or error that read returns, until ctx ends.
// A change counts only once two readings in a row agree: a half-written file may parse, and lack a rule or name a wider scope.
func Poll[T any](ctx context.Context, loaded T, read func() (T, error), changed func(T, error)) {
	type reading struct {
		content T
		problem string
	}
	handled := reading{loaded, fmt.Sprint(nil)}
	for previous, ticks := handled, time.Tick(Interval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		content, err := read()
		current := reading{content, fmt.Sprint(err)}
		if reflect.DeepEqual(current, previous) && !reflect.DeepEqual(current, handled) {
			handled = current
			changed(content, err)
		}
		previous = current
	}
}
