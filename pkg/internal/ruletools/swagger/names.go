package swagger

import (
	"regexp"
	"slices"
	"strings"
)

// Names here are in lower case, except for switchName, which needs to see where a word ends.

// envelope is what ARM defines for every resource. Normalization deals with some of it, and the rest does not move by itself.
var envelope = []string{"id", "name", "type", "systemdata", "location", "tags", "kind", "sku", "plan", "zones", "identity", "extendedlocation"}

// identifiers say which element or which other resource is meant. Shared base models flag them even where users write them.
var identifiers = []string{"id", "name", "type"}

var (
	switchName = regexp.MustCompile(`^(?i:enable|disable|allow)[A-Z]|(?i:enabled|disabled)$`)

	creationName = regexp.MustCompile(`creat(e|ed|ion)(at|on|date|time|datetime|timestamp)(utc)?$|^((time|date)?created|provisioningtime)(utc)?$`)
	// keyCreationTime and lastCreatedAt are about something else, which comes and goes.
	otherCreationName = regexp.MustCompile(`^(key|last|latest|earliest|oldest)`)
	uniqueName        = regexp.MustCompile(`(guid|uuid|(unique|internal|immutable|immutableresource|instance|principal)(id|identifier))$|` +
		`^(uid|resourceuid|_rid|vmid|clientid|appid|applicationid|customerid|filesystemid|frontdoorid|idscope|managedidentityobjectid|instrumentationkey)$`)

	digestName = regexp.MustCompile(`^(thumbprint|publickeyhash|publicdata|(public|validated)certdata)$|withversion$`)
	stampName  = regexp.MustCompile(`^(last|time)?(modified|updated)(at|on|date|time|datetime)?(utc)?$|^(revision|_ts)$`)
	// secretKind matches the types that are there to hold a value which a GET withholds.
	secretKind = regexp.MustCompile(`(secrets|keys|certificates|credentials|namedvalues|keypolicies)$`)
)

// marksIncarnation reports whether a field gets a new value when a resource of the kind is deleted and made again.
func marksIncarnation(kind, key string) bool {
	if creationName.MatchString(key) {
		return !otherCreationName.MatchString(key)
	}
	// A database's databaseId, a workspace's workspaceUID.
	return uniqueName.MatchString(key) || slices.ContainsFunc([]string{"id", "uid"}, func(suffix string) bool {
		noun, ok := strings.CutSuffix(key, suffix)
		return ok && len(noun) > 2 && strings.HasSuffix(kind, strings.TrimSuffix(noun, "y")+plural(noun))
	})
}

func plural(noun string) string {
	if strings.HasSuffix(noun, "y") {
		return "ies"
	}
	return "s"
}
