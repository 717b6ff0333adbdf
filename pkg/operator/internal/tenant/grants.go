package tenant

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/arm"
)

// AllNamespaces stands for every namespace in a list of them.
const AllNamespaces = "*"

// Grants says who may use the operator's own credential, and where. The zero value lets nobody.
type Grants struct {
	// Namespaces may use it anywhere, unless Scopes lists them.
	Namespaces []string
	// Scopes may be nil.
	Scopes *Scopes
}

// NewGrants takes nil namespaces for the default. Whoever has a scopes file has said who may do what, so the default adds nothing to that.
func NewGrants(namespaces []string, scopes *Scopes) Grants {
	if namespaces == nil && scopes == nil {
		namespaces = []string{metav1.NamespaceDefault}
	}
	return Grants{Namespaces: namespaces, Scopes: scopes}
}

// CheckNamespace fails, with the setting to add, if the namespace may use the credential nowhere.
func (g Grants) CheckNamespace(namespace string) error {
	if _, listed := g.Scopes.of(namespace); listed || slices.Contains(g.Namespaces, namespace) || slices.Contains(g.Namespaces, AllNamespaces) {
		return nil
	}
	wanted := append(slices.Clone(g.Namespaces), namespace)
	// Unquoted, YAML would take some names for numbers or booleans.
	cure := fmt.Sprintf(`start the operator with --own-credential-namespaces=%s (in the chart, ownCredentialNamespaces: ["%s"])`,
		strings.Join(wanted, ","), strings.Join(wanted, `", "`))
	if g.Scopes != nil {
		cure = fmt.Sprintf(`add the line "%s": [/subscriptions/ID/resourceGroups/NAME] to its --scopes-file (in the chart, scopes), or, for no limit, %s`, namespace, cure)
	}
	return fmt.Errorf("the namespace %q may not use the operator's credential. To allow that, an administrator can %s", namespace, cure)
}

// Check fails, with the setting to add, if the namespace may not use the credential on the resource.
func (g Grants) Check(namespace string, id arm.ID) error {
	scopes, listed := g.Scopes.of(namespace)
	switch {
	case !listed:
		return g.CheckNamespace(namespace)
	case covers(scopes, id):
		return nil
	}
	return fmt.Errorf("the namespace %q may not use the operator's credential on %s. "+
		"To allow that, an administrator can add that ID, or one above it, to the namespace's list in the operator's --scopes-file (in the chart, scopes)", namespace, id)
}
