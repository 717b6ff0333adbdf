package e2e_test

import (
	"slices"
	"testing"

	"github.com/putless/putless/pkg/armtest"
)

func TestUnknownTypeWithAClockComesToRest(t *testing.T) {
	s := newScene(t)
	s.Azure.Define(originType, func(b *armtest.Behavior) { b.Volatile = []string{"/properties/health/checkedAt"} })
	s.Start()
	s.Create("origin", originSpec)
	s.AwaitEvent("origin", "Learned", "/properties/health/checkedAt")
	s.ExpectRest("origin", 3)
	if paths, count := s.Get("origin").Status.Learned, s.Counter("putless_paths_learned_total"); !slices.Equal(paths, []string{"/properties/health/checkedAt"}) || count != 1 {
		t.Errorf("status.learned is %q, and the counter %d", paths, count)
	}
	s.Restart()
	s.ExpectRest("origin", 3)

	s.Edit(originID, `{"properties": {"host": "other.example"}}`)
	s.awaitValue(originID, "/properties/host", "old.example")
	s.ExpectRest("origin", 4)

	s.Config.NoLearning = true
	s.Restart()
	s.awaitMore(originID, 3, putCount)
	if paths := s.Get("origin").Status.Learned; paths != nil {
		t.Errorf("with learning off, status.learned is %q", paths)
	}
}
