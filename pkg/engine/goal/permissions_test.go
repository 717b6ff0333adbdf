package goal

import (
	"errors"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/gate"
)

type annotations = map[string]string

const (
	adopt          = "putless.dev/adopt"
	paused         = "putless.dev/paused"
	policy         = "putless.dev/reconcile-policy"
	protect        = "putless.dev/protect"
	deleteContents = "putless.dev/delete-contents"
)

func inheriting(namespace annotations) Inherited {
	return func() (annotations, error) { return namespace, nil }
}

func TestConsentAndGuards(t *testing.T) {
	onHold, watching := Permissions{Restraints: gate.Restraints{Paused: true}}, Permissions{Policy: Skip, Restraints: gate.Restraints{Watches: true}}
	only := Permissions{Adopt: true, Restraints: gate.Restraints{AdoptOnly: true}}
	for name, test := range map[string]struct {
		object, namespace annotations
		defaults, want    Permissions
	}{
		"nothing is given by default":       {},
		"the object consents":               {object: annotations{adopt: "true"}, want: Permissions{Adopt: true}},
		"the Namespace consents":            {namespace: annotations{adopt: "true"}, want: Permissions{Adopt: true}},
		"the flag consents":                 {defaults: Permissions{Adopt: true}, want: Permissions{Adopt: true}},
		"the object refuses":                {object: annotations{adopt: "false"}, namespace: annotations{adopt: "true"}, defaults: Permissions{Adopt: true}},
		"the Namespace refuses":             {namespace: annotations{adopt: "false"}, defaults: Permissions{Adopt: true}},
		"only, on the object":               {object: annotations{adopt: "only"}, namespace: annotations{adopt: "true"}, want: only},
		"only, on the Namespace":            {namespace: annotations{adopt: "only"}, defaults: Permissions{Adopt: true}, want: only},
		"a protected object":                {object: annotations{protect: "true"}, namespace: annotations{protect: "false"}, want: Permissions{Protected: true}},
		"an object cannot lift protection":  {object: annotations{protect: "false"}, namespace: annotations{protect: "true"}, want: Permissions{Protected: true}},
		"an object gives up its contents":   {object: annotations{deleteContents: "true"}, want: Permissions{DeleteContents: true}},
		"a Namespace cannot do that for it": {namespace: annotations{deleteContents: "true"}},
		"an object lifts no pause":          {object: annotations{paused: "false"}, namespace: annotations{paused: "true"}, want: onHold},
		"nothing lifts the flag's pause":    {object: annotations{paused: "false"}, namespace: annotations{paused: "false"}, defaults: onHold, want: onHold},
		"an object pauses itself":           {object: annotations{paused: "true"}, namespace: annotations{paused: "false"}, want: onHold},
		"a detach lifts no skip by default": {namespace: annotations{policy: "detach-on-delete"}, defaults: Permissions{Policy: Skip}, want: watching},
		"manage lifts it for the levels beneath": {
			object: annotations{policy: "detach-on-delete"}, namespace: annotations{policy: "manage"}, defaults: Permissions{Policy: Skip}, want: Permissions{Policy: DetachOnDelete},
		},
		"false is false": {object: annotations{protect: "false", deleteContents: "false"}},
	} {
		if got, err := PermissionsOf(test.object, inheriting(test.namespace), test.defaults); got != test.want || err != nil {
			t.Errorf("%s: got %+v and %v, want %+v", name, got, err, test.want)
		}
	}
}

func TestInvalidValueIsNamed(t *testing.T) {
	for _, test := range []struct {
		object, namespace annotations
		// cause lists what the error must name.
		cause []string
	}{
		{object: annotations{adopt: "yes"}, namespace: annotations{adopt: "true"}, cause: []string{adopt, `"yes"`, `"only"`}},
		{object: annotations{adopt: ""}, cause: []string{adopt, `""`}},
		{namespace: annotations{adopt: "Only"}, cause: []string{"Namespace", adopt, `"Only"`}},
		{object: annotations{protect: "yes"}, cause: []string{protect, `"yes"`, `"true"`}},
		{object: annotations{protect: ""}, cause: []string{protect, `""`}},
		{object: annotations{protect: "false"}, namespace: annotations{protect: "on"}, cause: []string{"Namespace", protect, `"on"`}},
		{object: annotations{deleteContents: "only"}, cause: []string{deleteContents, `"only"`, `"true"`}},
	} {
		got, err := PermissionsOf(test.object, inheriting(test.namespace), Permissions{})
		invalid, ok := errors.AsType[*Error](err)
		if !ok || invalid.Reason != "InvalidAnnotation" || got.Adopt || got.DeleteContents {
			t.Errorf("%v under %v gives %+v and %#v", test.object, test.namespace, got, err)
			continue
		}
		for _, part := range test.cause {
			if !strings.Contains(err.Error(), part) {
				t.Errorf("%q does not name %s", err, part)
			}
		}
	}
}

// The Namespace may be protected, whatever the object says.
func TestPermissionsAlwaysNeedTheNamespace(t *testing.T) {
	unreadable := errors.New("forbidden")
	object := annotations{"putless.dev/reconcile-policy": "manage", "putless.dev/on-drift": "repair", "putless.dev/paused": "false", adopt: "true", protect: "false"}
	if _, err := PermissionsOf(object, func() (annotations, error) { return nil, unreadable }, Permissions{}); !errors.Is(err, unreadable) {
		t.Errorf("got %v", err)
	}
}

func TestPolicyPrecedence(t *testing.T) {
	const ours, aso = "putless.dev/reconcile-policy", "serviceoperator.azure.com/reconcile-policy"
	unreadable := &Error{errors.New("the Namespace cannot be read"), "Unreadable"}
	for name, test := range map[string]struct {
		object, namespace annotations
		namespaceErr      error
		want              Policy
		reason            string
	}{
		"the default":                       {want: DetachOnDelete},
		"the Namespace over the default":    {namespace: annotations{ours: "skip"}, want: Skip},
		"the object over the Namespace":     {object: annotations{aso: "manage"}, namespace: annotations{ours: "skip"}, want: Manage},
		"a detach lifts no skip":            {object: annotations{ours: "detach-on-delete"}, namespace: annotations{aso: "skip"}, want: Skip},
		"a detach over manage":              {object: annotations{ours: "detach-on-delete"}, namespace: annotations{ours: "manage"}, want: DetachOnDelete},
		"a detach needs the Namespace":      {object: annotations{ours: "detach-on-delete"}, namespaceErr: unreadable, reason: "Unreadable"},
		"our annotation over ASO's":         {object: annotations{ours: "skip", aso: "manage"}, want: Skip},
		"a typo does not fall back":         {object: annotations{ours: "Skip"}, namespace: annotations{ours: "manage"}, reason: "InvalidPolicy"},
		"nor does an empty value":           {namespace: annotations{ours: ""}, reason: "InvalidPolicy"},
		"nor does an unreadable Namespace":  {namespaceErr: unreadable, reason: "Unreadable"},
		"the object spares reading another": {object: annotations{ours: "skip"}, namespaceErr: unreadable, want: Skip},
	} {
		got, err := PolicyOf(test.object, func() (annotations, error) { return test.namespace, test.namespaceErr }, DetachOnDelete)
		var reason string
		if invalid, ok := errors.AsType[*Error](err); ok {
			reason = invalid.Reason
		}
		if got != test.want || reason != test.reason {
			t.Errorf("%s: got %q and %v, want %q and the reason %q", name, got, err, test.want, test.reason)
		}
	}
}
