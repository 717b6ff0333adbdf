package ownership

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// contentsOf is what the deletion of the group finds among the objects.
func contentsOf(t *testing.T, d Deletion, others ...*Object) *Contents {
	t.Helper()
	d.Resource = group
	disposal := Dispose(d.beside(others...))
	if disposal.Fate != Delete {
		t.Fatalf("the deletion does not get as far as the contents: %+v", disposal)
	}
	return &disposal.Contents
}

func TestWhatAnObjectBeneathDoesToADeletion(t *testing.T) {
	const (
		nothing   = "nothing"
		liftable  = "a hold that delete-contents lifts"
		permanent = "a hold that only its own annotation lifts"
	)
	for name, c := range map[string]struct {
		child *Object
		want  string
	}{
		"it is being deleted too":             {object("a/child", creator, deleted), nothing},
		"so is one in another namespace":      {object("b/child", creator, deleted), nothing},
		"it stays":                            {object("a/child", creator), liftable},
		"it stays, two levels down":           {object("a/child", creator, of(database)), liftable},
		"it stays, and owns nothing":          {object("a/child", stalled), liftable},
		"it is protected":                     {object("a/child", creator, guarded), permanent},
		"it is protected, and being deleted":  {object("a/child", creator, guarded, deleted), permanent},
		"it is paused, and detaches":          {object("a/child", creator, onHold, deleted, detaches), permanent},
		"its settings cannot be read":         {object("a/child", creator, unreadable, deleted), permanent},
		"an owner in another namespace":       {object("b/child", idleAdopter), liftable},
		"such an owner under skip":            {object("b/child", creator, skips), liftable},
		"such an owner that is protected":     {object("b/child", creator, guarded), permanent},
		"an owner there that creates anew":    {object("b/child", recreating, midPut), liftable},
		"a restored owner there":              {object("b/child", restored, guarded), permanent},
		"a restored adopter there":            {object("b/child", idleAdopter.Restored()), liftable},
		"one that was restored twice":         {object("b/child", idleAdopter.Restored().Restored()), liftable},
		"a creation there, not yet accepted":  {object("b/child", firstTry, midPut), nothing},
		"a non-owner in another namespace":    {object("b/child", stalled, guarded), nothing},
		"one there whose PUTs were refused":   {object("b/child", firstTry, onHold), nothing},
		"it only configures":                  {object("a/child", configurer, guarded, onHold), nothing},
		"a group whose name starts the same":  {object("a/child", creator, guarded, of(group+"2")), nothing},
		"the subscription, which is above it": {object("a/child", creator, guarded, of("/subscriptions/s")), nothing},
	} {
		plain, lifted := contentsOf(t, deletionOf(creator), c.child).Holds(nil), contentsOf(t, deletionOf(creator).withContents(), c.child).Holds(nil)
		var got string
		switch named := c.child.String(); {
		case plain == "" && lifted == "":
			got = nothing
		case strings.Contains(plain, named) && strings.Contains(plain, "putless.dev/delete-contents") && lifted == "":
			got = liftable
		case strings.Contains(plain, named) && strings.Contains(lifted, named) && !strings.Contains(plain+lifted, "delete-contents"):
			got = permanent
		}
		if got != c.want {
			t.Errorf("%s: want %s, got %q, and %q with delete-contents", name, c.want, plain, lifted)
		}
	}
}

func TestRenameBeneathHoldsADeletionFromAnotherNamespace(t *testing.T) {
	why := contentsOf(t, deletionOf(creator), object("b/old", creator, deleted), object("b/new", duplicate)).Holds(nil)
	if !strings.Contains(why, "b/new") || strings.Contains(why, "b/old") {
		t.Errorf("got %q, want it to name only the heir", why)
	}
}

func TestAccounts(t *testing.T) {
	going := object("a/child", creator, deleted)
	for name, c := range map[string]struct {
		child *Object
		id    string
		want  bool
	}{
		"its resource":                    {going, server, true},
		"in Azure's spelling":             {going, strings.ToUpper(server), true},
		"what lies beneath it":            {going, database, true},
		"a name that starts the same":     {going, server + "2", false},
		"what lies above it":              {object("a/child", creator, deleted, of(database)), server, false},
		"an object that stays":            {object("a/child", creator), server, false},
		"an object that detaches":         {object("a/child", creator, deleted, detaches), server, false},
		"an object that owns nothing":     {object("a/child", stalled, deleted), server, false},
		"a creation that is not yet sure": {object("a/child", firstTry, midPut, deleted), server, false},
	} {
		if got := contentsOf(t, deletionOf(creator), c.child).Accounts(c.id); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestDetachOutlastsItsObject(t *testing.T) {
	const spelt = server + "/databases/Orders"
	for name, c := range map[string]struct {
		deletion Deletion
		others   []*Object
		stands   bool
	}{
		"noted on an owner above":                  {deletionOf(creator), []*Object{object("b/all", creator, of("/subscriptions/s"), noting(spelt))}, true},
		"noted on a stranger above":                {deletionOf(creator), []*Object{object("b/all", stalled, of("/subscriptions/s"), noting(spelt))}, false},
		"noted on an owner that it has moved from": {deletionOf(creator), []*Object{object("b/old", idleAdopter, of(group), noting(spelt))}, true},
		"noted on the object":                      {deletionOf(creator, noting(spelt)), nil, true},
		"noted on one in between":                  {deletionOf(creator), []*Object{object("a/server", creator, deleted, noting(spelt))}, true},
		"its parent is being deleted":              {deletionOf(creator, noting(spelt)), []*Object{object("a/server", creator, deleted)}, true},
		"a later owner is being deleted":           {deletionOf(creator, noting(spelt)), []*Object{object("a/db", adopter, deleted, of(database))}, false},
		"a later object never adopted it":          {deletionOf(creator, noting(spelt)), []*Object{object("a/db", stalled, deleted, of(database))}, true},
	} {
		got := contentsOf(t, c.deletion, c.others...).Detached
		if slices.Contains(got, Detached{ID: spelt}) != c.stands {
			t.Errorf("%s: the detached resources are %v", name, got)
		}
	}
}

func TestDeletedObjectThatLeavesItsResourceHasAzureAsked(t *testing.T) {
	for name, c := range map[string]struct {
		others []*Object
		asked  bool
	}{
		"it detaches":                {[]*Object{object("a/child", creator, deleted, detaches)}, true},
		"it is deleted under skip":   {[]*Object{object("a/child", creator, deleted, skips)}, true},
		"it owns nothing":            {[]*Object{object("a/child", restored, deleted)}, true},
		"its predecessor lingers":    {[]*Object{object("a/child", creator, deleted, detaches, inheriting), object("a/old", creator, deleted)}, true},
		"the owner is being deleted": {[]*Object{object("a/child", fresh, deleted, skips), object("a/owner", creator, deleted)}, false},
	} {
		if got := contentsOf(t, deletionOf(creator), c.others...).Detached; slices.Contains(got, Detached{ID: server}) != c.asked {
			t.Errorf("%s: the resources to look for are %v", name, got)
		}
	}
}

func TestNotesFor(t *testing.T) {
	own, inherited := Detached{ID: server}, Detached{ID: database}
	for name, c := range map[string]struct {
		state State
		other *Object
		want  []Detached
	}{
		"an ancestor":                       {creator, object("b/group", creator, of(group)), []Detached{inherited, own}},
		"a namesake":                        {creator, object("a/new", duplicate), []Detached{inherited}},
		"one with access, elsewhere":        {creator, object("b/new", idleAdopter), []Detached{inherited}},
		"one without":                       {creator, object("b/new", duplicate), []Detached{{}}},
		"an ancestor without":               {creator, object("b/group", duplicate, of(group)), nil},
		"a child":                           {creator, object("a/child", creator, of(database)), nil},
		"an unidentified object":            {creator, object("a/new", fresh, of("")), nil},
		"a non-owner, in its namespace":     {stalled, object("a/group", creator, of(group)), []Detached{inherited, own}},
		"a non-owner, in another namespace": {stalled, object("b/group", creator, of(group)), nil},
	} {
		if got := object("a/old", c.state, noting(database)).NotesFor(c.other); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestWhatOnlyAzureHasHoldsADeletion(t *testing.T) {
	if why := contentsOf(t, deletionOf(creator)).Holds([]string{server}); !strings.Contains(why, server) || !strings.Contains(why, "putless.dev/delete-contents") {
		t.Errorf("got %q, want the resource and the way out", why)
	}
	if why := contentsOf(t, deletionOf(creator).withContents()).Holds([]string{server}); why != "" {
		t.Errorf("delete-contents does not lift %q", why)
	}
}

// The text is a condition's message. If it changed with the order of a list, every retry would write the status.
func TestHoldNamesAFewInAFixedOrder(t *testing.T) {
	var children []*Object
	for i := range maxNamed + 5 {
		children = append(children, object(fmt.Sprint("a/child", i), creator, of(fmt.Sprint(server, i))))
	}
	why := contentsOf(t, deletionOf(creator), children...).Holds(nil)
	if strings.Count(why, "a/child") != maxNamed || !strings.Contains(why, "and 5 more") {
		t.Errorf("got %q", why)
	}
	if slices.Reverse(children); contentsOf(t, deletionOf(creator), children...).Holds(nil) != why {
		t.Error("the text depends on the order of the objects")
	}
}
