package simulation

import (
	"maps"
	"math/rand"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"pgregory.net/rapid"

	"github.com/putless/putless/pkg/armtest"
)

// valueHistory is what happens to the values of one resource.
type valueHistory struct {
	history
	// Start picks the mode, and what the first manifest and a stranger's resource have.
	Start  int
	Merges bool
}

// TestNoValueOfSomeoneElsesIsErased has no yardstick: an operator that always PUTs erases them all.
func TestNoValueOfSomeoneElsesIsErased(t *testing.T) {
	startCompressors(t)
	rapid.Check(t, func(t *rapid.T) {
		h := drawValueHistory(t)
		for _, c := range []contender{theReconciler, theCarrier} {
			rapid.SyncTest(t, func(t *rapid.T) {
				rand.Seed(1) //nolint:staticcheck // The jitter of k8s.io/apimachinery has no other source.
				m := newMeddling(newWorld(t, h.setting, c))
				m.endure(h)
				m.conclude()
			})
			if !h.setting.Preserves {
				return // The interception has nothing to carry.
			}
		}
	})
}

func drawValueHistory(t *rapid.T) valueHistory {
	s := settings.Draw(t, "setting")
	s.Existed, s.Preserves, s.Rewrites = evenly(t, 2) == 1, evenly(t, 2) == 1, s.Rewrites && evenly(t, 2) == 1
	h := valueHistory{history{setting: s}, evenly(t, variants), evenly(t, 4) == 3}
	if *onlyEpisode != "" {
		h.events = fillIn(t, slices.Concat(valueEpisodes[*onlyEpisode], valueLessons[*onlyEpisode]))
		return h
	}
	names := slices.Sorted(maps.Keys(valueEpisodes))
	passages := rapid.Custom(func(t *rapid.T) []event {
		if evenly(t, 5) == 4 {
			return fillIn(t, valueEpisodes[names[evenly(t, len(names))]])
		}
		return fillIn(t, []event{{Kind: valueKinds[evenly(t, len(valueKinds))], N: drawn}})
	})
	h.events = slices.Concat(rapid.SliceOfN(passages, 4, 24).Draw(t, "events")...)
	return h
}

func (m *meddling) endure(h valueHistory) {
	m.setMerging(h.Merges)
	m.setOptional(pick(h.Start/2, 0, everything))
	m.make(event{Kind: setMode, N: pick(h.Start/4, defaultMode, keepMode, defaultMode)}, 0)
	if h.setting.Existed {
		m.createTheirs(h.Start)
		m.setConsent(true)
	}
	m.reapply()
	m.play(h.events, m.make)
}

// conclude checks a world that has gone quiet, and then how it answers a stranger in each mode.
func (m *meddling) conclude() {
	m.setPaused("false")
	m.setAnnotation(onDriftAnnotation, "")
	m.setConsent(true)
	m.reapply()
	m.run(2 * period)
	if m.provider.ticks {
		m.run(learningSyncs * period)
	}
	if !m.contender.manages {
		m.checkDeclared(m.cluster.objects[0])
		return
	}
	if len(m.cluster.objects) != 1 || !m.cluster.objects[0].isReady() {
		m.fail("does not end with one object that is Ready")
	}
	o := m.cluster.objects[0]
	m.checkStatus(o, m.checkDeclared(o))
	m.checkPassword()
	m.rest(shortRest)

	m.probe("first")
	mode, puts := keepMode, m.azure.Counts().Puts
	if m.ledger.keeps(o) {
		mode = resetMode
	}
	m.make(event{Kind: setMode, N: mode}, 0)
	if m.run(time.Minute); mode == keepMode && m.azure.Counts().Puts > puts && !m.provider.ticks {
		m.fail("sends a PUT for the switch to keep")
	}
	if m.run(2 * period); mode == resetMode && m.azure.Value(widgetID, "/tags/first") != "" {
		m.fail("leaves a change that it kept, after the switch to reset")
	}
	m.probe("second")
}

// checkDeclared returns the declared paths that differ for a reason.
func (m *meddling) checkDeclared(o *Widget) (differing []string) {
	declared, actual := m.valuesIn(o.body("")), m.valuesInAzure()
	for _, at := range slices.Sorted(maps.Keys(declared)) {
		if actual[at] == declared[at] {
			continue
		}
		if rewritten := at == "/properties/sku" && m.setting.Rewrites; !rewritten && !m.blind.declared {
			m.fail("leaves a declared value wrong: %s is %q", at, actual[at])
		}
		differing = append(differing, at)
	}
	return differing
}

// checkStatus holds Ready to what Azure has: it names what differs or lingers, and says "as declared" otherwise.
func (m *meddling) checkStatus(o *Widget, differing []string) {
	declared, actual := m.valuesIn(o.body("")), m.valuesInAzure()
	mayLinger := false
	for at := range m.valuesIn((&Widget{Spec: widgetSpec{Optional: everything}}).body("")) {
		mayLinger = mayLinger || declared[at] == "" && actual[at] != ""
	}
	if o.reason("Ready") != "Synced" && len(differing) == 0 && !mayLinger {
		m.fail("says %s of a resource that is as declared", o.reason("Ready"))
	}
	for at, value := range m.ledger.owed[o.UID] {
		if declared[at] == "" && actual[at] == value {
			differing = append(differing, at)
		}
	}
	slices.Sort(differing)
	for _, at := range differing {
		if !o.names(at) {
			m.fail("is silent about %s, which is not as declared", at)
		}
	}
}

// names reports whether the message of Ready has the path. That has an index, if anything, in place of a rule's name.
func (o *Widget) names(at string) bool {
	if isBeneath(at, rulesPath) {
		at = rulesPath
	}
	return strings.Contains(meta.FindStatusCondition(o.Status.Conditions, "Ready").Message, at)
}

func (m *meddling) checkPassword() {
	got := m.azure.Value(widgetID, writeOnlyPath)
	unseen := m.blind.password || !m.etagShowsResets()
	if !m.setting.NoPassword && got != m.cluster.password && !m.lastApplied.forgotten() && (!unseen || !strings.HasPrefix(got, "reset-")) {
		m.fail("leaves the password %q", got)
	}
}

// probe has a stranger add a tag to a resource at rest. Under keep, only the etag may call for a PUT, and only beside a password.
func (m *meddling) probe(tag string) {
	m.logf("== a stranger adds the tag %s", tag)
	at, puts, reports := "/tags/"+tag, m.azure.Counts().Puts, m.ledger.reports
	if !m.setting.NoPassword && m.setting.ETag != armtest.NoETag {
		puts++
	}
	m.meddle(at, "theirs")
	m.run(2 * period)
	switch keeps := m.ledger.keeps(m.cluster.objects[0]); {
	case !keeps && m.azure.Value(widgetID, at) != "":
		m.fail("leaves a stranger's tag under reset")
	case keeps && m.azure.Counts().Puts > puts:
		m.fail("sends a PUT for a change that it keeps")
	case keeps && m.ledger.reports == reports:
		m.fail("does not report a change that it keeps")
	}
}
