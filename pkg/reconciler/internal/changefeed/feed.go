// Package changefeed follows Resource Graph's change tables, to say which resources are worth reading now, and who
// changed them. It decides nothing: a row that is lost, late or wrong costs time or one GET.
package changefeed

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/metrics"
)

const defaultInterval = 10 * time.Second

// Options configure a Feed.
type Options struct {
	// Interval is the time between two polls.
	Interval time.Duration
	// Metrics may be nil.
	Metrics *metrics.Metrics
	Logger  logr.Logger
	// Wake asks for a sync of an object after a wait. It must not call the Feed.
	Wake func(object types.NamespacedName, after time.Duration)
}

// Feed polls with each client that an object uses, for the subscriptions of that client's objects, and tells
// those objects alone. It is safe for concurrent use.
type Feed struct {
	opts Options
	// start runs a poller until the Feed ends, or stop is called.
	start func(poll func(context.Context)) (stop func())

	// mu also guards every source and watch.
	mu      sync.Mutex
	watches map[types.NamespacedName]*watch
	sources map[*arm.Client]*source
	quotas  map[string]*quota // by principal
	// troubles has the last time that any source was in a state.
	troubles map[metrics.FeedState]time.Time
}

// New returns a Feed that runs until ctx ends. It sends nothing until it has something to watch.
func New(ctx context.Context, opts Options) *Feed {
	opts.Interval = cmp.Or(max(opts.Interval, 0), defaultInterval)
	return &Feed{
		opts: opts,
		start: func(poll func(context.Context)) func() {
			ctx, stop := context.WithCancel(ctx)
			go poll(ctx)
			return stop
		},
		watches: map[types.NamespacedName]*watch{}, sources: map[*arm.Client]*source{},
		quotas: map[string]*quota{}, troubles: map[metrics.FeedState]time.Time{},
	}
}

// Resource Graph refuses a whole query for one subscription that is not a GUID, which any user could bring about.
var guid = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// Begin starts a sync, and must come before its GET. From now on the feed follows the object's resource with this client,
// in place of what it followed for the object before. It returns nil for a resource that is in no subscription.
func (f *Feed) Begin(object types.NamespacedName, client *arm.Client, id arm.ID) *Sync {
	f.mu.Lock()
	defer f.mu.Unlock()
	old := f.watches[object]
	if old != nil && old.source.client == client && strings.EqualFold(old.id.String(), id.String()) {
		return old.begin()
	}
	defer f.drop(old) // Afterwards, so that a source that both use goes on.
	if delete(f.watches, object); !guid.MatchString(id.Subscription()) {
		return nil
	}
	s := f.sources[client]
	if s == nil {
		s = f.newSource(client)
	}
	w := &watch{source: s, object: object, id: id, began: time.Now()}
	f.watches[object] = w
	s.add(w)
	return w.begin()
}

// Forget ends an object's watch, and its client's polls if it was the last.
func (f *Feed) Forget(object types.NamespacedName) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.drop(f.watches[object])
	delete(f.watches, object)
}

func (f *Feed) drop(w *watch) {
	if w == nil {
		return
	}
	s := w.source
	if s.remove(w); len(s.subscriptions) > 0 {
		return
	}
	s.stop()
	delete(f.sources, s.client)
	if s.quota.users--; s.quota.users == 0 {
		delete(f.quotas, s.client.Principal())
	}
}
