package adapter

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

func TestExpressionsAreCompiledOncePerGeneration(t *testing.T) {
	b := newBench(t, dbSecret())
	obj := resource(t, "x", `parent: {id: `+groupID+`}, inputs: [{name: user, secretKeyRef: {name: db, key: user}}],
		valuesFrom: [{path: /a, expression: "inputs.user + '@' + self.name"}], exports: [{secretName: s, key: k, expression: resource.host}]`)
	sync := func(want string) *compiled {
		t.Helper()
		runtime.GC() // Only the object's memory may keep a program alive.
		_, err := b.Locate(t.Context(), obj)
		must(t, err)
		b.wantBody(t, obj, want)
		must(t, b.Export(t.Context(), obj, liveOf(accountBody, nil)))
		return b.memoryOf(obj).compiled
	}
	first := sync(`{"a":"admin@x"}`)
	b.reads, b.writes = 0, 0
	if again := sync(`{"a":"admin@x"}`); again != first || b.reads+b.writes+b.gets > 0 {
		t.Errorf("a sync at rest compiled again, or sent %d reads, %d writes and %d GETs", b.reads, b.writes, b.gets)
	}

	obj.Spec.ValuesFrom[0].Expression = "self.resourceGroup"
	edited(obj)
	sync(`{"a":"rg"}`)

	obj.Spec.ValuesFrom, obj.Spec.Exports = nil, nil
	edited(obj)
	if sync(`{}`) != nil {
		t.Error("an object without expressions still holds programs")
	}
}

// Each of these is within the limits of one expression.
func TestTheExpressionsOfAnObjectShareTheirLimits(t *testing.T) {
	settings := &corev1.ConfigMap{ObjectMeta: named("settings"), Data: map[string]string{"long": strings.Repeat("a", 200<<10)}}
	repeated := func(text string) *v1alpha1.ARMResource {
		obj := resource(t, "x", "inputs: [{name: long, configMapKeyRef: {name: settings, key: long}}]")
		for i := range 20 {
			obj.Spec.ValuesFrom = append(obj.Spec.ValuesFrom, v1alpha1.ValueFrom{Path: v1alpha1.Pointer(fmt.Sprint("/a", i)), Expression: v1alpha1.Expression(text)})
		}
		return obj
	}
	_, err := newBench(t, settings).Desire(t.Context(), repeated("size(inputs.long)"))
	wantError(t, err, "spec.valuesFrom[4].expression is too costly")
	_, err = newBench(t, settings).Desire(t.Context(), repeated("["+strings.Repeat("1,", 900)+"]"))
	wantError(t, err, "spec.valuesFrom[11].expression is too costly")
}
