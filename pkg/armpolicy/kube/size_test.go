package kube_test

import (
	"strings"
	"testing"

	"github.com/putless/putless/pkg/state"
)

func TestAnObjectThatHasGrownNearEtcdsLimitLosesItsSnapshot(t *testing.T) {
	w := newWorld(t)
	w.start().sync("a", 1)
	if w.object().Annotations[state.SnapshotAnnotation] == "" {
		t.Fatal("a small object has no snapshot")
	}
	w.env.Patch(name, `{spec: {body: {padding: `+strings.Repeat("x", 1_500_000)+`}}}`)
	w.start().sync("a", 0)
	if w.object().Annotations[state.SnapshotAnnotation] != "" {
		t.Error("the snapshot is still there")
	}
}
