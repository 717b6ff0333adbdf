package goal

import (
	"errors"
	"testing"
)

func TestPolicyPrecedence(t *testing.T) {
	const ours, aso = "putless.dev/reconcile-policy", "serviceoperator.azure.com/reconcile-policy"
	type annotations = map[string]string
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
