package e2e_test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/putless/putless/pkg/armtest"
)

func TestTheProviderThatARMNamesIsRegistered(t *testing.T) {
	s := newScene(t)
	registered := s.Azure.Inject(armtest.Fault{Method: http.MethodPut, Count: armtest.Forever, Status: http.StatusConflict,
		Body: `{"error": {"code": "SubscriptionNotRegistered", "message": "Probes need monitoring.", "details": [{"target": "Microsoft.Insights"}]}}`})
	var posts sync.Map
	s.Config.ARM.Transport = &http.Client{Transport: transportFunc(func(r *http.Request) (*http.Response, error) {
		if r.Method == http.MethodPost {
			posts.Store(r.URL.Path, true)
		}
		return s.Azure.RoundTrip(r)
	})}
	s.Start()
	s.Create("profile", profileSpec)
	s.awaitReason("profile", "Reconciling", "SubscriptionNotRegistered", "Probes need monitoring.", "being registered for Microsoft.Insights")
	if _, posted := posts.Load("/subscriptions/" + armtest.Subscription + "/providers/Microsoft.Insights/register"); !posted {
		t.Error("Microsoft.Insights was not registered")
	}

	registered()
	s.AwaitReady("profile")
}
