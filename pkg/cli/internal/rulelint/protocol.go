package rulelint

import (
	"reflect"

	"github.com/putless/putless/pkg/rules/rulefile"
)

// checkProtocol reports whether the entry has rules about the protocol. No pair of bodies can show such a rule at work,
// so its ADR is its evidence. It still has to name its types: what is safe for one provider destroys something at another.
func (l *linter) checkProtocol(entry *rulefile.Entry) bool {
	if reflect.ValueOf(entry.Spec.Protocol).IsZero() {
		return false
	}
	// A permanent error only slows the retries, and ARM has some codes for all types.
	rest := entry.Spec.Protocol
	if rest.PermanentErrors = nil; reflect.ValueOf(rest).IsZero() {
		return true
	}
	for _, resourceType := range entry.Types {
		if provider := rulefile.Segments("/" + resourceType)[0]; rulefile.IsGlob(provider) {
			l.problem(entry, entry.Line, "type %s spans providers: a rule about the protocol must name its provider", resourceType)
		}
	}
	return true
}
