package arm

import (
	"context"
	"errors"
	"net/http"

	azarm "github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
)

// SDKOptions returns the options with which a client of the Azure SDK, given a nil credential, sends its requests as this
// one does: with its token, to its endpoint only, with no retry, and with bounded replies. The Pacer does not see them.
func (c *Client) SDKOptions() *azarm.ClientOptions {
	return &azarm.ClientOptions{
		DisableRPRegistration: true,
		ClientOptions: policy.ClientOptions{
			Transport: sdkTransport{c},
			Retry:     policy.RetryOptions{MaxRetries: -1},
			Cloud: cloud.Configuration{Services: map[cloud.ServiceName]cloud.ServiceConfiguration{
				// The SDK insists on an audience, and has no use for it without a credential.
				cloud.ResourceManager: {Endpoint: c.endpoint.String(), Audience: publicAudience},
			}},
		},
	}
}

// Principal returns [Options.Principal].
func (c *Client) Principal() string { return c.principal }

type sdkTransport struct{ client *Client }

func (t sdkTransport) Do(raw *http.Request) (*http.Response, error) {
	if raw.URL.Scheme != t.client.endpoint.Scheme || raw.URL.Host != t.client.endpoint.Host {
		return nil, refusal("ForeignHost", errors.New("the request is not for ARM's endpoint"))
	}
	ctx, cancel := context.WithTimeout(raw.Context(), t.client.timeout)
	defer cancel() // The pipeline has read the body by then.
	req, err := runtime.NewRequestFromRequest(raw.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	return t.client.pipeline.Do(req)
}
