package owned_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/ownership"
)

func noted(inAnnotation, inCondition string) owned.Object {
	o := owned.Object{Object: &metav1.ObjectMeta{Annotations: map[string]string{"putless.dev/detached": inAnnotation}}}
	owned.StoreNotes(&o.Conditions, inCondition, 1)
	return o
}

func notesOf(o owned.Object) []ownership.Detached {
	return o.Describe(drift.Record{}, ownership.Settings{}).Detached
}

func TestNotesAreReadFromBothPlaces(t *testing.T) {
	disk, database := noted("", "").Notes(detached(diskID)), noted("", "").Notes(detached(databaseID))
	both := []ownership.Detached{detached(diskID), detached(databaseID)}
	for name, c := range map[string]struct {
		object owned.Object
		want   []ownership.Detached
	}{
		"none":                   {noted("", ""), nil},
		"after a restore":        {noted(disk, ""), both[:1]},
		"after kubectl replace":  {noted("", disk), both[:1]},
		"one in each":            {noted(database, disk), both},
		"in another letter case": {noted(strings.ToLower(disk), disk), both[:1]},
		"amid other text":        {noted("hello\n\n"+disk, ""), both[:1]},
	} {
		if got := notesOf(c.object); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
		if stored := c.object.Notes(); noted(stored, stored).Notes(c.want...) != stored {
			t.Errorf("%s: the notes change once they are in both places, which would cost a write at rest", name)
		}
	}
}

func TestNotesThatOverflowSaySo(t *testing.T) {
	const maxMessage = 32768 // The API server refuses a longer one.
	var notes string
	for i := range 400 {
		notes = noted(notes, notes).Notes(detached(fmt.Sprint(diskID, i)))
	}
	full := noted(notes, notes)
	listed := notesOf(full)
	if size := len(full.Conditions[0].Message); size > maxMessage || slices.Index(listed, ownership.Detached{}) != len(listed)-1 {
		t.Errorf("the message has %d bytes, and ends in %v", size, listed[len(listed)-1])
	}
	if noted("", "").Notes(listed...) != notes {
		t.Error("a handover changes the notes")
	}
}
