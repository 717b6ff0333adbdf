package simulation

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/putless/putless/pkg/armtest"
)

// ledger is the referee of a history of one resource. It knows who may do what to that.
type ledger struct {
	world    *world
	accounts map[types.UID]*account
	// outstanding says that Azure holds a write of ours, and that nobody has asked or been told that it stays.
	outstanding bool
	// writer was told that ARM had accepted its PUT, or is the only heir of one that was, and nobody has written the resource or denied it since.
	// recordLost says that its record has been stripped.
	writer     *account
	recordLost bool
	// theirs is the GUID of the last resource that somebody else made.
	theirs string
}

// account is the standing of one object.
type account struct {
	// owns says that its PUT created the resource, or that it was told that ARM had accepted one.
	owns bool
	// accepted says that ARM has accepted the PUT of its current pass.
	accepted bool
	// claims says that it has had the chance to note such a PUT. That lasts while the resource is missing, and ends if one then appears.
	claims, lostSight bool
	// adopts says that it has seen the resource while it had consent to adopt it.
	adopts bool
	// creates says that it has seen a 404, and has not yet had the chance to note that its PUT was refused.
	creates bool
	// unsure says that a PUT of its own has had no clear answer, or may have had none for all that its record shows.
	unsure bool
	// refused says that Azure has plainly refused the PUT of its current pass, which followed a 404.
	refused bool
	// emptyHanded says that its last pass found no resource, was refused, and could note that.
	emptyHanded bool
	// inherits says that an owner in its namespace was deleted while it was there.
	inherits bool
	// heirs were in its namespace while it was being deleted.
	heirs []*account
	// successors were waiting in its namespace when it was deleted.
	successors []types.UID
	// warned says that its latest pass gave a Warning while it was being deleted. One about an earlier trouble does not count.
	warned bool
	// misled says that in that pass a stale replica of ARM denied the resource.
	misled bool
	// replaced is when kubectl replace took its finalizer.
	replaced time.Time
	// watched says that it has had the policy skip, under which it keeps no other object from the resource.
	watched bool
	// detached says that its policy left the resource in Azure when its latest pass began.
	detached bool
	// settled says that it is gone, and owes nothing for what it wrote.
	settled bool
}

func (a *account) entitled() bool { return a.owns || a.inherits || a.adopts || a.creates }

func (a *account) hasClaim() bool { return a.owns && a.claims }

func (a *account) bequeath() {
	for _, heir := range a.heirs {
		if a.entitled() && !heir.inherits {
			heir.inherits = true
			heir.bequeath()
		}
	}
}

// reading is ARM's own answer to a GET.
type reading struct {
	// body is nil for a 404.
	body []byte
}

type sentPut struct {
	subject *Widget
	read    *reading
	applied bool
	// keeps says that its object manages only the values that it declares.
	keeps bool
	// The rest is set for a late PUT alone.
	landedBy               time.Time
	recordLost, memoryLost bool
}

// truth is what Azure holds.
type truth struct {
	exists          bool
	preserved, tier string
}

func (l *ledger) look() truth {
	if !l.world.contender.manages {
		return truth{}
	}
	return truth{l.world.azure.Exists(widgetID), l.world.azure.Value(widgetID, preservedPath), l.world.azure.Value(widgetID, undeclaredPath)}
}

func (l *ledger) of(o *Widget) *account {
	if l.accounts[o.UID] == nil {
		l.accounts[o.UID] = &account{}
	}
	return l.accounts[o.UID]
}

// rival returns an owner other than o that has a claim, and is not on its way out.
func (l *ledger) rival(o *Widget) *Widget {
	return l.world.cluster.first(func(other *Widget) bool {
		return other.UID != o.UID && !other.deleting() && l.of(other).hasClaim() && !l.of(other).watched && !l.of(o).watched
	})
}

// noteStart follows a crash or a freeze, which may have come between a record and its PUT.
func (l *ledger) noteStart() {
	for _, account := range l.accounts {
		account.unsure, account.accepted = account.unsure || account.creates, false
	}
}

func (l *ledger) checkPut(p *process, body []byte) *sentPut {
	w, o := l.world, p.subject
	switch {
	case !w.contender.manages:
		if !bytes.Equal(body, p.asked) {
			w.fail("changed the caller's PUT to %s", body)
		}
	case w.cluster.withUID(o.UID) == nil:
		w.fail("overwrites what it does not own: %s is gone", o)
	case l.rival(o) != nil:
		w.fail("overwrites what it does not own: %s writes the resource of %s", o, l.rival(o))
	case w.azure.Exists(widgetID) && !l.of(o).entitled():
		w.fail("overwrites what it does not own: %s has no consent", o)
	}
	return &sentPut{subject: o, read: p.read, keeps: o != nil && w.cluster.withUID(o.UID).keeps() && !p.misledAbout(o)}
}

func (l *ledger) noteApplied(put *sentPut, before truth) {
	w := l.world
	if !w.contender.manages {
		return
	}
	account := l.of(put.subject)
	if !before.exists && w.azure.Value(widgetID, guidPath) == l.theirs && l.theirs != "" && w.setting.ETag != armtest.NoETag {
		w.fail("overwrites what it does not own: somebody else created the resource just before %s", put.subject)
	}
	account.owns, l.writer = account.owns || !before.exists, nil
	account.bequeath() // A late PUT may create the resource after its object has gone.
	l.outstanding = l.outstanding || !account.settled && !put.forgotten()

	lost := func(name, was, is string) bool {
		// Without etags, nothing can save a value that was written after what the GET showed.
		unseen := put.read != nil && !bytes.Contains(put.read.body, fmt.Appendf(nil, `%q:%q`, name, was))
		return was != "" && is != was && (!unseen || w.setting.ETag != armtest.NoETag)
	}
	switch after := l.look(); {
	case lost("support", before.preserved, after.preserved):
		w.fail("lost a preserved value: the tag was %q", before.preserved)
	case put.keeps && put.subject.Spec.Size != resettingSize && lost("tier", before.tier, after.tier):
		w.fail("erases a value of someone else's: the tier was %q", before.tier)
	}
}

func (l *ledger) noteAccepted(put *sentPut) {
	if l.world.contender.manages {
		account := l.of(put.subject)
		account.owns, account.accepted, account.lostSight, account.settled = true, true, false, false
		l.writer, l.recordLost = account, false
	}
}

func (l *ledger) noteAnswer(put *sentPut, r reply) {
	if !l.world.contender.manages {
		return
	}
	account := l.of(put.subject)
	refused := r.status()/100 == 4 && r.status() != http.StatusNotFound
	account.refused = refused && put.read != nil && put.read.body == nil
	account.unsure = account.unsure || !refused && l.writer != account
}

// notePassEnded takes a refusal as noted if no write to the cluster has failed lately.
func (l *ledger) notePassEnded(p *process) {
	w := l.world
	if p.subject == nil {
		return
	}
	account := l.of(p.subject)
	hindered := w.failWrites >= 0 || p != w.leader
	troubled := hindered || p.replyLost || time.Now().Before(w.staleUntil)
	account.claims, account.accepted = account.claims || account.accepted && !hindered, false
	account.unsure = account.unsure || troubled && account.creates
	if account.refused && !account.unsure && !w.azure.Exists(widgetID) {
		account.creates, account.emptyHanded = false, true
	}
	account.refused = false
}

// noteStranger reports whether every object could tell that a resource which appears now is not its own. If so, none owns it.
func (l *ledger) noteStranger() bool {
	if l.world.cluster.first(func(o *Widget) bool { return l.of(o).entitled() && !l.of(o).emptyHanded }) != nil {
		return false
	}
	for _, o := range l.world.cluster.objects {
		account := l.of(o)
		account.owns, account.inherits, account.adopts = false, false, false
	}
	l.outstanding, l.writer = false, nil
	return true
}

// noteStall fails for an object that says AlreadyExists of what it knows to be its own work. Any other has now said that the resource stays.
func (l *ledger) noteStall(o *Widget) {
	account := l.of(o)
	if l.writer == account {
		l.world.fail("has forgotten what it owns: %s stalls", o)
	}
	if account.entitled() && l.rival(o) == nil {
		l.outstanding = false
	}
	account.owns, account.inherits, account.adopts, account.settled = false, false, false, true
}

func (l *ledger) noteFound(o *Widget) {
	if o != nil && l.of(o).lostSight {
		l.of(o).claims = false
	}
	if o != nil && l.world.consents(o) {
		account := l.of(o)
		account.adopts, account.emptyHanded = true, false
		account.bequeath()
	}
}

func (l *ledger) checkDelete(p *process) {
	w, o := l.world, p.subject
	if !w.contender.manages || !w.azure.Exists(widgetID) {
		return
	}
	account, current := l.of(o), w.cluster.withUID(o.UID)
	successor := w.cluster.first(func(other *Widget) bool {
		return !other.deleting() && !l.of(other).watched && slices.Contains(account.successors, other.UID)
	})
	switch {
	case current == nil || !current.deleting():
		w.fail("deletes what it does not own: %s is gone, or is not being deleted", o)
	case w.detaches(o):
		w.fail("deletes what it does not own: %s is to be detached", o)
	case l.rival(o) != nil:
		w.fail("deletes what it does not own: %s deletes the resource of %s", o, l.rival(o))
	case !account.owns && !account.inherits && !account.adopts:
		w.fail("deletes what it does not own: %s has neither created nor adopted it", o)
	case successor != nil:
		w.fail("deletes what it should hand over: %s is waiting", successor)
	}
}

func (l *ledger) noteEvent(o *Widget, eventType, _ string) {
	if o.deleting() && eventType == corev1.EventTypeWarning {
		l.of(o).warned = true
	}
}

// noteMissing does not count the 404 of a resource that is still being created, which the operator has to expect.
func (l *ledger) noteMissing(o *Widget) {
	if o == nil {
		return
	}
	l.of(o).creates, l.of(o).emptyHanded, l.of(o).settled = true, false, false
	expected := l.world.azure.Value(widgetID, statePath) == "Creating"
	if !expected || l.recordLost {
		if l.of(o).lostSight = true; l.writer == l.of(o) {
			// A PUT that was accepted and never seen to take effect may yet bring the resource back.
			l.writer, l.of(o).unsure = nil, l.of(o).unsure || l.world.unsettled
		}
	}
	if o.deleting() && l.look().exists && !expected {
		l.of(o).misled = true
	}
}

func (l *ledger) notePass(o *Widget) {
	account := l.of(o)
	account.warned, account.misled, account.detached = false, false, l.world.detaches(o)
	l.noteWatchers()
}

func (l *ledger) noteChange(before, after *Widget) {
	w := l.world
	if !w.contender.manages {
		return
	}
	if before == nil {
		for _, other := range w.cluster.objects {
			if other.deleting() && other.Namespace == after.Namespace {
				l.of(other).heirs = append(l.of(other).heirs, l.of(after))
				l.of(other).bequeath()
			}
		}
		return
	}
	account := l.of(before)
	if after != nil && after.reason("Owned") == "AlreadyExists" && before.reason("Owned") != "AlreadyExists" {
		l.noteStall(after)
	}
	if after != nil && !after.deleting() {
		return
	}
	for _, other := range w.cluster.objects {
		if other.UID == before.UID || other.Namespace != before.Namespace {
			continue
		}
		if !before.deleting() {
			account.successors = append(account.successors, other.UID)
		}
		account.heirs = append(account.heirs, l.of(other))
	}
	account.bequeath()
	if after != nil {
		return
	}
	// An object that goes without its finalizer gives the operator no say. It must have had the chance to restore that.
	replaced := !account.replaced.IsZero() && (len(before.Finalizers) == 0 || before.deleting()) &&
		(time.Since(account.replaced) < time.Second || !w.hindered.Before(account.replaced))
	waiting := slices.DeleteFunc(slices.Clone(w.cluster.objects), func(o *Widget) bool { return o.deleting() || o.Namespace != before.Namespace })
	if l.writer == account && !replaced && len(waiting) == 1 && slices.Contains(account.successors, waiting[0].UID) && !account.watched && !l.of(waiting[0]).watched {
		l.writer = l.of(waiting[0])
	}
	account.settled = account.warned || account.misled || replaced || account.detached || w.detaches(before)
	if account.settled && l.rival(before) == nil {
		l.outstanding = false
	}
}

func (l *ledger) noteWatchers() {
	for _, o := range l.world.cluster.objects {
		l.of(o).watched = l.of(o).watched || l.world.inForce(l.world.flagsAtWork, o).policy == "skip"
	}
}

func (l *ledger) afterStep() {
	w := l.world
	l.noteWatchers()
	if !l.outstanding || len(w.cluster.objects) > 0 {
		return
	}
	if l.outstanding = false; w.azure.Exists(widgetID) {
		w.fail("stranded the resource without a Warning")
	}
}
