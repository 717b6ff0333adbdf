package rules

import (
	"fmt"
	"iter"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// The kinds of rule for types that break ARM's contract. None bears on the hash. The Path of such a rule describes it.
const (
	// kindCreateOnly sends a value only while the resource is absent.
	kindCreateOnly Kind = "createOnly"
	// kindETagInBody has an update carry the live etag at a path.
	kindETagInBody Kind = "etagInBody"
	// kindWriteWith names the method of a write.
	kindWriteWith Kind = "writeWith"
	// kindDeleteQuery adds a parameter to a DELETE.
	kindDeleteQuery Kind = "delete.query"
	// kindDeleteIfMatch has a DELETE carry the live etag.
	kindDeleteIfMatch Kind = "delete.ifMatch"
	// kindAbsentOn names an answer that stands for a 404.
	kindAbsentOn Kind = "absentOn"
	// kindPermanentError names a refusal that no retry ends.
	kindPermanentError Kind = "permanentErrors"
	// kindRecover answers a refused creation with a PUT that brings back a soft-deleted resource.
	kindRecover Kind = "recover"
	// kindReadAction names a POST that changes nothing, although its name does not start with list.
	kindReadAction Kind = "readActions"
	// kindThinList says whether a list's items show less than a GET, so that the type is never read in bulk.
	kindThinList Kind = "thinList"
	// kindNoDelete says whether the type has no DELETE, and so always exists.
	kindNoDelete Kind = "noDelete"
	// kindComesWithParent says whether the type is a child with a fixed name, which Azure may make along with its parent.
	kindComesWithParent Kind = "comesWithParent"
	// kindLeftover names resources that Azure makes unasked and leaves behind in a resource group.
	kindLeftover Kind = "leftovers"
)

// terms are what a rule about the protocol says. Each kind sets its own.
type terms struct {
	parameter, value string
	absence          rulefile.Absence
	refusal          rulefile.Refusal
	cure             string
	send             []byte
}

func flattenProtocol(protocol *rulefile.Protocol, at func(line int) Origin) []Rule {
	var all []Rule
	add := func(kind Kind, text string, line int, said *terms) {
		all = append(all, Rule{Kind: kind, Path: text, Origin: at(line), terms: said})
	}
	addEach := func(kind Kind, texts []rulefile.Text) {
		for _, text := range texts {
			add(kind, text.Value, text.Line, nil)
		}
	}
	addEach(kindCreateOnly, protocol.CreateOnly)
	if path := protocol.ETagInBody; path != nil {
		add(kindETagInBody, path.Value, path.Line, nil)
	}
	if method := protocol.WriteWith; method != nil {
		add(kindWriteWith, method.Value, method.Line, nil)
	}
	if rule := protocol.Delete; rule != nil {
		for _, name := range slices.Sorted(maps.Keys(rule.Query)) {
			value := rule.Query[name]
			add(kindDeleteQuery, name+"="+value.Value, value.Line, &terms{parameter: name, value: value.Value})
		}
		if rule.IfMatch {
			add(kindDeleteIfMatch, "", rule.Line, nil)
		}
	}
	for _, rule := range protocol.AbsentOn {
		add(kindAbsentOn, describeAbsence(rule), rule.Line, &terms{absence: rule})
	}
	for _, rule := range protocol.PermanentErrors {
		add(kindPermanentError, describeRefusal(rule.Refusal), rule.Line, &terms{refusal: rule.Refusal, cure: rule.Cure})
	}
	for _, rule := range protocol.Recover {
		add(kindRecover, describeRefusal(rule.Refusal)+" with "+string(rule.Send), rule.Line, &terms{refusal: rule.Refusal, send: rule.Send})
	}
	addEach(kindReadAction, protocol.ReadActions)
	addEach(kindLeftover, protocol.Leftovers)
	addSwitch := func(kind Kind, rule *rulefile.Switch) {
		if rule != nil {
			add(kind, strconv.FormatBool(rule.On), rule.Line, nil)
		}
	}
	addSwitch(kindThinList, protocol.ThinList)
	addSwitch(kindNoDelete, protocol.NoDelete)
	addSwitch(kindComesWithParent, protocol.ComesWithParent)
	return all
}

func describeAbsence(absence rulefile.Absence) string {
	if when := absence.When; when != nil {
		return fmt.Sprintf("%d when %s is one of %q", absence.Status, when.Path.Value, when.OneOf)
	}
	return strings.TrimSpace(fmt.Sprint(absence.Status, " ", absence.Code))
}

func describeRefusal(refusal rulefile.Refusal) string {
	if refusal.Message == "" {
		return refusal.Code
	}
	return fmt.Sprintf("%s saying %q", refusal.Code, refusal.Message)
}

// latestFirst yields the rules of a kind, so that the first one found is that of the last layer. The set may be nil.
func (s *Set) latestFirst(kind Kind) iter.Seq[*Rule] {
	return func(yield func(*Rule) bool) {
		if s == nil {
			return
		}
		for i := len(s.rules) - 1; i >= 0; i-- {
			if s.rules[i].Kind == kind && !yield(&s.rules[i]) {
				return
			}
		}
	}
}

// find returns the latest rule of a kind that matches, or nil.
func (s *Set) find(kind Kind, matches func(*Rule) bool) *Rule {
	for rule := range s.latestFirst(kind) {
		if matches(rule) {
			return rule
		}
	}
	return nil
}

// latest returns the zero Rule if there is none of the kind.
func (s *Set) latest(kind Kind) Rule {
	for rule := range s.latestFirst(kind) {
		return *rule
	}
	return Rule{}
}

func (s *Set) isOn(kind Kind) bool { return s.latest(kind).Path == "true" }

// CreateOnly lists the patterns of the values that an update leaves out.
func (s *Set) CreateOnly() []string {
	var paths []string
	for rule := range s.latestFirst(kindCreateOnly) {
		paths = append(paths, rule.Path)
	}
	return paths
}

// ETagInBody returns the JSON Pointer at which an update carries the live etag, or "".
func (s *Set) ETagInBody() string { return s.latest(kindETagInBody).Path }

// Patched reports whether the type is written by PATCH.
func (s *Set) Patched() bool { return s.latest(kindWriteWith).Path == http.MethodPatch }

// AlwaysExists reports whether no object creates or deletes a resource of the type: it has no DELETE, or is written by PATCH.
func (s *Set) AlwaysExists() bool { return s.NoDelete() || s.Patched() }

// ThinList reports whether the type is never to be read in bulk.
func (s *Set) ThinList() bool { return s.isOn(kindThinList) }

// NoDelete reports whether the type has no DELETE. Such a resource always exists, so it is written without consent and never deleted.
func (s *Set) NoDelete() bool { return s.isOn(kindNoDelete) }

// ComesWithParent reports whether the type is a child that has a DELETE and a fixed name.
// One that is found needs no consent and is never deleted. One that putless creates is deleted as usual.
func (s *Set) ComesWithParent() bool { return s.isOn(kindComesWithParent) }

// Leftover reports whether a resource of this type and name is one that Azure leaves behind, so that it does not keep its group from being deleted.
func (s *Set) Leftover(name string) bool {
	return s.find(kindLeftover, func(r *Rule) bool { return rulefile.MatchGlob(strings.ToLower(r.Path), strings.ToLower(name)) }) != nil
}

// DeleteIfMatch reports whether a DELETE needs the live etag.
func (s *Set) DeleteIfMatch() bool { return s.latest(kindDeleteIfMatch).Kind != "" }

// DeleteQuery returns the parameters of a DELETE, unescaped. Of two that differ in letter case only, the later layer's counts.
func (s *Set) DeleteQuery() map[string]string {
	query, seen := map[string]string{}, map[string]bool{}
	for rule := range s.latestFirst(kindDeleteQuery) {
		if name := strings.ToLower(rule.terms.parameter); !seen[name] {
			query[rule.terms.parameter], seen[name] = rule.terms.value, true
		}
	}
	return query
}

// Absent reports whether a rule takes the answer for a 404.
func (s *Set) Absent(status int, code string) bool {
	return s.find(kindAbsentOn, func(r *Rule) bool { return r.terms.absence.Matches(status, code) }) != nil
}

// ShowsAbsence reports whether a rule takes the body of a 200 for a 404.
func (s *Set) ShowsAbsence(body []byte) bool {
	return s.find(kindAbsentOn, func(r *Rule) bool {
		when := r.terms.absence.When
		if when == nil {
			return false
		}
		value, _ := jsonutil.Decode(body) // A body that cannot be read shows nothing.
		for _, name := range rulefile.Segments(when.Path.Value) {
			object, _ := value.(map[string]any)
			value = object[jsonutil.Spelling(object, name)]
		}
		return value != nil && (&Condition{oneOf: when.OneOf}).Accepts(fmt.Sprint(value))
	}) != nil
}

// Cure returns what to do about a refusal that no retry ends, and "" for any other error.
func (s *Set) Cure(code, message string) string {
	if rule := s.find(kindPermanentError, func(r *Rule) bool { return r.terms.refusal.Matches(code, message) }); rule != nil {
		return rule.terms.cure
	}
	return ""
}

// Recovers reports whether a creation that is refused in this way is to be followed by a recovery.
func (s *Set) Recovers(code, message string) bool {
	return s.find(kindRecover, func(r *Rule) bool { return r.terms.refusal.Matches(code, message) }) != nil
}

// Recovery returns the JSON object to merge into the PUT that recovers from an error with the code, or nil.
func (s *Set) Recovery(code string) []byte {
	if rule := s.find(kindRecover, func(r *Rule) bool { return r.terms.refusal.HasCode(code) }); rule != nil {
		return slices.Clone(rule.terms.send)
	}
	return nil
}

// OnlyReads reports whether an action is known to change nothing: by ARM's convention for names that start with list, or by a rule.
func (s *Set) OnlyReads(action string) bool {
	return strings.EqualFold(action[:min(len(action), len("list"))], "list") ||
		s.find(kindReadAction, func(r *Rule) bool { return strings.EqualFold(r.Path, action) }) != nil
}
