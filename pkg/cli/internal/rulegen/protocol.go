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
	d.entry.NoDelete, d.entry.ComesWithParent = r.alwaysExists(), r.comesWithParent()
	if properties := r.root.member("properties"); properties != nil {
		d.entry.CreateOnly = creationArguments(properties)
	}
}

// alwaysExists asks for more than a missing DELETE. A key vault's secrets have none either, but each is somebody's own, under a name of their choice.
func (r *resource) alwaysExists() bool {
	return r.putInSwagger && r.hasGet && !r.hasDelete && !r.freeName
}

// comesWithParent asks for a single name. Where there is a choice, as among a bot's channels, somebody has made it.
// The type may lack a DELETE after all, if the Swagger that would show that is not at hand.
func (r *resource) comesWithParent() bool {
	return (r.isChild() || r.isExtension) && r.hasGet && !r.freeName && len(r.fixedNames) == 1 && !r.alwaysExists()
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
