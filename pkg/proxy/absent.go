package proxy

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/rules/rulefile"
	"github.com/putless/putless/pkg/state"
)

var errAbsent = errors.New("the Baselines cannot be used")

// absentBaselines stands in while the Baselines cannot be used. It remembers only their rules, which --carry still needs.
type absentBaselines struct {
	rules atomic.Pointer[map[string]string]
}

func (a *absentBaselines) remember(b *baselines) {
	rules := map[string]string{}
	for _, item := range b.informer.GetStore().List() {
		if object := item.(*v1alpha1.Baseline); object.Annotations[rulefile.Annotation] != "" {
			rules[object.Name] = object.Annotations[rulefile.Annotation]
		}
	}
	a.rules.Store(&rules)
}

func (a *absentBaselines) Peek(_ context.Context, id arm.ID) (state.Holder, error) {
	if rules := a.rules.Load(); rules != nil && (*rules)[baselineName(id)] != "" {
		return rulesOnly((*rules)[baselineName(id)]), errAbsent
	}
	return nil, errAbsent
}

func (*absentBaselines) Open(context.Context, arm.ID) (state.Holder, error) { return nil, errAbsent }

func (*absentBaselines) Polled(context.Context, string) (arm.ID, bool) { return arm.ID{}, false }

func (*absentBaselines) Forget(context.Context, arm.ID) error { return errAbsent }

// rulesOnly is a holder with a rules annotation and no record.
type rulesOnly string

func (rulesOnly) Owner() string { return "" }

func (r rulesOnly) Annotations() map[string]string {
	return map[string]string{rulefile.Annotation: string(r)}
}

func (rulesOnly) Annotate(context.Context, map[string]string, bool) error { return errAbsent }
