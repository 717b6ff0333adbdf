package testenv

import (
	"fmt"
	"slices"
	"strings"
	"time"

	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

const (
	// timeout is reached by failing tests only, so it can allow for any load.
	timeout   = 60 * time.Second
	interval  = 40 * time.Millisecond
	restSyncs = 4
)

// Await calls check until it is done. The state that check describes is the message of a timeout.
func (e *Env) Await(check func() (state string, done bool)) {
	e.t.Helper()
	for deadline := time.Now().Add(timeout); ; time.Sleep(interval) {
		state, done := check()
		if done {
			return
		}
		if e.t.Failed() || time.Now().After(deadline) {
			e.t.Fatalf("gave up waiting: %s", state)
		}
	}
}

// AwaitCondition waits until a condition is true for an object's current generation, with all the texts in its message.
func (e *Env) AwaitCondition(name, condition string, texts ...string) (object *v1alpha1.ARMResource) {
	e.t.Helper()
	e.Await(func() (string, bool) {
		object = e.Get(name)
		c := meta.FindStatusCondition(object.Status.Conditions, condition)
		return fmt.Sprintf("%s should be %s %q, and has %+v", name, condition, texts, object.Status.Conditions),
			c != nil && c.Status == metav1.ConditionTrue && c.ObservedGeneration == object.Generation && containsAll(c.Message, texts)
	})
	return object
}

// AwaitReady waits until an object is Ready, and returns its ARM ID.
func (e *Env) AwaitReady(name string) string {
	e.t.Helper()
	return e.AwaitCondition(name, "Ready").Status.ID
}

// AwaitEmpty waits until the namespace has no ARMResource.
func (e *Env) AwaitEmpty() {
	e.t.Helper()
	e.Await(func() (string, bool) {
		var list v1alpha1.ARMResourceList
		must(e.t, e.Client.List(e.t.Context(), &list))
		var left []string
		for _, object := range list.Items {
			left = append(left, fmt.Sprintf("%s is still there, with %+v", object.Name, object.Status.Conditions))
		}
		return strings.Join(left, "\n"), len(left) == 0
	})
}

// AwaitEvent waits for an event about an object, with all the texts in its note.
func (e *Env) AwaitEvent(name, reason string, texts ...string) {
	e.t.Helper()
	e.Await(func() (string, bool) {
		var list eventsv1.EventList
		must(e.t, e.Client.List(e.t.Context(), &list))
		var seen []string
		for _, event := range list.Items {
			if event.Regarding.Name == name && event.Reason == reason && containsAll(event.Note, texts) {
				return "", true
			}
			seen = append(seen, fmt.Sprintf("%s %s: %s", event.Regarding.Name, event.Reason, event.Note))
		}
		return fmt.Sprintf("%s should have an event %s %q, among %q", name, reason, texts, seen), false
	})
}

// AwaitSyncs waits until Azure has had n more GETs of a resource.
func (e *Env) AwaitSyncs(id string, n int) {
	e.t.Helper()
	before := e.Azure.CountsFor(id)
	e.Await(func() (string, bool) {
		gets := e.Azure.CountsFor(id).Since(before).Gets
		return fmt.Sprintf("%s was read %d of %d times", id, gets, n), gets >= n
	})
}

// AwaitPuts waits until Azure has had this many PUTs of a resource in all, and fails on more.
func (e *Env) AwaitPuts(id string, total int) {
	e.t.Helper()
	e.Await(func() (string, bool) {
		puts := e.Azure.CountsFor(id).Puts
		if puts > total {
			e.t.Fatalf("%s had %d PUTs, want %d", id, puts, total)
		}
		return fmt.Sprintf("%s had %d of %d PUTs", id, puts, total), puts == total
	})
}

// ExpectRest waits for an object to settle after this many PUTs in all. It then watches several syncs,
// which must send Azure nothing but GETs and Kubernetes no write.
func (e *Env) ExpectRest(name string, puts int) {
	e.t.Helper()
	id := e.AwaitReady(name)
	e.AwaitPuts(id, puts)
	// One GET may take the baseline, and the next shows that that sync has written all it had to.
	e.AwaitSyncs(id, 2)
	e.AwaitReady(name)
	e.AwaitSyncs(id, 1)

	before, writes := e.Azure.CountsFor(id), len(e.Writes())
	e.AwaitSyncs(id, restSyncs)
	if counts := e.Azure.CountsFor(id).Since(before); counts.Total() != counts.Gets {
		e.t.Errorf("at rest, %s had more than GETs: %+v", name, counts)
	}
	if extra := e.Writes()[writes:]; len(extra) > 0 {
		e.t.Errorf("at rest, Kubernetes had the writes %q", extra)
	}
	e.AwaitPuts(id, puts)
}

func containsAll(text string, parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}
