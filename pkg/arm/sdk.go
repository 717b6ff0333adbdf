package arm

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azarm "github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	armpolicy "github.com/Azure/azure-sdk-for-go/sdk/azcore/arm/policy"
	armruntime "github.com/Azure/azure-sdk-for-go/sdk/azcore/arm/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
)

// FromSDK returns a client with the credential and the options of a client of the Azure SDK. The options may be nil.
// It takes their cloud, transport, policies and auxiliary tenants. It ignores their retries, since a reconciler has its own backoff.
//
// All such clients of one endpoint share a Pacer, so it is safe to make one for each tenant or each sync.
func FromSDK(cred azcore.TokenCredential, options *azarm.ClientOptions) (*Client, error) {
	options = cmp.Or(options, &azarm.ClientOptions{})
	service := options.Cloud.Services[cloud.ResourceManager]
	if isPublic := options.Cloud.ActiveDirectoryAuthorityHost == "" && options.Cloud.Services == nil; !isPublic && (service.Endpoint == "" || service.Audience == "") {
		return nil, errors.New("the cloud in the SDK's options has no endpoint or no audience for Azure Resource Manager")
	}
	policies := slices.DeleteFunc(slices.Concat(options.PerCallPolicies, options.PerRetryPolicies), func(p policy.Policy) bool {
		_, isPutless := p.(interface{ HoldsBackPuts() })
		return isPutless
	})
	if tenants := options.AuxiliaryTenants; len(tenants) > 0 {
		scopes := []string{cmp.Or(service.Audience, publicAudience) + "/.default"}
		policies = append(policies, armruntime.NewBearerTokenPolicy(cred, &armpolicy.BearerTokenOptions{AuxiliaryTenants: tenants, Scopes: scopes}))
	}
	pacer, _ := pacers.LoadOrStore(cmp.Or(strings.TrimSuffix(service.Endpoint, "/"), publicEndpoint), NewPacer(PacerOptions{}))
	return NewClient(cred, Options{Endpoint: service.Endpoint, Audience: service.Audience, Transport: options.Transport, Policies: policies, Pacer: pacer.(*Pacer)})
}

var pacers sync.Map // by endpoint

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
