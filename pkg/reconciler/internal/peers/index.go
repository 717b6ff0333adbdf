package peers

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/kube/owned"
)

const resourceIndex = "putless.dev/resource"

// Place is a key of the index. An object is listed At its resource and beneath each ancestor of that.
type Place string

// unplaced lists the objects that do not say which resource their spec stands for.
const unplaced Place = "unplaced"

// At lists the objects for the resource.
func At(id arm.ID) Place { return digest(id.Key()) }

// beneath lists the objects for the resources beneath it.
func beneath(id arm.ID) Place { return digest(id.Key() + "/") }

// digest needs a sixth of the room of an ID, and is kept several times for each object.
func digest(id string) Place {
	sum := sha256.Sum256([]byte(id))
	return Place(base64.RawURLEncoding.EncodeToString(sum[:16]))
}

func (p Place) selector() client.ListOption { return client.MatchingFields{resourceIndex: string(p)} }

// ancestors leaves out the subscription, which no object deletes.
func ancestors(id arm.ID) (all []arm.ID) {
	for id = id.Parent(); !id.IsZero() && !strings.EqualFold(id.String(), "/subscriptions/"+id.Subscription()); id = id.Parent() {
		all = append(all, id)
	}
	return all
}

func above(id arm.ID) (places []Place) {
	for _, ancestor := range ancestors(id) {
		places = append(places, At(ancestor))
	}
	return places
}

// resourceOf returns the resource that the object's record or condition names, or the zero ID if an edit of the spec may have changed that.
func resourceOf(obj owned.Object) (id arm.ID) {
	record, condition := obj.Record(), meta.FindStatusCondition(obj.Conditions, owned.Condition)
	if record.Bound() || condition != nil && condition.ObservedGeneration == obj.GetGeneration() {
		id, _ = arm.ParseID(record.ID)
	}
	return id
}

func (k *Kind) placesOf(obj client.Object) []string {
	if obj.GetUID() == "" {
		return nil
	}
	id := resourceOf(k.Owned(obj))
	if id.IsZero() {
		return []string{string(unplaced)}
	}
	places := []string{string(At(id))}
	for _, ancestor := range ancestors(id) {
		places = append(places, string(beneath(ancestor)))
	}
	return places
}
