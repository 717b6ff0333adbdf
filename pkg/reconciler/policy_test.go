package reconciler

import (
	"errors"
	"testing"
)

func TestPolicyPrecedence(t *testing.T) {
	const ours, aso = "putless.dev/reconcile-policy", "serviceoperator.azure.com/reconcile-policy"
	type annotations = map[string]string
	unreadable := Waiting("Unreadable", errors.New("the Namespace cannot be read"))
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
		"a typo does not fall back":         {object: annotations{ours: "Skip"}, namespace: annotations{ours: "manage"}, reason: reasonInvalidPolicy},
		"nor does an empty value":           {namespace: annotations{ours: ""}, reason: reasonInvalidPolicy},
		"nor does an unreadable Namespace":  {namespaceErr: unreadable, reason: "Unreadable"},
		"the object spares reading another": {object: annotations{ours: "skip"}, namespaceErr: unreadable, want: Skip},
	} {
		p := passAtNoon()
		p.opts.DefaultPolicy, p.obj.Annotations = DetachOnDelete, test.object
		got, err := p.policyOf(p.obj, func() (annotations, error) { return test.namespace, test.namespaceErr })
		if got != test.want || reasonOf(err) != test.reason {
			t.Errorf("%s: got %q and %v, want %q and the reason %q", name, got, err, test.want, test.reason)
		}
	}
}
