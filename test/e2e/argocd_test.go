package e2e_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"
	"testing"

	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
)

// health is Argo CD's verdict on an object.
type health struct{ status, message string }

// healthsFor lists what Argo CD may say where kstatus, and so Flux, has a verdict. Every scene holds every version of its objects to it.
var healthsFor = map[kstatus.Status][]string{
	kstatus.CurrentStatus:     {"Healthy"},
	kstatus.InProgressStatus:  {"Progressing", "Suspended"},
	kstatus.FailedStatus:      {"Degraded"},
	kstatus.TerminatingStatus: {"Progressing"},
}

var argoConfig = sync.OnceValues(func() (config corev1.ConfigMap, err error) {
	text, err := os.ReadFile("../../config/argocd/health.yaml")
	return config, errors.Join(err, yaml.UnmarshalStrict(text, &config))
})

// healthOf runs the shipped check on Argo CD's interpreter, with none of the libraries that Argo CD leaves closed.
func healthOf(object *unstructured.Unstructured) (health, error) {
	config, err := argoConfig()
	if err != nil {
		return health{}, err
	}
	vm := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer vm.Close()
	lua.OpenBase(vm)
	lua.OpenTable(vm)
	vm.SetGlobal("obj", toLua(vm, object.Object))
	vm.SetTop(0)
	kind := object.GroupVersionKind()
	if err := vm.DoString(config.Data["resource.customizations.health."+kind.Group+"_"+kind.Kind]); err != nil {
		return health{}, err
	}
	result, ok := vm.Get(-1).(*lua.LTable)
	if !ok {
		return health{}, fmt.Errorf("the health check of %s is missing, or returns no table", kind.Kind)
	}
	return health{lua.LVAsString(result.RawGetString("status")), lua.LVAsString(result.RawGetString("message"))}, nil
}

func toLua(vm *lua.LState, value any) lua.LValue {
	switch value := value.(type) {
	case bool:
		return lua.LBool(value)
	case int64:
		return lua.LNumber(value)
	case float64:
		return lua.LNumber(value)
	case string:
		return lua.LString(value)
	case []any:
		list := vm.CreateTable(len(value), 0)
		for _, item := range value {
			list.Append(toLua(vm, item))
		}
		return list
	case map[string]any:
		table := vm.CreateTable(0, len(value))
		for name, member := range value {
			table.RawSetString(name, toLua(vm, member))
		}
		return table
	}
	return lua.LNil
}

// wantHealth checks the object as it is now.
func (s *scene) wantHealth(name, status string, texts ...string) {
	s.t.Helper()
	history := s.history(name)
	got := history[len(history)-1].health
	if got.status != status {
		s.t.Errorf("Argo CD calls %s %+v, want %s", name, got, status)
	}
	wantText(s.t, got.message, texts...)
}

func TestArgoHealthThroughAnObjectsLife(t *testing.T) {
	s := newScene(t)
	s.Create("routes", routes, "putless.dev/on-drift: report")
	s.wantHealth("routes", "Progressing", "this generation")

	release := s.Azure.Hold(routesID)
	s.Start()
	s.awaitReason("routes", "Reconciling", "Provisioning")
	s.wantHealth("routes", "Progressing", "Provisioning: ")
	release()
	s.AwaitReady("routes")
	s.wantHealth("routes", "Healthy", "Synced: ")

	s.Edit(routesID, `{"tags": {"team": "another"}}`)
	s.AwaitCondition("routes", "Drifted")
	s.wantHealth("routes", "Healthy", "Changed: ", "/tags/team")

	s.Stop()
	s.Patch("routes", `{metadata: {annotations: {putless.dev/paused: "true"}}, spec: {body: {tags: {stage: test}}}}`)
	s.wantHealth("routes", "Progressing", "this generation")
	s.Start()
	s.awaitReason("routes", "Reconciling", "Paused")
	s.wantHealth("routes", "Suspended", "Paused: ")

	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: routesID, Count: armtest.Forever, Status: http.StatusBadRequest, Code: "InvalidTag"})
	s.Patch("routes", `metadata: {annotations: {putless.dev/paused: null}}`)
	s.awaitReason("routes", "Stalled", "InvalidTag")
	s.wantHealth("routes", "Degraded", "InvalidTag: ")

	s.Stop()
	s.Delete("routes")
	s.wantHealth("routes", "Progressing", "being deleted")
}

func TestArgoHealthOfAResourceThatAwaitsApprovalToBeMadeAgain(t *testing.T) {
	s := newScene(t)
	s.Start()
	s.Create("profile", profileSpec, "putless.dev/on-drift: report")
	s.must(s.Azure.Delete(s.AwaitReady("profile")))
	s.awaitReason("profile", "Reconciling", "Reported")
	s.wantHealth("profile", "Suspended", "force-put")
}

func TestArgoHealthOfABaseline(t *testing.T) {
	s := newScene(t)
	for status, want := range map[string]string{
		`{}`:              "No drift",
		`{drifted: true}`: "not repaired",
		`{lastDrift: {time: "2026-01-02T03:04:05Z", paths: [/tags/a]}}`:                      "No drift",
		`{drifted: true, lastDrift: {time: "2026-01-02T03:04:05Z", paths: [/tags/a, /sku]}}`: "not repaired: /tags/a, /sku",
	} {
		object := &unstructured.Unstructured{}
		s.must(yaml.Unmarshal([]byte(`{metadata: {generateName: b-}, spec: {id: /a, type: A/b, name: a}, status: `+status+`}`), &object.Object))
		object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("Baseline"))
		s.must(s.Client.Create(t.Context(), object))
		got, err := healthOf(object)
		s.must(err)
		if got.status != "Healthy" {
			t.Errorf("%s is %+v", status, got)
		}
		wantText(t, got.message, want)
	}
}
