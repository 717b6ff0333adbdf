// Package goal turns what an object declares into the engine's goal. The reconciler, putless plan and putless diff share it,
// so that they cannot disagree.
//
// It is not part of the library that the manual describes, and may change in any release.
package goal

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/internal/weight"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// Object is what an object declares. The fields are those of reconciler.Address and reconciler.Desired.
type Object struct {
	ID          arm.ID
	APIVersion  string
	Body        []byte
	Modify      drift.Modify
	Secrets     map[string]string
	Rules       []byte
	Period      time.Duration
	MaxAge      time.Duration
	Annotations map[string]string
	Standing    drift.Standing
	// Adopt, Restraints and Undeclared are as PermissionsOf gives them.
	Adopt      bool
	Restraints gate.Restraints
	Undeclared drift.Undeclared
	// Claimed is as in drift.Desired.
	Claimed func(id string) bool
	// Limited refuses a body or rules that would take too much of a shared process. The interception has budgets of its own.
	Limited bool
	// Memo, if set, is the object's own.
	Memo *Memo
}

// Memo keeps what one sync of an object has worked out for the next. The zero value knows nothing.
type Memo struct {
	request drift.Memo

	// merged is base plus the rules in the spec and in the annotation.
	base, merged    *rules.Set
	spec, annotated string
}

func (m *Memo) rules(base *rules.Set, spec []byte, annotated string, limited bool) (*rules.Set, error) {
	if m.base == base && m.spec == string(spec) && m.annotated == annotated {
		return m.merged, nil
	}
	with := (*rules.Set).With
	if limited {
		with = (*rules.Set).WithLimited
	}
	merged, err := with(base, "spec.rules", spec)
	if err == nil {
		merged, err = with(merged, "annotation "+rulefile.Annotation, []byte(annotated))
	}
	if err == nil {
		m.base, m.merged, m.spec, m.annotated = base, merged, string(spec), annotated
	}
	return merged, err
}

// Goal is the engine's, and the rules of its request.
type Goal struct {
	engine.Goal
	Rules *rules.Set
}

// Error is a fault in the object. Reason is that of its condition.
type Error struct {
	error
	Reason string
}

func (e *Error) Unwrap() error { return e.error }

// New returns the goal, or an *Error.
func New(key *fingerprint.Key, catalog *rules.Catalog, obj Object) (Goal, error) {
	if len(obj.Body) > arm.MaxRequestBytes {
		return Goal{}, &Error{fmt.Errorf("the body has %d bytes, and ARM takes at most %d MiB", len(obj.Body), arm.MaxRequestBytes>>20), "InvalidBody"}
	}
	if obj.Limited {
		if err := weight.Of(obj.Body).Check(weight.Request); err != nil {
			return Goal{}, &Error{fmt.Errorf("the body %w", err), "InvalidBody"}
		}
	}
	memo := cmp.Or(obj.Memo, &Memo{})
	set, err := memo.rules(catalog.For(obj.ID.Type(), obj.APIVersion), obj.Rules, obj.Annotations[rulefile.Annotation], obj.Limited)
	if err != nil {
		return Goal{}, &Error{err, "InvalidRules"}
	}
	if obj.Modify != nil {
		set = set.WithoutPreserve() // The function sees what is someone else's, and a value that it removes is meant to go.
	}
	request, err := memo.request.NewRequest(key, set, drift.Desired{
		ID: obj.ID.String(), APIVersion: obj.APIVersion, Body: obj.Body, Modify: obj.Modify, Secrets: obj.Secrets, Undeclared: obj.Undeclared, Claimed: obj.Claimed,
	})
	if err != nil {
		return Goal{}, &Error{err, "InvalidBody"}
	}
	return Goal{Rules: set, Goal: engine.Goal{
		Request:    request,
		Period:     max(obj.Period, 0),
		MaxAge:     max(obj.MaxAge, 0),
		ForcePut:   obj.Annotations[annotation.ForcePut],
		Adopt:      obj.Adopt,
		Restraints: obj.Restraints,
		Standing:   obj.Standing,
	}}, nil
}

// DeletionRules returns the rules of an object that is being deleted.
func DeletionRules(catalog *rules.Catalog, obj Object) *rules.Set {
	return WithOwnRules(catalog.For(obj.ID.Type(), obj.APIVersion), obj.Rules, obj.Annotations)
}

// WithOwnRules adds the rules in an object's spec and annotations. A layer that is malformed is left out, and the others hold.
func WithOwnRules(set *rules.Set, spec []byte, annotations map[string]string) *rules.Set {
	for _, layer := range [][]byte{spec, []byte(annotations[rulefile.Annotation])} {
		if merged, err := set.WithLimited("", layer); err == nil || errors.Is(err, weight.ErrLimit) {
			set = merged // A layer that is too large may still say that the resource is not to be deleted.
		}
	}
	return set
}

// ByPath makes Object.Secrets from a list of reconciler.Secret.
func ByPath[S ~struct{ Path, Value string }](list []S) map[string]string {
	secrets := make(map[string]string, len(list))
	for _, item := range list {
		secret := struct{ Path, Value string }(item)
		secrets[secret.Path] = secret.Value
	}
	return secrets
}
