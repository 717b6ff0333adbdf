package reconciler

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/kube/namespaces"
	"github.com/putless/putless/pkg/ownership"
)

const (
	// maxNoteBytes is what the API server takes.
	maxNoteBytes = 1024
	maxPaths     = 20
)

// announcePut reports a PUT and what came of it. A skipped one gets a counter, and no event.
func (s *step) announcePut(ctx context.Context) {
	if kept := s.result.Kept; kept != nil {
		s.event(ctx, corev1.EventTypeNormal, "UndeclaredChanged", "Sync", "Changed outside"+byClause(kept.By)+", and kept because the body does not declare it: "+listPaths(kept.Shown()))
	}
	if sent := s.result.Sent; sent != nil {
		if sent.Drift != nil && sent.Drift.Deleted {
			s.event(ctx, corev1.EventTypeWarning, "DeletedOutside", "Sync", "The resource was deleted outside"+byClause(s.lastAuthor())+
				". putless creates it again from the body, which does not bring back its data or any value that the body leaves out")
		} else if sent.Drift != nil {
			s.event(ctx, corev1.EventTypeNormal, "DriftDetected", "Sync", "Changed outside"+byClause(s.lastAuthor())+": "+listPaths(sent.Shown()))
			s.announceFutile(ctx, sent.Drift)
		}
		s.event(ctx, corev1.EventTypeNormal, "Put", "Put", "Sent a PUT: "+explain(*sent))
		if hidden := s.result.NotCarried; len(hidden) > 0 {
			s.event(ctx, corev1.EventTypeWarning, "NotCarried", "Put", "The PUT lacked values that Azure hides and the body does not declare. If they were set, check that they still are: "+listPaths(hidden))
		}
	}
	if s.result.Decision.NotApplied || s.result.Decision.NotShown {
		reason, note := unmetNote(s.result.Record)
		s.event(ctx, corev1.EventTypeWarning, reason, "Put", note)
	}
	if learned := s.result.Decision.Learned; len(learned) > 0 {
		s.event(ctx, corev1.EventTypeNormal, "Learned", "Sync", "These paths change by themselves, and a PUT does not put them back, so putless no longer treats a change there as drift: "+listPaths(learned))
	}
	if len(s.result.Decision.Unsteady) > 0 {
		s.announceFutile(ctx, s.result.Record.LastDrift)
	}
}

func (s *step) announceFutile(ctx context.Context, last *drift.Drift) {
	futile := last.Futile(last.Time)
	if len(futile) == 0 {
		return
	}
	advice := "These rules would stop the repeated PUTs: " + last.Rule
	if last.Rule == "" {
		advice = "To find a rule that stops the repeated PUTs, run putless rules suggest"
	}
	s.event(ctx, corev1.EventTypeWarning, "FutilePut", "Sync", fmt.Sprintf("These paths change again after every repair: %s. %s", listPaths(last.Names.Of(futile)), advice))
}

// announceLeft tells of a resource that stays in Azure. A namespace that is being deleted takes no event, so there the
// Namespace itself gets it, and Kubernetes keeps that in the namespace default.
func (s *step) announceLeft(ctx context.Context, left *ending) {
	eventType, reason, note := left.eventType, left.reason, left.note
	s.event(ctx, eventType, reason, "Delete", note)
	if eventType == corev1.EventTypeWarning {
		s.opts.Metrics.ResourceLeft(reason)
	}
	if s.owner.GetNamespace() == "" || s.opts.IgnoreNamespaces {
		return
	}
	if namespace, err := namespaces.Get(ctx, s.apiReader, s.owner.GetNamespace()); err == nil && namespace.DeletionTimestamp != nil {
		regarding := &corev1.ObjectReference{APIVersion: "v1", Kind: "Namespace", Name: namespace.Name, UID: namespace.UID}
		s.events.Eventf(regarding, s.owner, eventType, reason, "Delete", "%s", shorten(s.owner.GetName()+": "+note, maxNoteBytes))
	}
}

// announceFailure warns of each write that has failed, with the IDs that Azure gave it, and of any other failure once for each reason.
// The IDs stay out of the conditions, or each retry would cost a write to the status.
func (s *step) announceFailure(ctx context.Context, said summary, lastReason string) {
	failed := s.result.FailedWrite
	if failed == nil {
		if said.failure && said.reason != lastReason {
			s.event(ctx, corev1.EventTypeWarning, said.reason, "Sync", said.message)
		}
		return
	}
	if !said.failure {
		said.reason, said.message = "WriteFailed", "A write to Azure has failed, and will be tried again: "+s.result.Err.Error()
	}
	var ids string
	if *failed != (arm.Receipt{}) {
		ids = " (" + failed.String() + ")"
	}
	log.FromContext(ctx).Info(said.reason, "note", said.message, "id", s.address.ID.String(), "requestID", failed.RequestID, "correlationID", failed.CorrelationID)
	s.events.Eventf(s.owner, nil, corev1.EventTypeWarning, said.reason, "Sync", "%s%s", shorten(s.about(said.message), maxNoteBytes-len(ids)), ids)
}

// event goes to the log as well, which outlives it.
func (s *step) event(ctx context.Context, eventType, reason, action, note string) {
	log.FromContext(ctx).Info(reason, "note", note, "id", s.address.ID.String())
	s.events.Eventf(s.owner, nil, eventType, reason, action, "%s", shorten(s.about(note), maxNoteBytes))
}

// about makes a note name the resource, where the owner may have several.
func (s *step) about(note string) string {
	if id := s.address.ID.String(); s.namesResource && !strings.Contains(note, id) {
		return id + ": " + note
	}
	return note
}

// explain gives the reason for a PUT in words, and then by its name.
func explain(decision drift.Decision) string {
	named := string(decision.Reason)
	if len(decision.Paths) > 0 {
		named += " at " + listPaths(decision.Shown())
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

// announceOwned tells how an object has come by a resource that it did not just create.
func (s *step) announceOwned(ctx context.Context, before ownership.State) {
	switch record := s.result.Record; {
	case before.MayWrite() || !record.Owned.Owns():
	case before.Before != "":
		s.event(ctx, corev1.EventTypeNormal, "Restored", "Sync", "Took over the record of an earlier object of this name, for "+record.ID)
	case record.Owned.Reason == ownership.Adopted:
		s.event(ctx, corev1.EventTypeNormal, "Adopted", "Sync", "Adopted the existing resource "+record.ID)
	}
}
