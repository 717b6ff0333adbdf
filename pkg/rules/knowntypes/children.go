package knowntypes

import (
	"path"
	"strings"

	"github.com/putless/putless/ignorerules"
)

// WritableChildren returns the types directly below one that have a PUT. The generated rules name each such type,
// but only of some providers: complete is false if the type has children of which that cannot be told.
func WritableChildren(resourceType string) (children []string, complete bool) {
	key := strings.ToLower(resourceType)
	provider, _, _ := strings.Cut(key, "/")
	text, err := ignorerules.Files.ReadFile("generated/" + provider + ".yaml")
	writable := strings.ToLower(string(text))
	for _, known := range all() {
		switch {
		case !strings.HasPrefix(known.key, key) || path.Dir(known.key) != key:
		case err != nil:
			return nil, false
		case strings.Contains(writable, "- type: "+known.key+"\n"):
			children = append(children, known.name)
		}
	}
	return children, true
}
