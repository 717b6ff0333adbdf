package reconciler

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/reconciler/internal/changefeed"
)

// ChangeFeed names a source of news that a resource has changed. It brings a GET forward, and decides nothing.
type ChangeFeed string

// The change feeds.
const (
	NoChangeFeed ChangeFeed = "none"
	// ResourceGraph polls Azure Resource Graph's change tables, with each client that an object uses.
	// A Connector must then return the same client for the same credential.
	ResourceGraph ChangeFeed = "resource-graph"
)

// ParseChangeFeed refuses any value but those of the change feeds.
func ParseChangeFeed(text string) (ChangeFeed, error) {
	switch feed := ChangeFeed(text); feed {
	case NoChangeFeed, ResourceGraph:
		return feed, nil
	}
	return "", fmt.Errorf("unknown change feed %.64q: use %s or %s", text, NoChangeFeed, ResourceGraph)
}

// hintPriority puts the syncs that rows ask for behind edits, and ahead of periodic syncs.
const hintPriority = handler.LowPriority / 2

// changes starts the feed with the controller. It polls only for objects that have been synced, so only on a leader.
func (r *reconciler[T]) changes(logger logr.Logger) source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		wake := func(object types.NamespacedName, after time.Duration) {
			request := reconcile.Request{NamespacedName: object}
			if prioritized, ok := queue.(priorityqueue.PriorityQueue[reconcile.Request]); ok {
				prioritized.AddWithOpts(priorityqueue.AddOpts{After: after, Priority: new(hintPriority)}, request)
			} else {
				queue.AddAfter(request, after)
			}
		}
		r.feed = changefeed.New(ctx, changefeed.Options{
			Interval: r.core.opts.ChangeFeedInterval, Metrics: r.core.opts.Metrics, Logger: logger, Wake: wake,
		})
		return nil
	})
}

// follow has the feed watch the resource with the pass's client. Requests with the context that it returns
// bear an ID by which the feed knows their rows.
func (p *pass[T]) follow(ctx context.Context) context.Context {
	if p.feed == nil {
		return ctx
	}
	if p.followed = p.feed.Begin(client.ObjectKeyFromObject(p.obj), p.azure, p.address.ID); p.followed == nil {
		return ctx
	}
	return policy.WithHTTPHeader(ctx, http.Header{"X-Ms-Correlation-Request-Id": {p.followed.Correlation}})
}

// hinted reports whether a row asks for a real GET.
func (p *pass[T]) hinted() bool { return p.followed != nil && p.followed.Hinted }

// reportToFeed tells the feed how the pass went. hadBaseline tells a repair from a first creation.
func (p *pass[T]) reportToFeed(hadBaseline bool) {
	if p.followed == nil {
		if p.feed != nil && p.azure == nil && (!p.address.ID.IsZero() || !p.wasReady()) {
			p.feed.Forget(client.ObjectKeyFromObject(p.obj)) // The object may no longer use the credential that it had.
		}
		return
	}
	record, sent, deleting := p.record(), p.result.Sent, p.obj.GetDeletionTimestamp() != nil
	outcome := changefeed.Outcome{
		Wrote: sent != nil || deleting && p.stepped, Writing: record.Write != nil,
		Settled: p.stepped && p.result.Phase == engine.Settled, Drifted: p.result.Decision.Evidence != nil,
	}
	if p.result.Decision.Reason == drift.ReasonRecorded && hasShown(record) {
		outcome.Made = p.result.Live
	}
	// The decision spaces the repairs of values by the period. Other repairs are spaced only by the syncs, which rows would undo.
	if sent != nil && (sent.Reason == drift.ReasonDrift && p.period <= 0 || hadBaseline && isRepair(sent.Reason)) {
		outcome.Rest = p.period
		if p.period <= 0 {
			outcome.Rest = drift.DefaultPeriod
		}
	}
	p.followed.End(outcome)
}

// hasShown reports whether the last PUT made the resource, or put a tag back. Either must give a row, whereas another
// value may be one that no PUT moves, or that Resource Graph lacks.
func hasShown(record drift.Record) bool {
	put := record.LastPut
	isTag := func(path string) bool { return strings.HasPrefix(path, "/tags/") }
	return put != nil && (put.Reason == drift.ReasonNotFound ||
		put.Reason == drift.ReasonDrift && slices.ContainsFunc(put.Paths, isTag) && record.Known == nil && !slices.ContainsFunc(record.Fields, missed))
}

func missed(field drift.Field) bool { return field.Misses > 0 }

func isRepair(reason drift.Reason) bool {
	return reason == drift.ReasonNotFound || reason == drift.ReasonFailed
}
