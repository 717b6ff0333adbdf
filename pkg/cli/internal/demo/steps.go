package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/putless/putless/pkg/armtest"
)

const (
	savedMetric = "putless_puts_saved_total"
	sentMetric  = "putless_puts_total"

	restSyncs    = 5
	restartSyncs = 3
	// maxPuts is more than a creation takes, with retries while a parent is busy and a PUT to confirm a difference.
	maxPuts = 8
	// stalledFor lets a stall pass that only comes of the order in which objects were synced.
	stalledFor = 5 * time.Second
)

// tally is the emulator's counts for each resource at one moment.
type tally map[*resource]armtest.Counts

func (d *demo) tally() tally {
	now := tally{}
	for _, r := range d.resources {
		now[r] = d.azure.CountsFor(r.id.String())
	}
	return now
}

// traffic is what happened between two tallies to the resources that can rest.
type traffic struct {
	gets, puts int
	// managedGets are the syncs in which an always-PUT operator would have written.
	managedGets int
	// syncs is the number that every resource has had, up to the goal, and done their sum.
	syncs, done int
	written     []string
}

func (d *demo) since(before tally, goal int) traffic {
	t, counted := traffic{syncs: goal}, map[string]bool{}
	for _, r := range d.resources {
		// A resource may have a watcher beside its manager. Their GETs cannot be told apart, and count once.
		if r.alwaysPut || counted[r.id.Key()] {
			continue
		}
		counted[r.id.Key()] = true
		counts := d.azure.CountsFor(r.id.String()).Since(before[r])
		t.gets, t.puts = t.gets+counts.Gets, t.puts+counts.Puts
		t.syncs, t.done = min(t.syncs, counts.Gets), t.done+min(goal, counts.Gets)
		if !r.watched() && !d.shared(r) {
			t.managedGets += counts.Gets
		}
		if counts.Puts > 0 {
			t.written = append(t.written, r.describePut())
		}
	}
	return t
}

// shared reports whether another object names the same resource.
func (d *demo) shared(r *resource) bool {
	return slices.ContainsFunc(d.resources, func(other *resource) bool { return other != r && other.id.Key() == r.id.Key() })
}

func (r *resource) describePut() string {
	text := fmt.Sprintf("%s: ARMResource %s", r.Source, r.label)
	status := r.object.Status
	if status.LastPut != nil {
		text += ", last PUT for " + status.LastPut.Reason
	}
	if status.LastDrift != nil {
		text += ", last drift at " + printable(strings.Join(status.LastDrift.Paths, ", "))
	}
	return text
}

func (d *demo) create(ctx context.Context) error {
	d.screen.step("Create " + plural(len(d.resources), "resource"))
	width := 0
	for _, r := range d.resources {
		width = max(width, len(r.label))
	}
	shown := map[*resource]bool{}
	err := d.settle(ctx, func(r *resource) {
		if !shown[r] {
			shown[r] = true
			puts := plural(d.azure.CountsFor(r.id.String()).Puts, "PUT")
			if r.watched() {
				puts = "watched"
			}
			d.screen.passf("%-*s  %-7s  %s", width, r.label, puts, d.screen.paint(dim, r.object.Spec.Type))
		}
	})
	if err != nil {
		return err
	}
	for _, r := range d.resources {
		if known := r.object.Status.KnownDifferences; len(known) > 0 {
			d.screen.notef("%s: Azure does not show %s as declared, so drift there goes unseen", r.label, strings.Join(known, ", "))
		}
	}
	d.screen.linef("%s in all", d.screen.paint(bold, plural(d.azure.Counts().Puts, "PUT")))
	return nil
}

// settle waits until every object is Ready, and has been synced twice since the last PUT to any of them.
func (d *demo) settle(ctx context.Context, ready func(*resource)) error {
	start, quiet, unstalled := d.tally(), d.tally(), time.Now()
	return d.await(ctx, func() (string, bool, error) {
		if err := d.seedAzure(); err != nil {
			return "", false, err
		}
		var waiting []string
		stalled := false
		for _, r := range d.resources {
			if puts := d.azure.CountsFor(r.id.String()).Since(start[r]).Puts; puts > maxPuts && !r.alwaysPut {
				return "", false, fmt.Errorf("a resource does not come to rest after %d PUTs\n  %s", puts, r.describePut())
			}
			if stalled = stalled || r.is("Stalled"); r.is("Ready") {
				ready(r)
			} else {
				waiting = append(waiting, r.label)
			}
		}
		if !stalled {
			unstalled = time.Now()
		} else if time.Since(unstalled) > stalledFor {
			return "", false, errors.New("the operator cannot go on")
		}

		t := d.since(quiet, 2)
		if len(waiting) > 0 || t.puts > 0 {
			quiet = d.tally()
			return fmt.Sprintf("%d of %d Ready; waiting for %s", len(d.resources)-len(waiting), len(d.resources), strings.Join(waiting, ", ")), false, nil
		}
		return fmt.Sprintf("all Ready; %s since the last PUT", plural(t.done, "sync")), t.syncs == 2, nil
	})
}

func (d *demo) rest(ctx context.Context) error {
	d.screen.step("Leave everything alone")
	return d.watchRest(ctx, d.tally(), restSyncs)
}

func (d *demo) restart(ctx context.Context) error {
	d.screen.step("Restart the operator")
	if err := d.checkSent(ctx); err != nil {
		return err
	}
	before, old := d.tally(), d.operator.cmd.Process.Pid
	d.operator.stop()
	if err := d.startOperator(ctx); err != nil {
		return err
	}
	d.screen.passf("pid %d has ended, and pid %d knows only what the annotations say", old, d.operator.cmd.Process.Pid)
	return d.watchRest(ctx, before, restartSyncs)
}

// checkSent compares the operator's count of its PUTs with the emulator's. One PUT per resource may be on its way.
func (d *demo) checkSent(ctx context.Context) error {
	least := d.azure.Counts().Puts
	sent, err := d.operator.counter(ctx, sentMetric)
	most := d.azure.Counts().Puts
	for _, r := range d.resources {
		if r.alwaysPut {
			most++
		}
	}
	if err == nil && (sent < least || sent > most) {
		err = fmt.Errorf("%s is %d, but the emulator counted %d", sentMetric, sent, least)
	}
	return err
}

// watchRest fails on any PUT since quiet, until every resource has been synced goal times more.
func (d *demo) watchRest(ctx context.Context, quiet tally, goal int) error {
	outer := d.tally()
	claimedBefore, err := d.operator.counter(ctx, savedMetric)
	if err != nil {
		return err
	}
	inner := d.tally()

	var t traffic
	err = d.await(ctx, func() (string, bool, error) {
		t = d.since(inner, goal)
		if all := d.since(quiet, goal); all.puts > 0 {
			return "", false, fmt.Errorf("%s although nothing changed\n  %s", plural(all.puts, "PUT"), strings.Join(all.written, "\n  "))
		}
		return fmt.Sprintf("round %d of %d: %s, %s", t.syncs+1, goal, plural(t.done, "sync"), plural(t.puts, "PUT")), t.syncs == goal, nil
	})
	if err != nil {
		return err
	}
	if d.unready() != "" {
		return errors.New("an object stopped being Ready although nothing changed")
	}

	claimed, err := d.operator.counter(ctx, savedMetric)
	if err != nil {
		return err
	}
	claimed -= claimedBefore
	// At either end, each resource may have had a sync between its GET and the metric.
	if slack := len(d.resources); claimed < t.managedGets-slack || claimed > d.since(outer, goal).gets+slack {
		return fmt.Errorf("%s rose by %d, but the emulator counted %s", savedMetric, claimed, plural(t.managedGets, "sync"))
	}
	d.saved.seen, d.saved.claimed = d.saved.seen+t.managedGets, d.saved.claimed+claimed
	d.screen.passf("%d rounds of syncs: %s, %s", goal, plural(t.gets, "GET"), d.screen.paint(bold, plural(t.puts, "PUT")))
	return nil
}

func (d *demo) summarize() {
	counts := d.azure.Counts()
	fmt.Fprintf(d.screen, "\n%s\n", d.screen.paint(bold, fmt.Sprintf("PUTs saved: %d", d.saved.seen)))
	d.screen.linef("An operator that always PUTs would have sent one for each sync in steps 3 and 5.")
	d.screen.linef("Meanwhile the operator's own %s rose by %d.", savedMetric, d.saved.claimed)
	d.screen.linef("Over the whole run the emulator counted %s and %s.", plural(counts.Gets, "GET"), plural(counts.Puts, "PUT"))
}
