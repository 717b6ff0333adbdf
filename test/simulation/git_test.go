package simulation

import (
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/engine/goal"
)

const (
	homeNamespace  = "home"
	otherNamespace = "other"
	// detachedNamespace has the policy detach-on-delete.
	detachedNamespace = "detached"

	maxManifests = 3

	adoptAnnotation = "putless.dev/adopt"
)

// git is what the users want. It is the same in every world, however far the cluster has come.
type git struct {
	// manifests are the objects that should exist, the oldest first. They differ in nothing but their names.
	manifests []client.ObjectKey
	size      int
	optional  optional
	named     int
	// annotations are those of every manifest.
	annotations map[string]string
}

// applyManifests creates the objects that are missing. One whose namesake is still being deleted has to wait.
func (w *world) applyManifests() {
	for _, key := range w.git.manifests {
		if w.cluster.find(key) == nil {
			w.cluster.create(w.manifest(key))
			w.logf("%s is created", w.cluster.find(key))
		}
	}
}

func (w *world) manifest(key client.ObjectKey) *Widget {
	return &Widget{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Annotations: w.annotations()},
		Spec:       widgetSpec{ID: widgetID, Size: w.git.size, Optional: w.git.optional},
	}
}

func (w *world) annotations() map[string]string { return maps.Clone(w.git.annotations) }

// recordOf returns the annotations that putless has written.
func recordOf(o *Widget) map[string]string {
	record := maps.Clone(o.Annotations)
	maps.DeleteFunc(record, func(name, _ string) bool { return !slices.Contains(goal.RecordAnnotations, name) })
	return record
}

// setAnnotation removes it if the value is "". Only the reconciler's objects have any.
func (w *world) setAnnotation(name, value string) {
	if delete(w.git.annotations, name); value != "" && w.contender.manages {
		w.git.annotations[name] = value
	}
	w.editObjects(func(o *Widget) {
		delete(o.Annotations, name)
		maps.Copy(o.Annotations, w.git.annotations)
	})
}

func (w *world) setConsent(adopts bool) {
	w.setAnnotation(adoptAnnotation, map[bool]string{true: "true"}[adopts])
}

// addManifest makes every other one a Gadget, if there are two kinds.
func (w *world) addManifest(namespace string) {
	prefix := widgetPrefix
	if w.setting.TwoKinds && w.git.named%2 == 1 {
		prefix = gadgetPrefix
	}
	if len(w.git.manifests) < maxManifests {
		w.git.named++
		w.git.manifests = append(w.git.manifests, client.ObjectKey{Namespace: namespace, Name: fmt.Sprint(prefix, w.git.named)})
		w.applyManifests()
	}
}

// request tells apart what the manifests have asked for.
func (w *world) request() string { return fmt.Sprint(w.git.size, w.cluster.password) }

// home is the namespace of the oldest manifest.
func (w *world) home() string {
	if len(w.git.manifests) == 0 {
		return homeNamespace
	}
	return w.git.manifests[0].Namespace
}

func (w *world) pruneManifest(key client.ObjectKey) {
	w.git.manifests = slices.DeleteFunc(slices.Clone(w.git.manifests), func(other client.ObjectKey) bool { return other == key })
	w.deleteObject(key)
}

func (w *world) deleteObject(key client.ObjectKey) {
	if o := w.cluster.find(key); o != nil && !o.deleting() {
		w.logf("%s is deleted", o)
		if w.cluster.delete(o); !w.contender.manages {
			w.loseRecords() // No finalizer keeps it.
		}
	}
}

// withManifest calls do with one of the manifests, if there is any.
func (w *world) withManifest(n int, do func(client.ObjectKey)) {
	if len(w.git.manifests) > 0 {
		do(w.git.manifests[n%len(w.git.manifests)])
	}
}

// editObjects leaves out those that are being deleted.
func (w *world) editObjects(edit func(*Widget)) {
	for _, o := range w.cluster.objects {
		if !o.deleting() {
			w.cluster.update(o, edit)
		}
	}
}

func (w *world) stripAnnotations() {
	w.loseRecords()
	w.editObjects(func(o *Widget) { o.Annotations = w.annotations() })
}

// replaceObjects does what kubectl replace does: only the status outlives it.
func (w *world) replaceObjects() {
	w.loseRecords()
	w.editObjects(func(o *Widget) {
		w.ledger.of(o).replaced = time.Now()
		o.Annotations, o.Finalizers = w.annotations(), nil
	})
}
