package state

import (
	"maps"
	"strings"
	"testing"
)

type namedObject struct {
	*object
	name string
}

func (o namedObject) Name() string { return o.name }

func TestRecall(t *testing.T) {
	key, record, obj := goldenKey(t), goldenRecord(t, "baseline"), namedObject{newObject(), "shop/orders"}
	orFail(NewStore(key, true).Save(t.Context(), obj, record))(t)
	if !BoundToName(obj.annotations) {
		t.Errorf("the record is not bound to the name: %v", obj.annotations)
	}
	if own := orFail(Recall(key, obj.uid, obj.name, obj.annotations))(t); own.Restored || !own.Owned.Owns() {
		t.Errorf("the object's own record reads as %+v", own)
	}
	restored := orFail(Recall(key, "new", obj.name, obj.annotations))(t)
	if !restored.Restored || restored.Owned.Owns() || restored.Hash != record.Hash || restored.Snapshot != record.Snapshot {
		t.Errorf("the restored record should have its baseline and own nothing: %+v", restored)
	}

	edited := func(name, old, changed string) map[string]string {
		annotations := maps.Clone(obj.annotations)
		annotations[name] = strings.Replace(annotations[name], old, changed, 1)
		return annotations
	}
	for what, c := range map[string]struct {
		name        string
		annotations map[string]string
	}{
		"another name":       {"shop/other", obj.annotations},
		"another namespace":  {"other/orders", obj.annotations},
		"an edited record":   {obj.name, edited(RecordAnnotation, `"seq":`, `"seq":9`)},
		"an edited hash":     {obj.name, edited(HashAnnotation, "v1:", "v1:0")},
		"a later format":     {obj.name, edited(RecordAnnotation, `"v":1`, `"v":2`)},
		"an earlier release": {obj.name, readGolden[map[string]map[string]string](t, "records.json")["baseline"]},
	} {
		if got, err := Recall(key, "new", c.name, c.annotations); err == nil || got.Sequence != 0 {
			t.Errorf("%s: got %+v, want no record", what, got)
		}
	}
	if _, err := Recall(newStore(t, 1).key, "new", obj.name, obj.annotations); err == nil {
		t.Error("the record opens under another key")
	}
}

func TestGoldenBackupIsRecalled(t *testing.T) {
	if record := orFail(Recall(goldenKey(t), "new", "shop/orders", readGolden[map[string]string](t, "backup.json")))(t); record.Void() {
		t.Errorf("the record has no baseline: %+v", record)
	}
}
