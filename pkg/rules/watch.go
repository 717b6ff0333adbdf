package rules

import (
	"context"

	"github.com/putless/putless/pkg/internal/filewatch"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// Watch keeps a catalog from [Load] in step with its directory until ctx ends. A change takes effect within about two seconds.
//
// It calls report once for each change: with nil if the new rules are in force, and otherwise with the reason why the old ones stay.
func (c *Catalog) Watch(ctx context.Context, report func(error)) {
	if c.dir == "" {
		<-ctx.Done()
		return
	}
	c.mu.Lock()
	loaded := c.files
	c.mu.Unlock()
	filewatch.Poll(ctx, loaded, c.read, func(files []rulefile.File, err error) {
		if err == nil {
			err = c.replace(files)
		}
		report(err)
	})
}
