package simulation

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/state"
)

// contents is what a cluster holds at one moment. It is replaced and never changed, and so are its objects.
type contents struct {
	// objects are in the order of their creation.
	objects []*Widget
	// password is in a Secret that all objects refer to.
	password string
}

func (c contents) find(key client.ObjectKey) *Widget {
	return c.first(func(o *Widget) bool { return client.ObjectKeyFromObject(o) == key })
}

func (c contents) withUID(uid types.UID) *Widget {
	return c.first(func(o *Widget) bool { return o.UID == uid })
}

func (c contents) first(matches func(*Widget) bool) *Widget {
	if i := slices.IndexFunc(c.objects, matches); i >= 0 {
		return c.objects[i]
	}
	return nil
}

// change is one entry of a watch. It has no object if it is about the Secret.
type change struct {
	before, after *Widget
	contents      contents
}

// cluster is a model of the API server. The number of its changes is the resourceVersion.
type cluster struct {
	contents
	changes []change
	// changed is told of each change to an object.
	changed func(before, after *Widget)
	// deletedCRD is the kind whose CRD was deleted last. It is installed again once its objects have gone.
	deletedCRD string
}

func (c *cluster) kindDeleted(kind string) bool { return kind == c.deletedCRD }

func (c *cluster) setPassword(password string) {
	if password != c.password {
		c.password = password
		c.changes = append(c.changes, change{contents: c.contents})
	}
}

func (c *cluster) create(o *Widget) {
	o.UID, o.Generation = types.UID(fmt.Sprintf("uid-%04d", len(c.changes))), 1
	o.CreationTimestamp = metav1.NewTime(time.Now().Truncate(time.Second))
	o.ResourceVersion = strconv.Itoa(len(c.changes) + 1)
	c.objects = append(slices.Clone(c.objects), o)
	c.publish(nil, o)
}

// update stores an edited copy, and returns it. An object that is being deleted goes with its last finalizer.
func (c *cluster) update(before *Widget, edit func(*Widget)) *Widget {
	after := before.clone()
	edit(after)
	if after.Spec != before.Spec || after.deleting() != before.deleting() {
		after.Generation++
	} else if maps.Equal(after.Annotations, before.Annotations) && slices.Equal(after.Finalizers, before.Finalizers) &&
		equality.Semantic.DeepEqual(after.Status, before.Status) {
		return before
	}
	after.ResourceVersion = strconv.Itoa(len(c.changes) + 1)
	i := slices.Index(c.objects, before)
	if c.objects = slices.Clone(c.objects); after.deleting() && len(after.Finalizers) == 0 {
		c.objects = slices.Delete(c.objects, i, i+1)
		c.publish(before, nil)
	} else {
		c.objects[i] = after
		c.publish(before, after)
	}
	return after
}

func (c *cluster) delete(o *Widget) {
	c.update(o, func(o *Widget) { o.DeletionTimestamp = new(metav1.NewTime(time.Now().Truncate(time.Second))) })
}

func (c *cluster) publish(before, after *Widget) {
	c.changes = append(c.changes, change{before, after, c.contents})
	c.changed(before, after)
	if c.first(func(o *Widget) bool { return c.kindDeleted(kindNamed(o.Name)) }) == nil {
		c.deletedCRD = ""
	}
}

// mergePatch is the part of JSON merge patches that the model understands.
type mergePatch struct {
	Metadata struct {
		UID             types.UID          `json:"uid"`
		ResourceVersion string             `json:"resourceVersion"`
		Annotations     map[string]*string `json:"annotations"`
		Finalizers      *[]string          `json:"finalizers"`
	} `json:"metadata"`
	Status *widgetStatus `json:"status"`
}

func parsePatch(data []byte) (patch mergePatch, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return patch, decoder.Decode(&patch)
}

func (c *cluster) patch(key client.ObjectKey, patch mergePatch) (*Widget, error) {
	stored, meta := c.find(key), patch.Metadata
	switch {
	case stored == nil:
		return nil, apierrors.NewNotFound(widgets, key.Name)
	case meta.UID != "" && meta.UID != stored.UID, meta.ResourceVersion != "" && meta.ResourceVersion != stored.ResourceVersion:
		return nil, apierrors.NewConflict(widgets, key.Name, errors.New("the object has been modified"))
	case stored.deleting() && meta.Finalizers != nil &&
		slices.ContainsFunc(*meta.Finalizers, func(name string) bool { return !slices.Contains(stored.Finalizers, name) }):
		return nil, apierrors.NewForbidden(widgets, key.Name, errors.New("no new finalizers can be added if the object is being deleted"))
	}
	return c.update(stored, func(o *Widget) {
		for name, value := range meta.Annotations {
			if delete(o.Annotations, name); value != nil {
				o.Annotations[name] = *value
			}
		}
		if meta.Finalizers != nil {
			o.Finalizers = *meta.Finalizers
		}
		if patch.Status != nil {
			o.Status = *patch.Status
		}
	}), nil
}

// String is for the log of a history that fails. It leaves out what is sealed.
func (p *mergePatch) String() string {
	annotations := maps.Clone(p.Metadata.Annotations)
	delete(annotations, state.SnapshotAnnotation)
	short := *p
	short.Metadata.Annotations = annotations
	text, _ := json.Marshal(short) // It was decoded from JSON.
	return sealed.ReplaceAllString(strings.ReplaceAll(string(text), `\"`, ""), "...")
}

var sealed = regexp.MustCompile(`[\w+/=-]{60,}`)
