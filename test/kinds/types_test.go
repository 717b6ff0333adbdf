package kinds

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/reconciler"
)

type spec struct {
	ID   string `json:"id"`
	Body string `json:"body"`
	// Parent names a Network that must be Ready.
	Parent string `json:"parent,omitempty"`
}

type status struct {
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

type resource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              spec   `json:"spec"`
	Status            status `json:"status,omitzero"`
}

func (r *resource) clone() *resource {
	return &resource{r.TypeMeta, *r.DeepCopy(), r.Spec, status{slices.Clone(r.Status.Conditions)}}
}

type (
	Network resource
	Subnet  resource
)

func (n *Network) fields() *resource              { return (*resource)(n) }
func (s *Subnet) fields() *resource               { return (*resource)(s) }
func (n *Network) DeepCopyObject() runtime.Object { return (*Network)(n.fields().clone()) }
func (s *Subnet) DeepCopyObject() runtime.Object  { return (*Subnet)(s.fields().clone()) }

type list[T Network | Subnet] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []T `json:"items"`
}

func (l *list[T]) DeepCopyObject() runtime.Object {
	clone := &list[T]{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for _, item := range l.Items {
		clone.Items = append(clone.Items, T(*new(resource(item)).clone()))
	}
	return clone
}

type object interface {
	client.Object
	fields() *resource
}

type adapter[T object] struct{ cache client.Reader }

func (a adapter[T]) Locate(ctx context.Context, obj T) (reconciler.Address, error) {
	if name := obj.fields().Spec.Parent; name != "" {
		var parent Network
		err := a.cache.Get(ctx, client.ObjectKey{Namespace: obj.GetNamespace(), Name: name}, &parent)
		if err != nil || parent.DeletionTimestamp != nil || !meta.IsStatusConditionTrue(parent.Status.Conditions, "Ready") {
			return reconciler.Address{}, reconciler.Waiting("WaitingForParent", errors.New("the parent is not Ready"))
		}
	}
	id, err := arm.ParseID(obj.fields().Spec.ID)
	return reconciler.Address{ID: id, APIVersion: "2024-05-01"}, err
}

func (adapter[T]) Desire(_ context.Context, obj T) (reconciler.Desired, error) {
	return reconciler.Desired{Body: []byte(obj.fields().Spec.Body)}, nil
}

func (adapter[T]) Conditions(obj T) *[]metav1.Condition { return &obj.fields().Status.Conditions }
