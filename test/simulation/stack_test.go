package simulation

import (
	"maps"
	"math/rand"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/ownership"
)

// A stack is a resource group, a parent with two children, and a sibling of the parent. Somebody else may put a resource into the group.
const (
	stackID   = "/subscriptions/" + armtest.Subscription + "/resourceGroups/stack"
	parentID  = stackID + "/providers/" + widgetType + "/parent"
	childID   = parentID + "/parts/a"
	twinID    = parentID + "/parts/b"
	siblingID = stackID + "/providers/" + widgetType + "/sibling"
	theirsID  = stackID + "/providers/" + widgetType + "/theirs"
)

// stackIDs has ours first, and each parent before its children.
var stackIDs = []string{stackID, parentID, childID, twinID, siblingID, theirsID}

// The indexes of stackIDs, for episodes.
const (
	theGroup = iota
	theParent
	theChild
	theTwin
	theSibling
	theTheirs
)

// TestNothingInAStackIsWrittenOrDeletedWithoutConsent has no yardstick: an operator that always PUTs asks nobody.
func TestNothingInAStackIsWrittenOrDeletedWithoutConsent(t *testing.T) {
	startCompressors(t)
	rapid.Check(t, func(t *rapid.T) {
		s := settings.Draw(t, "setting")
		s.TwoKinds, s.Preserves = true, false
		gadgets := evenly(t, 1<<len(stackIDs))
		moves := drawMoves(t)
		rapid.SyncTest(t, func(t *rapid.T) {
			rand.Seed(1) //nolint:staticcheck // The jitter of k8s.io/apimachinery has no other source.
			stack := newStack(newWorld(t, s, theReconciler), gadgets)
			stack.endure(moves)
			stack.tearDown()
		})
	})
}

func drawMoves(t *rapid.T) []move {
	names := slices.Sorted(maps.Keys(stackEpisodes))
	passages := rapid.Custom(func(t *rapid.T) []move {
		passage := []move{{event{Kind: stackKinds[evenly(t, len(stackKinds))], N: drawn}, drawn}}
		if *onlyEpisode != "" {
			passage = slices.Clone(stackEpisodes[*onlyEpisode])
		} else if evenly(t, 4) == 3 {
			passage = slices.Clone(stackEpisodes[names[evenly(t, len(names))]])
		}
		passage[0].Pause = pause.Draw(t, "pause")
		for i := range passage {
			if passage[i].N == drawn {
				passage[i].N = evenly(t, variants)
			}
			if passage[i].At == drawn {
				passage[i].At = evenly(t, len(stackIDs))
			}
		}
		return passage
	})
	if *onlyEpisode != "" {
		return passages.Draw(t, "moves")
	}
	return slices.Concat(rapid.SliceOfN(passages, 3, 16).Draw(t, "moves")...)
}

func (s *stack) endure(moves []move) {
	s.azure.SetGroupListLag(armtest.GroupListLag{Deletions: time.Minute})
	s.azure.Define(widgetType+"/parts", func(b *armtest.Behavior) {
		b.Create, b.Update, b.Delete, b.ETag = s.setting.Style, s.setting.Style, s.setting.Style, s.setting.ETag
	})
	s.applyAll()
	var elapsed time.Duration
	for _, m := range moves {
		elapsed += m.Pause
		s.after(elapsed, func() {
			s.logf("== %s %d, at %s", m.Kind, m.N, stackIDs[m.At])
			s.make(m)
		})
	}
	s.run(elapsed + time.Minute)
	s.logf("== calm")
	s.azure.ClearFaults()
	s.troubles = troubles{}
	s.run(5 * time.Minute)
}

// tearDown deletes every object at once. Only a resource that no object stands for may hold that up, until delete-contents is set.
func (s *stack) tearDown() {
	s.logf("== teardown")
	s.annotateAll(protectAnnotation, "false")
	s.annotateAll(pausedAnnotation, "false")
	s.deleteAll(0)
	s.run(period)
	for _, o := range s.cluster.objects {
		unaccounted := func(id string) bool {
			return isBeneath(id, o.Spec.ID) && s.azure.Exists(id) && s.cluster.first(standingFor(id)) == nil
		}
		if !slices.Contains([]string{ownership.NotEmpty, ownership.Handover}, o.reason("Ready")) || !slices.ContainsFunc(stackIDs, unaccounted) {
			s.fail("holds the teardown for no cause: %s is %s", o, o.reason("Ready"))
		}
	}
	s.annotateAll(contentsAnnotation, "true")
	if s.run(period); len(s.cluster.objects) > 0 {
		s.fail("never lets %s go", s.cluster.objects[0])
	}
}
