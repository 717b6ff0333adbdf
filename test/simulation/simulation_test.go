package simulation

import (
	"flag"
	"os"
	"testing"

	"pgregory.net/rapid"
)

// TestMain fixes the seed and the number of histories. Flags given to go test still win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// restingSyncs end each history. PUTs are compared over the whole of it: amid stale reads, a PUT that
// is refused for its etag or sent to confirm a baseline can put putless behind for a while.
const restingSyncs = 18

func TestAzureEndsUpAsUnderAlwaysPut(t *testing.T) {
	var histories, ourPuts, theirPuts, behind, furthest int
	rapid.Check(t, func(t *rapid.T) {
		provider, events := drawHistory(t)
		ours, theirs := newWorld(t, provider, startPutless), newWorld(t, provider, startAlwaysPut)
		ours.live(events)
		theirs.live(events)

		// The preserved tag is left out: only the yardstick erases it.
		paths := []string{"/location", "/tags/team", "/tags/policy", "/properties/size", "/properties/sku", "/properties/password"}
		if !ours.blind {
			paths = append(paths, "/properties/tier")
		}
		for _, path := range paths {
			if got, want := ours.azure.Value(widgetID, path), theirs.azure.Value(widgetID, path); got != want {
				t.Fatalf("Azure differs at %s: putless left %q, and always-PUT %q", path, got, want)
			}
		}
		if got := ours.azure.Value(widgetID, "/properties/provisioningState"); got != "Succeeded" {
			t.Fatalf("putless left the resource %q", got)
		}

		sent, version, inStorm := ours.azure.Counts(), ours.stored.version, theirs.azure.Counts().Puts
		ours.run(restingSyncs * period)
		theirs.run(restingSyncs * period)
		if rest := ours.azure.Counts().Since(sent); rest.Gets != restingSyncs || rest.Total() != restingSyncs || ours.stored.version != version {
			t.Fatalf("%d syncs at rest cost %+v and %d Kubernetes writes", restingSyncs, rest, ours.stored.version-version)
		}
		yardstick := theirs.azure.Counts().Puts
		if sent.Puts > yardstick {
			t.Fatalf("putless sent %d PUTs, and always-PUT %d", sent.Puts, yardstick)
		}

		histories, ourPuts, theirPuts = histories+1, ourPuts+sent.Puts, theirPuts+yardstick
		if sent.Puts > inStorm {
			behind, furthest = behind+1, max(furthest, sent.Puts-inStorm)
		}
	})
	t.Logf("%d histories: putless sent %d PUTs, and always-PUT %d", histories, ourPuts, theirPuts)
	t.Logf("before the rest, putless had sent more in %d of them, by at most %d", behind, furthest)
}
