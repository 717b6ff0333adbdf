package owned_test

import (
	"bytes"
	"context"
	"maps"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/state"
)

var sentAt = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// holder lets a store write an object's annotations.
type holder struct{ *metav1.ObjectMeta }

func (h holder) Owner() string                  { return string(h.UID) }
func (h holder) Name() string                   { return h.Namespace + "/" + h.GetName() }
func (h holder) Annotations() map[string]string { return h.GetAnnotations() }

func (h holder) Annotate(_ context.Context, annotations map[string]string, _ bool) error {
	maps.Copy(h.GetAnnotations(), annotations)
	return nil
}

func keyOf(t *testing.T, fill byte) *fingerprint.Key {
	t.Helper()
	key, err := fingerprint.NewKey(bytes.Repeat([]byte{fill}, fingerprint.KeySize))
	if err != nil {
		t.Fatal(err)
	}
	return key
}

// objectWith has the conditions, and the record unless that is nil.
func objectWith(t *testing.T, conditions []metav1.Condition, record *drift.Record) owned.Object {
	t.Helper()
	meta := &metav1.ObjectMeta{Namespace: "shop", Name: "disk", UID: "first", Annotations: map[string]string{}}
	object := owned.Object{Object: meta, Conditions: conditions, Key: keyOf(t, 1)}
	if record != nil {
		if _, err := state.NewStore(object.Key, false).Commit(t.Context(), holder{meta}, *record); err != nil {
			t.Fatal(err)
		}
	}
	return object
}

func recordOf(owner ownership.State) *drift.Record {
	return &drift.Record{ID: diskID, Owned: owner, LastPut: &drift.Sent{Time: sentAt}}
}

func readyAt(generation int64) []metav1.Condition {
	return []metav1.Condition{{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Succeeded", ObservedGeneration: generation}}
}

func atGeneration(generation int64) func(*owned.Object) {
	return func(o *owned.Object) { o.SetGeneration(generation) }
}

func TestOwnershipComesFromTheConditionOrAVerifiedRecord(t *testing.T) {
	var (
		loseKey  = func(o *owned.Object) { o.Key = keyOf(t, 2) }
		restore  = func(o *owned.Object) { o.SetUID("second") }
		copyIt   = func(o *owned.Object) { o.SetUID("second"); o.SetName("copy") }
		adopts   = func(o *owned.Object) { o.GetAnnotations()["putless.dev/adopt"] = "true" }
		vouch    = func(o *owned.Object) { o.Vouched = true }
		finalize = func(o *owned.Object) { o.SetFinalizers([]string{"putless.dev/finalizer"}) }
	)
	for name, c := range map[string]struct {
		conditions []metav1.Condition
		record     *drift.Record
		change     func(*owned.Object)
		want       ownership.State
	}{
		"a new object":                  {},
		"consent alone":                 {change: adopts},
		"a finalizer alone":             {change: finalize},
		"the annotations were stripped": {conditions: holding(creator, diskID), want: creator},
		"the key is lost":               {holding(idleAdopter, diskID), recordOf(creator), loseKey, idleAdopter},
		"a crash before the condition":  {holding(firstTry, diskID), recordOf(creator), nil, creator},
		"a record under another key":    {holding(stalled, diskID), recordOf(creator), loseKey, stalled},
		"a copied record":               {record: recordOf(creator), change: copyIt},
		"a restored record":             {nil, recordOf(creator), restore, ownership.State{Before: ownership.Created, Written: true}},
		"consent after the creation":    {holding(creator, diskID), recordOf(creator), adopts, creator},

		"an old owner":                     {ready("True", "Synced"), recordOf(creator), nil, creator},
		"an old owner that is not Ready":   {ready("False", "WriteFailed"), recordOf(creator), nil, creator},
		"an old owner with no PUT":         {ready("True", "Synced"), recordOf(idleAdopter), nil, idleAdopter},
		"an old owner with the annotation": {ready("True", "Synced"), recordOf(creator), adopts, adopter},
		"an old owner that lost its key":   {ready("True", "Synced"), recordOf(creator), loseKey, adopter},
		"an old non-owner":                 {conditions: ready("False", "WriteFailed"), record: recordOf(ownership.State{}), change: adopts},

		"another reconciler's object": {conditions: readyAt(2), change: atGeneration(2), want: adopter},
		"edited since it was Ready":   {conditions: readyAt(1), change: atGeneration(2)},
		"deleted since it was Ready":  {conditions: readyAt(1), change: func(o *owned.Object) { o.SetGeneration(2); o.SetDeletionTimestamp(new(metav1.Now())) }, want: adopter},
		"Ready under skip":            {conditions: readyAt(0), change: func(o *owned.Object) { o.Watches = true }},

		"the adapter vouches":           {change: vouch, want: adopter},
		"it cannot overrule a stall":    {conditions: holding(stalled, diskID), change: vouch, want: stalled},
		"nor a creation that is unsure": {nil, recordOf(firstTry), vouch, firstTry},
	} {
		object := objectWith(t, c.conditions, c.record)
		if c.change != nil {
			c.change(&object)
		}
		if got := object.Record().Owned; got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestOwnershipStaysWithItsID(t *testing.T) {
	const otherID = diskID + "2"
	for name, c := range map[string]struct {
		conditions []metav1.Condition
		record     *drift.Record
		want       ownership.State
		id         string
	}{
		"there is no record":            {holding(creator, otherID), nil, creator, otherID},
		"the record led to nothing":     {holding(idleAdopter, otherID), recordOf(firstTry), idleAdopter, otherID},
		"it raises no other ID's stall": {holding(stalled, otherID), recordOf(firstTry), stalled, otherID},
		"the condition led to nothing":  {holding(stalled, otherID), recordOf(creator), creator, diskID},
	} {
		if got := objectWith(t, c.conditions, c.record).Record(); got.Owned != c.want || got.ID != c.id {
			t.Errorf("%s: got %+v for %s", name, got.Owned, got.ID)
		}
	}
}

func TestRecordInMemoryComesBeforeTheAnnotations(t *testing.T) {
	got := objectWith(t, holding(firstTry, diskID), recordOf(firstTry)).Complete(drift.Record{Sequence: 9, ID: diskID, Request: "r", Owned: creator})
	if got.Sequence != 9 || got.Request != "r" || got.Owned != creator {
		t.Errorf("got %+v", got)
	}
}

// Otherwise the resource that its own PUT made would pass for someone else's.
func TestCreationThatLostItsRecordMayHaveWritten(t *testing.T) {
	sent := recordOf(firstTry)
	sent.Write = &drift.Write{Stage: drift.StageSent, Since: sentAt}
	for name, c := range map[string]struct {
		unverified *drift.Record
		want       *drift.Unanswered
	}{
		"no record":             {nil, &drift.Unanswered{}},
		"a PUT had left":        {sent, &drift.Unanswered{Time: sentAt}},
		"a PUT was accepted":    {recordOf(creator), &drift.Unanswered{Time: sentAt}},
		"every PUT was refused": {recordOf(firstTry), nil},
	} {
		object := objectWith(t, holding(firstTry, diskID), c.unverified)
		object.Key = keyOf(t, 2)
		got := object.Record()
		if got.Owned != firstTry || (got.Unanswered == nil) != (c.want == nil) || c.want != nil && !got.Unanswered.Time.Equal(c.want.Time) {
			t.Errorf("%s: got %+v and %+v, want %+v", name, got.Owned, got.Unanswered, c.want)
		}
	}
}
