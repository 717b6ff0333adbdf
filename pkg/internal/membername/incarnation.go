package membername

import (
	"regexp"
	"slices"
	"strings"
)

var (
	creationName = regexp.MustCompile(`creat(e|ed|ion)(at|on|date|time|datetime|timestamp)(utc)?$|^((time|date)?created|provisioningtime)(utc)?$`)
	// keyCreationTime and lastCreatedAt are about something else, which comes and goes.
	otherCreationName = regexp.MustCompile(`^(key|last|latest|earliest|oldest)`)
	uniqueName        = regexp.MustCompile(`(guid|uuid|(unique|internal|immutable|immutableresource|instance|principal)(id|identifier))$|` +
		`^(uid|resourceuid|_rid|vmid|clientid|appid|applicationid|customerid|filesystemid|frontdoorid|idscope|managedidentityobjectid|instrumentationkey)$`)
)

// MarksIncarnation reports whether a field gets a new value when a resource of the kind is deleted and made again.
// The kind is the last segment of the type. Both are in lower case.
func MarksIncarnation(kind, key string) bool {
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
