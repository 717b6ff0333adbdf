package rulegen

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/membername"
)

// findWriteOnly adds the outermost values that a request can have and no GET shows.
// It leaves out those of which another rule says as much: a sensitive one, or one that an update does not send.
func (d *deriver) findWriteOnly(parent *field, at jsontext.Pointer) {
	if parent.elements != nil {
		d.findWriteOnly(parent.elements, at+"/*")
	}
	for key, f := range sorted(parent.members) {
		switch path := at.AppendToken(f.name); {
		case !f.input, !spellable(key), membername.Of([]byte(key)).IsBookkeeping():
		case slices.Contains(d.entry.Sensitive, string(path)), slices.Contains(d.entry.CreateOnly, string(path)):
		case isWriteOnly(key, f):
			d.entry.WriteOnly = append(d.entry.WriteOnly, string(path))
		default:
			d.findWriteOnly(f, path)
		}
	}
}

// isWriteOnly asks more of an object than of a single value, since a wrong rule there excuses every misspelling within it.
// Bicep flags a whole object wherever the PUT's model and the GET's have different shapes.
func isWriteOnly(key string, f *field) bool {
	flagged := f.hiddenAt > f.shownAt || len(f.mutability) > 0 && !slices.Contains(f.mutability, "read")
	switch {
	case key == "properties", slices.Contains(identifiers, key):
		return false
	case protectedName.MatchString(key), modeName.MatchString(key):
		return true
	case len(f.item().members) > 0:
		return flagged && f.shownAt == ""
	}
	return flagged || passwordName.MatchString(key) && !switchName.MatchString(f.name) && !questionName.MatchString(f.name)
}
