package ownership

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// withoutARole are the states that an object can reach while Azure refuses its every request.
var withoutARole = []State{fresh, firstTry, readopting, readopting.Restored(), duplicate, {Reason: Configured}, {Reason: Creating, Before: Configured}}

func TestAStrangerChangesNothingAboutADeletion(t *testing.T) {
	for _, state := range withoutARole {
		for _, resource := range []string{group, server, database} {
			for i, traits := range [][]trait{nil, {guarded}, {midPut, older}, {deleted, onHold}, {deletedAgo(0), elsewhere}, {deleted, detaches}} {
				stranger := object("b/stranger", state, append(traits, of(resource), noting(database))...)
				for _, owner := range []State{creator, idleAdopter} {
					d := deletionOf(owner)
					got := Dispose(d.beside(stranger, object("b/unplaced", fresh, of(""))))
					if notes := stranger.NotesFor(d.Object); !reflect.DeepEqual(got, Dispose(d)) || notes != nil {
						t.Errorf("%+v at %s, with the traits %d, leads to %+v and the notes %v", state, resource, i, got, notes)
					}
				}
			}
		}
	}
}

func TestAStrangerLearnsNoName(t *testing.T) {
	for _, state := range withoutARole {
		for _, owner := range []*Object{
			object("b/secret", creator), object("b/secret", creator, deleted),
			object("b/secret", creator, of(database), guarded), object("b/secret", creator, of(database), deleted, elsewhere),
		} {
			disposal := Dispose(deletionOf(state).beside(owner))
			if told := fmt.Sprint(disposal.Why, disposal.Contents.Holds(nil)); strings.Contains(told, "secret") {
				t.Errorf("%+v is told %q", state, told)
			}
		}
	}
}
