package arm

import (
	"context"
	"fmt"
	"net/http"
)

const providersAPIVersion = "2021-04-01"

// RegisterProvider asks for a provider, such as Microsoft.Insights, to be registered in the resource's subscription.
// It does not wait for that to finish.
func (c *Client) RegisterProvider(ctx context.Context, id ID, provider string) error {
	subscription, err := ParseID("/subscriptions/" + id.Subscription())
	if err != nil {
		return refusal("InvalidResourceID", fmt.Errorf("%s is in no subscription", id))
	}
	if err := checkTypeSegment(provider); err != nil {
		return refusal("InvalidResourceNamespace", err)
	}
	_, err = c.read(ctx, request{method: http.MethodPost}, subscription, "/providers/"+provider+"/register", providersAPIVersion)
	return err
}
