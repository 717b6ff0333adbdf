package drift

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/rules"
)

// Part is the outcome of a second GET, which an alsoRead rule asks for.
type Part struct {
	// At is the object in the resource whose members are the properties in Body.
	At      string
	Outcome Outcome
	Body    []byte
}

// Whole returns the body with the values of its parts in their places.
func (o Observation) Whole() ([]byte, error) {
	if len(o.Parts) == 0 {
		return o.Body, nil
	}
	whole, err := jsonutil.Decode(o.Body)
	if err != nil {
		return nil, errors.New("not valid JSON")
	}
	for _, part := range o.Parts {
		decoded, err := jsonutil.Decode(part.Body)
		if err != nil {
			return nil, errors.New("not valid JSON in the response to the second GET, which the rule alsoRead asks for")
		}
		second, _ := decoded.(map[string]any)
		properties, _ := second["properties"].(map[string]any)
		maps.DeleteFunc(properties, func(_ string, value any) bool { return value == nil })
		maps.Copy(objectAt(whole, part.At), properties)
	}
	return jsonutil.Encode(whole)
}

// objectAt makes the objects on the way where there are none. Like a rule's path, the pointer ignores letter case.
func objectAt(tree any, pointer string) map[string]any {
	object, ok := tree.(map[string]any)
	if !ok {
		return map[string]any{}
	}
	for name := range jsontext.Pointer(pointer).Tokens() {
		name = jsonutil.Spelling(object, name)
		if _, isObject := object[name].(map[string]any); !isObject {
			object[name] = map[string]any{}
		}
		object = object[name].(map[string]any)
	}
	return object
}

// provenParts treats a failed second GET as a failed read only if the decision depends on it. A PUT that is needed anyway
// goes ahead. If ARM has always refused the second GET, as under an older role, the resource is compared without it.
func (in *Input) provenParts() Observation {
	observed := in.Observed
	if !slices.ContainsFunc(observed.Parts, func(part Part) bool { return part.Outcome != Found }) {
		return observed
	}
	passing := slices.ContainsFunc(observed.Parts, func(part Part) bool { return part.Outcome == Unavailable })
	hash, _ := in.Request.hash(observed.Body) // A body that cannot be read is reported by the checks.
	if passing && in.justWritten() || in.Record.WholeHash != "" && in.recordReason() == "" && in.dueReason() == "" && hash == in.Record.Hash {
		return Observation{Outcome: Unavailable}
	}
	observed.Parts = nil
	return observed
}

// preservesInParts reports whether a preserve rule covers anything that a second GET supplies.
func (r *Request) preservesInParts() bool {
	return r.Preserves() && slices.ContainsFunc(r.rules.SecondReads(), func(read rules.Rule) bool {
		cursor := r.rules.Root()
		for name := range jsontext.Pointer(read.Path).Tokens() {
			if cursor = cursor.Step(name); cursor.Has(rules.Preserve) {
				return true
			}
		}
		return cursor.PreservesBelow()
	})
}

// missesCarried reports whether a second GET has failed, and with it the read of values that a PUT must carry.
func (f *facts) missesCarried() bool {
	return f.missesParts && (f.Keeps() || f.Request.preservesInParts())
}

// lacksParts reports whether the rules ask for a second read that this observation does not have.
func (f *facts) lacksParts() bool { return f.whole == nil && len(f.Request.rules.SecondReads()) > 0 }

// assemble makes the whole the observed body. A baseline that was taken without the parts is compared without them.
func (f *facts) assemble() {
	f.first = f.Observed.Body
	if len(f.Observed.Parts) == 0 {
		return
	}
	whole, err := f.Observed.Whole()
	if err != nil {
		f.fail(unreadable(err))
		return
	}
	if f.whole = whole; !f.baselineLacksParts() {
		f.Observed.Body = whole
	}
}

func (f *facts) baselineLacksParts() bool {
	return f.whole != nil && f.Record.Hash != "" && f.Record.WholeHash == "" && f.Request.Vouched(f.Record)
}

// wholeHash is "" if there was no second read.
func (f *facts) wholeHash() string {
	if f.whole == nil {
		return ""
	}
	hash, err := f.Request.hash(f.whole)
	f.fail(err)
	return hash
}

// stamp makes the observation the record's baseline.
func (f *facts) stamp(record *Record) {
	record.Hash, record.WholeHash, record.Snapshot = f.hash(), f.wholeHash(), f.Request.key.Snapshot(f.wholeOrFirst())
	record.ManagedHash = f.managedHash()
	_, record.Modification = f.modification()
}

func (f *facts) wholeOrFirst() []byte {
	if f.whole != nil {
		return f.whole
	}
	return f.Observed.Body
}

func (f *facts) unmetInWhole() []difference {
	unmet, err := f.Request.differences(f.Record, f.managed(f.wholeOrFirst()))
	f.fail(err)
	return unmet
}

// newSecondRead applies when a second GET is made for the first time. If that shows a declared value to have drifted,
// it is repaired before the second GET becomes part of the baseline.
func newSecondRead(f *facts) *Decision {
	if !f.baselineLacksParts() || f.Record.LastPut != nil && f.Record.LastPut.Reason == ReasonRulesChanged && f.Record.Retry == nil {
		return nil // A value that has outlasted such a PUT is Azure's own spelling.
	}
	shown := without(f.unmetInWhole(), slices.Concat(digestsOf(f.Record.Known), digestsOf(f.unmet())))
	// An extra element is more likely a default of Azure's than an edit.
	isNoEdit := func(d difference) bool { return d.absent || d.withheld || strings.HasSuffix(d.Path, "/-") }
	if shown = slices.DeleteFunc(shown, isNoEdit); len(shown) == 0 {
		return nil
	}
	return f.put(ReasonRulesChanged, pathsOf(shown))
}
