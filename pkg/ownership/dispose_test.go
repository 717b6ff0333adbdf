package ownership

import (
	"strings"
	"testing"
	"time"
)

// deletionOf is that of the object a/old, a minute after it was asked for.
func deletionOf(state State, traits ...trait) Deletion {
	return Deletion{Object: object("a/old", state, append([]trait{deleted}, traits...)...), Now: now}
}

func (d Deletion) beside(others ...*Object) Deletion {
	d.Others = others
	return d
}

func (d Deletion) withItsCRD() Deletion {
	d.KindDeleted = true
	return d
}

func (d Deletion) underWay() Deletion {
	d.UnderWay = true
	return d
}

func (d Deletion) withContents() Deletion {
	d.DeleteContents = true
	return d
}

// outcome is what a caller acts on.
type outcome struct {
	fate      Fate
	reason    string
	after     time.Duration
	heir      string
	heirHasIt bool
	noted     bool
}

type disposalCase struct {
	deletion Deletion
	want     outcome
	// why is a part of the explanation.
	why string
}

var (
	waitingHeir      = object("a/new", duplicate)
	unplaced         = object("a/new", fresh, of(""))
	childElsewhere   = object("a/child", creator, of(database), deleted, elsewhere)
	handedOver       = outcome{fate: HandOver, heir: "a/new"}
	finishesHandover = outcome{fate: HandOver, heir: "a/new", heirHasIt: true}
	detached         = outcome{fate: Leave, noted: true}
	abandoned        = outcome{fate: Abandon, noted: true}
	deletes          = outcome{fate: Delete}
)

// disposalCases are listed under the row that should decide them. One whose name starts with "before" fits a later row too.
var disposalCases = map[string]map[string]disposalCase{
	"CRD deleted": {
		"an owner":                      {deletionOf(creator).withItsCRD(), abandoned, "CRD"},
		"never an owner":                {deletionOf(fresh).withItsCRD(), outcome{fate: Abandon}, "CRD"},
		"delete-contents lifts nothing": {deletionOf(creator).withItsCRD().withContents(), abandoned, "CRD"},
		"before any hold":               {deletionOf(creator, guarded, onHold, unreadable).withItsCRD(), abandoned, "CRD"},
		"before an heir":                {deletionOf(creator).withItsCRD().beside(waitingHeir), abandoned, "CRD"},
	},
	"protected": {
		"an owner":                      {deletionOf(creator, guarded), outcome{reason: Protected}, "putless.dev/protect"},
		"delete-contents lifts nothing": {deletionOf(creator, guarded).withContents(), outcome{reason: Protected}, "putless.dev/protect"},
		"before a pause or a policy":    {deletionOf(creator, guarded, onHold, skips), outcome{reason: Protected}, "putless.dev/protect"},
		"before an heir":                {deletionOf(creator, guarded).beside(waitingHeir), outcome{reason: Protected}, "putless.dev/protect"},
	},
	"paused": {
		"an owner":        {deletionOf(creator, onHold), outcome{reason: Paused}, "putless.dev/paused"},
		"before a policy": {deletionOf(creator, onHold, skips), outcome{reason: Paused}, "putless.dev/paused"},
	},
	"unfinished handover": {
		"the predecessor":          {deletionOf(creator).beside(object("a/new", creator, deleted, inheriting, older)), finishesHandover, ""},
		"the heir":                 {deletionOf(creator, inheriting, older).beside(object("a/first", creator, deleted)), outcome{reason: Handover}, "a/first"},
		"without their records":    {deletionOf(creator, older).beside(object("a/new", creator, deleted, guarded)), finishesHandover, ""},
		"before the heir's policy": {deletionOf(creator, inheriting, skips).beside(object("a/first", creator, deleted)), outcome{reason: Handover}, "a/first"},
	},
	"watched": {
		"an owner":           {deletionOf(creator, skips), detached, "skip"},
		"before a rival":     {deletionOf(creator, skips).beside(object("a/owner", adopter)), detached, "skip"},
		"never an owner":     {deletionOf(fresh, skips), outcome{fate: Leave}, "skip"},
		"part of its parent": {deletionOf(configurer, skips), outcome{fate: Leave}, "skip"},
		"before an heir":     {deletionOf(creator, skips).beside(waitingHeir), detached, "skip"},
	},
	"rival": {
		"a duplicate":                  {deletionOf(duplicate).beside(object("a/owner", creator)), outcome{fate: Leave}, "a/owner"},
		"a duplicate whose rival left": {deletionOf(duplicate), outcome{fate: Leave}, "another object"},
		"the weaker of two owners":     {deletionOf(idleAdopter).beside(object("b/owner", creator)), detached, "b/owner"},
		"the younger of two owners":    {deletionOf(creator).beside(object("b/owner", creator, older)), detached, "b/owner"},
		"both are being deleted":       {deletionOf(creator).beside(object("b/owner", creator, older, deleted)), outcome{reason: Handover}, "b/owner"},
		"a handover was cut short":     {deletionOf(creator, older).beside(object("a/new", creator)), finishesHandover, ""},
		"before an heir":               {deletionOf(idleAdopter).beside(waitingHeir, object("b/owner", creator)), detached, "b/owner"},
	},
	"not ours": {
		"it has not looked":        {deletionOf(fresh), abandoned, "neither created nor adopted"},
		"it existed":               {deletionOf(stalled).withContents(), abandoned, "neither created nor adopted"},
		"a backup of a configurer": {deletionOf(configurer.Restored()), outcome{fate: Abandon}, "neither created nor adopted"},
		"a backup":                 {deletionOf(restored), abandoned, "neither created nor adopted"},
		"before an heir":           {deletionOf(stalled).beside(waitingHeir), abandoned, "neither created nor adopted"},
	},
	"heir": {
		"a rename":               {deletionOf(creator).beside(waitingHeir), handedOver, ""},
		"during a creation":      {deletionOf(firstTry, midPut).beside(waitingHeir), handedOver, ""},
		"the oldest of several":  {deletionOf(creator).beside(object("a/another", duplicate), object("a/new", fresh, older)), handedOver, ""},
		"before a possible heir": {deletionOf(creator).beside(object("a/unplaced", fresh, of(""), older), waitingHeir), handedOver, ""},
		"before the grace":       {deletionOf(creator, deletedAgo(0)).beside(waitingHeir), handedOver, ""},
		"before a detach":        {deletionOf(creator, detaches).beside(waitingHeir), handedOver, ""},
		"before a configurer":    {deletionOf(configurer).beside(waitingHeir), handedOver, ""},
	},
	"possible heir": {
		"of a child elsewhere": {
			deletionOf(creator).beside(object("b/child", creator, of(database), deleted), object("b/new", fresh, of(""))), outcome{reason: WaitingForHeir}, "b/new",
		},
		"before a detach":     {deletionOf(creator, detaches).beside(unplaced), outcome{reason: WaitingForHeir}, "a/new"},
		"before a configurer": {deletionOf(configurer).beside(unplaced), outcome{reason: WaitingForHeir}, "a/new"},
		"in the namespace":    {deletionOf(creator).beside(unplaced), outcome{reason: WaitingForHeir}, "a/new"},
		"before the grace":    {deletionOf(creator, deletedAgo(0)).beside(unplaced), outcome{reason: WaitingForHeir}, "a/new"},
	},
	"just deleted": {
		"the object itself":   {deletionOf(creator, deletedAgo(time.Second)), outcome{after: renameGrace - time.Second}, ""},
		"an object beneath":   {deletionOf(creator).beside(object("a/child", creator, of(database), deletedAgo(0))), outcome{after: renameGrace}, ""},
		"before a detach":     {deletionOf(creator, deletedAgo(0), detaches), outcome{after: renameGrace}, ""},
		"before a configurer": {deletionOf(configurer, deletedAgo(0)), outcome{after: renameGrace}, ""},
	},
	"detach": {
		"an owner":                        {deletionOf(creator, detaches), detached, "detach-on-delete"},
		"delete-contents changes nothing": {deletionOf(creator, detaches).withContents(), detached, "detach-on-delete"},
	},
	"configured": {
		"with a Warning":           {deletionOf(configurer).withContents(), outcome{fate: Abandon}, "part of its parent"},
		"a detach holds no parent": {deletionOf(configurer, detaches), outcome{fate: Leave}, "detach-on-delete"},
	},
	"not adopted": {
		"an heir that may not write": {deletionOf(creator, onlyAdopts), abandoned, "putless.dev/adopt"},
	},
	"another shard": {
		"a child there":                 {deletionOf(creator).beside(childElsewhere), outcome{reason: Handover}, "a/child"},
		"delete-contents lifts nothing": {deletionOf(creator).withContents().beside(childElsewhere), outcome{reason: Handover}, "a/child"},
	},
	"delete": {
		"too late for another shard":         {deletionOf(creator).underWay().beside(childElsewhere), deletes, ""},
		"a configurer in another shard":      {deletionOf(creator).beside(object("a/child", configurer, of(database), deleted, elsewhere)), deletes, ""},
		"adopt only, after the adoption":     {deletionOf(idleAdopter, onlyAdopts, func(o *Object) { o.HasAdopted = true }), deletes, ""},
		"a creator":                          {deletionOf(creator), deletes, ""},
		"an adopter":                         {deletionOf(idleAdopter), deletes, ""},
		"a creation, which a GET must prove": {deletionOf(firstTry, midPut), deletes, ""},
		"the stronger of two owners":         {deletionOf(creator).beside(object("b/other", idleAdopter, older)), deletes, ""},
		"no heir is in another namespace":    {deletionOf(creator).beside(object("b/new", duplicate), object("b/unplaced", fresh, of(""))), deletes, ""},
		"no heir only watches":               {deletionOf(creator).beside(object("a/new", fresh, skips), object("a/unplaced", fresh, of(""), skips)), deletes, ""},
		"no heir is being deleted":           {deletionOf(creator).beside(object("a/new", duplicate, deleted)), deletes, ""},
		"no heir has another resource":       {deletionOf(creator).beside(object("a/new", fresh, of(server+"2"))), deletes, ""},
		"too late for an heir":               {deletionOf(creator, deletedAgo(0)).underWay().beside(waitingHeir, unplaced), deletes, ""},
		"the grace is over":                  {deletionOf(creator, deletedAgo(renameGrace)), deletes, ""},
		"deleted by a clock that is ahead":   {deletionOf(creator, deletedAgo(-time.Hour)), deletes, ""},
	},
}

func TestDispose(t *testing.T) {
	for _, row := range disposals {
		if len(disposalCases[row.name]) == 0 {
			t.Errorf("the row %q has no case", row.name)
		}
	}
	for row, cases := range disposalCases {
		for name, c := range cases {
			d := Dispose(c.deletion)
			if got := (outcome{d.Fate, d.Reason, d.After, nameOf(d.Heir), d.HeirHasIt, d.Noted}); got != c.want || !strings.Contains(d.Why, c.why) {
				t.Errorf("%s: %s: got %+v because %q, want %+v because of %q", row, name, got, d.Why, c.want, c.why)
			}
		}
	}
}
