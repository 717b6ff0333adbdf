package simulation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/fingerprint"
)

// These are controller-runtime's defaults for leader election.
const (
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
)

// watchLatency applies while two processes run. With none, they could undo each other's writes with the clock standing still.
const watchLatency = 500 * time.Millisecond

// contender is a way of keeping Azure in step with the objects.
type contender struct {
	name  string
	start func(context.Context, *process) operator
	// manages says that it elects a leader, and answers for what it overwrites, deletes and leaves behind.
	manages bool
	// obeys says which settings it has at which levels. The yardstick has none.
	obeys func(at level, name string) bool
}

// operator is the program that a process runs.
type operator interface {
	// observe is told of each change that the informer learns of.
	observe(change)
	// reconcile says when to call it again, and 0 for never.
	reconcile(ctx context.Context, key client.ObjectKey) time.Duration
}

// process is one replica. All that it holds is lost in a crash.
type process struct {
	world    *world
	number   int
	key      *fingerprint.Key
	operator operator
	kube     kubeClient
	ctx      context.Context
	cancel   context.CancelFunc
	flags    map[string]string
	// waiting is set during a slow GET.
	frozen, waiting bool

	// informed is the cluster after the first seen of its changes.
	informed   contents
	seen       int
	informedAt time.Time
	queue      []queued

	// subject is the object that the reconciler is working on, and read what ARM has shown it in this pass.
	subject *Widget
	read    *reading
	// denials counts the GETs of this pass that were answered with 405.
	denials int
	// replyLost says that a patch of this pass was applied, and that the process was told otherwise.
	replyLost bool
	// patchFailed says that the process was told of any patch of this pass that it had failed.
	patchFailed bool
	// accepted is what a PUT of this pass has declared, if ARM has accepted that.
	accepted values
	// unrecorded says that the last patch of this pass has failed, and left no record. The interception may forward a PUT all the same.
	unrecorded bool
	// asked is the body of the yardstick's last PUT.
	asked   []byte
	attempt attempt
}

type queued struct {
	key client.ObjectKey
	due time.Time
}

func (w *world) startProcess() *process {
	w.started++
	w.loseMemory()
	w.referee.noteStart()
	p := &process{world: w, number: w.started, key: w.key, flags: w.flags, informed: w.cluster.contents, seen: len(w.cluster.changes)}
	p.kube = kubeClient{process: p, cache: reader{world: w, contents: &p.informed, indexes: map[string]func(*Widget) []string{}}}
	p.ctx, p.cancel = context.WithCancel(w.t.Context())
	w.logf("%s starts", p)
	p.operator = w.contender.start(p.ctx, p)
	listed := slices.Clone(p.informed.objects)
	if p.number%2 == 0 {
		slices.Reverse(listed) // A list is not in the order of creation.
	}
	for _, o := range listed {
		p.operator.observe(change{after: o})
	}
	p.operator.observe(change{})
	return p
}

func (p *process) String() string { return fmt.Sprint("process ", p.number) }

func (p *process) newClient(policies ...policy.Policy) *arm.Client {
	c, err := arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: p.world.azure.URL(), Transport: network{p}, Policies: policies, Unpaced: true})
	p.world.check(err)
	return c
}

// enqueue keeps the earlier of two times, as a work queue does.
func (p *process) enqueue(key client.ObjectKey, wait time.Duration) {
	due := time.Now().Add(wait)
	if slices.ContainsFunc(p.queue, func(q queued) bool { return q.key == key && !q.due.After(due) }) {
		return
	}
	p.queue = append(slices.DeleteFunc(p.queue, func(q queued) bool { return q.key == key }), queued{key, due})
	slices.SortStableFunc(p.queue, func(a, b queued) int { return a.due.Compare(b.due) })
}

// next returns the process's next step, if it has one.
func (p *process) next() (next step) {
	if p == nil || p.frozen || p.waiting {
		return step{}
	}
	if p.seen < len(p.world.cluster.changes) {
		next = step{p.world.staleUntil, p.inform}
		if soonest := p.informedAt.Add(watchLatency); p.world.deposed != nil && soonest.After(next.due) {
			next.due = soonest
		}
	}
	if len(p.queue) > 0 {
		next = earliest(next, step{p.queue[0].due, p.work})
	}
	return next
}

func (p *process) inform() {
	p.informedAt = time.Now()
	for changes := p.world.cluster.changes; p.seen < len(changes); p.seen++ {
		p.informed = changes[p.seen].contents
		p.operator.observe(changes[p.seen])
	}
}

type crash struct{}

func (p *process) work() {
	defer func() {
		if cause := recover(); cause == (crash{}) {
			p.world.gate.notePassCut(p)
			p.stop()
		} else if cause != nil {
			panic(cause)
		}
	}()
	key := p.queue[0].key
	p.queue, p.subject, p.read, p.denials = p.queue[1:], nil, nil, 0
	p.replyLost, p.unrecorded, p.patchFailed, p.accepted = false, false, false, nil
	p.attempt, p.world.flagsAtWork = attempt{}, p.flags
	wait := p.operator.reconcile(p.ctx, key)
	p.world.gate.notePassEnded(p, wait)
	if p.world.referee.notePassEnded(p); wait > 0 {
		p.enqueue(key, wait)
	}
}

// served returns the object whose request the current pass sends, or nil.
func (p *process) served() *Widget {
	if p.world.contender.manages || len(p.informed.objects) == 0 {
		return p.subject
	}
	return p.informed.objects[0]
}

func (p *process) stop() {
	if p == nil {
		return
	}
	w := p.world
	w.logf("%s stops", p)
	p.cancel()
	switch p {
	case w.leader:
		w.leader, w.upAt = nil, time.Now().Add(downtime)
	case w.deposed:
		w.deposed = nil
	}
}

// Whether a process may freeze at a boundary. Nothing can fence a write that the HTTP client already has.
const (
	mayFreeze    = true
	cannotFreeze = false
)

// boundary lies before and after everything that a process does to the world.
func (p *process) boundary(freezes bool) {
	w := p.world
	if w.crashIn--; w.crashIn == 0 {
		panic(crash{})
	}
	if !freezes {
		return
	}
	if w.settingIn--; w.settingIn == 0 {
		w.makeSettingsPutOff()
	}
	if w.freezeIn--; w.freezeIn == 0 {
		w.gate.notePassCut(p)
		p.freeze()
	}
}

// freeze holds the process where it is, in the middle of a pass perhaps, while the world goes on and a standby takes over.
func (p *process) freeze() {
	if p == nil || p.world.deposed != nil {
		return
	}
	w := p.world
	w.logf("%s freezes for %s", p, w.freezeFor)
	p.frozen, w.leader, w.deposed, w.upAt = true, nil, p, time.Now().Add(leaseDuration)
	w.run(w.freezeFor)
	w.logf("%s wakes", p)
	w.gate.hadTwoReplicas = true
	if p.frozen, w.flagsAtWork = false, p.flags; w.contender.manages {
		w.after(renewDeadline, p.stop) // Only then does it find that its lease is gone.
	} else {
		// Without a lease, it is as good as the replica that stood in for it.
		w.loseMemory()
		standIn := w.leader
		w.leader, w.deposed = p, standIn
		w.after(0, standIn.stop)
	}
}
