package workers_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/putless/putless/pkg/operator/internal/workers"
)

const size = 8

// fleet is a real controller on synctest's clock. An object's name says how its reconciliation spends its time.
type fleet struct {
	queue workqueue.TypedRateLimitingInterface[reconcile.Request]
	pool  *workers.Pool

	mu            sync.Mutex
	started       map[string]time.Time
	running, peak int
}

func startFleet(t *testing.T) *fleet {
	f := &fleet{pool: workers.NewPool(size), started: map[string]time.Time{}}
	opts := f.pool.ControllerOptions()
	opts.Reconciler, opts.SkipNameValidation, opts.Logger = f, new(true), logr.Discard()
	c, err := controller.NewUnmanaged("fleet", opts)
	if err == nil {
		err = c.Watch(source.Func(func(_ context.Context, q workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
			f.queue = q
			return nil
		}))
	}
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		if err := c.Start(t.Context()); err != nil {
			t.Error(err)
		}
	})
	synctest.Wait()
	return f
}

func (f *fleet) Reconcile(_ context.Context, req reconcile.Request) (reconcile.Result, error) {
	f.note(req.Name, 1)
	defer f.note(req.Name, -1)
	switch kind, _, _ := strings.Cut(req.Name, "-"); kind {
	case "hung":
		defer f.pool.Waiting()()
		<-time.After(time.Minute)
	case "healthy":
		defer f.pool.Waiting()()
		<-time.After(100 * time.Millisecond)
	case "busy":
		<-time.After(time.Second)
	}
	return reconcile.Result{}, nil
}

func (f *fleet) note(name string, change int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.running += change
	f.peak = max(f.peak, f.running)
	if change > 0 {
		f.started[name] = time.Now()
	}
}

func (f *fleet) add(kind string, count int) {
	for n := range count {
		var req reconcile.Request
		req.Name = fmt.Sprint(kind, "-", n)
		f.queue.Add(req)
	}
}

// drain returns how long the last object of a kind waited to start, and the most reconciliations that ran at once.
func (f *fleet) drain(t *testing.T, kind string, count int) (waited time.Duration, peak int) {
	t.Helper()
	begin := time.Now()
	f.add(kind, count)
	<-time.After(time.Hour)
	f.mu.Lock()
	defer f.mu.Unlock()
	last, ok := f.started[fmt.Sprint(kind, "-", count-1)]
	if !ok {
		t.Fatalf("the last %s object was never reconciled", kind)
	}
	peak, f.peak = f.peak, 0
	return last.Sub(begin), peak
}

func TestHangingRequestsHoldUpNoWorker(t *testing.T) {
	for hung, want := range map[int]time.Duration{40: 1250 * time.Millisecond, 120: 3750 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			f := startFleet(t)
			f.add("hung", hung)
			if waited, _ := f.drain(t, "healthy", 1); waited > want {
				t.Errorf("behind %d hanging objects, a healthy one waits %s, want %s", hung, waited, want)
			}
		})
	}
}

func TestThePoolKeepsItsSize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := startFleet(t)
		f.drain(t, "hung", 40)
		for kind, each := range map[string]time.Duration{"healthy": 100 * time.Millisecond, "busy": time.Second} {
			if waited, peak := f.drain(t, kind, 100*size); waited != 99*each || peak != size {
				t.Errorf("%s objects ran %d at once, and the last waited %s", kind, peak, waited)
			}
		}
	})
}
