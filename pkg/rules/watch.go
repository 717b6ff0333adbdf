package rules

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/putless/putless/pkg/internal/core/rulefile"
)

const watchInterval = time.Second

// Watch keeps a catalog from [Load] in step with its directory until ctx ends. A change takes effect within about two seconds.
//
// It calls report once for each change: with nil if the new rules are in force, and otherwise with the reason why the old ones stay.
func (c *Catalog) Watch(ctx context.Context, report func(error)) {
	if c.dir == "" {
		<-ctx.Done()
		return
	}
	c.mu.Lock()
	handled := reading{files: c.files}
	c.mu.Unlock()

	// Reading the content sees through the symlinks that a mounted ConfigMap swaps, on any file system.
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for previous := handled; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		var current reading
		current.files, current.err = c.read()
		// Only what two readings agree on counts: a file caught half written may parse, and lack a preserve rule.
		if current.equal(previous) && !current.equal(handled) {
			err := current.err
			if handled = current; err == nil {
				err = c.replace(current.files)
			}
			report(err)
		}
		previous = current
	}
}

// reading is what a directory held at one time.
type reading struct {
	files []rulefile.File
	err   error
}

func (r reading) equal(other reading) bool {
	return fmt.Sprint(r.err) == fmt.Sprint(other.err) &&
		slices.EqualFunc(r.files, other.files, func(a, b rulefile.File) bool { return a.Name == b.Name && bytes.Equal(a.Data, b.Data) })
}
