// Package queue has controller-runtime's priority queue, with a shutdown that cannot hang.
// It is not part of the library that the manual describes, and may change in any release.
package queue

import (
	"sync"
	"sync/atomic"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// New returns an empty queue.
//
// In controller-runtime 0.23, a worker that waits for an item leaves at the shutdown, although the queue may be handing it one.
// The queue then keeps its locks for good, and the other workers never end. So here the waiting workers are sent away first.
func New(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) priorityqueue.PriorityQueue[reconcile.Request] {
	return &orderly{PriorityQueue: priorityqueue.New(name, func(o *priorityqueue.Opts[reconcile.Request]) { o.RateLimiter = limiter })}
}

type orderly struct {
	priorityqueue.PriorityQueue[reconcile.Request]
	closing atomic.Bool
	// waiting is held by each worker that waits for an item.
	waiting sync.RWMutex
}

// dismissal wakes one worker, which passes it on. No object has an empty name.
var dismissal reconcile.Request

func (q *orderly) GetWithPriority() (item reconcile.Request, priority int, shutdown bool) {
	q.waiting.RLock()
	defer q.waiting.RUnlock()
	if item, priority, shutdown = q.PriorityQueue.GetWithPriority(); shutdown || !q.closing.Load() {
		return item, priority, shutdown
	}
	q.Done(item)
	q.Add(dismissal)
	return dismissal, 0, true
}

func (q *orderly) Get() (item reconcile.Request, shutdown bool) {
	item, _, shutdown = q.GetWithPriority()
	return item, shutdown
}

func (q *orderly) ShutDown() {
	q.closing.Store(true)
	q.Add(dismissal)
	q.waiting.Lock()
	defer q.waiting.Unlock()
	q.PriorityQueue.ShutDown()
}
