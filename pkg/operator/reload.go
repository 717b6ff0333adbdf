package operator

import (
	"context"

	"github.com/go-logr/logr"

	"github.com/putless/putless/pkg/rules"
)

// rulesReloader follows --rules-dir. Each object meets the new rules at its next sync.
type rulesReloader struct {
	catalog *rules.Catalog
	log     logr.Logger
}

func (r rulesReloader) Start(ctx context.Context) error {
	r.catalog.Watch(ctx, func(err error) {
		if err != nil {
			r.log.Error(err, "Cannot reload the rules, so the old ones stay in force")
			return
		}
		r.log.Info("Reloaded the rules")
	})
	return nil
}

// NeedLeaderElection is false, so that a replica does not take over with stale rules.
func (rulesReloader) NeedLeaderElection() bool { return false }
