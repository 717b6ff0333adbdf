package e2e_test

import (
	"maps"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// applyProfile is kubectl apply --server-side, which fails on a conflict with another field manager.
func (s *scene) applyProfile(body string) {
	s.t.Helper()
	object := &unstructured.Unstructured{}
	s.must(yaml.Unmarshal([]byte(`
metadata: {name: profile, annotations: {team: shop}}
spec: {type: Microsoft.Network/trafficManagerProfiles, apiVersion: "2022-04-01", `+inGroup+`  , body: `+body+`}`), &object.Object))
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("ARMResource"))
	object.SetNamespace(s.Namespace)
	s.must(s.Client.Apply(s.t.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("gitops")))
}

func TestServerSideApplyLeavesTheRecordAndTheFinalizer(t *testing.T) {
	s := newScene(t)
	s.Start()
	s.applyProfile(`{location: global}`)
	s.ExpectRest("profile", 1)
	before := s.Get("profile")
	s.applyProfile(`{location: global}`)
	if after := s.Get("profile"); after.ResourceVersion != before.ResourceVersion {
		t.Errorf("the same manifest changed %+v to %+v", before.ObjectMeta, after.ObjectMeta)
	}

	s.Stop()
	s.applyProfile(`{location: global, tags: {team: shop}}`)
	if after := s.Get("profile"); !maps.Equal(after.Annotations, before.Annotations) || !slices.Equal(after.Finalizers, []string{realFinalizer}) {
		t.Errorf("an edit changed %+v to %+v", before.ObjectMeta, after.ObjectMeta)
	}
}

func TestServerSideApplyKeepsNullAndAMergePatchDoesNot(t *testing.T) {
	s := newScene(t)
	for _, body := range []string{
		`{"first":null,"list":[1],"object":{"a":1},"text":"a"}`,
		`{"first":null,"later":null,"list":null,"object":null,"text":null}`,
		`{"text":"a"}`,
	} {
		s.applyProfile(body)
		if got := string(s.Get("profile").Spec.Body.Raw); got != body {
			t.Errorf("applied %s, and got %s", body, got)
		}
	}
	s.Patch("profile", `spec: {body: {text: null, other: 1}}`) // What client-side apply sends.
	if got := string(s.Get("profile").Spec.Body.Raw); got != `{"other":1}` {
		t.Errorf("a merge patch left %s", got)
	}
}
