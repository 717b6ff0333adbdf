package proxy

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/state"
)

const (
	pollIndex = "poll"
	// echoTimeout is how long a write waits to come back through the watch.
	echoTimeout = time.Second
	// watchFor is how long one watch lasts. The client cuts one that outlasts it, so a watch that has gone deaf is replaced.
	watchFor = 2 * time.Minute
)

// baselines keeps each record in a Baseline object, and watches them, since another replica may write.
type baselines struct {
	api       client.Client
	namespace string
	informer  cache.SharedIndexInformer
	log       *slog.Logger
	now       func() time.Time

	// writing holds, by name, the annotations that are on their way to an object.
	writing sync.Map
	// seen holds the names of the objects whose lastSeen is due for a refresh.
	seen sync.Map
	// lifetime, which stop ends, bounds the watch and the removals that outlast their request. removals counts those.
	lifetime context.Context
	stop     context.CancelFunc
	removals sync.WaitGroup
}

func (b *baselines) newInformer(api client.WithWatch) (cache.SharedIndexInformer, error) {
	in := func(options metav1.ListOptions) *client.ListOptions {
		return &client.ListOptions{Namespace: b.namespace, Raw: &options, Limit: options.Limit, Continue: options.Continue}
	}
	informer := cache.NewSharedIndexInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			if options.ResourceVersion == "0" {
				options.ResourceVersion = "" // That could be of any age, and so lack a tombstone.
			}
			list := &v1alpha1.BaselineList{}
			err := api.List(ctx, list, in(options))
			for i := range list.Items {
				list.Items[i].ManagedFields = nil
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.TimeoutSeconds = new(int64(watchFor / time.Second))
			return api.Watch(ctx, &v1alpha1.BaselineList{}, in(options))
		},
	}, &v1alpha1.Baseline{}, 0, cache.Indexers{pollIndex: pollOf})
	return informer, informer.SetTransform(b.slim)
}

// slim leaves out of the cache what nothing here reads, and second copies of the strings that the interceptor keeps.
func (b *baselines) slim(item any) (any, error) {
	object, ok := item.(*v1alpha1.Baseline)
	if !ok || object.ManagedFields == nil {
		return item, nil
	}
	object.ManagedFields = nil
	if written, ok := b.writing.Load(object.Name); ok {
		for name, value := range written.(map[string]string) {
			if value != "" && object.Annotations[name] == value {
				object.Annotations[name] = value
			}
		}
	}
	return object, nil
}

func pollOf(item any) ([]string, error) {
	if write := state.UnverifiedWrite(item.(*v1alpha1.Baseline).Annotations); write != nil && write.Poll != "" {
		return []string{write.Poll}, nil
	}
	return nil, nil
}

// baselineName returns the name of a resource's Baseline: the end of its ID, for people, and a hash of all of it.
func baselineName(id arm.ID) string {
	key := id.Key()
	sum := sha256.Sum256([]byte(key))
	collection, name := path.Split(key)
	return nameSegment(path.Base(collection), 18) + nameSegment(name, 27) + hex.EncodeToString(sum[:8])
}

// nameSegment returns up to limit characters that an object's name can hold, and a dash, or else nothing.
func nameSegment(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, text)
	if text = strings.Trim(text[:min(len(text), limit)], "-"); text == "" {
		return ""
	}
	return text + "-"
}

// cached returns the informer's own copy, which must not be changed, or nil.
func (b *baselines) cached(name string) *v1alpha1.Baseline {
	item, _, _ := b.informer.GetStore().GetByKey(b.namespace + "/" + name) // A store in memory cannot fail.
	object, _ := item.(*v1alpha1.Baseline)
	return object
}

func (b *baselines) Peek(_ context.Context, id arm.ID) (state.Holder, error) {
	object := b.cached(baselineName(id))
	if object == nil {
		return nil, nil
	}
	if b.unseenFor(object) > refreshAfter {
		b.seen.Store(object.Name, true)
	}
	return &holder{b, object}, nil
}

func (b *baselines) Fetch(ctx context.Context, id arm.ID) (state.Holder, error) {
	object, err := b.get(ctx, baselineName(id))
	if object == nil {
		return nil, err
	}
	return &holder{b, object}, nil
}

// get returns a Baseline as the API server has it, or nil.
func (b *baselines) get(ctx context.Context, name string) (*v1alpha1.Baseline, error) {
	object := &v1alpha1.Baseline{}
	switch err := b.api.Get(ctx, client.ObjectKey{Namespace: b.namespace, Name: name}, object); {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading the Baseline %s/%s: %w", b.namespace, name, err)
	}
	return object, nil
}

func (b *baselines) Open(ctx context.Context, id arm.ID) (state.Holder, error) {
	if found, err := b.Fetch(ctx, id); found != nil || err != nil {
		return found, err
	}
	object := &v1alpha1.Baseline{
		ObjectMeta: metav1.ObjectMeta{Namespace: b.namespace, Name: baselineName(id)},
		Spec:       v1alpha1.BaselineSpec{ID: id.String(), Type: id.Type(), Name: id.Name()},
		Status:     v1alpha1.BaselineStatus{LastSeen: metav1.NewTime(b.now())},
	}
	err := b.api.Create(ctx, object)
	if apierrors.IsAlreadyExists(err) {
		err = errors.Join(state.ErrConflict, err)
	}
	if err != nil {
		return nil, fmt.Errorf("creating the Baseline %s: %w", client.ObjectKeyFromObject(object), err)
	}
	return &holder{b, object}, nil
}

func (b *baselines) Polled(_ context.Context, poll string) (arm.ID, bool) {
	items, err := b.informer.GetIndexer().ByIndex(pollIndex, poll)
	if err != nil || len(items) == 0 {
		return arm.ID{}, false
	}
	id, err := arm.ParseID(items[0].(*v1alpha1.Baseline).Spec.ID)
	return id, err == nil
}

// patch stores a change, unless the object has changed since it was seen.
func (b *baselines) patch(ctx context.Context, seen *v1alpha1.Baseline, change func(*v1alpha1.Baseline)) (*v1alpha1.Baseline, error) {
	next := seen.DeepCopy()
	change(next)
	next.Status.LastSeen = metav1.NewTime(b.now())
	err := b.api.Patch(ctx, next, client.MergeFromWithOptions(seen, client.MergeFromWithOptimisticLock{}))
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		err = fmt.Errorf("%w: %w", state.ErrConflict, err)
	}
	return next, err
}

// awaitEcho lets the caller's next request find what was just written. By then other replicas have most likely seen it too.
func (b *baselines) awaitEcho(ctx context.Context, name string, echoed func(*v1alpha1.Baseline) bool) {
	err := wait.PollUntilContextTimeout(ctx, time.Millisecond, echoTimeout, true, func(context.Context) (bool, error) {
		return echoed(b.cached(name)), nil
	})
	if err != nil && ctx.Err() == nil {
		b.log.WarnContext(ctx, "A Baseline was updated, but the proxy's cache does not show the update yet", "name", name)
	}
}

// holder is a Baseline as it was last seen.
type holder struct {
	baselines *baselines
	object    *v1alpha1.Baseline // replaced, never changed
}

func (h *holder) Owner() string { return string(h.object.UID) }

func (h *holder) Annotations() map[string]string { return h.object.Annotations }

// Size implements state.Sized.
func (h *holder) Size() int {
	data, _ := json.Marshal(h.object) // It was decoded from the API server.
	return len(data)
}

// Annotate is always exclusive.
func (h *holder) Annotate(ctx context.Context, annotations map[string]string, _ bool) error {
	h.baselines.writing.Store(h.object.Name, annotations)
	defer h.baselines.writing.Delete(h.object.Name)
	written, err := h.baselines.patch(ctx, h.object, func(object *v1alpha1.Baseline) {
		for name, value := range annotations {
			if metav1.SetMetaDataAnnotation(&object.ObjectMeta, name, value); value == "" {
				delete(object.Annotations, name)
			}
		}
		recent := object.Status.RecentDrifts
		object.Status = statusOf(state.Unverified(annotations))
		object.Status.RecentDrifts = object.Status.LastDrift.Before(recent)
	})
	if err != nil {
		return err
	}
	h.object = written
	h.baselines.awaitEcho(ctx, written.Name, func(cached *v1alpha1.Baseline) bool {
		if cached == nil {
			return false
		}
		order, err := resourceversion.CompareResourceVersion(cached.ResourceVersion, written.ResourceVersion)
		return cached.ResourceVersion == written.ResourceVersion || err == nil && order > 0
	})
	return nil
}

func statusOf(record drift.Record) (status v1alpha1.BaselineStatus) {
	if put := record.LastPut; put != nil {
		status.LastPut = v1alpha1.NewPut(put.Time, string(put.Reason), put.Shown())
	}
	if found := record.LastDrift; found != nil {
		status.LastDrift = &v1alpha1.Drift{Time: metav1.NewTime(found.Time), Paths: found.Shown(), By: found.By, Deleted: found.Deleted}
	}
	for _, known := range record.Known {
		status.KnownDifferences = append(status.KnownDifferences, known.Shown())
	}
	status.Learned, status.Drifted = record.Learned(), record.Unrepaired()
	return status
}
