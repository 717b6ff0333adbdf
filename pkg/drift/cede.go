package drift

import (
	"path"
	"strings"

	"github.com/putless/putless/pkg/rules/rulefile"
)

// cede gives up the embedded children that the request does not declare and that other objects manage, such as a subnet
// that has moved to an object of its own. Each gets a preserve rule, so it is carried and is no drift.
func (f *facts) cede() {
	desired := &f.Request.desired
	if desired.Claimed == nil {
		return
	}
	var spec rulefile.Spec
	earlier := f.Request.declaredIn(f.Record)
	for _, child := range f.Request.mask().Strays(f.wholeOrFirst(), earlier.Written.Union(earlier.Offered)) {
		id := child.ID
		if !strings.HasPrefix(strings.ToLower(id), strings.ToLower(desired.ID)+"/") {
			if id = desired.ID + "/" + path.Base(child.List) + "/" + child.Name; !child.Preserved {
				continue
			}
		}
		if desired.Claimed(id) {
			spec.Preserve = append(spec.Preserve, rulefile.Preserve{
				Path: rulefile.Text{Value: child.List + "/*"}, Override: true, Where: &rulefile.Where{Path: "/name", Like: child.Name},
			})
		}
	}
	if spec.Preserve != nil {
		f.Request = &Request{desired: *desired, digest: f.Request.digest, key: f.Request.key, rules: f.Request.rules.WithSpecs(spec)}
		f.lazy.hash = ""
	}
}
