package armresource

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/internal/jsonutil"
)

// sharedPlace is a place in a parent's body that a child's PUT writes too, and where nothing bears the child's ID.
// See docs/adr/0040-children-that-write-into-their-parent.md.
type sharedPlace struct {
	// name is the child's, or "" for any.
	name              string
	inChild, inParent v1alpha1.Pointer
	// clash takes what each declares there. It returns the path below the place at which they undo each other.
	clash func(child, parent any) (below v1alpha1.Pointer, found bool)
}

const accessPolicies = "/properties/accessPolicies"

var (
	siteConfig = []sharedPlace{
		{"web", "/properties", "/properties/siteConfig", memberDiffers},
		{"appsettings", "/properties", "/properties/siteConfig/appSettings", always},
		{"connectionstrings", "/properties", "/properties/siteConfig/connectionStrings", always},
		{"azurestorageaccounts", "/properties", "/properties/siteConfig/azureStorageAccounts", differs},
	}
	siteNetwork    = []sharedPlace{{"virtualNetwork", "/properties/subnetResourceId", "/properties/virtualNetworkSubnetId", differs}}
	networkRuleSet = []sharedPlace{{"default", "/properties/publicNetworkAccess", "/properties/publicNetworkAccess", differs}}

	// sharedPlaces is by the child's type.
	sharedPlaces = map[string][]sharedPlace{
		"microsoft.keyvault/vaults/accesspolicies": {
			{"add", accessPolicies, accessPolicies, addsAnother},
			{"replace", accessPolicies, accessPolicies, addsAnother},
			{"remove", accessPolicies, accessPolicies, removesDeclared},
		},
		"microsoft.web/sites/config":                           siteConfig,
		"microsoft.web/sites/slots/config":                     siteConfig,
		"microsoft.web/sites/networkconfig":                    siteNetwork,
		"microsoft.web/sites/slots/networkconfig":              siteNetwork,
		"microsoft.eventhub/namespaces/networkrulesets":        networkRuleSet,
		"microsoft.servicebus/namespaces/networkrulesets":      networkRuleSet,
		"microsoft.compute/virtualmachinescalesets/extensions": {{"", "/properties", "/properties/virtualMachineProfile/extensionProfile/extensions", always}},
	}
)

// WritesIntoParent reports whether a child of the type can [Clash] with its parent.
func WritesIntoParent(resourceType string) bool {
	return sharedPlaces[strings.ToLower(resourceType)] != nil
}

// IsWrittenByChild reports whether the type has such a child.
func IsWrittenByChild(resourceType string) bool {
	for child := range sharedPlaces {
		if strings.EqualFold(child[:strings.LastIndexByte(child, '/')], resourceType) {
			return true
		}
	}
	return false
}

// Clash returns the path in the parent's body that the PUTs of the two would keep changing back and forth, or "".
// The name is the child's in Azure, and keeps says that the parent keeps what it does not declare.
func Clash(child *v1alpha1.ARMResourceSpec, name string, parent *v1alpha1.ARMResourceSpec, keeps bool) v1alpha1.Pointer {
	for _, place := range sharedPlaces[strings.ToLower(child.Type)] {
		if place.name != "" && !strings.EqualFold(place.name, name) {
			continue
		}
		ours, theirs := Lookup(outline(child), place.inChild), Lookup(outline(parent), place.inParent)
		if ours == nil || theirs == nil {
			continue
		}
		// Such a parent carries other people's policies, unless it declares that there should be none.
		if declared, _ := theirs.([]any); keeps && place.inParent == accessPolicies && len(declared) > 0 && !sharePrincipal(ours, theirs) {
			continue
		}
		if below, found := place.clash(ours, theirs); found {
			return place.inParent + below
		}
	}
	return ""
}

// CureOfClash says what ends a clash at a path that [Clash] has returned.
func CureOfClash(path v1alpha1.Pointer) string {
	if path == accessPolicies { // A vault's PUT must have the list.
		return "move the change into the vault's own list and delete this object. " +
			"Or, to keep an added policy, give the vault the rule preserve: [{path: " + accessPolicies + "/OBJECT-ID}]"
	}
	return "declare it in only one of the two"
}

// outline returns the body with the source of each of valuesFrom in place of its value. One source gives two objects the same value.
func outline(spec *v1alpha1.ARMResourceSpec) any {
	body, _ := jsonutil.Decode(spec.Body.Raw) // An absent body declares nothing.
	for _, from := range spec.ValuesFrom {
		path := from.Path
		from.Path = ""
		if filled, err := Set(body, path, from); err == nil {
			body = filled
		}
	}
	return body
}

func always(_, _ any) (v1alpha1.Pointer, bool) { return "", true }

func differs(child, parent any) (v1alpha1.Pointer, bool) {
	if text, ok := child.(string); ok {
		other, _ := parent.(string)
		return "", !strings.EqualFold(text, other)
	}
	return "", !reflect.DeepEqual(child, parent)
}

func memberDiffers(child, parent any) (v1alpha1.Pointer, bool) {
	members, _ := child.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		below := v1alpha1.Pointer(jsontext.Pointer("").AppendToken(name))
		if theirs := Lookup(parent, below); theirs != nil && members[name] != nil {
			if _, found := differs(members[name], theirs); found {
				return below, true
			}
		}
	}
	return "", false
}

func addsAnother(child, parent any) (v1alpha1.Pointer, bool) {
	added, isList := child.([]any)
	declared, _ := parent.([]any)
	return "", !isList || slices.ContainsFunc(added, func(policy any) bool {
		return !slices.ContainsFunc(declared, func(other any) bool { return reflect.DeepEqual(policy, other) })
	})
}

func removesDeclared(child, parent any) (v1alpha1.Pointer, bool) {
	return "", sharePrincipal(child, parent)
}

func sharePrincipal(child, parent any) bool {
	policies, _ := child.([]any)
	declared, _ := parent.([]any)
	return slices.ContainsFunc(policies, func(policy any) bool {
		return slices.ContainsFunc(declared, func(other any) bool {
			_, another := differs(Lookup(policy, "/objectId"), Lookup(other, "/objectId"))
			return !another
		})
	})
}
