package reconciler

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/putless/putless/pkg/drift"
)

const (
	// maxNoteBytes is what the API server takes.
	maxNoteBytes = 1024
	maxPaths     = 20
)

// announcePut reports a PUT. A skipped one gets a counter, and no event.
func (p *pass[T]) announcePut(ctx context.Context) {
	sent := p.result.Sent
	if sent == nil {
		return
	}
	if last := sent.Drift; last != nil {
		p.event(ctx, corev1.EventTypeNormal, "DriftDetected", "Sync", "Changed outside: "+listPaths(sent.Paths))
		if futile := last.Futile(last.Time); len(futile) > 0 {
			p.event(ctx, corev1.EventTypeWarning, "FutilePut", "Sync",
				fmt.Sprintf("Drifts again after every PUT: %s. These rules would end it: %s", listPaths(futile), last.Rule))
		}
	}
	p.event(ctx, corev1.EventTypeNormal, "Put", "Put", "Sent a PUT: "+explain(*sent))
}

// event goes to the log as well, which outlives it.
func (p *pass[T]) event(ctx context.Context, eventType, reason, action, note string) {
	log.FromContext(ctx).Info(reason, "note", note, "id", p.address.ID.String())
	p.events.Eventf(p.obj, nil, eventType, reason, action, "%s", shorten(note, maxNoteBytes))
}

func explain(decision drift.Decision) string {
	if len(decision.Paths) == 0 {
		return string(decision.Reason)
	}
	return string(decision.Reason) + " at " + listPaths(decision.Paths)
}

func listPaths(paths []string) string {
	switch {
	case len(paths) == 0:
		return "paths unknown, for lack of a snapshot"
	case len(paths) > maxPaths:
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:maxPaths], ", "), len(paths)-maxPaths)
	}
	return strings.Join(paths, ", ")
}
