package arm

import (
	"context"
	"regexp"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/putless/putless/pkg/arm/armwire"
)

const maxCredentialMessage = 600

var (
	// azidentity prints Entra ID's whole response. The cause is the description,
	// up to the trace ID and time that would make each message a new one.
	entraDescription = regexp.MustCompile(`"error_description":\s*"((?:[^"\\]|\\.)*?)(?:(?:\\[rn]|\s)*Trace ID:|")`)
	decoration       = regexp.MustCompile(`-{8,}|To troubleshoot, visit \S+`)
)

// credential turns a failure to get a token into a short *Error.
type credential struct{ source azcore.TokenCredential }

func (c credential) GetToken(ctx context.Context, opts policy.TokenRequestOptions) (azcore.AccessToken, error) {
	token, err := c.source.GetToken(ctx, opts)
	if err == nil {
		return token, nil
	}
	cause := err.Error()
	if match := entraDescription.FindStringSubmatch(cause); match != nil {
		cause = match[1]
	}
	cause = strings.Join(strings.Fields(decoration.ReplaceAllString(cause, " ")), " ")
	return azcore.AccessToken{}, &Error{
		Code:    "CredentialFailed",
		Message: armwire.Shorten("no Azure token: "+armwire.HideQueries(cause, ""), maxCredentialMessage),
		Class:   Transient,
	}
}
