package rulelint

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// checkObject asks for no cases: a manifest has no place for them.
func (l *linter) checkObject(object *rulefile.Manifest) {
	if object.Type.Value != "" {
		l.checkType(object.File, object.Type)
	}
	for _, own := range object.Rules {
		switch {
		case own.Spec.ADR.Value != "":
			l.checkADR(object.File, own.Spec.ADR)
		case !own.Broken && holdsRule(own.Spec):
			l.problemIn(object.File, own.Line, "%s: adr is missing in %s: name the ADR that says why these rules are safe", object.Name, own.Field)
		}
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(own.JSON, new(v1alpha1.Rules))); ok {
			l.warn(object.File, own.Line, "%s: the API server takes no short forms, and will refuse the %s in spec.rules.%s: write lists as lists, {path: ...} for a preserve rule, and text in quotes",
				object.Name, wrong.Value, wrong.Field)
		}
	}
}

// checkApart warns of a directory that cannot serve as --rules-dir, although each file in it is right.
func (l *linter) checkApart(objects []rulefile.Manifest) {
	hasEntries := map[string]bool{}
	for i := range l.entries {
		hasEntries[filepath.Dir(l.entries[i].File)] = true
	}
	for _, object := range objects {
		if dir := filepath.Dir(object.File); hasEntries[dir] {
			l.warn(object.File, object.Line, "a manifest lies among rule files: --rules-dir takes rule files only")
			delete(hasEntries, dir)
		}
	}
}

func holdsRule(spec rulefile.Spec) bool {
	return !bytes.Equal(rulefile.Join(spec), rulefile.Join(rulefile.Spec{}))
}
