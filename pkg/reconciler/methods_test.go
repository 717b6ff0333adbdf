package reconciler

import (
	"context"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
)

type connectsByPointer struct{ lostAdapter }

func (*connectsByPointer) Connect(context.Context, *v1alpha1.ARMResource, arm.ID) (*arm.Client, error) {
	return nil, nil
}

type forgetsByName struct{ lostAdapter }

func (forgetsByName) Forget(string) {}

func TestAnAdapterWhoseMethodWouldBeMissedIsRefused(t *testing.T) {
	for _, c := range []struct {
		adapter Adapter[*v1alpha1.ARMResource]
		want    string
	}{
		{lostAdapter{}, ""},
		{&connectsByPointer{}, ""},
		{connectsByPointer{}, "only a pointer to reconciler.connectsByPointer implements Connector,"},
		{forgetsByName{}, "the method of Forgetter with another signature"},
	} {
		if err := checkMethods(c.adapter); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%T: got %v, want %q", c.adapter, err, c.want)
		}
	}
}
