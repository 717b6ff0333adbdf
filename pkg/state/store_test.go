package state

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/ownership"
)

type object struct {
	uid         string
	annotations map[string]string
	broken      error
}

func newObject() *object { return &object{uid: "uid", annotations: map[string]string{}} }

func (o *object) Owner() string                  { return o.uid }
func (o *object) Annotations() map[string]string { return o.annotations }
func (o *object) copy() *object                  { return &object{uid: o.uid, annotations: maps.Clone(o.annotations)} }

func (o *object) Annotate(_ context.Context, annotations map[string]string, _ bool) error {
	if o.broken == nil {
		maps.Copy(o.annotations, annotations)
		maps.DeleteFunc(o.annotations, func(_, value string) bool { return value == "" })
	}
	return o.broken
}

func newStore(t testing.TB, fill byte) *Store {
	t.Helper()
	key, err := fingerprint.NewKey(bytes.Repeat([]byte{fill}, fingerprint.KeySize))
	if err != nil {
		t.Fatal(err)
	}
	return NewStore(key, true)
}

// save records the request on top of whatever the store knows.
func save(t *testing.T, store *Store, obj *object, request string) {
	t.Helper()
	record := store.Load(obj).Record
	record.Request, record.Hash, record.Snapshot = request, "v1:"+request, "sealed "+request
	if _, err := store.Save(t.Context(), obj, record); !errors.Is(err, obj.broken) {
		t.Fatal(err)
	}
}

func expect(t *testing.T, got Loaded, request string, source Source, behind bool) {
	t.Helper()
	if got.Record.Request != request || got.Source != source || got.Behind != behind {
		t.Fatalf("got %+v, want request %q from %s, behind %t", got, request, source, behind)
	}
}

func TestRecordOutlivesTheProcess(t *testing.T) {
	obj, restarted := newObject(), newStore(t, 1)
	save(t, newStore(t, 1), obj, "a")
	loaded := restarted.Load(obj)
	expect(t, loaded, "a", Annotation, false)
	if loaded.Record.Hash != "v1:a" || loaded.Record.Snapshot != "sealed a" {
		t.Errorf("got %+v", loaded.Record)
	}
	expect(t, restarted.Load(obj), "a", Memory, false)
}

func TestHigherSequenceWins(t *testing.T) {
	store, obj := newStore(t, 1), newObject()
	save(t, store, obj, "a")
	stale := obj.copy()
	save(t, store, obj, "b")
	expect(t, store.Load(stale), "b", Memory, true)
	expect(t, store.Load(newObject()), "b", Memory, true)

	noSnapshot := obj.copy()
	delete(noSnapshot.annotations, SnapshotAnnotation)
	expect(t, store.Load(noSnapshot), "b", Memory, true)

	save(t, newStore(t, 1), obj, "from another replica")
	expect(t, store.Load(obj), "from another replica", Annotation, false)

	store.Forget(obj.uid)
	expect(t, store.Load(newObject()), "", Nowhere, false)
}

func TestRivalRecordsVoidEachOther(t *testing.T) {
	store, obj := newStore(t, 1), newObject()
	save(t, store, obj, "a")
	rival := obj.copy()
	save(t, store, obj, "b")
	save(t, newStore(t, 1), rival, "c")
	expect(t, store.Load(rival), "", Annotation, true)
}

func TestFailedWrites(t *testing.T) {
	store, obj := newStore(t, 1), newObject()
	save(t, store, obj, "a")
	obj.broken = errors.New("refused")
	if _, err := store.Commit(t.Context(), obj, drift.Record{Sequence: store.Load(obj).Record.Sequence}); !errors.Is(err, obj.broken) {
		t.Fatalf("Commit gave %v", err)
	}
	expect(t, store.Load(obj), "a", Memory, false)
	save(t, store, obj, "b")
	expect(t, store.Load(obj), "b", Memory, true)
}

func TestUntrustedRecordCountsAsNone(t *testing.T) {
	original := newObject()
	save(t, newStore(t, 1), original, "a")
	edit := func(name, old, replacement string) func(*object) {
		return func(o *object) { o.annotations[name] = strings.Replace(o.annotations[name], old, replacement, 1) }
	}
	for name, change := range map[string]func(*object){
		"copied":         func(o *object) { o.uid = "another" },
		"edited":         edit(RecordAnnotation, `"request":"a"`, `"request":"b"`),
		"another hash":   edit(HashAnnotation, "a", "b"),
		"another format": edit(RecordAnnotation, `"v":1`, `"v":2`),
		"cut":            edit(RecordAnnotation, "}", ""),
		"oversized":      edit(RecordAnnotation, "{", "{"+strings.Repeat(" ", maxRecordBytes)),
	} {
		t.Run(name, func(t *testing.T) {
			obj := original.copy()
			change(obj)
			expect(t, newStore(t, 1).Load(obj), "", Nowhere, false)
		})
	}
	expect(t, newStore(t, 2).Load(original), "", Nowhere, false)
}

func TestUnverifiedNeedsNoKey(t *testing.T) {
	store, obj := newStore(t, 1), newObject()
	save(t, store, obj, "a")
	if got := Unverified(obj.annotations); got.Request != "a" || UnverifiedWrite(obj.annotations) != nil {
		t.Errorf("a record at rest reads as %+v", got)
	}
	if _, err := store.Save(t.Context(), obj, drift.Record{Write: &drift.Write{Poll: "digest"}}); err != nil {
		t.Fatal(err)
	}
	if write := UnverifiedWrite(obj.annotations); write == nil || write.Poll != "digest" {
		t.Errorf("the write in flight reads as %+v", write)
	}
	if got := Unverified(map[string]string{RecordAnnotation: `{"record":{"id":"cut`}); got.ID != "" {
		t.Errorf("a cut record reads as %+v", got)
	}
}

func TestForeignSnapshotIsDropped(t *testing.T) {
	obj := newObject()
	save(t, newStore(t, 1), obj, "a")
	obj.annotations[SnapshotAnnotation] = "sealed earlier"
	loaded := newStore(t, 1).Load(obj)
	if expect(t, loaded, "a", Annotation, true); loaded.Record.Snapshot != "" {
		t.Errorf("kept %s", loaded.Record.Snapshot)
	}
}

func TestSnapshotIsLeftOut(t *testing.T) {
	full, plain := newObject(), newObject()
	full.annotations["other"] = strings.Repeat("x", maxAnnotationBytes-1000)
	store := newStore(t, 1)
	for obj, store := range map[*object]*Store{full: store, plain: NewStore(store.key, false)} {
		if _, err := store.Save(t.Context(), obj, drift.Record{Request: "a", Snapshot: strings.Repeat("s", 1000)}); err != nil {
			t.Fatal(err)
		}
		if _, kept := obj.annotations[SnapshotAnnotation]; kept {
			t.Error("the snapshot was stored")
		}
		expect(t, newStore(t, 1).Load(obj), "a", Annotation, false)
	}
}

func FuzzRead(f *testing.F) {
	key := newStore(f, 1).key
	f.Add(`{"v":1,"record":{"seq":1,"request":"a"},"mac":"x"}`, "v1:0", "AAAA")
	f.Fuzz(func(t *testing.T, record, hash, snapshot string) {
		if got, _ := Read(key, "uid", stamp{hash, record, snapshot}.annotations()); got.Sequence != 0 || !got.Void() {
			t.Errorf("trusted %s", record)
		}
	})
}

func TestAnUnreadableRecordVoidsTheOneInMemory(t *testing.T) {
	for name, overwrite := range map[string]func(*object){
		"another key": func(o *object) { save(t, newStore(t, 2), o, "b") },
		"a later format": func(o *object) {
			o.annotations[RecordAnnotation] = strings.Replace(o.annotations[RecordAnnotation], `"v":1`, `"v":2`, 1)
		},
		"no JSON": func(o *object) { o.annotations[RecordAnnotation] = "?" },
	} {
		t.Run(name, func(t *testing.T) {
			store, obj := newStore(t, 1), newObject()
			if _, err := store.Save(t.Context(), obj, drift.Record{Request: "a", Hash: "v1:a", Owned: ownership.State{Reason: ownership.Created}}); err != nil {
				t.Fatal(err)
			}
			overwrite(obj)
			loaded := store.Load(obj)
			if expect(t, loaded, "", Memory, true); !loaded.Record.Owned.Owns() {
				t.Error("the record no longer says that the resource is ours")
			}
			expect(t, store.Load(newObject()), "", Memory, true)

			stale := obj.copy()
			save(t, store, obj, "c")
			expect(t, store.Load(stale), "c", Memory, true)
		})
	}
}

func TestAStaleViewOfTheRecordFromBeforeAKeyRotationVoidsNothing(t *testing.T) {
	store, obj := newStore(t, 2), newObject()
	save(t, newStore(t, 1), obj, "a")
	stale := obj.copy()
	save(t, store, obj, "b")
	save(t, store, obj, "c")
	expect(t, store.Load(stale), "c", Memory, true)
}

type sizedObject struct {
	*object
	size int
}

func (o sizedObject) Size() int { return o.size }

func TestAnObjectNearEtcdsLimitLosesItsSnapshot(t *testing.T) {
	obj := newObject()
	save(t, newStore(t, 1), obj, "a")
	store, large := newStore(t, 1), sizedObject{obj, 1_540_000}
	loaded := store.Load(large)
	expect(t, loaded, "a", Annotation, true)
	if _, err := store.Commit(t.Context(), large, loaded.Record); err != nil || obj.annotations[SnapshotAnnotation] != "" {
		t.Fatalf("got %v and the annotations %v", err, obj.annotations)
	}
	expect(t, newStore(t, 1).Load(large), "a", Annotation, false)
}

// crampedObject has no room for a snapshot, and does not know.
type crampedObject struct{ *object }

func (o crampedObject) Annotate(ctx context.Context, annotations map[string]string, exclusive bool) error {
	if annotations[SnapshotAnnotation] != "" {
		return errors.New("etcdserver: request is too large")
	}
	return o.object.Annotate(ctx, annotations, exclusive)
}

func TestARecordThatIsRefusedAsTooLargeIsStoredWithoutItsSnapshot(t *testing.T) {
	store, obj := newStore(t, 1), crampedObject{newObject()}
	if _, err := store.Save(t.Context(), obj, drift.Record{Request: "a", Snapshot: "sealed"}); err != nil {
		t.Fatal(err)
	}
	expect(t, store.Load(obj), "a", Memory, false)
}
