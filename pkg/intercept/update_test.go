package intercept

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/state"
)

var errDown = errors.New("the store is down")

// faultyRecords fails with whichever errors are set.
type faultyRecords struct {
	Records
	peek, open, annotate error
	annotations          int
}

func withFaults(w *world) *faultyRecords {
	faulty := &faultyRecords{Records: w.options.Records}
	w.options.Records = faulty
	return faulty
}

func (f *faultyRecords) Peek(ctx context.Context, id arm.ID) (state.Holder, error) {
	if f.peek != nil {
		return nil, f.peek
	}
	return f.Records.Peek(ctx, id)
}

func (f *faultyRecords) Fetch(ctx context.Context, id arm.ID) (state.Holder, error) {
	if f.open != nil {
		return nil, f.open
	}
	holder, err := f.Records.Fetch(ctx, id)
	if holder == nil {
		return nil, err
	}
	return faultyHolder{holder, f}, err
}

func (f *faultyRecords) Open(ctx context.Context, id arm.ID) (state.Holder, error) {
	if f.open != nil {
		return nil, f.open
	}
	holder, err := f.Records.Open(ctx, id)
	return faultyHolder{holder, f}, err
}

type faultyHolder struct {
	state.Holder
	records *faultyRecords
}

func (h faultyHolder) Annotate(ctx context.Context, annotations map[string]string, exclusive bool) error {
	if h.records.annotations++; h.records.annotate != nil {
		return h.records.annotate
	}
	return h.Holder.Annotate(ctx, annotations, exclusive)
}

func (c caller) refused(method, value string) {
	c.Helper()
	before := c.azure.Counts()
	got := c.send(method, widget, bodyWith(value))
	if sent := c.azure.Counts().Since(before); got.status != http.StatusServiceUnavailable || sent.Total() > 0 {
		c.Fatalf("the %s got %+v and cost %+v, want a 503 and no request", method, got, sent)
	}
}

func TestWhileTheSettingsAreUnknownOnlyACreationIsSent(t *testing.T) {
	w := newWorld(t, armtest.Synchronous)
	store := withFaults(w)
	store.peek, store.open = errDown, errDown
	c := w.start()
	c.forwarded("a")
	for _, method := range []string{http.MethodPut, http.MethodPatch, http.MethodDelete} {
		c.answered(method, widget, bodyWith("b"), http.StatusServiceUnavailable, "PutlessSettingsUnknown")
	}
	store.peek, store.open = nil, nil
	c.forwarded("b")
	c.held("b")
}

func TestAWriteIsRefusedIfTheRecordCannotBeVoided(t *testing.T) {
	for name, fault := range map[string]error{"an error": errDown, "endless conflicts": state.ErrConflict} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, armtest.Synchronous)
			store := withFaults(w)
			c := w.start()
			c.forwarded("a")
			store.annotate = fault
			c.refused(http.MethodPut, "b")
			c.refused(http.MethodPatch, "b")
			c.held("a")

			// This process now distrusts the record, but the next one would not.
			c.check(c.azure.Edit(widget, `{"properties": {"size": "large"}}`))
			c.forwarded("a")
			c.refused(http.MethodPut, "b")
		})
	}
}

func TestARetryNeedsNoSecondTombstone(t *testing.T) {
	w := newWorld(t, armtest.Synchronous)
	store := withFaults(w)
	c := w.start()
	c.azure.Inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusInternalServerError})
	c.send(http.MethodPut, widget, bodyWith("a"))
	store.annotate = errDown
	c.forwarded("a")
}

func TestADryRunRefusesNothing(t *testing.T) {
	w := newWorld(t, armtest.Synchronous)
	store := withFaults(w)
	w.options.DryRun = true
	c := w.start()
	c.forwarded("a")
	c.azure.Inject(armtest.Fault{Method: http.MethodGet, Status: http.StatusTooManyRequests})
	c.forwarded("a")
	store.annotate = errDown
	c.forwarded("b")
}

func TestAPutThatIsAnActionWritesNoRecord(t *testing.T) {
	w := newWorld(t, armtest.Synchronous)
	store := withFaults(w)
	c := w.start()
	for range 2 {
		c.send(http.MethodPut, group+"/providers/Microsoft.Resources/deployments/d", `{}`)
	}
	if puts := c.azure.Counts().Puts; puts != 2 || store.annotations > 0 {
		t.Errorf("two PUTs led to %d, and to %d writes of a record", puts, store.annotations)
	}
}

func TestAPasswordChangedBackIsSentAfterAnotherReplicasWrite(t *testing.T) {
	for name, rival := range map[string]func(*world){
		"under another key": func(w *world) {
			var err error
			w.options.Key, err = fingerprint.NewKey(bytes.Repeat([]byte{2}, fingerprint.KeySize))
			w.check(err)
			w.start().forwarded("b")
		},
		"whose record is stripped": func(w *world) {
			w.start().forwarded("b")
			w.annotate(state.RecordAnnotation, "")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, armtest.Synchronous)
			first := w.start()
			first.forwarded("a")
			rival(w)
			first.forwarded("a")
			first.held("a")
		})
	}
}

// laggingRecords has not seen any holder yet.
type laggingRecords struct{ Records }

func (laggingRecords) Peek(context.Context, arm.ID) (state.Holder, error) { return nil, nil }

func TestAThrottledSecondDecisionIsRelayed(t *testing.T) {
	w := newWorld(t, armtest.Synchronous)
	w.start().forwarded("a")
	w.options.Records = laggingRecords{w.options.Records}
	c := w.start()
	c.azure.Inject(armtest.Fault{Method: http.MethodGet, Status: http.StatusTooManyRequests})
	if got := c.send(http.MethodPut, widget, bodyWith("a")); got.status != http.StatusTooManyRequests || c.azure.Counts().Puts != 1 {
		t.Fatalf("got %+v, and Azure has had %+v", got, c.azure.Counts())
	}
	c.held("a")
}
