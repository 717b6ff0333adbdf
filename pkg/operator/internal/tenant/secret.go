package tenant

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"
)

// The keys of a credential, as Azure Service Operator names them.
const (
	keySubscription      = "AZURE_SUBSCRIPTION_ID"
	keyTenant            = "AZURE_TENANT_ID"
	keyClient            = "AZURE_CLIENT_ID"
	keySecret            = "AZURE_CLIENT_SECRET"
	keyCertificate       = "AZURE_CLIENT_CERTIFICATE"
	keyPassword          = "AZURE_CLIENT_CERTIFICATE_PASSWORD"
	keyAdditionalTenants = "AZURE_ADDITIONAL_TENANTS"
	keyAccount           = "AZURE_WORKLOAD_IDENTITY_SERVICE_ACCOUNT"
	keyAuthMode          = "AUTH_MODE"
	keyPodIdentity       = "USE_POD_IDENTITY_AUTH"
)

// maxAdditionalTenants is as many auxiliary tokens as ARM takes.
const maxAdditionalTenants = 3

// operatorKeys would point the operator at a host or a file of the tenant's choosing.
var operatorKeys = []string{
	"AZURE_AUTHORITY_HOST", "AZURE_RESOURCE_MANAGER_ENDPOINT", "AZURE_RESOURCE_MANAGER_AUDIENCE",
	"AZURE_FEDERATED_TOKEN_FILE", "AZURE_CLIENT_CERTIFICATE_PATH", "AZURE_USER_ASSIGNED_IDENTITY_CREDENTIALS",
}

var (
	// guid allows one spelling only, so that a client ID can be compared with the operator's.
	guid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	// domain is compiled on first use, since each counted repeat is spelled out in memory.
	domain = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63}){1,8}$`) })
)

// secret is what a credential's Secret says. With neither a client secret nor a certificate, it asks for workload identity.
type secret struct {
	subscription, tenant, client string
	additionalTenants            []string

	clientSecret          string
	certificate, password []byte
	// account is "" unless the Secret names one.
	account string
}

// parse quotes no value: a secret may have been pasted under the wrong key.
func parse(data map[string][]byte) (secret, error) {
	text := func(key string) string { return strings.TrimSpace(string(data[key])) }
	s := secret{
		subscription: strings.ToLower(text(keySubscription)), tenant: strings.ToLower(text(keyTenant)), client: strings.ToLower(text(keyClient)),
		clientSecret: text(keySecret), certificate: data[keyCertificate], password: data[keyPassword], account: text(keyAccount),
	}
	for name := range strings.SplitSeq(strings.ToLower(text(keyAdditionalTenants)), ",") {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(s.additionalTenants, name) {
			s.additionalTenants = append(s.additionalTenants, name)
		}
	}

	var problems []string
	check := func(ok bool, format string, args ...any) {
		if !ok {
			problems = append(problems, fmt.Sprintf(format, args...))
		}
	}
	check(guid.MatchString(s.subscription), "%s must hold the subscription's GUID", keySubscription)
	check(isTenant(s.tenant), "%s must hold the tenant's GUID or domain name", keyTenant)
	check(guid.MatchString(s.client), "%s must hold the identity's client ID, a GUID", keyClient)
	check(len(s.additionalTenants) <= maxAdditionalTenants && !slices.ContainsFunc(s.additionalTenants, func(name string) bool { return !isTenant(name) }),
		"%s must hold up to %d tenant IDs, separated by commas", keyAdditionalTenants, maxAdditionalTenants)
	check(s.account == "" || len(validation.IsDNS1123Subdomain(s.account)) == 0, "%s must hold the bare name of a service account in this namespace", keyAccount)

	_, hasSecret := data[keySecret]
	_, hasCertificate := data[keyCertificate]
	check(!hasSecret && !hasCertificate || s.clientSecret != "" || len(s.certificate) > 0,
		"%s or %s is empty: fill it in, or remove the key to use workload identity", keySecret, keyCertificate)
	podIdentity, _ := strconv.ParseBool(text(keyPodIdentity))
	check(!podIdentity && (text(keyAuthMode) == "" || strings.EqualFold(text(keyAuthMode), "workloadidentity")),
		"pod identity is not supported, nor any %s but workloadidentity: use that, a client secret or a certificate", keyAuthMode)
	for _, key := range operatorKeys {
		check(text(key) == "", "%s cannot be set in a Secret, since hosts and files are the operator's to choose: remove the key", key)
	}
	if len(problems) > 0 {
		return secret{}, errors.New(strings.Join(problems, "; "))
	}
	return s, nil
}

func isTenant(name string) bool { return guid.MatchString(name) || domain().MatchString(name) }
