// Package workers keeps a controller's workers from being lost to requests that hang.
//
// controller-runtime has a fixed number of goroutines, and a reconciliation keeps one until it returns. So the controller
// gets many, and a Pool lets only a few of them take work from the queue. One that Azure keeps waiting does not count.
package workers

import (
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/putless/putless/pkg/kube/queue"
)

// patience is how long a worker waits for Azure before another takes its place.
const patience = 250 * time.Millisecond

// Pool bounds the reconciliations of one controller, apart from those that wait for a slow reply.
type Pool struct {
	size int

	mu     sync.Mutex
	vacant *sync.Cond
	// free is negative while workers that were replaced finish their reconciliations.
	free int
}

// NewPool returns a pool of so many workers.
func NewPool(size int) *Pool {
	p := &Pool{size: size, free: size}
	p.vacant = sync.NewCond(&p.mu)
	return p
}

// ControllerOptions put a controller's queue behind the pool.
func (p *Pool) ControllerOptions() controller.Options {
	return controller.Options{
		// This is room for dozens of hanging providers, since arm.Bulkhead bounds the requests to each.
		MaxConcurrentReconciles: max(512, 16*p.size),
		NewQueue: func(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
			return gatedQueue{pool: p, PriorityQueue: queue.New(name, limiter)}
		},
	}
}

// Waiting says that a worker waits for Azure, until it calls done.
func (p *Pool) Waiting() (done func()) {
	replace := time.AfterFunc(patience, p.vacate)
	return func() {
		if !replace.Stop() {
			p.add(-1)
		}
	}
}

func (p *Pool) occupy() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.free <= 0 {
		p.vacant.Wait()
	}
	p.free--
}

func (p *Pool) vacate() {
	p.add(1)
	p.vacant.Signal()
}

func (p *Pool) add(places int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free += places
}

// gatedQueue makes a goroutine wait for a place before it takes an item, so that items keep their order of priority.
type gatedQueue struct {
	priorityqueue.PriorityQueue[reconcile.Request]
	pool *Pool
}

func (q gatedQueue) GetWithPriority() (item reconcile.Request, priority int, shutdown bool) {
	q.pool.occupy()
	if item, priority, shutdown = q.PriorityQueue.GetWithPriority(); shutdown {
		q.pool.vacate()
	}
	return item, priority, shutdown
}

func (q gatedQueue) Get() (item reconcile.Request, shutdown bool) {
	item, _, shutdown = q.GetWithPriority()
	return item, shutdown
}

// Done wakes no other goroutine, since its caller comes straight back for the next item.
func (q gatedQueue) Done(item reconcile.Request) {
	q.PriorityQueue.Done(item)
	q.pool.add(1)
}
