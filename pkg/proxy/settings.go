package proxy

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/state"
)

var (
	errAbsent    = errors.New("the Baselines cannot be used")
	errNeverRead = errors.New("the proxy has not been able to read the Baselines since it started")
)

// settings are the annotations by which people steer a Baseline's resource. As a holder, they have no record.
type settings map[string]string

// settingsOf returns nil if there are none. It leaves out force-put, which means nothing without the record.
func settingsOf(object *v1alpha1.Baseline) (found settings) {
	for name, value := range object.Annotations {
		switch name {
		case state.HashAnnotation, state.RecordAnnotation, state.SnapshotAnnotation, annotation.ForcePut:
			continue
		}
		if strings.HasPrefix(name, "putless.dev/") {
			if found == nil {
				found = settings{}
			}
			found[name] = value
		}
	}
	return found
}

func (settings) Owner() string { return "" }

func (s settings) Annotations() map[string]string { return s }

func (settings) Annotate(context.Context, map[string]string, bool) error { return errAbsent }

// lastSettings stands in while the Baselines cannot be used, with their settings as they were last seen.
type lastSettings struct {
	// byName is nil until they have been seen once.
	byName atomic.Pointer[map[string]settings]
}

func (l *lastSettings) remember(b *baselines) {
	byName := map[string]settings{}
	for _, item := range b.informer.GetStore().List() {
		object := item.(*v1alpha1.Baseline)
		if found := settingsOf(object); found != nil {
			byName[object.Name] = found
		}
	}
	l.byName.Store(&byName)
}

// assumeNone keeps any that have been seen.
func (l *lastSettings) assumeNone() { l.byName.CompareAndSwap(nil, &map[string]settings{}) }

func (l *lastSettings) Peek(_ context.Context, id arm.ID) (state.Holder, error) {
	byName := l.byName.Load()
	if byName == nil {
		return nil, errNeverRead
	}
	if found := (*byName)[baselineName(id)]; found != nil {
		return found, nil
	}
	return nil, nil
}

func (*lastSettings) Fetch(context.Context, arm.ID) (state.Holder, error) { return nil, errAbsent }

func (*lastSettings) Open(context.Context, arm.ID) (state.Holder, error) { return nil, errAbsent }

func (*lastSettings) Polled(context.Context, string) (arm.ID, bool) { return arm.ID{}, false }

func (*lastSettings) Forget(context.Context, arm.ID, bool) error { return errAbsent }
