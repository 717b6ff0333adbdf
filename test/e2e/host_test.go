package e2e_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/state"
	"github.com/putless/putless/pkg/testenv"
)

// otherHost starts a second loopback server, which the operator could reach and would trust, and fails the test
// on any request to it. The function tamper may change ARM's replies.
func (s *scene) otherHost(tamper func(r *http.Request, reply *http.Response, otherURL string)) string {
	other := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		s.t.Errorf("the other host got %s %s, with Authorization %q", r.Method, r.URL, r.Header.Get("Authorization"))
	}))
	s.t.Cleanup(other.Close)
	azure := s.Azure.Client().Transport
	s.Config.ARM.Transport = &http.Client{Transport: transportFunc(func(r *http.Request) (*http.Response, error) {
		if r.URL.Host == other.Listener.Addr().String() {
			return other.Client().Transport.RoundTrip(r)
		}
		reply, err := azure.RoundTrip(r)
		if err == nil {
			tamper(r, reply, other.URL)
		}
		return reply, err
	})}
	return other.URL
}

func TestTokenDoesNotFollowAPollingHeader(t *testing.T) {
	for _, header := range []string{"Azure-AsyncOperation", "Location", "Operation-Location"} {
		t.Run(header, func(t *testing.T) {
			s := newScene(t)
			var put, deleted atomic.Bool
			s.otherHost(func(r *http.Request, reply *http.Response, otherURL string) {
				if r.Method == http.MethodPut && !put.Swap(true) || r.Method == http.MethodDelete && !deleted.Swap(true) {
					reply.StatusCode = http.StatusAccepted
					reply.Header.Set(header, otherURL+"/operation")
				}
			})
			s.Start()
			s.Create("profile", profileSpec)
			s.wantPuts(s.AwaitReady("profile"), 2) // The outcome of the first is unknown.
			s.Delete("profile")
			s.awaitDeleted(profileID)
		})
	}
}

func TestTokenDoesNotFollowARedirect(t *testing.T) {
	s := newScene(t)
	var requests atomic.Int32
	redirected := map[string]*atomic.Bool{}
	for _, kind := range []string{"GET", "PUT", "poll", "POST", "DELETE"} {
		redirected[kind] = new(atomic.Bool)
	}
	s.otherHost(func(r *http.Request, reply *http.Response, otherURL string) {
		kind := r.Method
		if !strings.HasPrefix(r.URL.Path, cosmosID) {
			kind = "poll"
		}
		if !redirected[kind].Swap(true) {
			reply.StatusCode = http.StatusTemporaryRedirect + int(requests.Add(1)%2)
			reply.Header.Set("Location", otherURL+r.URL.RequestURI())
		}
	})
	s.Start()
	s.Create("cosmos", cosmosSpec+cosmosExports)
	s.AwaitReady("cosmos")
	s.Delete("cosmos")
	s.awaitDeleted(cosmosID)
	if got := int(requests.Load()); got != len(redirected) {
		t.Errorf("%d kinds of request were redirected, want %d", got, len(redirected))
	}
}

// forger holds a record in an object that the test then updates.
type forger struct{ object *v1alpha1.ARMResource }

func (f forger) Owner() string                  { return string(f.object.UID) }
func (f forger) Annotations() map[string]string { return f.object.Annotations }

func (f forger) Annotate(_ context.Context, annotations map[string]string, _ bool) error {
	maps.Copy(f.object.Annotations, annotations)
	return nil
}

// The record is made with the operator's own key, so that only the check of the host stands in the way.
func TestTokenDoesNotFollowAForgedAnnotation(t *testing.T) {
	s := newScene(t)
	otherURL := s.otherHost(func(*http.Request, *http.Response, string) {})
	s.Start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	key, err := reconciler.LoadKey(t.Context(), s.Client, s.Namespace)
	s.must(err)

	forge := func(host string) {
		s.Stop()
		store, holder := state.NewStore(key, true), forger{s.Get("profile")}
		loaded := store.Load(holder)
		record := loaded.Record.Deleting(key, "status "+host+profileID+"-operation?api-version=2022-04-01", time.Now())
		record.Write.Stage = drift.StageRunning
		_, err := store.Save(t.Context(), holder, record)
		s.must(err)
		s.must(s.Client.Update(t.Context(), holder.object))
		s.Start()
	}
	for i, host := range []string{otherURL, s.Azure.URL() + "@" + strings.TrimPrefix(otherURL, "https://"), s.Azure.URL()} {
		forge(host)
		s.AwaitPuts(profileID, 2+i)
		s.AwaitSyncs(profileID, 2)
	}
	if polls := s.Azure.CountsFor(profileID + "-operation").Total(); polls != 1 {
		t.Errorf("the forged URL on ARM's own host was polled %d times, want once", polls)
	}
}

func TestNamesCannotReshapeAURL(t *testing.T) {
	s := newScene(t)
	s.Start()
	for i, text := range []string{"..", "a/../b", "a?b=c", "a#b", `a\b`, "%2e%2e", "a%3Fb", "a%23b", "a%2Fb"} {
		for field, spec := range map[string]string{
			"name":        table + inGroup + fmt.Sprintf("name: %q", text),
			"parent":      table + fmt.Sprintf("parent: {id: %q}", "/subscriptions/"+armtest.Subscription+"/resourceGroups/"+text),
			"type":        inGroup + fmt.Sprintf("type: %q\napiVersion: '2024-05-01'", "Microsoft.Network/"+text),
			"api-version": inGroup + fmt.Sprintf("type: Microsoft.Network/routeTables\napiVersion: %q", "2024-05-01-"+text),
			"action":      routes + fmt.Sprintf("exports: [{secretName: keys, key: key, path: /key, action: %q}]", "listKeys"+text),
		} {
			// What the API server lets through, the operator must refuse.
			name := fmt.Sprint(field, i)
			if err := s.TryCreate(name, spec); !apierrors.IsInvalid(err) {
				s.must(err)
				s.awaitReason(name, "Stalled", "InvalidSpec")
			}
		}
	}
	if counts := s.Azure.Counts(); counts.Total() > 0 {
		t.Errorf("Azure had %+v", counts)
	}

	const odd = "50% & más;a=b"
	s.Create("odd", profileSpec+"name: "+odd)
	s.AwaitReady("odd")
	wantValue(t, s.Env, testenv.Group+"/providers/Microsoft.Network/trafficManagerProfiles/"+odd, "/name", odd)
}
