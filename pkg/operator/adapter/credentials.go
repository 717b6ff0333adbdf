package adapter

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/operator/internal/tenant"
	"github.com/putless/putless/pkg/reconciler"
)

var (
	errNoSecret = errors.New("the Secret does not exist")
	errUnread   = errors.New("cannot read the credential")
)

// credentials holds one client for each Secret, for as long as an object uses it. Tokens, lists and change feeds hang on the client,
// so two Secrets share none of them, even if they name one identity.
type credentials struct {
	api   client.Client
	entra tenant.Entra
	arm   arm.Options

	mu       sync.Mutex
	bySecret map[client.ObjectKey]*heldCredential
	byUser   map[client.ObjectKey]*heldCredential
}

type heldCredential struct {
	secret client.ObjectKey
	users  int // guarded by credentials.mu

	mu              sync.Mutex
	resourceVersion string
	digest          [sha256.Size]byte
	credential      *tenant.Credential
	problem         error
}

func newCredentials(api client.Client, entra tenant.Entra, opts arm.Options) *credentials {
	return &credentials{
		api: api, entra: entra, arm: opts,
		bySecret: map[client.ObjectKey]*heldCredential{}, byUser: map[client.ObjectKey]*heldCredential{},
	}
}

// load returns the credential in a Secret of the user's namespace. It asks the API server unless it has that version.
func (c *credentials) load(ctx context.Context, user client.ObjectKey, name, version string) (*tenant.Credential, error) {
	held := c.hold(user, client.ObjectKey{Namespace: user.Namespace, Name: name})
	held.mu.Lock()
	defer held.mu.Unlock()
	if version != "" && version == held.resourceVersion {
		return held.credential, held.problem
	}

	var secret corev1.Secret
	if err := c.api.Get(ctx, held.secret, &secret); apierrors.IsNotFound(err) {
		return nil, errNoSecret
	} else if err != nil {
		return nil, fmt.Errorf("%w in Secret %q: %w", errUnread, name, err)
	}
	sorted, _ := json.Marshal(secret.Data) // A map of bytes always encodes.
	held.resourceVersion = secret.ResourceVersion
	if digest := sha256.Sum256(sorted); digest != held.digest {
		credential, err := tenant.NewCredential(secret.Data, tenant.Home{Namespace: user.Namespace, API: c.api}, c.entra, c.arm)
		held.digest, held.credential, held.problem = digest, credential, nil
		if err != nil {
			held.problem = reconciler.Invalid(reasonInvalidCredential, fmt.Errorf("the credential in Secret %q: %w", name, err))
		}
	}
	return held.credential, held.problem
}

func (c *credentials) hold(user, secret client.ObjectKey) *heldCredential {
	c.mu.Lock()
	defer c.mu.Unlock()
	if held := c.byUser[user]; held != nil && held.secret == secret {
		return held
	}
	c.releaseLocked(user)
	held := c.bySecret[secret]
	if held == nil {
		held = &heldCredential{secret: secret}
		c.bySecret[secret] = held
	}
	held.users++
	c.byUser[user] = held
	return held
}

func (c *credentials) release(user client.ObjectKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.releaseLocked(user)
}

func (c *credentials) releaseLocked(user client.ObjectKey) {
	if held := c.byUser[user]; held != nil {
		delete(c.byUser, user)
		if held.users--; held.users == 0 {
			delete(c.bySecret, held.secret)
		}
	}
}
