package arm

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
)

const providersAPIVersion = "2021-04-01"

// Register asks for the resource's provider to be registered in its subscription, and does not wait for that to finish.
// It is the cure for the error MissingSubscriptionRegistration.
func (c *Client) Register(ctx context.Context, id ID) error {
	subscription, err := ParseID("/subscriptions/" + id.Subscription())
	if err != nil {
		return refusal("InvalidResourceID", fmt.Errorf("%s is in no subscription", id))
	}
	_, err = c.read(ctx, http.MethodPost, subscription, "/providers/"+url.PathEscape(id.Provider())+"/register", providersAPIVersion)
	return err
}
