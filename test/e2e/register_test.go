package e2e_test

import (
	"net/http"
	"strings"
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

// Ownership needs a GET before the first PUT, and some providers refuse that too until they are registered.
func TestCreationUnderAProviderThatIsNotRegistered(t *testing.T) {
	for name, status := range map[string]int{
		"the GET finds nothing":         0,
		"the GET is refused with a 400": http.StatusBadRequest,
		"the GET is refused with a 404": http.StatusNotFound,
		"the GET is refused with a 409": http.StatusConflict,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Azure.Unregister("Microsoft.Network")
			if status != 0 {
				answerGets := s.Azure.Inject(armtest.Fault{Method: http.MethodGet, ID: profileID, Count: armtest.Forever, Status: status, Code: "MissingSubscriptionRegistration"})
				s.Config.ARM.Transport = senderFunc(func(r *http.Request) (*http.Response, error) {
					if strings.HasSuffix(r.URL.Path, "/Microsoft.Network/register") {
						answerGets()
					}
					return s.Azure.Client().Do(r)
				})
			}
			s.Start()
			s.Create("profile", profileSpec)
			s.AwaitReady("profile")
			s.awaitReason("profile", "Owned", "Created")
		})
	}
}
