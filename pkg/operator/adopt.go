package operator

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// adoptWarning repeats itself every hour, since the flag is easily left on, and a line from the start is soon rotated away.
func adoptWarning(log logr.Logger) manager.RunnableFunc {
	return func(ctx context.Context) error {
		wait.UntilWithContext(ctx, func(context.Context) {
			log.Info("Warning: --adopt is on, so any object may take over a resource that someone else made, and then overwrite or delete it. " +
				"Turn it off once the existing resources have been adopted")
		}, time.Hour)
		return nil
	}
}
