package arm_test

import (
	"testing"

	"github.com/putless/putless/pkg/arm"
)

func TestParentAndResourceGroup(t *testing.T) {
	const group = "/subscriptions/s/resourcegroups/rg"
	for text, want := range map[string][2]string{
		"/subscriptions/s":                             {"", ""},
		"/providers/A.B/c/d":                           {"", ""},
		"/subscriptions/s/providers/A.B/c/d":           {"/subscriptions/s", ""},
		group:                                          {"/subscriptions/s", "rg"},
		group + "/providers/A.B/c/d":                   {group, "rg"},
		group + "/providers/A.B/c/d/e/f":               {group + "/providers/A.B/c/d", "rg"},
		group + "/providers/A.B/c/d/providers/E.F/g/h": {group + "/providers/A.B/c/d", "rg"},
	} {
		id, err := arm.ParseID(text)
		if got := [2]string{id.Parent().String(), id.ResourceGroup()}; err != nil || got != want {
			t.Errorf("%s has the parent and group %q, %v, want %q", text, got, err, want)
		}
	}
}
