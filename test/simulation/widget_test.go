package simulation

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/putless/putless/pkg/armtest"
)

const (
	widgetType = "Example.Simulated/widgets"
	groupID    = "/subscriptions/" + armtest.Subscription + "/resourceGroups/g"
	widgetID   = groupID + "/providers/" + widgetType + "/w"
	apiVersion = "2024-01-01"

	statePath     = "/properties/provisioningState"
	preservedPath = "/tags/support"
)

// Widget is the simulated kind. Every one of them stands for the same resource, widgetID.
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              widgetSpec   `json:"spec"`
	Status            widgetStatus `json:"status"`
}

type widgetSpec struct {
	Size int `json:"size"`
}

type widgetStatus struct {
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

type WidgetList struct {
	metav1.TypeMeta
	metav1.ListMeta
	Items []Widget
}

var (
	widgetVersion = schema.GroupVersion{Group: "simulated.example", Version: "v1"}
	widgets       = widgetVersion.WithResource("widgets").GroupResource()
	scheme        = newScheme()
)

func newScheme() *runtime.Scheme {
	s := runtime.NewScheme()
	s.AddKnownTypes(widgetVersion, &Widget{}, &WidgetList{})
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

func (l *WidgetList) DeepCopyObject() runtime.Object {
	clone := &WidgetList{}
	for i := range l.Items {
		clone.Items = append(clone.Items, *l.Items[i].clone())
	}
	return clone
}

func (o *Widget) deleting() bool { return o.DeletionTimestamp != nil }

func (o *Widget) String() string { return fmt.Sprintf("%s/%s (%s)", o.Namespace, o.Name, o.UID) }

func (o *Widget) body(password string) []byte {
	if password != "" {
		password = fmt.Sprintf(`, "password": %q`, password)
	}
	return fmt.Appendf(nil, `{"location": "westus2", "tags": {"team": "a"}, "properties": {"size": %d, "sku": "basic"%s}}`, o.Spec.Size, password)
}
