package tenant

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/putless/putless/pkg/arm/armwire"
)

const (
	// patience is how long a request for a token holds up its callers, all together.
	patience     = 2 * time.Second
	fetchTimeout = 30 * time.Second
	// fetchPause is the least time between two requests, however many objects share the credential.
	fetchPause = 10 * time.Second
	// A token is renewed, and then given up, this long before it expires.
	renewAhead   = 5 * time.Minute
	discardAhead = 30 * time.Second

	maxCauseBytes = 600
)

// TokenError says why there is no token, and holds no secret.
type TokenError struct {
	// Refused tells a verdict on the credential from a failure to get one.
	Refused bool
	message string
}

func (e *TokenError) Error() string { return e.message }

// tokenSource gets one tenant's tokens in the background, so that a slow or failing Entra ID does not tie up the workers.
type tokenSource struct {
	identity azcore.TokenCredential
	request  policy.TokenRequestOptions
	cure     string
	hidden   string // a secret that no error may show
	// onWait is arm.Options.Waiting, and may be nil.
	onWait func() (done func())

	mu      sync.Mutex
	token   azcore.AccessToken
	failure error           // of the last request
	waiting context.Context // ends with the last request, or with our patience for it
	running bool
	ended   time.Time
}

// GetToken ignores the options, since the source serves one client.
func (s *tokenSource) GetToken(ctx context.Context, _ policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return s.get(ctx)
}

func (s *tokenSource) get(ctx context.Context) (azcore.AccessToken, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.lasts(renewAhead) && !s.running && time.Since(s.ended) >= fetchPause {
		s.start()
	}
	if waiting := s.waiting; !s.lasts(discardAhead) && s.failure == nil {
		s.mu.Unlock()
		s.await(ctx, waiting.Done())
		s.mu.Lock()
	}
	switch {
	case s.lasts(discardAhead):
		return s.token, nil
	case s.failure != nil:
		return azcore.AccessToken{}, s.failure
	}
	return azcore.AccessToken{}, &TokenError{message: "Entra ID has not answered yet"}
}

func (s *tokenSource) await(ctx context.Context, fetched <-chan struct{}) {
	if s.onWait != nil {
		defer s.onWait()()
	}
	select {
	case <-fetched:
	case <-ctx.Done():
	}
}

func (s *tokenSource) lasts(d time.Duration) bool { return time.Until(s.token.ExpiresOn) > d }

func (s *tokenSource) start() {
	waiting, stopWaiting := context.WithTimeout(context.Background(), patience)
	s.waiting, s.running = waiting, true
	go func() {
		defer stopWaiting()
		ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
		defer cancel()
		token, err := s.identity.GetToken(ctx, s.request)

		s.mu.Lock()
		defer s.mu.Unlock()
		s.running, s.ended, s.failure = false, time.Now(), nil
		if err != nil {
			s.failure = s.explain(err)
			return
		}
		s.token = token
	}()
}

func (s *tokenSource) explain(err error) *TokenError {
	if explained, ok := errors.AsType[*TokenError](err); ok {
		return explained
	}
	failed, _ := errors.AsType[*azidentity.AuthenticationFailedError](err)
	if failed == nil || failed.RawResponse == nil {
		return &TokenError{message: "cannot get a token from Entra ID: " + s.tidy(err.Error())}
	}
	var reply struct {
		Description string `json:"error_description"`
	}
	if body, err := runtime.Payload(failed.RawResponse); err != nil || json.Unmarshal(body, &reply) != nil || reply.Description == "" {
		reply.Description = "it gave no reason"
	}
	// The trace ID and the time would make each message a new one.
	cause, _, _ := strings.Cut(reply.Description, "Trace ID:")
	status := failed.RawResponse.StatusCode
	if status/100 != 4 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout {
		return &TokenError{message: fmt.Sprintf("Entra ID failed with HTTP %d: %s", status, s.tidy(cause))}
	}
	return &TokenError{Refused: true, message: fmt.Sprintf("Entra ID refuses it for the tenant %s: %s. %s", s.request.TenantID, s.tidy(cause), s.cure)}
}

func (s *tokenSource) tidy(cause string) string {
	if s.hidden != "" {
		cause = strings.ReplaceAll(cause, s.hidden, "***")
	}
	return armwire.Shorten(strings.TrimRight(strings.Join(strings.Fields(cause), " "), "."), maxCauseBytes)
}

// ClientIDOf returns the client that an access token was issued to, or "" if the token does not show that.
func ClientIDOf(token string) string {
	_, rest, _ := strings.Cut(token, ".")
	payload, _, _ := strings.Cut(rest, ".")
	var claims struct{ AppID, AZP string }
	if text, err := base64.RawURLEncoding.DecodeString(payload); err != nil || json.Unmarshal(text, &claims) != nil {
		return ""
	}
	return cmp.Or(claims.AppID, claims.AZP)
}
