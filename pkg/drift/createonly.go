package drift

import (
	"slices"
	"strconv"
	"strings"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// updateMask is the mask of the request as an update sends it. The digest and the hash go by the whole request.
func (r *Request) updateMask() *fingerprint.Mask {
	if r.update == nil {
		r.update = r.mask()
		if body, changed := r.asUpdate(r.desired.Body, nil); changed {
			r.update, _ = fingerprint.NewMask(r.rules, body) // It is a part of a body that has been parsed.
		}
	}
	return r.update
}

// withFixed adds the create-only values that Azure shows otherwise. No update can change them, so they are only reported.
func (f *facts) withFixed(known []difference) []difference {
	r := f.Request
	if r.updateMask() == r.mask() {
		return known
	}
	all, _ := r.mask().Unmet(f.managed(f.wholeOrFirst())) // A body that cannot be read is reported by the hash.
	for _, change := range all {
		if change.Old != nil && change.New != nil && !r.updateMask().Declares(change.Path) && !r.isWriteOnly(change.Path) && len(known) < maxDifferences {
			known = append(slices.Clip(known), difference{Difference: Difference{Path: truncate(change.Path), Digest: r.changeDigest(change)}})
		}
	}
	return known
}

// needsRead reports whether the body to send depends on the resource, or on whether there is one.
func (in *Input) needsRead() bool {
	r := in.Request
	//safeguard:no-put-unread-under-keep
	keeps := in.Keeps()
	return keeps || r.modifies() || r.mask().Preserves() || r.rules.ETagInBody() != "" || r.updateMask() != r.mask()
}

// asUpdate returns a body without its create-only values, and whether it had any. The live body may be nil.
func (r *Request) asUpdate(body, live []byte) (_ []byte, changed bool) {
	patterns := r.rules.CreateOnly()
	if len(patterns) == 0 {
		return body, false
	}
	tree, _ := jsonutil.Decode(body) // Bodies have been parsed before they get here.
	shown, _ := jsonutil.Decode(live)
	for _, pattern := range patterns {
		changed = dropMembers(tree, shown, rulefile.Segments(pattern)) || changed
	}
	if changed {
		body, _ = jsonutil.Encode(tree)
	}
	return body, changed
}

// dropMembers never removes an element of an array: Azure would take that for a deletion.
func dropMembers(tree, live any, pattern []string) (dropped bool) {
	switch container := tree.(type) {
	case map[string]any:
		object, _ := live.(map[string]any)
		for name, member := range container {
			switch shown := object[jsonutil.Spelling(object, name)]; {
			case !rulefile.MatchGlob(pattern[0], strings.ToLower(name)):
			case len(pattern) > 1:
				dropped = dropMembers(member, shown, pattern[1:]) || dropped
			case !suitsAnUpdate(member, shown):
				delete(container, name)
				dropped = true
			}
		}
	case []any:
		for i, element := range container {
			if len(pattern) > 1 && rulefile.MatchGlob(pattern[0], strconv.Itoa(i)) {
				dropped = dropMembers(element, nil, pattern[1:]) || dropped
			}
		}
	}
	return dropped
}

// suitsAnUpdate spares PostgreSQL's createMode: Update, which a change of its major version needs, and the mode Default
// where Azure shows it, as Cosmos DB does.
func suitsAnUpdate(value, shown any) bool {
	text, _ := value.(string)
	return strings.EqualFold(text, "Update") || text == "Default" && shown == text
}
