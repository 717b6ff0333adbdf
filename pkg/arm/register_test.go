package arm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/arm"
)

func TestErrorsAboutRegistration(t *testing.T) {
	s := newServer(t)
	for _, c := range []struct {
		status             int
		code, target, want string
		needed             bool
	}{
		{409, "MissingSubscriptionRegistration", "Microsoft.Insights", "Microsoft.Insights", true},
		{409, "MissingRegistrationForResourceProvider", "microsoft.insights", "microsoft.insights", true},
		{409, "Subscription Not Registered", "", "", true},
		{400, "subscriptionnotregistered", "84codes.CloudAMQP", "84codes.CloudAMQP", true},
		{409, "MissingSubscriptionRegistration", "Microsoft.Web/../../resourceGroups/g", "", true},
		{409, "MissingSubscriptionRegistration", "Microsoft.Web/unregister?a=", "", true},
		{409, "MissingSubscriptionRegistration", "Microsoft.Web; true", "", true},
		{409, "MissingSubscriptionRegistration", "Microsoft." + strings.Repeat("x", 200), "", true},
		{409, "MissingSubscriptionRegistration", "location", "", true},
		{409, "Conflict", "Microsoft.Insights", "", false},
	} {
		bare := fmt.Sprintf(`{"code": %q, "details": [{"target": %q}, {"target": "Microsoft.Other"}]}`, c.code, c.target)
		for _, body := range []string{bare, `{"error": ` + bare + `}`} {
			s.serve(answer{status: c.status, body: body})
			_, err := s.client.Put(t.Context(), mustID(t, vnet), version, []byte("{}"), arm.Precondition{})
			if got := armError(t, err); got.NeedsRegistration() != c.needed || got.Unregistered != c.want || got.Class == arm.Permanent {
				t.Errorf("%s: got %#v", body, got)
			}
		}
	}
}

func TestRegisterProviderSendsOnlyANamespace(t *testing.T) {
	s := newServer(t)
	wantMention(t, s.client.RegisterProvider(t.Context(), mustID(t, vnet), "Microsoft.Web/unregister?a="), "not a provider namespace")
	if err := s.client.RegisterProvider(t.Context(), mustID(t, vnet), "Microsoft.Insights"); err != nil {
		t.Fatal(err)
	}
	if got := s.expect(t, 1)[0].line; got != "POST /subscriptions/s/providers/Microsoft.Insights/register?api-version=2021-04-01" {
		t.Errorf("sent %s", got)
	}
}
