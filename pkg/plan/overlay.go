package plan

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/kube/namespaces"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/validate"
)

const listPage = 500

// errCluster tells a failed read from a fault in an object. It hides the cause's type, so that nothing makes do without the answer.
var errCluster = errors.New("cannot read the cluster")

func clusterError(err error) error { return fmt.Errorf("%w: %s", errCluster, err.Error()) }

// afterAll is the age of every new object: younger than any in the cluster, and none older than another.
var afterAll = metav1.Unix(math.MaxUint32, 0)

// overlay is the cluster as it would be after an apply, in the form that the adapter reads. It asks for each object once.
type overlay struct {
	inspectClient
	files *validate.Files
	// resources changes only between rounds of concurrent reads.
	resources map[client.ObjectKey]*v1alpha1.ARMResource

	data       memo[dataKey, contents]
	namespaces memo[string, *metav1.ObjectMeta]

	mu       sync.Mutex
	warnings []string
}

func (o *overlay) warnf(format string, args ...any) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.warnings = append(o.warnings, fmt.Sprintf(format, args...))
}

// contents are those of a Secret or a ConfigMap. The data is nil if it would not exist.
type contents struct {
	data    map[string][]byte
	drifted armresource.DriftedKeys
	// forbidden says that the cluster's may not be read. Otherwise edited has the keys that the files give another value.
	forbidden bool
	edited    []string
}

// memo runs one read for each key, however many ask.
type memo[K comparable, V any] struct{ reads sync.Map }

func (m *memo[K, V]) get(key K, read func() (V, error)) (V, error) {
	once, _ := m.reads.LoadOrStore(key, sync.OnceValues(read))
	return once.(func() (V, error))()
}

// overlayView is the overlay for one object, with stand-ins for the exports that it would wait for.
type overlayView struct {
	*overlay
	pending map[dataKey]map[string][]byte
	// endsDrift is asked about an exporter whose drift holds keys back.
	endsDrift func(client.ObjectKey) bool
}

func (v overlayView) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	missing := apierrors.NewNotFound(schema.GroupResource{}, key.Name)
	kind := armresource.DataKind(into.GetObjectKind().GroupVersionKind().Kind)
	switch into := into.(type) {
	case *v1alpha1.ARMResource:
		if v.resources[key] == nil {
			return missing
		}
		*into = *v.resources[key]
		return nil
	case *corev1.Secret:
		kind = armresource.Secret
	case *corev1.ConfigMap:
		kind = armresource.ConfigMap
	}
	name := dataKey{Namespace: key.Namespace, DataRef: armresource.DataRef{Kind: kind, Name: key.Name}}
	found, err := v.contentsOf(ctx, name)
	if err != nil {
		return err
	} else if found.data == nil && v.pending[name] == nil {
		return missing
	}
	into.SetResourceVersion("planned")
	armresource.SetData(into, armresource.Merged(v.pending[name], found.data))
	if !v.endsDrift(client.ObjectKey{Namespace: key.Namespace, Name: found.drifted.Exporter}) {
		into.SetAnnotations(map[string]string{armresource.DriftedKeysAnnotation: found.drifted.String()})
	}
	return nil
}

// contentsOf keeps the keys that only the cluster has, as others may have put them there.
func (o *overlay) contentsOf(ctx context.Context, name dataKey) (contents, error) {
	return o.data.get(name, func() (contents, error) {
		declared := cmp.Or(o.files.Data[name], &noData).Values
		live := name.Object(name.Namespace)
		switch err := o.Get(ctx, client.ObjectKeyFromObject(live), live); {
		case err == nil:
			found, stored := contents{drifted: armresource.DriftedKeysIn(live.GetAnnotations())}, armresource.DataOf(live)
			found.data = armresource.Merged(stored, declared)
			found.edited = slices.DeleteFunc(slices.Collect(maps.Keys(declared)), func(key string) bool { return bytes.Equal(declared[key], stored[key]) })
			return found, nil
		case apierrors.IsNotFound(err), apierrors.IsForbidden(err):
			return contents{data: declared, forbidden: apierrors.IsForbidden(err)}, nil
		default:
			return contents{}, clusterError(err)
		}
	})
}

func (o *overlay) liveNamespace(ctx context.Context, name string) (*metav1.ObjectMeta, error) {
	return o.namespaces.get(name, func() (*metav1.ObjectMeta, error) {
		live, err := namespaces.Get(ctx, o.Client, name)
		if apierrors.IsForbidden(err) {
			o.warnf("you may not read the Namespace %s, so the plan cannot tell whether an annotation there pauses, protects or adopts", name)
		} else if client.IgnoreNotFound(err) != nil {
			return nil, clusterError(err)
		}
		return &live.ObjectMeta, nil
	})
}

// inherited returns the annotations that a Namespace would have.
func (o *overlay) inherited(ctx context.Context, name string) (map[string]string, error) {
	live, err := o.liveNamespace(ctx, name)
	if err != nil {
		return nil, err
	}
	if declared, inFiles := o.files.Namespaces[name]; inFiles {
		return appliedAnnotations(live, declared), nil
	}
	return live.Annotations, nil
}

// listResources takes "" for all namespaces.
func listResources(ctx context.Context, api client.Reader, namespace string) (all []v1alpha1.ARMResource, err error) {
	for next := ""; ; {
		var page v1alpha1.ARMResourceList
		if err := api.List(ctx, &page, client.InNamespace(namespace), client.Limit(listPage), client.Continue(next)); meta.IsNoMatchError(err) {
			return nil, errors.New("the cluster has no ARMResource CRD")
		} else if err != nil {
			return nil, err
		}
		if all, next = append(all, page.Items...), page.Continue; next == "" {
			return all, nil
		}
	}
}

// applied returns an object after the apply. Its UID, record, finalizers and status stay.
func applied(live, declared *v1alpha1.ARMResource) *v1alpha1.ARMResource {
	obj := &v1alpha1.ARMResource{ObjectMeta: metav1.ObjectMeta{Namespace: declared.Namespace, Name: declared.Name, CreationTimestamp: afterAll}}
	if live != nil {
		obj = live.DeepCopy()
		if !armresource.IsBound(live) && (!sameAddress(&live.Spec, &declared.Spec) || !reflect.DeepEqual(live.Spec.NameFrom, declared.Spec.NameFrom)) {
			obj.Status.ID = ""
		}
	}
	obj.Spec, obj.Annotations = declared.Spec, appliedAnnotations(&obj.ObjectMeta, declared.Annotations)
	return obj
}

// appliedAnnotations drops those that an earlier apply set and this one does not. Any that were set by hand stay.
func appliedAnnotations(live *metav1.ObjectMeta, declared map[string]string) map[string]string {
	kept := maps.Clone(live.Annotations)
	var last metav1.PartialObjectMetadata
	if json.Unmarshal([]byte(live.Annotations[corev1.LastAppliedConfigAnnotation]), &last) == nil {
		maps.DeleteFunc(kept, func(name, _ string) bool { return metav1.HasAnnotation(last.ObjectMeta, name) })
	}
	for _, entry := range live.ManagedFields {
		var owned struct {
			Metadata struct {
				Annotations map[string]struct{} `json:"f:annotations"`
			} `json:"f:metadata"`
		}
		byApply := entry.Operation == metav1.ManagedFieldsOperationApply || strings.HasPrefix(entry.Manager, "helm")
		if fields, err := json.Marshal(entry.FieldsV1); byApply && err == nil && json.Unmarshal(fields, &owned) == nil {
			for name := range owned.Metadata.Annotations {
				delete(kept, strings.TrimPrefix(name, "f:"))
			}
		}
	}
	return withRecord(armresource.Merged(kept, declared), live.Annotations)
}

// withRecord returns the annotations with the record of the holder's, and no other.
func withRecord(annotations, holder map[string]string) map[string]string {
	record := maps.Clone(holder)
	maps.DeleteFunc(record, func(name, _ string) bool { return !slices.Contains(goal.RecordAnnotations, name) })
	maps.DeleteFunc(annotations, func(name, _ string) bool { return slices.Contains(goal.RecordAnnotations, name) })
	return armresource.Merged(annotations, record)
}
