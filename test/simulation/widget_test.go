package simulation

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/armtest"
)

const (
	widgetType = "Example.Simulated/widgets"
	groupID    = "/subscriptions/" + armtest.Subscription + "/resourceGroups/g"
	widgetID   = groupID + "/providers/" + widgetType + "/w"
	apiVersion = "2024-01-01"

	statePath     = "/properties/provisioningState"
	guidPath      = "/properties/resourceGuid"
	preservedPath = "/tags/support"
)

// Widget is the first simulated kind. The cluster stores the objects of both kinds in this form.
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              widgetSpec   `json:"spec"`
	Status            widgetStatus `json:"status"`
}

type widgetSpec struct {
	ID       string   `json:"id"`
	Size     int      `json:"size"`
	Optional optional `json:"optional,omitempty"`
}

type widgetStatus struct {
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

type WidgetList struct {
	metav1.TypeMeta
	metav1.ListMeta
	Items []Widget
}

// Gadget is the second kind. Only its objects have names that begin with gadgetPrefix.
type Gadget struct{ Widget }

const (
	widgetPrefix = "widget-"
	gadgetPrefix = "gadget-"
)

type GadgetList struct {
	metav1.TypeMeta
	metav1.ListMeta
	Items []Gadget
}

// simulated is either kind.
type simulated interface {
	client.Object
	widget() *Widget
}

func (o *Widget) widget() *Widget { return o }

func kindNamed(name string) string {
	if strings.HasPrefix(name, gadgetPrefix) {
		return "Gadget"
	}
	return "Widget"
}

func kindOf(obj runtime.Object) string {
	return strings.TrimSuffix(reflect.TypeOf(obj).Elem().Name(), "List")
}

// typed returns the object as its kind's clients see it.
func (o *Widget) typed() client.Object {
	if kindNamed(o.Name) == "Gadget" {
		return &Gadget{*o}
	}
	return o
}

var (
	widgetVersion = schema.GroupVersion{Group: "simulated.example", Version: "v1"}
	widgets       = widgetVersion.WithResource("widgets").GroupResource()
	scheme        = newScheme()
)

func newScheme() *runtime.Scheme {
	s := runtime.NewScheme()
	s.AddKnownTypes(widgetVersion, &Widget{}, &WidgetList{}, &Gadget{}, &GadgetList{})
	utilruntime.Must(corev1.AddToScheme(s))
	return s
}

func (o *Widget) clone() *Widget {
	clone := *o
	o.DeepCopyInto(&clone.ObjectMeta)
	clone.Status.Conditions = slices.Clone(o.Status.Conditions)
	return &clone
}

func (o *Widget) DeepCopyObject() runtime.Object { return o.clone() }

func (o *Gadget) DeepCopyObject() runtime.Object { return &Gadget{*o.clone()} }

// Only empty lists are ever copied.
func (*WidgetList) DeepCopyObject() runtime.Object { return &WidgetList{} }
func (*GadgetList) DeepCopyObject() runtime.Object { return &GadgetList{} }

// reason returns that of a condition, or "".
func (o *Widget) reason(condition string) string {
	return cmp.Or(meta.FindStatusCondition(o.Status.Conditions, condition), &metav1.Condition{}).Reason
}

func (o *Widget) isReady() bool { return meta.IsStatusConditionTrue(o.Status.Conditions, "Ready") }

// keeps reports whether the object manages only the values that it declares.
func (o *Widget) keeps() bool {
	mode := o.Annotations[undeclaredAnnotation]
	return mode == "keep" || mode == "" && o.reason("Owned") == "Adopted"
}

func keyOf(o *Widget) client.ObjectKey { return client.ObjectKeyFromObject(o) }

func (o *Widget) deleting() bool { return o.DeletionTimestamp != nil }

func (o *Widget) String() string { return fmt.Sprintf("%s/%s (%s)", o.Namespace, o.Name, o.UID) }

func (o *Widget) body(password string) []byte {
	if o.Spec.ID == stackID {
		return []byte(`{"location": "westus2"}`)
	}
	if password != "" {
		password = fmt.Sprintf(`, "password": %q`, password)
	}
	tags, properties := o.Spec.Optional.members()
	return fmt.Appendf(nil, `{"location": "westus2", "tags": {"team": "a"%s}, "properties": {"size": %d, "sku": "basic"%s}}`, tags, o.Spec.Size, properties+password)
}
