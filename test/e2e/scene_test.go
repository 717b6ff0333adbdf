package e2e_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

// A Traffic Manager profile is written synchronously, and has no etag.
const (
	profileID   = testenv.Group + "/providers/Microsoft.Network/trafficManagerProfiles/profile"
	profileSpec = inGroup + `
type: Microsoft.Network/trafficManagerProfiles
apiVersion: "2022-04-01"
body: {location: global, tags: {team: shop}}
`
)

// scene is an Env that keeps every version of every object, and fails the test if the status of any contradicts itself.
type scene struct {
	*testenv.Env
	t *testing.T

	mu       sync.Mutex
	versions []version
}

// version is an object as a watch saw it.
type version struct {
	v1alpha1.ARMResource
	verdict kstatus.Status
	health  health
}

func newScene(t *testing.T) *scene {
	t.Helper()
	s := &scene{Env: testenv.New(t), t: t}
	config, err := clientcmd.BuildConfigFromFlags("", testenv.Kubeconfig())
	s.must(err)
	objects, err := dynamic.NewForConfig(config)
	s.must(err)
	watcher, err := objects.Resource(v1alpha1.GroupVersion.WithResource("armresources")).Namespace(s.Namespace).
		Watch(t.Context(), metav1.ListOptions{ResourceVersion: "0"})
	s.must(err)

	var following sync.WaitGroup
	t.Cleanup(following.Wait)
	following.Go(func() {
		for event := range watcher.ResultChan() {
			if event.Type == watch.Error {
				break
			}
			if err := s.keep(event.Object.(*unstructured.Unstructured)); err != nil {
				t.Error(err)
			}
		}
		if t.Context().Err() == nil {
			t.Error("the watch ended before the test")
		}
	})
	return s
}

// restingScene has a running operator, and an object that has had its one PUT.
func restingScene(t *testing.T, name, spec string) *scene {
	t.Helper()
	s := newScene(t)
	s.SetSecret("admin", "password", "first-password")
	s.Start()
	s.Create(name, spec)
	s.AwaitPuts(s.AwaitReady(name), 1)
	return s
}

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) keep(object *unstructured.Unstructured) error {
	result, err := kstatus.Compute(object)
	if err != nil {
		return err
	}
	v := version{verdict: result.Status}
	if v.health, err = healthOf(object); err != nil {
		return err
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &v.ARMResource); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.versions = append(s.versions, v)
	if problem := v.contradiction(); problem != "" {
		return fmt.Errorf("%s at generation %d, which kstatus calls %s: %s: %+v", v.Name, v.Generation, v.verdict, problem, v.Status)
	}
	return nil
}

func (v *version) contradiction() string {
	verdicts := map[string]kstatus.Status{"Ready": kstatus.CurrentStatus, "Reconciling": kstatus.InProgressStatus, "Stalled": kstatus.FailedStatus}
	want, holding := kstatus.InProgressStatus, 0
	summary := slices.DeleteFunc(slices.Clone(v.Status.Conditions), func(c metav1.Condition) bool {
		return slices.Contains([]string{"Drifted", "Owned", "HoldsDetached"}, c.Type) // These stand beside the three that kstatus reads.
	})
	for _, c := range summary {
		if ready := v.ready(); c.Reason != ready.Reason || c.Message != ready.Message || c.ObservedGeneration != v.Status.ObservedGeneration {
			return c.Type + " tells another story than Ready, or of another generation"
		}
		if c.Status == metav1.ConditionTrue {
			want, holding = verdicts[c.Type], holding+1
		}
	}
	if v.DeletionTimestamp != nil {
		want = kstatus.TerminatingStatus
	} else if v.Status.ObservedGeneration != v.Generation {
		want = kstatus.InProgressStatus
	}
	switch {
	case len(summary) > 0 && holding != 1:
		return "exactly one condition should be true"
	case v.verdict != want:
		return "the conditions mean " + want.String()
	case !slices.Contains(healthsFor[want], v.health.status):
		return "Argo CD calls it " + v.health.status
	}
	return ""
}

func (v *version) ready() metav1.Condition {
	if ready := meta.FindStatusCondition(v.Status.Conditions, "Ready"); ready != nil {
		return *ready
	}
	return metav1.Condition{}
}

// history returns all versions of an object up to the present one.
func (s *scene) history(name string) (versions []version) {
	s.t.Helper()
	present := s.Get(name).ResourceVersion
	s.Await(func() (string, bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		versions = slices.DeleteFunc(slices.Clone(s.versions), func(v version) bool { return v.Name != name })
		return "the watch should catch up", slices.ContainsFunc(versions, func(v version) bool { return v.ResourceVersion == present })
	})
	return versions
}

// wantStory compares each change of kstatus's verdict or of Ready's reason so far, written as "Current Synced".
func (s *scene) wantStory(name string, want ...string) {
	s.t.Helper()
	var story []string
	for _, v := range s.history(name) {
		if v.Status.ObservedGeneration == v.Generation {
			story = append(story, fmt.Sprint(v.verdict, " ", v.ready().Reason))
		}
	}
	if story = slices.Compact(story); !slices.Equal(story, want) {
		s.t.Errorf("the status of %s went through %q, want %q", name, story, want)
	}
}

// awaitReason waits until the condition is true for this reason, with all the texts in its message.
func (s *scene) awaitReason(name, condition, reason string, texts ...string) {
	s.t.Helper()
	s.Await(func() (string, bool) {
		c := meta.FindStatusCondition(s.AwaitCondition(name, condition, texts...).Status.Conditions, condition)
		return fmt.Sprintf("%s should have the reason %s, and has %+v", name, reason, c), c.Reason == reason
	})
}

func (s *scene) awaitValue(id, path, want string) {
	s.t.Helper()
	s.Await(func() (string, bool) {
		got := s.Azure.Value(id, path)
		return fmt.Sprintf("Azure has %q at %s, want %q", got, path, want), got == want
	})
}

// awaitMore waits until a resource has had n more requests of one kind.
func (s *scene) awaitMore(id string, n int, kind func(armtest.Counts) int) {
	s.t.Helper()
	before := s.Azure.CountsFor(id)
	s.Await(func() (string, bool) {
		since := s.Azure.CountsFor(id).Since(before)
		return fmt.Sprintf("%s should have %d more requests of one kind than %+v", id, n, since), kind(since) >= n
	})
}

func putCount(c armtest.Counts) int    { return c.Puts }
func postCount(c armtest.Counts) int   { return c.Posts }
func pollCount(c armtest.Counts) int   { return c.Polls }
func deleteCount(c armtest.Counts) int { return c.Deletes }

func (s *scene) wantPuts(id string, want int) {
	s.t.Helper()
	if got := s.Azure.CountsFor(id).Puts; got != want {
		s.t.Errorf("%s had %d PUTs, want %d", id, got, want)
	}
}

// timePuts returns a function that gives the gaps between a resource's PUTs. Load can only lengthen them.
func (s *scene) timePuts(id string) func() []time.Duration {
	var (
		mu   sync.Mutex
		last time.Time
		gaps []time.Duration
	)
	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: id, Count: armtest.Forever, Before: func() {
		mu.Lock()
		defer mu.Unlock()
		if !last.IsZero() {
			gaps = append(gaps, time.Since(last))
		}
		last = time.Now()
	}})
	return func() []time.Duration {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(gaps)
	}
}

// hook is for a fault's Before or After, which do not run on the test's goroutine.
func (s *scene) hook(change func() error) func() {
	return func() {
		if err := change(); err != nil {
			s.t.Error(err)
		}
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
