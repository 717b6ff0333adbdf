package intercept

import (
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
)

func TestFieldThatMovesAtEveryReadCostsTwoPuts(t *testing.T) {
	for name, style := range map[string]armtest.OperationStyle{"synchronous": armtest.Synchronous, "asynchronous": armtest.AsyncHeader} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, style)
			w.azure.Define(widgetType, func(b *armtest.Behavior) { b.Volatile = []string{"/properties/seenAt"} })
			sync := func(c caller, puts int) {
				t.Helper()
				c.put("a", puts)
				w.pass(time.Minute)
				c.get()
				w.pass(15 * time.Minute)
			}
			for first, n := w.start(), 0; n < 3; n++ {
				sync(first, 1)
			}
			for range 4 {
				sync(w.start(), 0)
			}
			w.check(w.azure.Edit(widget, `{"properties": {"size": "large"}}`))
			sync(w.start(), 1)
			sync(w.start(), 0)

			w.options.NoLearning = true
			sync(w.start(), 1)
		})
	}
}
