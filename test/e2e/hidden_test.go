package e2e_test

import (
	"slices"
	"testing"

	"github.com/putless/putless/pkg/armtest"
)

// originScene has an origin with this spec, of a type that behaves so.
func originScene(t *testing.T, fields string, behavior func(*armtest.Behavior)) *scene {
	t.Helper()
	s := newScene(t)
	s.Azure.Define(originType, behavior)
	s.SetSecret("admin", "password", "first-password")
	s.Start()
	s.Create("origin", inGroup+"type: "+originType+"\napiVersion: '2024-01-01'\n"+fields)
	return s
}

func TestMisspelledSettingGetsItsSpelling(t *testing.T) {
	const misspelled = "/properties/publicNetworkAcess"
	s := originScene(t, "body: {properties: {host: old.example, publicNetworkAcess: Disabled}}", func(b *armtest.Behavior) {
		b.Known, b.Defaults["/properties/publicNetworkAccess"] = []string{"/properties/host"}, "Enabled"
	})
	s.awaitReason("origin", "Ready", "NotShown", misspelled)
	s.AwaitEvent("origin", "NotShown", misspelled, "publicNetworkAccess")
	s.ExpectRest("origin", 2)
	if paths := s.Get("origin").Status.NotShown; !slices.Equal(paths, []string{misspelled}) {
		t.Errorf("status.notShown is %q", paths)
	}

	s.Patch("origin", "spec: {body: {properties: {publicNetworkAcess: null, publicNetworkAccess: Disabled}}}")
	s.awaitReason("origin", "Ready", "Synced")
	wantValue(t, s.Env, originID, "/properties/publicNetworkAccess", "Disabled")
}

func TestSettingThatACreationIgnoresGetsASecondPut(t *testing.T) {
	s := originScene(t, `body: {properties: {host: old.example, tls: "1.2"}}`, func(b *armtest.Behavior) {
		b.IgnoredAtCreation, b.Defaults["/properties/tls"] = []string{"/properties/tls"}, "1.0"
	})
	s.awaitValue(originID, "/properties/tls", "1.2")
	s.awaitReason("origin", "Ready", "Synced")
	s.ExpectRest("origin", 2)
}

func TestPasswordThatIsResetOutside(t *testing.T) {
	const (
		spec  = "body: {properties: {host: old.example}}\nvaluesFrom: [{path: " + passwordPath + ", secretKeyRef: {name: admin, key: password}}]"
		reset = `{"properties": {"administratorLoginPassword": "theirs"}}`
	)
	hiding := func(style armtest.ETagStyle, moving bool) func(*armtest.Behavior) {
		return func(b *armtest.Behavior) { b.WriteOnly, b.ETag, b.MovingETag = []string{passwordPath}, style, moving }
	}
	t.Run("is put back when the etag moves", func(t *testing.T) {
		s := originScene(t, spec, hiding(armtest.StrongETag, false))
		s.ExpectRest("origin", 1)
		s.Restart()
		for puts := 2; puts <= 4; puts++ {
			s.Edit(originID, reset)
			s.awaitValue(originID, passwordPath, "first-password")
			s.ExpectRest("origin", puts)
		}
		wantReason(t, s.Env, "origin", "ETagMoved")
	})
	t.Run("draws few PUTs if the etag moves by itself", func(t *testing.T) {
		s := originScene(t, spec, hiding(armtest.StrongETag, true))
		s.AwaitReady("origin")
		s.AwaitSyncs(originID, 15)
		puts := s.Azure.CountsFor(originID).Puts
		if s.ExpectRest("origin", puts); puts > 4 {
			t.Errorf("it took %d PUTs to come to rest", puts)
		}
	})
	t.Run("is called unwatched where there is no etag", func(t *testing.T) {
		s := originScene(t, spec, hiding(armtest.NoETag, false))
		s.awaitReason("origin", "Ready", "Synced")
		s.ExpectRest("origin", 1)
		if paths := s.Get("origin").Status.Unwatched; !slices.Equal(paths, []string{passwordPath}) {
			t.Errorf("status.unwatched is %q", paths)
		}
	})
}
