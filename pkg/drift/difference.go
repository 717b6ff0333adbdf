package drift

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/secret"
)

const (
	// maxDifferences and the path limits keep a record small whatever the body.
	maxDifferences = 100
	maxPaths       = 20
	maxPathBytes   = 200
	maxNamedBytes  = 400
	// furtherPaths stands for the differences past the limit, taken together.
	furtherPaths = "..."
)

type difference struct {
	Difference
	// withheld marks a secret or a write-only value that Azure leaves out or masks, as it should.
	withheld bool
	// absent marks a value of which the body shows nothing.
	absent bool
	// harmless marks one that is no cause for a Warning, unless a PUT was meant to end it.
	harmless bool
}

// differences lists the declared values that a body does not show, less those that count at creation only.
func (r *Request) differences(record Record, body []byte) ([]difference, error) {
	changes, err := r.updateMask().Unmet(body)
	if err != nil {
		return nil, unreadable(err)
	}
	all := make([]difference, len(changes))
	for i, change := range changes {
		all[i] = difference{
			Difference: Difference{Path: truncate(change.Path), Digest: r.changeDigest(change)},
			withheld:   r.isWriteOnly(change.Path) && change.Old != nil && isMasked(change.New),
			absent:     change.New == nil,
			harmless:   r.isHarmless(change),
		}
	}
	r.nameDifferences(all, changes, r.public(record, body))
	if len(all) > maxDifferences {
		rest := r.key.Digest("differences", digestsOf(all[maxDifferences:])...)
		harmless := !slices.ContainsFunc(all[maxDifferences:], func(d difference) bool { return !d.withheld && !d.harmless })
		all = append(all[:maxDifferences], difference{Difference: Difference{Path: furtherPaths, Digest: rest}, harmless: harmless})
	}
	return all, nil
}

func (r *Request) changeDigest(change fingerprint.Change) string {
	values, _ := json.Marshal([]any{change.Old, change.New}) // They were decoded from JSON.
	return r.key.Digest("difference", change.Path, string(values))
}

// isHarmless covers an extra element, an empty text that asks for the default, the resource's name, which the URL gives,
// a text that Azure indents in its own way, and whatever a rule says that no GET shows.
func (r *Request) isHarmless(change fingerprint.Change) bool {
	declared, isText := change.Old.(string)
	shown, _ := change.New.(string)
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	return change.Old == nil || isText && (declared == "" || squeezed(declared) == squeezed(shown)) ||
		slices.Contains([]string{"/id", "/name", "/type"}, change.Path) || r.rules.WriteOnly(change.Path)
}

func (r *Request) isWriteOnly(pointer string) bool {
	return r.Secret(pointer) || r.rules.WriteOnly(pointer)
}

// standsIn returns a function that reports whether a value of the live body only stands in for one that Azure hides.
func (r *Request) standsIn(live []byte) func(pointer string, value any) bool {
	unset := sync.OnceValue(func() map[string]bool {
		return secret.Unset(secret.Test{}.Scan(live), func(pointer string) bool { return r.rules.Sensitive(pointer) || r.rules.WriteOnly(pointer) })
	})
	return func(pointer string, value any) bool {
		text, _ := value.(string)
		return secret.IsStars(text) || isMasked(value) && r.isWriteOnly(pointer) && (value != "" || !unset()[pointer])
	}
}

// isMasked tells a placeholder from a secret that Azure does return, which must match like any other value.
func isMasked(value any) bool {
	text, isText := value.(string)
	return value == nil || isText && secret.IsMask(text)
}

func without(all []difference, digests []string) []difference {
	return slices.DeleteFunc(slices.Clone(all), func(d difference) bool { return slices.Contains(digests, d.Digest) })
}

func (d Difference) digest() string { return d.Digest }

func digestsOf[D interface{ digest() string }](all []D) []string {
	var digests []string
	for _, d := range all {
		digests = append(digests, d.digest())
	}
	return digests
}

func (d Difference) path() string { return d.Path }

func pathsOf[D interface{ path() string }](all []D) []string {
	var paths []string
	for _, d := range all {
		paths = append(paths, d.path())
	}
	return slices.Compact(paths)
}

func firstPaths(paths []string) []string {
	var first []string
	for _, path := range paths[:min(len(paths), maxPaths)] {
		first = append(first, truncate(path))
	}
	return first
}

func truncate(text string) string {
	if len(text) <= maxPathBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxPathBytes], "") + "..."
}
