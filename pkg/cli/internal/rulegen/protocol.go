package rulegen

import (
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/rules/rulefile"
)

// findIrregularities adds the rules of a type that is not written, deleted or found absent as ARM's contract says.
func (d *deriver) findIrregularities() {
	r := d.resource
	if r.isWrittenByPatch() {
		d.entry.WriteWith = http.MethodPatch
	}
	if r.deleteNeedsETag {
		d.entry.Delete = &rulefile.Delete{IfMatch: true}
	}
	if r.emptyMeansAbsent {
		d.entry.AbsentOn = []rulefile.Absence{{Status: http.StatusNoContent}}
	}
	if properties := r.root.member("properties"); properties != nil {
		d.entry.CreateOnly = creationArguments(properties)
	}
}

// creationArguments returns a mode of creation and what it copies from, if they can be neither read nor updated.
// Keys and scripts carry the same mark, but an update that left them out could reset them.
func creationArguments(properties *field) []string {
	var paths []string
	hasMode := false
	for key, f := range sorted(properties.members) {
		isMode := modeName.MatchString(key)
		if slices.Equal(f.mutability, []string{"create"}) && !f.required && spellable(key) && (isMode || originName.MatchString(key)) {
			paths = append(paths, string(jsontext.Pointer("/properties").AppendToken(f.name)))
			hasMode = hasMode || isMode
		}
	}
	if !hasMode {
		return nil
	}
	return paths
}
