package e2e_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// planPrune returns the verdict on each object, as in "stall NotEmpty", and its notes, if those of these names were pruned.
func (s *scene) planPrune(names ...string) (verdicts, notes map[string]string) {
	s.t.Helper()
	for _, name := range names {
		s.Patch(name, "metadata: {labels: {pruned: now}}")
	}
	file := filepath.Join(s.t.TempDir(), "rest.yaml")
	s.must(os.WriteFile(file, []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: unrelated}}"), 0o600))
	var plan struct {
		Objects []struct {
			Name, Action, Reason string
			Notes                []string
		}
	}
	out := inspect(s.t, s.Env, 1, "plan", "-f", file, "--prune", "-l", "pruned=now", "-o", "json")
	if err := json.Unmarshal([]byte(out), &plan); err != nil {
		s.t.Fatalf("%v in:\n%s", err, out)
	}
	verdicts, notes = map[string]string{}, map[string]string{}
	for _, object := range plan.Objects {
		name := strings.TrimPrefix(object.Name, s.Namespace+"/")
		verdicts[name], notes[name] = object.Action, strings.Join(object.Notes, "\n")
		if object.Action == "stall" || object.Action == "withhold" {
			verdicts[name] += " " + object.Reason
		}
	}
	return verdicts, notes
}

// wantAsPlanned deletes the objects, and expects the operator to do with each what the plan said.
func (s *scene) wantAsPlanned(verdicts map[string]string) {
	s.t.Helper()
	ids := map[string]string{}
	for name := range verdicts {
		ids[name] = s.Get(name).Status.ID
		s.Delete(name)
	}
	s.Start()
	for name, verdict := range verdicts {
		if _, reason, held := strings.Cut(verdict, " "); held {
			s.Await(func() (string, bool) {
				versions := s.history(name)
				ready := versions[len(versions)-1].ready()
				return name + " should be held as " + reason + ", and has " + ready.String(), ready.Reason == reason
			})
		} else {
			s.awaitObjectGone(name)
		}
	}
	for name, verdict := range verdicts {
		if exists := s.Azure.Exists(ids[name]); exists == (verdict == "delete") {
			s.t.Errorf("the plan for %s was %q, and Azure has the resource: %t", name, verdict, exists)
		}
	}
}

func TestPruneIsPlannedAsTheOperatorDoesIt(t *testing.T) {
	const notEmpty = "stall NotEmpty"
	type byName = map[string]string
	for name, test := range map[string]struct {
		annotations byName
		stranger    bool
		// added is the spec of one more object.
		added string
		want  byName
		// noted is what the notes on the group must say, each once.
		noted []string
	}{
		"all ours": {want: byName{"group": "delete", "network": "delete", "subnet": "delete"}},
		"a stranger": {
			stranger: true, want: byName{"group": notEmpty, "network": "delete", "subnet": "delete"}, noted: []string{"would wait", strangerID},
		},
		"objects that stay": {want: byName{"group": notEmpty}, noted: []string{"/network (not being deleted)", "/subnet (not being deleted)"}},
		"delete-contents": {
			annotations: byName{"group": withContents}, stranger: true, want: byName{"group": "delete"},
			noted: []string{"also deletes " + strangerID, "also deletes " + ourNetworkID + ",", "also deletes " + ourSubnetID + ","},
		},
		"a child that detaches": {
			annotations: byName{"subnet": withDetach}, want: byName{"group": notEmpty, "network": notEmpty, "subnet": "detach"}, noted: []string{"/subnet ("},
		},
		"a child that detaches, and delete-contents": {
			annotations: byName{"subnet": withDetach, "network": withContents, "group": withContents},
			want:        byName{"group": "delete", "network": "delete", "subnet": "delete"}, noted: []string{"also deletes " + ourSubnetID + ","},
		},
		"a child that detaches, and delete-contents on its parent alone": {
			annotations: byName{"subnet": withDetach, "network": withContents},
			want:        byName{"group": "delete", "network": "delete", "subnet": "delete"},
		},
		"a protected child": {
			annotations: byName{"subnet": withProtection, "group": withContents},
			want:        byName{"group": notEmpty, "network": notEmpty, "subnet": "stall Protected"}, noted: []string{"/subnet (protected)"},
		},
		"a paused child": {
			annotations: byName{"subnet": withPause}, want: byName{"network": notEmpty, "subnet": "withhold Paused"},
		},
		"a rename whose new parent is missing": {
			added: renamedNetwork, want: byName{"group": "stall WaitingForHeir", "network": "stall WaitingForHeir", "subnet": "delete"}, noted: []string{"/added"},
		},
		"an invalid annotation": {
			annotations: byName{"subnet": "putless.dev/protect: always"}, want: byName{"network": notEmpty, "subnet": "stall InvalidAnnotation"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := quietScene(t)
			s.Start()
			s.createNetworkStack()
			s.Stop()
			for name, annotation := range test.annotations {
				s.setAnnotation(name, annotation)
			}
			if test.added != "" {
				s.Create("added", test.added)
			}
			if test.stranger {
				s.must(s.Azure.Put(strangerID, `{"location": "westus2"}`))
			}
			verdicts, notes := s.planPrune(slices.Collect(maps.Keys(test.want))...)
			if diff := cmp.Diff(test.want, verdicts); diff != "" {
				t.Fatalf("%s\n%q", diff, notes)
			}
			for _, text := range test.noted {
				if strings.Count(notes["group"], text) != 1 {
					t.Errorf("the notes should have %q once:\n%s", text, notes["group"])
				}
			}
			s.wantAsPlanned(verdicts)
		})
	}
}

func TestPruneNamesAStrangersChildThatGoesWithItsParent(t *testing.T) {
	s := restingScene(t, "group", group)
	s.Create("network", network, withContents)
	s.AwaitReady("network")
	s.must(s.Azure.Put(ourSubnetID, `{"properties": {"addressPrefix": "10.0.1.0/24"}}`))
	s.Create("subnet", subnet)
	s.awaitReason("subnet", "Stalled", "AlreadyExists")
	s.Stop()
	verdicts, notes := s.planPrune("network", "subnet")
	wantText(t, notes["network"], "also deletes "+ourSubnetID)
	s.wantAsPlanned(verdicts)
}

func TestPruneOfAnAdoptedTypeThatIsPatchedLeavesIt(t *testing.T) {
	s := quietScene(t)
	s.must(s.Azure.Put(profileID, `{"location": "global", "tags": {"team": "shop"}}`))
	s.Start()
	s.Create("profile", profileSpec+"rules: {writeWith: PATCH}", withConsent)
	s.AwaitReady("profile")
	s.Stop()
	verdicts, notes := s.planPrune("profile")
	wantText(t, verdicts["profile"]+": "+notes["profile"], "detach: The resource stays")
	s.wantAsPlanned(verdicts)
}

func TestPlanAndDiffTellThatAResourceAlreadyExists(t *testing.T) {
	s := quietScene(t)
	s.must(s.Azure.Put(profileID, theirProfile))
	s.must(s.Azure.Put(routesID, `{"location": "westus2", "tags": {"team": "shop"}}`))
	differing, matching := s.manifestFile("profile", profileSpec), s.manifestFile("routes", routes)
	wantText(t, inspect(t, s.Env, 1, "plan", "-f", differing), "AlreadyExists", "putless.dev/adopt", "/tags/team")
	wantText(t, inspect(t, s.Env, 1, "plan", "-f", matching), "AlreadyExists")
	wantText(t, inspect(t, s.Env, 1, "plan", "-f", differing, "-f", matching, "--adopt"), "1 to update", "1 to adopt")

	s.Start()
	s.Create("profile", profileSpec)
	s.Create("routes", routes)
	s.awaitReason("profile", "Stalled", "AlreadyExists")
	s.awaitReason("routes", "Stalled", "AlreadyExists")
	s.Stop()
	wantText(t, inspect(t, s.Env, 1, "diff", "profile"), "AlreadyExists", "putless.dev/adopt", "/tags/team")
	wantText(t, inspect(t, s.Env, 1, "diff", "routes"), "AlreadyExists")

	// The older object has no consent, so it does not stand in the way of one that has.
	wantText(t, inspect(t, s.Env, 1, "plan", "-f", s.manifestFile("second", sameProfile, withConsent)), "1 to update")
	s.annotateNamespace(withConsent)
	wantText(t, inspect(t, s.Env, 1, "diff", "profile"), "would PUT")
	wantText(t, inspect(t, s.Env, 1, "plan", "-f", differing, "-f", matching), "1 to update", "1 to adopt")
}
