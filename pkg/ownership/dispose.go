package ownership

import (
	"fmt"
	"slices"
	"time"

	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/internal/annotation"
)

// renameGrace is how long a deletion waits for a new object for the same resource, since a tool may prune the old one
// before it applies the new. It counts from the deletionTimestamp, which is cut to whole seconds.
const renameGrace = 3 * time.Second

// Deletion is all that the fate of a deleted object's resource depends on.
type Deletion struct {
	*Object
	// Others are the objects for the same resource and for those above and beneath it, and the ones that cannot be
	// identified yet but may be a new name for one of [Object.WithGoing]. More do no harm.
	Others []*Object
	Now    time.Time
	// KindDeleted says that the kind's CRD is being deleted.
	KindDeleted bool
	// UnderWay says that Azure has accepted the DELETE, so that it is too late to keep the resource.
	UnderWay bool
	// DeleteContents stands for the annotation putless.dev/delete-contents.
	DeleteContents bool
}

// Fate is what becomes of the resource.
type Fate int

// The fates.
const (
	// Hold keeps the object, until someone acts or for Disposal.After.
	Hold Fate = iota
	// Leave lets the object go.
	Leave
	// Abandon is Leave with a Warning.
	Abandon
	HandOver
	// Delete goes ahead once the resource's Contents allow it.
	Delete
)

// The reasons for which a deletion is held.
const (
	Protected      = "Protected"
	Paused         = string(gate.Paused)
	Handover       = "Handover"
	WaitingForHeir = "WaitingForHeir"
	NotEmpty       = "NotEmpty"
)

// Disposal is the answer of Dispose.
type Disposal struct {
	Fate Fate
	// Reason is that of a Hold, and Why the sentence for people.
	Reason, Why string
	After       time.Duration
	// Noted says that the objects of the resource's ancestors must be told that it stays, so that none of them takes it along.
	// Other objects for the same resource are told what stays beneath it.
	Noted bool
	// Heir gets the resource in a HandOver. HeirHasIt says that it needs no record, because its own claim is as good.
	Heir      *Object
	HeirHasIt bool
	Contents  Contents
}

// disposals is the policy: the first that applies decides. docs/reference/ownership.md has the same rows in the same order.
var disposals = []struct {
	name   string
	decide func(*Deletion) *Disposal
}{
	{"CRD deleted", kindDeleted},
	{"protected", protected},
	{"paused", paused},
	{"unfinished handover", unfinishedHandover},
	{"watched", watched},
	{"rival", rival},
	{"not ours", notOurs},
	{"heir", heir},
	{"possible heir", possibleHeir},
	{"just deleted", justDeleted},
	{"detach", detach},
	{"configured", alwaysThere},
	{"not adopted", notAdopted},
	{"another shard", otherShard},
	{"delete", func(d *Deletion) *Disposal { return &Disposal{Fate: Delete, Contents: d.contents()} }},
}

// Dispose says what becomes of the resource of an object that is being deleted.
func Dispose(d Deletion) Disposal {
	for i := 0; ; i++ {
		if disposal := disposals[i].decide(&d); disposal != nil {
			return *disposal
		}
	}
}

func when(applies bool, disposal Disposal) *Disposal {
	if !applies {
		return nil
	}
	return &disposal
}

// couldDelete reports whether the resource is one that the object would delete under the policy manage.
func (d *Deletion) couldDelete() bool { return d.MayWrite() && d.earlier() != Configured }

func kindDeleted(d *Deletion) *Disposal {
	//safeguard:deleted-crd
	deleted := d.KindDeleted
	return when(deleted, Disposal{Fate: Abandon, Noted: d.couldDelete(), Why: "the object was deleted together with its CRD"})
}

func protected(d *Deletion) *Disposal {
	//safeguard:protection
	protected := d.Protected
	return when(protected, Disposal{Reason: Protected,
		Why: "the deletion waits, because the object or its Namespace has " + annotation.Protect + ". Remove that annotation to go on"})
}

func paused(d *Deletion) *Disposal {
	return when(d.deleteRefusal() == gate.Paused, Disposal{Reason: Paused, Why: "the deletion waits while writes are paused, by " + annotation.Paused + " or by the operator's --paused"})
}

// unfinishedHandover has the heir wait. If it went first, its predecessor would take itself for the owner again.
func unfinishedHandover(d *Deletion) *Disposal {
	for _, other := range d.Others {
		switch {
		case !d.inHandoverWith(other):
		case d.succeeds(other):
			return d.waitFor(other)
		default:
			return &Disposal{Fate: HandOver, Heir: other, HeirHasIt: true}
		}
	}
	return nil
}

func (d *Deletion) waitFor(other *Object) *Disposal {
	return &Disposal{Reason: Handover, Why: fmt.Sprintf("%s names the same resource, and is deleted first", other.NameFor(d.Object))}
}

func watched(d *Deletion) *Disposal {
	return when(d.deleteRefusal() == gate.Watching, Disposal{Fate: Leave, Noted: d.couldDelete(), Why: "the policy is skip"})
}

func rival(d *Deletion) *Disposal {
	switch rival := d.Rival(d.Others); {
	case rival == nil:
		return when(d.Reason == Duplicate, Disposal{Fate: Leave, Why: "another object managed it"})
	case rival.Deleting && d.MayWrite():
		// The rival may be handing the resource to this object. If each left it to the other, neither would delete it.
		return d.waitFor(rival)
	case rival.Namespace == d.Namespace && d.MayWrite():
		return &Disposal{Fate: HandOver, Heir: rival, HeirHasIt: true} // A handover that was cut short is finished.
	default:
		return &Disposal{Fate: Leave, Noted: d.couldDelete(), Why: fmt.Sprintf("%s manages it", rival.NameFor(d.Object))}
	}
}

func notOurs(d *Deletion) *Disposal {
	return when(!d.MayWrite(), Disposal{Fate: Abandon, Noted: d.earlier() != Configured, Why: "this object has neither created nor adopted it. If it is not wanted, delete it in Azure"})
}

// oldestWaiting returns the oldest object in the namespaces that names the resource, is not being deleted, and does not only watch.
// A resource of "" asks for the objects that cannot be identified yet.
func (d *Deletion) oldestWaiting(resource string, namespaces map[string]bool) *Object {
	waiting := slices.DeleteFunc(slices.Clone(d.Others), func(o *Object) bool {
		return o.Resource != resource || !namespaces[o.Namespace] || o.Deleting || o.Watches
	})
	if len(waiting) == 0 || d.UnderWay {
		return nil
	}
	return slices.MinFunc(waiting, byAge)
}

func heir(d *Deletion) *Disposal {
	heir := d.oldestWaiting(d.Resource, map[string]bool{d.Namespace: true})
	//safeguard:handover
	waiting := heir != nil
	return when(waiting, Disposal{Fate: HandOver, Heir: heir})
}

func possibleHeir(d *Deletion) *Disposal {
	possible := d.oldestWaiting("", d.near())
	if possible == nil {
		return nil
	}
	return &Disposal{Reason: WaitingForHeir, Why: fmt.Sprintf(
		"the deletion waits, because %s may be a new name for this object or for one beneath it, and its ARM ID cannot be worked out yet. Apply what that object is waiting for, or delete it", possible.NameFor(d.Object))}
}

// justDeleted gives a new object time to appear, for this resource or for one beneath it.
func justDeleted(d *Deletion) *Disposal {
	var left time.Duration
	for _, o := range append(d.beneath(), d.Object) {
		if waited := d.Now.Sub(o.DeletedAt); waited >= 0 { // A time in the future comes from a clock that is off.
			left = max(left, renameGrace-waited)
		}
	}
	return when(left > 0 && !d.UnderWay, Disposal{After: left})
}

func detach(d *Deletion) *Disposal {
	return when(d.Detaches && d.Reason != Configured, Disposal{Fate: Leave, Noted: true, Why: "the policy is detach-on-delete"})
}

func alwaysThere(d *Deletion) *Disposal {
	disposal := Disposal{Fate: Abandon, Why: WhyConfiguredStays}
	if d.Detaches {
		disposal = Disposal{Fate: Leave, Why: "the policy is detach-on-delete"}
	}
	return when(d.Reason == Configured, disposal)
}

func notAdopted(d *Deletion) *Disposal {
	return when(d.deleteRefusal() == gate.NotAdopted, Disposal{Fate: Abandon, Noted: true,
		Why: annotation.Adopt + ` is "only", and nothing shows that this object has adopted it. If it is not wanted, delete it in Azure`})
}

func otherShard(d *Deletion) *Disposal {
	for _, o := range d.WithGoing(d.Others) {
		if o.AwaitsOtherShard && o.Reason != Configured && !d.UnderWay {
			return &Disposal{Reason: Handover, Why: fmt.Sprintf("%s lies beneath the resource, and its shard has yet to delete or detach it", o.NameFor(d.Object))}
		}
	}
	return nil
}

// WhyConfiguredStays explains why a Configured resource is not deleted.
const WhyConfiguredStays = "it is part of its parent, and is deleted only with that. It keeps the values that were written last"
