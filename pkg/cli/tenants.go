package cli

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/putless/putless/pkg/operator"
)

const ownNamespacesFlag = "own-credential-namespaces"

// addTenantFlags adds the flags that keep namespaces from each other and from the operator.
func addTenantFlags(flags *pflag.FlagSet, cfg *operator.Config) {
	flags.Var((*ownNamespaces)(&cfg.OwnCredentialNamespaces), ownNamespacesFlag,
		"the namespaces that may use the operator's own credential, separated by commas, or * for all (default the namespace default, or none with --scopes-file)")
	flags.StringVar(&cfg.ScopesFile, "scopes-file", "", "a YAML `file` that maps namespaces to the only ARM scopes where they may use the operator's own credential, reloaded on change")
	flags.BoolVar(&cfg.Entra.SharedToken, "tenant-workload-identity", false, "for workload identity in credential Secrets, present the operator's token instead of one of "+
		"the namespace's service account aso-workload; any namespace can then use any identity that trusts the operator's service account")
	flags.StringVar(&cfg.Entra.Audience, "token-audience", "", "the `audience` of the namespaces' service account tokens, for another cloud (default api://AzureADTokenExchange)")
	flags.StringSliceVar(&cfg.ReservedNames, "reserved-names", nil, "the `names` of further Secrets and ConfigMaps in the operator's namespace that configure it, "+
		"so that no object exports to them or reads such a Secret")
}

// ownNamespaces is a flag that is nil until it is given. Given again, it adds to the list.
type ownNamespaces []string

func (*ownNamespaces) Type() string { return "names" }

func (n *ownNamespaces) String() string { return strings.Join(*n, ",") }

func (n *ownNamespaces) Set(text string) error {
	names, err := operator.ParseOwnCredentialNamespaces(text)
	*n = append(append(ownNamespaces{}, *n...), names...)
	return err
}
