package e2e_test

import (
	"fmt"
	"testing"

	"github.com/putless/putless/pkg/testenv"
)

func TestRestartTakesNoPut(t *testing.T) {
	env := atRest(t)
	version := env.Get("routes").ResourceVersion
	env.Restart()
	env.ExpectRest("routes", 1)
	if env.Get("routes").ResourceVersion != version {
		t.Errorf("the restart wrote to the object: %q", env.Writes())
	}
}

func TestDriftWhileStoppedIsNamed(t *testing.T) {
	env := atRest(t)
	env.Stop()
	env.Edit(routesID, `{"tags": {"team": "other"}}`)
	env.Start()
	env.ExpectRest("routes", 2)
	wantValue(t, env, routesID, "/tags/team", "shop")
	env.AwaitEvent("routes", "DriftDetected", "/tags/team")
}

func TestStrippedAnnotationsComeBackWithoutAPut(t *testing.T) {
	env := atRest(t)
	want := env.Get("routes").Annotations
	for _, name := range []string{"putless.dev/status-hash", "putless.dev/record", "putless.dev/snapshot"} {
		if want[name] == "" {
			t.Fatalf("no annotation %s in %v", name, want)
		}
	}

	env.Patch("routes", `metadata: {annotations: null}`)
	env.Await(func() (string, bool) {
		got := env.Get("routes").Annotations
		return fmt.Sprintf("the annotations are %v", got), len(got) == len(want) && got["putless.dev/status-hash"] == want["putless.dev/status-hash"]
	})
	env.ExpectRest("routes", 1)

	// What came back must be enough for an operator that remembers nothing.
	env.Restart()
	env.ExpectRest("routes", 1)
}

func TestRestartResumesAnOperation(t *testing.T) {
	env := testenv.New(t)
	env.SetSecret("admin", "password", "first-password")
	release := env.Azure.Hold(databaseID)
	awaitPoll := func() {
		before := env.Azure.Counts().Polls
		env.Await(func() (string, bool) { return "the operation should be polled", env.Azure.Counts().Polls > before })
	}
	env.Start()
	env.Create("database", database)
	awaitPoll()

	env.Stop()
	env.Start()
	awaitPoll()
	awaitPoll() // the first may have been sent before the stop
	env.AwaitCondition("database", "Reconciling")
	release()
	env.ExpectRest("database", 1)
}
