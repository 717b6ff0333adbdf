package e2e_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/putless/putless/pkg/testenv"
)

func TestWhatTheCacheDropsStaysOnTheObject(t *testing.T) {
	env := testenv.New(t)
	env.Create("applied", inGroup+`
type: Microsoft.Example/widgets
apiVersion: "2024-01-01"
body: {location: westus2, tags: {team: shop}}`, corev1.LastAppliedConfigAnnotation+`: '{"spec": {}}'`)
	creator := env.Get("applied").ManagedFields[0].Manager
	env.Start()
	env.Edit(env.AwaitReady("applied"), `{"tags": {"team": "other"}}`)
	env.ExpectRest("applied", 2)

	object := env.Get("applied")
	if got := object.Annotations[corev1.LastAppliedConfigAnnotation]; got != `{"spec": {}}` {
		t.Errorf("kubectl's annotation is %q", got)
	}
	for _, fields := range object.ManagedFields {
		if fields.Manager == creator {
			return
		}
	}
	t.Errorf("%s no longer manages any field: %v", creator, object.ManagedFields)
}
