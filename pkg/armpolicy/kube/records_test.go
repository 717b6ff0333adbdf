package kube_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/state"
)

func TestRestCostsNoPutAndNoKubernetesRequestEvenAfterARestart(t *testing.T) {
	w := newWorld(t)
	w.start().sync("hunter2", 1)
	annotations := w.object().Annotations
	want := []string{state.RecordAnnotation, state.SnapshotAnnotation, state.HashAnnotation}
	if got := slices.Sorted(maps.Keys(annotations)); !slices.Equal(got, want) || strings.Contains(fmt.Sprint(annotations), "hunter2") {
		t.Fatalf("the annotations are %v", annotations)
	}

	w.patch = func(bool) error { t.Error("a sync at rest sent a patch"); return nil }
	w.start().sync("hunter2", 0)
}

func TestTwoReplicasChangeAPasswordAndBack(t *testing.T) {
	w := newWorld(t)
	one, other := w.start(), w.start()
	one.sync("a", 1)
	other.sync("a", 0)
	one.sync("b", 1)
	other.sync("a", 1)
	one.sync("b", 1)
	other.sync("b", 0)
}

func TestAStaleObjectCostsNoSecondPut(t *testing.T) {
	w := newWorld(t)
	first, second := w.object(), w.object()
	one := w.start()
	one.sync("a", 1)
	one.syncIn(w.bind(first), widget, "a", 0)
	w.start().syncIn(w.bind(second), widget, "a", 0)
}

func TestAPollerResumedInAnotherProcess(t *testing.T) {
	for name, test := range map[string]struct {
		fail bool
		edit string
		puts int
	}{
		"succeeds":                  {puts: 0},
		"fails":                     {fail: true, puts: 1},
		"is followed by other tags": {edit: `{"tags": {"stray": "x"}}`, puts: 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.start().sync("old", 1)
			w.azure.Inject(armtest.Fault{Method: http.MethodPut, FailOperation: test.fail})
			poller, err := w.start().resources.BeginCreateOrUpdateByID(w.bind(w.object()), widget, apiVersion, withPassword("new"), nil)
			w.check(err)
			token, err := poller.ResumeToken()
			w.check(err)

			ctx := w.bind(w.object())
			poller, err = w.start().resources.BeginCreateOrUpdateByID(ctx, "", "", armresources.GenericResource{}, &armresources.ClientBeginCreateOrUpdateByIDOptions{ResumeToken: token})
			w.check(err)
			if _, err := poller.PollUntilDone(ctx, quickly); (err != nil) != test.fail {
				t.Fatalf("the poller ended with %v", err)
			}
			w.check(w.azure.SetProvisioningState(widget, "Succeeded"))
			if test.edit != "" {
				w.check(w.azure.Edit(widget, test.edit))
			}
			w.start().sync("new", test.puts)
			w.start().sync("new", 0)
		})
	}
}

func TestSeveralResourcesShareAnObject(t *testing.T) {
	w := newWorld(t)
	ids := []string{widget, widget + "2", widget + "3", widget + "4"}
	one, obj := w.start(), w.object()
	ctx := w.bind(obj)
	var puts sync.WaitGroup
	for _, id := range ids {
		puts.Go(func() {
			if err := one.put(ctx, id, withPassword("a")); err != nil {
				t.Error(err)
			}
		})
	}
	puts.Wait()
	w.check(w.env.Client.Update(t.Context(), obj))

	other, ctx := w.start(), w.bind(obj)
	for left := range ids {
		for _, id := range ids[left:] {
			other.syncIn(ctx, strings.Replace(id, "/rg/", "/RG/", 1), "a", 0)
		}
		if got := w.object().Annotations; len(got) != 3*len(ids[left:]) {
			t.Fatalf("%d resources have the annotations %v", len(ids[left:]), slices.Sorted(maps.Keys(got)))
		}
		_, err := other.resources.BeginDeleteByID(ctx, ids[left], apiVersion, nil)
		w.check(err)
	}
	if got := w.object().Annotations; len(got) > 0 || len(obj.Annotations) > 0 {
		t.Fatalf("records are left: %v, and in memory %v", got, obj.Annotations)
	}
}

func TestDeleteRemovesTheRecordsOfDescendants(t *testing.T) {
	w := newWorld(t)
	one, ctx := w.start(), w.bind(w.object())
	for _, id := range []string{widget, widget + "/parts/p", widget + "2"} {
		one.syncIn(ctx, id, "a", 1)
	}
	_, err := w.start().resources.BeginDeleteByID(ctx, widget, apiVersion, nil)
	w.check(err)
	if got := w.object().Annotations; len(got) != 3 {
		t.Fatalf("the annotations are %v", slices.Sorted(maps.Keys(got)))
	}
	one.syncIn(ctx, widget+"2", "a", 0)
}

func TestPatchVoidsTheRecordForOtherProcesses(t *testing.T) {
	w := newWorld(t)
	stale, one := w.object(), w.start()
	one.sync("a", 1)
	ctx := w.bind(stale)
	poller, err := w.start().resources.BeginUpdateByID(ctx, widget, apiVersion, withPassword("b"), nil)
	w.check(err)
	_, err = poller.PollUntilDone(ctx, quickly)
	w.check(err)
	one.sync("a", 1)
}

func TestRecordsLeaveRoomOnTheObject(t *testing.T) {
	w := newWorld(t)
	w.env.Patch(name, `{metadata: {annotations: {theirs: `+strings.Repeat("x", 150<<10)+`}}}`)
	var noise strings.Builder
	for noise.Len() < 15<<10 {
		noise.WriteString(rand.Text())
	}
	body := withPassword("a")
	body.Properties = map[string]string{"noise": noise.String()}
	for range 2 {
		one, ctx := w.start(), w.bind(w.object())
		for n := range 5 {
			w.check(one.put(ctx, fmt.Sprint(widget, n), body))
		}
	}
	if puts := w.azure.Counts().Puts; puts != 5 {
		t.Fatalf("five resources had %d PUTs", puts)
	}
	if got := w.object().Annotations; got[state.SnapshotAnnotation] == "" || len(got) > 3*5 {
		t.Fatalf("some snapshots should fit, and not all: %v", slices.Sorted(maps.Keys(got)))
	}
	free := 256 << 10
	for name, value := range w.object().Annotations {
		free -= len(name) + len(value)
	}
	if free < 60<<10 {
		t.Fatalf("%d bytes are left to the object's owner", free)
	}

	// With no room for a record, every PUT is forwarded.
	w.env.Patch(name, `{metadata: {annotations: {more: `+strings.Repeat("x", free-31<<10)+`}}}`)
	one := w.start()
	one.sync("a", 1)
	one.sync("a", 1)
}

func TestTheObjectsAnnotationsSteer(t *testing.T) {
	w := newWorld(t)
	one := w.start()
	one.sync("a", 1)

	w.env.Patch(name, `{metadata: {annotations: {putless.dev/force-put: now}}}`)
	one.sync("a", 1)
	one.sync("a", 0)

	w.env.Patch(name, `{metadata: {annotations: {putless.dev/rules: "ignore: [/properties/load]"}}}`)
	w.check(w.azure.Edit(widget, `{"properties": {"load": 3}}`))
	one.sync("a", 0)

	w.env.Patch(name, `{metadata: {annotations: {putless.dev/rules: "no such: rule"}}}`)
	one.sync("a", 1)
	one.sync("a", 1)
}

func TestARecordThatCannotBeTrustedCountsAsNone(t *testing.T) {
	w := newWorld(t)
	w.start().sync("a", 1)
	w.env.Create("copy", `{type: Microsoft.Resources/resourceGroups, apiVersion: "2024-01-01"}`)
	duplicate := w.env.Get("copy")
	duplicate.Annotations = w.object().Annotations
	w.check(w.env.Client.Update(t.Context(), duplicate))
	w.start().syncIn(w.bind(duplicate), widget, "a", 1)

	w.env.Patch(name, `{metadata: {annotations: {putless.dev/record: garbage}}}`)
	w.start().sync("a", 1)
	w.start().sync("a", 0)
}

func TestWithoutTheAPIServer(t *testing.T) {
	w := newWorld(t)
	one, down := w.start(), func(bool) error { return errDown }
	w.patch = down
	one.sync("a", 1) // There is no record to void.
	w.patch = nil
	one.sync("a", 1)

	w.patch = down
	one.sync("a", 0)
	w.check(w.azure.Edit(widget, `{"properties": {"size": "large"}}`))
	one.sync("a", 1) // The record is still true of this request.

	before := w.azure.Counts()
	err := one.put(w.bind(w.object()), widget, withPassword("b"))
	_, patchErr := one.resources.BeginUpdateByID(w.bind(w.object()), widget, apiVersion, withPassword("b"), nil)
	for _, err := range []error{err, patchErr} {
		if refusal, ok := errors.AsType[*azcore.ResponseError](err); !ok || refusal.StatusCode != http.StatusServiceUnavailable ||
			refusal.ErrorCode != "PutlessRecordNotVoided" || !strings.Contains(err.Error(), errDown.Error()) {
			t.Fatalf("got %v, want a 503 that says why", err)
		}
	}
	if got := w.azure.Counts().Since(before); got.Puts+got.Patches > 0 {
		t.Fatalf("Azure got %+v", got)
	}

	// azcore retries the 503.
	w.patch = func(bool) error { w.patch = nil; return errDown }
	one.syncIn(policy.WithRetryOptions(w.bind(w.object()), policy.RetryOptions{MaxRetries: 1}), widget, "b", 1)
	one.sync("b", 0)
}
