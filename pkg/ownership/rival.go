package ownership

import (
	"cmp"
	"strings"
	"time"

	"github.com/putless/putless/pkg/gate"
)

// Object is a Kubernetes object that stands for a resource, as far as ownership is concerned.
type Object struct {
	Namespace, Name, UID string
	// OtherKind is the object's kind, if that is not the kind of the object that a decision is for.
	OtherKind string
	CreatedAt time.Time
	// Deleting says that the object has been deleted, at DeletedAt.
	Deleting  bool
	DeletedAt time.Time

	// Resource is the ARM ID in lower case, and "" for an object that cannot be identified yet.
	Resource string
	// Address is what a GET of the resource needs, as far as that is known.
	Address Detached
	State
	// Sequence is that of the object's record. A handover gives the heir a higher one than its predecessor has.
	Sequence uint64
	// Writing says that a PUT of the object's may have been applied, although Azure has not said so.
	Writing bool
	// HasAdopted is as gate.Write.Adopted.
	HasAdopted bool
	// Detached lists the resources beneath its own that other objects have left in Azure, or have found there and do not own.
	Detached []Detached
	// AwaitsOtherShard says that another shard has the object, and has sent no DELETE for it. That shard may be paused,
	// or have another default policy, and Settings shows neither.
	AwaitsOtherShard bool

	Settings
}

// Settings are what an object's annotations and its Namespace's say.
type Settings struct {
	gate.Restraints
	// Detaches stands for the policy detach-on-delete.
	Detaches, Protected bool
	// Unreadable says that the settings are not known.
	Unreadable bool
}

// deleteRefusal is the gate's answer to a DELETE of the object's resource.
func (o *Object) deleteRefusal() gate.Refusal {
	return gate.Ask(o.Restraints, gate.Write{Purpose: gate.Deletion, Adopted: o.HasAdopted})
}

// String returns the namespace and the name, after any OtherKind.
func (o *Object) String() string {
	return strings.TrimSpace(o.OtherKind + " " + strings.TrimPrefix(o.Namespace+"/"+o.Name, "/"))
}

// claim ranks the objects that name one resource.
type claim int

const (
	noClaim claim = iota
	ownsUnwritten
	writing
	ownsWritten
)

func (o *Object) claim() claim {
	switch {
	case o.Watches || !o.MayWrite():
		return noClaim
	case o.Owns() && o.Written:
		return ownsWritten
	case o.Writing || o.Written:
		return writing
	case o.Owns():
		return ownsUnwritten
	}
	return noClaim
}

// beats goes by the claims, and then by age. An object that stays beats one that goes in the middle of a handover,
// and where both have only adopted the resource, since each may then be Ready.
func (o *Object) beats(other *Object) bool {
	switch ours, theirs := o.claim(), other.claim(); {
	case ours == noClaim || ours != theirs:
		return ours > theirs
	case o.inHandoverWith(other):
		return o.succeeds(other)
	case o.Deleting != other.Deleting && (o.Namespace == other.Namespace || ours == ownsUnwritten):
		return other.Deleting
	}
	return byAge(o, other) < 0
}

// inHandoverWith reports whether one of two deleted owners is the other's heir, deleted before the handover was finished.
func (o *Object) inHandoverWith(other *Object) bool {
	return o.Deleting && other.Deleting && o.Namespace == other.Namespace && o.Resource == other.Resource &&
		o.Owns() && other.Owns() && o.Written == other.Written
}

// succeeds reports whether o is the heir. Without the records, it goes by age.
func (o *Object) succeeds(other *Object) bool {
	return cmp.Or(cmp.Compare(o.Sequence, other.Sequence), byAge(o, other)) > 0
}

func byAge(a, b *Object) int {
	return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.UID, b.UID), cmp.Compare(a.String(), b.String()))
}

// blocks reports whether o keeps the other object from the resource. An object that has written nothing may have
// no right to write at all, so it keeps nobody in another namespace from doing so. If it has adopted, it keeps them from deleting.
func (o *Object) blocks(other *Object) bool {
	return o.beats(other) && o.CountsFor(other) && (o.Namespace == other.Namespace || o.Written || other.Deleting)
}

// Rival returns the object that keeps o from its resource, or nil.
func (o *Object) Rival(others []*Object) (rival *Object) {
	for _, other := range others {
		if other.Resource == o.Resource && other.blocks(o) && (rival == nil || other.beats(rival)) {
			rival = other
		}
	}
	return rival
}
