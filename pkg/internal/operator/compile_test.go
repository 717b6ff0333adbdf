package operator

import (
	"runtime"
	"testing"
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
