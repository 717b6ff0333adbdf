package compat_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/testenv"
)

// deleteAfterUpgrade deletes every stored object: first those that must delete nothing, and then the owners.
// Unless they are synced first, their deletion is the first that today's operator sees of them.
func deleteAfterUpgrade(t *testing.T, all *stored, syncedFirst bool) {
	env, azure := restoredOperator(t, all)
	owners, others := map[string]string{}, []string{addCopy(t, env)}
	for _, old := range storedResources(t, all) {
		if reason := ownershipOf(&old); reason == "Created" || reason == "Adopted" {
			owners[old.Name] = old.Status.ID
		} else {
			others = append(others, old.Name)
		}
	}
	if syncedFirst {
		env.Start()
		for name := range owners {
			env.AwaitCondition(name, "Owned")
		}
		env.AwaitCondition("copy", "Stalled")
	}
	for _, name := range slices.AppendSeq(others, maps.Keys(owners)) {
		env.Delete(name)
	}
	if !syncedFirst {
		env.Start()
	}
	env.AwaitEmpty()

	for name, id := range owners {
		if azure.count(http.MethodDelete, id) == 0 {
			t.Errorf("%s did not delete its resource", name)
		}
	}
	for id := range all.Bodies {
		owned := slices.ContainsFunc(slices.Collect(maps.Values(owners)), func(owned string) bool { return strings.EqualFold(owned, id) })
		if deletes := azure.count(http.MethodDelete, id); deletes > 0 && !owned || azure.writes(id) > deletes {
			t.Errorf("%s had %d writes, %d of them DELETEs. It has an owner: %t", id, azure.writes(id), deletes, owned)
		}
	}
	env.AwaitEvent("copy", "NotDeleted")
}

// addCopy adds an object whose manifest was copied from an owner's, finalizer and record included, for a resource that it never wrote.
func addCopy(t *testing.T, env *testenv.Env) (name string) {
	t.Helper()
	owner := env.Get("routes")
	copied := &v1alpha1.ARMResource{ObjectMeta: metav1.ObjectMeta{Name: "copy", Annotations: owner.Annotations, Finalizers: owner.Finalizers}, Spec: owner.Spec}
	copied.Spec.Name = "proxied"
	must(t, env.Client.Create(t.Context(), copied))
	return copied.Name
}
