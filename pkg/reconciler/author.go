package reconciler

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/reconciler/internal/changefeed"
)

// attribute brings the author of the record's last drift up to date with the feed's rows, which may come after the repair.
func (p *pass[T]) attribute(ctx context.Context) {
	last := p.result.Record.LastDrift
	if last == nil || p.policy == Skip || p.result.Phase == engine.StoreFailed || p.obj.GetDeletionTimestamp() != nil {
		return
	}
	repairing := p.result.Sent != nil && p.result.Sent.Drift != nil
	var evidence *drift.Evidence
	if repairing {
		evidence = p.result.Sent.Evidence
	} else if p.result.Decision.Drifted {
		evidence = p.result.Decision.Evidence
	}
	by := last.By
	if evidence != nil && len(last.Paths) > 0 {
		by = evidence.By // Someone else may have overwritten the values of a reported drift.
	}
	finding := p.inquire(ctx, last.Time, by, evidence)
	if repairing && finding.By == evidence.By {
		finding.Changed = cmp.Or(finding.Changed, evidence.Written)
	}
	// A drift that had an author at its repair was timed then.
	repairedUntimed := last.By == "" && !last.Unrepaired && p.result.Record.LastPut != nil && p.result.Record.LastPut.Reason == drift.ReasonDrift
	if !finding.Changed.IsZero() && (repairing || finding.Late && repairedUntimed) {
		p.opts.Metrics.RepairDelay(last.Time.Sub(finding.Changed))
	}
	if finding.By == last.By {
		return
	}
	record, amended := p.result.Record, *last
	amended.By, record.LastDrift = finding.By, &amended
	record, err := p.engine.Store.Save(ctx, p.holder, record)
	if p.result.Record = record; err != nil {
		log.FromContext(ctx).Info("Cannot store who made the drift. The next sync will", "error", err.Error())
	}
	if !repairing && p.result.Decision.Record == nil {
		p.announceAuthor(ctx, last.Shown(), finding.By)
	}
}

// inquire returns what the feed knows of the drift found at a time, and its author so far if that is nothing.
// Evidence, if there is any, is that of this pass.
func (p *pass[T]) inquire(ctx context.Context, found time.Time, by string, evidence *drift.Evidence) changefeed.Finding {
	if p.followed == nil {
		return changefeed.Finding{By: by}
	}
	return p.followed.Inquire(ctx, changefeed.Question{Found: found, By: by, Evidence: evidence, APIVersion: p.address.APIVersion})
}

func (s *step) lastAuthor() string {
	if last := s.result.Record.LastDrift; last != nil {
		return last.By
	}
	return ""
}

// watchedAuthor is for the skip policy. before is the condition as it was, if the resource had drifted already.
func (p *pass[T]) watchedAuthor(ctx context.Context, before *metav1.Condition, isNews bool) string {
	evidence := p.result.Decision.Evidence
	if evidence == nil {
		return ""
	}
	by := evidence.By
	if before != nil {
		if earlier := authorIn(before.Message); !isNews && by == "" {
			by = earlier
		} else if earlier != by {
			by = "" // The last writer did not make all of it.
		}
	}
	return p.inquire(ctx, time.Time{}, by, evidence).By
}

// announceAuthor follows up on the event that a drift has had.
func (p *pass[T]) announceAuthor(ctx context.Context, paths []string, by string) {
	note := "Azure's change records do not show that one person or service made the last drift"
	if by != "" {
		note = "The last drift was made" + byClause(by)
	}
	if len(paths) > 0 {
		note += ": " + listPaths(paths)
	}
	p.event(ctx, corev1.EventTypeNormal, "DriftAttributed", "Sync", note)
}

// byClause quotes the name, which is outside text.
func byClause(by string) string {
	if by == "" {
		return ""
	}
	return fmt.Sprintf(" by %q", by)
}

// authorIn undoes byClause for a message of the condition Drifted, which is all that a watched object stores.
func authorIn(message string) string {
	_, rest, _ := strings.Cut(message, " outside")
	rest, named := strings.CutPrefix(rest, " by ")
	if quoted, err := strconv.QuotedPrefix(rest); named && err == nil {
		by, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it.
		return by
	}
	return ""
}
