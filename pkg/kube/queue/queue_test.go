package queue_test

import (
	"fmt"
	"sync"
	"testing"
	"testing/synctest"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/putless/putless/pkg/kube/queue"
)

// A goroutine that is left behind fails the bubble.
func TestEveryWorkerEndsThoughItemsKeepComing(t *testing.T) {
	for range 300 {
		synctest.Test(t, func(t *testing.T) {
			q := queue.New("", nil)
			var workers sync.WaitGroup
			for range 8 {
				workers.Go(func() {
					for item, shutdown := q.Get(); !shutdown; item, shutdown = q.Get() {
						if q.Done(item); item.Name == "" {
							t.Error("a worker got an item that nobody added")
						}
					}
				})
			}
			synctest.Wait()
			for n := range 64 {
				q.Add(reconcile.Request{NamespacedName: types.NamespacedName{Name: fmt.Sprint(n)}})
			}
			q.Len() // It takes in what was added.
			q.ShutDown()
			workers.Wait()
		})
	}
}
