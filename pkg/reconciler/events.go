package reconciler

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/kube/namespaces"
)

const (
	// maxNoteBytes is what the API server takes.
	maxNoteBytes = 1024
	maxPaths     = 20
)

// announcePut reports a PUT and what came of it. A skipped one gets a counter, and no event.
func (p *pass[T]) announcePut(ctx context.Context) {
	if kept := p.result.Kept; kept != nil {
		p.event(ctx, corev1.EventTypeNormal, "UndeclaredChanged", "Sync", "Changed outside"+byClause(kept.By)+", and kept because the body does not declare it: "+listPaths(kept.Paths))
	}
	if sent := p.result.Sent; sent != nil {
		if sent.Drift != nil && sent.Drift.Deleted {
			p.event(ctx, corev1.EventTypeWarning, "DeletedOutside", "Sync", "The resource was deleted outside"+byClause(p.lastAuthor())+
				". putless creates it again from the body, which does not bring back its data or any value that the body leaves out")
		} else if sent.Drift != nil {
			p.event(ctx, corev1.EventTypeNormal, "DriftDetected", "Sync", "Changed outside"+byClause(p.lastAuthor())+": "+listPaths(sent.Paths))
			p.announceFutile(ctx, sent.Drift)
		}
		p.event(ctx, corev1.EventTypeNormal, "Put", "Put", "Sent a PUT: "+explain(*sent))
		if hidden := p.result.NotCarried; len(hidden) > 0 {
			p.event(ctx, corev1.EventTypeWarning, "NotCarried", "Put", "The PUT lacked values that Azure hides and the body does not declare. If they were set, check that they still are: "+listPaths(hidden))
		}
	}
	if p.result.Decision.NotApplied || p.result.Decision.NotShown {
		reason, note := unmetNote(p.result.Record)
		p.event(ctx, corev1.EventTypeWarning, reason, "Put", note)
	}
	if learned := p.result.Decision.Learned; len(learned) > 0 {
		p.event(ctx, corev1.EventTypeNormal, "Learned", "Sync", "These paths change by themselves, and a PUT does not put them back, so putless no longer treats a change there as drift: "+listPaths(learned))
	}
	if len(p.result.Decision.Unsteady) > 0 {
		p.announceFutile(ctx, p.result.Record.LastDrift)
	}
}

func (p *pass[T]) announceFutile(ctx context.Context, last *drift.Drift) {
	futile := last.Futile(last.Time)
	if len(futile) == 0 {
		return
	}
	advice := "These rules would stop the repeated PUTs: " + last.Rule
	if last.Rule == "" {
		advice = "To find a rule that stops the repeated PUTs, run putless rules suggest"
	}
	p.event(ctx, corev1.EventTypeWarning, "FutilePut", "Sync", fmt.Sprintf("These paths change again after every repair: %s. %s", listPaths(futile), advice))
}

// announceLeft tells of a resource that stays in Azure. A namespace that is being deleted takes no event, so there the
// Namespace itself gets it, and Kubernetes keeps that in the namespace default.
func (p *pass[T]) announceLeft(ctx context.Context, eventType, reason, note string) {
	p.event(ctx, eventType, reason, "Delete", note)
	if eventType == corev1.EventTypeWarning {
		p.opts.Metrics.ResourceLeft(reason)
	}
	if p.obj.GetNamespace() == "" || p.opts.IgnoreNamespaces {
		return
	}
	if namespace, err := namespaces.Get(ctx, p.apiReader, p.obj.GetNamespace()); err == nil && namespace.DeletionTimestamp != nil {
		regarding := &corev1.ObjectReference{APIVersion: "v1", Kind: "Namespace", Name: namespace.Name, UID: namespace.UID}
		p.events.Eventf(regarding, p.obj, eventType, reason, "Delete", "%s", shorten(p.obj.GetName()+": "+note, maxNoteBytes))
	}
}

// event goes to the log as well, which outlives it.
func (p *pass[T]) event(ctx context.Context, eventType, reason, action, note string) {
	log.FromContext(ctx).Info(reason, "note", note, "id", p.address.ID.String())
	p.events.Eventf(p.obj, nil, eventType, reason, action, "%s", shorten(note, maxNoteBytes))
}

// explain gives the reason for a PUT in words, and then by its name.
func explain(decision drift.Decision) string {
	named := string(decision.Reason)
	if len(decision.Paths) > 0 {
		named += " at " + listPaths(decision.Paths)
	}
	if meaning := decision.Reason.Meaning(); meaning != "" {
		return fmt.Sprintf("%s (%s)", meaning, named)
	}
	return named
}

func listPaths(paths []string) string {
	switch {
	case len(paths) == 0:
		return "the paths are unknown, because no snapshot is stored"
	case len(paths) > maxPaths:
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:maxPaths], ", "), len(paths)-maxPaths)
	}
	return strings.Join(paths, ", ")
}
