// Package armresource reads an ARMResource: what it refers to, what it waits for, and how far it has come.
// The operator and putless plan share it.
//
// It is not part of the library that the manual describes, and may change in any release.
package armresource

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/reconciler"
)

// ParsePeriod returns 0, which stands for the default, for an empty text.
func ParsePeriod(text string) (time.Duration, error) {
	switch text {
	case "":
		return 0, nil
	case "never":
		return reconciler.Never, nil
	}
	period, err := time.ParseDuration(text)
	if err != nil || period <= 0 {
		return 0, fmt.Errorf("%q is neither never nor a duration above zero, such as 15m or 1h", text)
	}
	return period, nil
}

// SubscriptionScope returns the ID of a subscription, and the zero ID for an empty text.
func SubscriptionScope(subscription string) (arm.ID, error) {
	if subscription == "" {
		return arm.ID{}, nil
	}
	id, err := arm.ParseID("/subscriptions/" + subscription)
	if err != nil || id.Subscription() != subscription {
		return arm.ID{}, fmt.Errorf("%q is not a subscription ID: give the GUID alone", subscription)
	}
	return id, nil
}

// OwnRules returns spec.rules as JSON, or nil.
func OwnRules(spec *v1alpha1.ARMResourceSpec) (text []byte) {
	if spec.Rules != nil {
		text, _ = json.Marshal(spec.Rules) // They were decoded from JSON.
	}
	return text
}

// MayName reports whether the object could stand for the resource, as far as its own type and name tell.
func MayName(obj *v1alpha1.ARMResource, id arm.ID) bool {
	return strings.EqualFold(obj.Spec.Type, id.Type()) && (obj.Spec.NameFrom != nil || strings.EqualFold(cmp.Or(obj.Spec.Name, obj.Name), id.Name()))
}
