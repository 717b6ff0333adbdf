package kinds

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const earlierFinalizer = "example.com/finalizer"

// world has CRDs of its own, so that a test may delete one.
type world struct {
	*testing.T
	env    *testenv.Env
	config *rest.Config
	api    client.Client
	group  string
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

var withStatus = &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}}

func newWorld(t *testing.T, subresources *apiextensionsv1.CustomResourceSubresources) *world {
	w := &world{T: t, env: testenv.New(t)}
	w.group = w.env.Namespace + ".example.com"
	var err error
	w.config, err = clientcmd.BuildConfigFromFlags("", testenv.Kubeconfig())
	w.must(err)
	w.config.QPS = -1
	crds := []*apiextensionsv1.CustomResourceDefinition{w.crd("Network", subresources), w.crd("Subnet", subresources)}
	_, err = envtest.InstallCRDs(w.config, envtest.CRDInstallOptions{CRDs: crds, MaxTime: time.Minute})
	w.must(err)

	scheme, version := runtime.NewScheme(), schema.GroupVersion{Group: w.group, Version: "v1"}
	scheme.AddKnownTypes(version, &Network{}, &Subnet{})
	scheme.AddKnownTypeWithName(version.WithKind("NetworkList"), &list[Network]{})
	scheme.AddKnownTypeWithName(version.WithKind("SubnetList"), &list[Subnet]{})
	metav1.AddToGroupVersion(scheme, version)
	w.must(errors.Join(clientgoscheme.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme)))
	w.api, err = client.New(w.config, client.Options{Scheme: scheme})
	w.must(err)
	return w
}

func (w *world) crd(kind string, subresources *apiextensionsv1.CustomResourceSubresources) *apiextensionsv1.CustomResourceDefinition {
	plural := strings.ToLower(kind) + "s"
	anything := &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}}
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: plural + "." + w.group},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: w.group, Scope: apiextensionsv1.NamespaceScoped, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{Name: "v1", Served: true, Storage: true, Schema: anything, Subresources: subresources}},
		},
	}
}

// start runs a manager that syncs an object only when something wakes it.
func (w *world) start() {
	mgr, err := manager.New(w.config, manager.Options{
		Scheme: w.api.Scheme(), Metrics: server.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
	})
	w.must(err)
	azure, err := arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: w.env.Azure.URL(), Transport: w.env.Azure.Client()})
	w.must(err)
	key, err := reconciler.LoadKey(w.Context(), w.api, w.env.Namespace)
	w.must(err)
	options := reconciler.Options{Client: azure, Key: key, SyncPeriod: time.Hour, Finalizer: earlierFinalizer, ASOAnnotations: true}
	w.must(reconciler.Setup(mgr, &Network{}, adapter[*Network]{mgr.GetClient()}, options))
	w.must(reconciler.Setup(mgr, &Subnet{}, adapter[*Subnet]{mgr.GetClient()}, options))
	stopped := make(chan error, 1)
	go func() { stopped <- mgr.Start(w.Context()) }()
	w.Cleanup(func() { w.must(<-stopped) })
}

func (w *world) create(obj object, name string, spec spec, annotations map[string]string) object {
	w.Helper()
	*obj.fields() = resource{ObjectMeta: metav1.ObjectMeta{Namespace: w.env.Namespace, Name: name, Annotations: annotations}, Spec: spec}
	w.must(w.api.Create(w.Context(), obj))
	return obj
}

// inherit makes the object and its resource look as an earlier reconciler has left them.
func (w *world) inherit(obj object) object {
	w.Helper()
	w.must(w.env.Azure.Put(obj.fields().Spec.ID, obj.fields().Spec.Body))
	obj.SetFinalizers([]string{earlierFinalizer})
	w.must(w.api.Update(w.Context(), obj))
	meta.SetStatusCondition(&obj.fields().Status.Conditions, metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Succeeded", ObservedGeneration: 1})
	w.must(w.api.Status().Update(w.Context(), obj))
	return obj
}

func (w *world) delete(obj client.Object) {
	w.Helper()
	w.must(w.api.Delete(w.Context(), obj))
}

func (w *world) awaitReason(obj object, reason, text string) {
	w.Helper()
	w.env.Await(func() (string, bool) {
		w.must(w.api.Get(w.Context(), client.ObjectKeyFromObject(obj), obj))
		ready := meta.FindStatusCondition(obj.fields().Status.Conditions, "Ready")
		return fmt.Sprintf("%s has %+v", obj.GetName(), ready), ready != nil && ready.Reason == reason && strings.Contains(ready.Message, text)
	})
}

func (w *world) awaitGone(obj object) {
	w.Helper()
	w.env.Await(func() (string, bool) {
		return obj.GetName() + " is still there", apierrors.IsNotFound(w.api.Get(w.Context(), client.ObjectKeyFromObject(obj), obj))
	})
}
