package operator

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/tenant"
	"github.com/putless/putless/pkg/reconciler"
)

// Settings are the operator's flags and variables. Only Namespace is required; the zero value of the rest
// takes the reconciler's defaults, watches all namespaces and opens no port.
type Settings struct {
	// Namespace holds the Secret putless-key and the leader's lease.
	Namespace string
	// SubscriptionID is the parent of objects that name none.
	SubscriptionID   string
	TargetNamespaces []string

	// Options go to the reconciler. Run supplies their Key, Rules, Metrics and OtherShards.
	reconciler.Options
	RulesDir string
	// OwnCredentialNamespaces may use the operator's own credential anywhere, and those in ScopesFile within their scopes.
	// If it is nil, that is the namespace default, or none if there is a ScopesFile.
	OwnCredentialNamespaces []string
	ScopesFile              string
	// ReservedNames are those of Secrets and ConfigMaps in Namespace that configure the operator, beside the usual ones.
	ReservedNames []string
	// ReadRate and WriteRate are per second and subscription. If either is zero, nothing is paced.
	ReadRate, WriteRate float64

	// An address that is "" or "0" is not listened on.
	MetricsAddress string
	MetricsSecure  bool
	HealthAddress  string
	PprofAddress   string
	LeaderElect    bool
	// ShardSelector is a label selector for the ARMResources to sync.
	ShardSelector string
}

// ReadEnvironment sets what Azure Service Operator's variables say, and reports every one that is wrong.
// A variable that is empty counts as unset.
func (c *Config) ReadEnvironment(getenv func(string) string) error {
	var problems []error
	text := func(name string) string { return strings.TrimSpace(getenv(name)) }
	read := func(name string, parse func(string) error) {
		if value := text(name); value != "" {
			if err := parse(value); err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", name, err))
			}
		}
	}
	read("AZURE_SUBSCRIPTION_ID", func(value string) error {
		c.SubscriptionID = value
		_, err := armresource.SubscriptionScope(value)
		return err
	})
	read("AZURE_SYNC_PERIOD", func(value string) (err error) {
		c.SyncPeriod, err = armresource.ParsePeriod(value)
		return err
	})
	read("AZURE_RESOURCE_MANAGER_ENDPOINT", func(value string) error {
		c.ARM.Endpoint = value
		return checkHTTPS(value, "https://management.azure.com")
	})
	c.ARM.Audience = cmp.Or(text("AZURE_RESOURCE_MANAGER_AUDIENCE"), c.ARM.Audience)
	read("AZURE_AUTHORITY_HOST", func(value string) error {
		c.Entra.Host = value
		return checkHTTPS(value, "https://login.microsoftonline.com/")
	})
	c.Entra.TokenFile = cmp.Or(text("AZURE_FEDERATED_TOKEN_FILE"), c.Entra.TokenFile)
	read("AZURE_WORKLOAD_IDENTITY_AUTH_MODE", c.checkAuthMode)
	read("AZURE_CLIENT_ID", func(value string) error {
		c.Entra.OwnClientIDs = []string{value}
		return nil
	})
	read("AZURE_TARGET_NAMESPACES", func(value string) (err error) {
		c.TargetNamespaces, err = parseNamespaces(value)
		return err
	})
	read("MAX_CONCURRENT_RECONCILES", func(value string) (err error) {
		if c.MaxConcurrentReconciles, err = strconv.Atoi(value); err != nil || c.MaxConcurrentReconciles < 1 {
			return fmt.Errorf("%q is not a whole number above zero", value)
		}
		return nil
	})
	read("DEFAULT_RECONCILE_POLICY", func(value string) (err error) {
		c.DefaultPolicy, err = reconciler.ParsePolicy(value)
		return err
	})
	read("POD_NAMESPACE", func(value string) error {
		c.Namespace = value
		return checkNamespace(value)
	})
	return errors.Join(problems...)
}

// checkAuthMode lets relaxed select nothing. It is Azure Service Operator's default, so copied settings may have it without anyone's choice.
func (c *Config) checkAuthMode(mode string) error {
	switch strict := strings.EqualFold(mode, "strict"); {
	case strict && c.Entra.SharedToken:
		return errors.New("strict contradicts --tenant-workload-identity=true: remove one of the two")
	case !strict && !strings.EqualFold(mode, "relaxed"):
		return fmt.Errorf("%.80q is neither strict nor relaxed", mode)
	}
	return nil
}

// ParseOwnCredentialNamespaces reads names that commas separate, or *. For no name it returns a list that is empty, and not nil.
func ParseOwnCredentialNamespaces(list string) ([]string, error) {
	switch list = strings.TrimSpace(list); list {
	case "":
		return []string{}, nil
	case tenant.AllNamespaces:
		return []string{list}, nil
	}
	names, err := parseNamespaces(list)
	if err != nil {
		return nil, fmt.Errorf("%w, or give * alone for all", err)
	}
	return names, nil
}

// checkHTTPS does not quote the text, which may hold a password.
func checkHTTPS(text, example string) error {
	if u, err := url.Parse(text); err != nil || u.Scheme != "https" || u.Hostname() == "" {
		return fmt.Errorf("it must be an https URL, such as %s", example)
	}
	return nil
}

func parseNamespaces(list string) ([]string, error) {
	var names []string
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		if err := checkNamespace(name); err != nil {
			return nil, fmt.Errorf("%w; separate names with commas", err)
		}
		names = append(names, name)
	}
	return names, nil
}

func checkNamespace(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%q is not the name of a namespace, which has up to 63 lower-case letters, digits and hyphens", name)
	}
	return nil
}
