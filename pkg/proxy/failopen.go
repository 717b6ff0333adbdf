package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/intercept"
	"github.com/putless/putless/pkg/metrics"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/state"
)

const (
	defaultCheckEvery = 10 * time.Second
	// renewalsPerCheck makes two renewals fit into silentAfter.
	renewalsPerCheck = 5
	// checkTimeout bounds one check, and so how long the first one keeps the pod from starting.
	checkTimeout = 20 * time.Second
	// voidTimeout is the part of a check that may go into voiding records.
	voidTimeout = 5 * time.Second
)

// supervisor runs the proxy under --fail-open. It keeps checking all that the proxy needs, and while anything is
// amiss the proxy is open: it trusts no record. See docs/adr/0032-fail-open.md.
type supervisor struct {
	*process
	open        atomic.Bool
	interceptor atomic.Pointer[intercept.Interceptor]
	missed      missedWrites
	lease       *lease // nil with MemoryStore

	// Only the checks use these, one at a time.
	api     client.Client
	catalog *rules.Catalog
	last    lastSettings
	// reason is the last that was reported.
	reason metrics.OpenReason
}

// supervise returns once the first check is over, so that a proxy with nothing amiss is never open.
func (p *process) supervise(ctx context.Context) (_ *supervisor, err error) {
	s := &supervisor{process: p, missed: missedWrites{byKey: map[string]*missedWrite{}}}
	every := cmp.Or(p.CheckEvery, defaultCheckEvery)
	if !p.MemoryStore {
		if s.api, err = newAPI(&p.Config); err != nil {
			return nil, err
		}
		if s.lease, err = newLease(&p.Config, &s.missed); err != nil {
			return nil, err
		}
		p.tasks.Go(func() error {
			// The checks report a Lease that cannot be renewed.
			wait.UntilWithContext(p.lifetime, func(ctx context.Context) { _ = s.lease.renew(ctx) }, every/renewalsPerCheck)
			return nil
		})
	}
	s.open.Store(true)
	s.use(nil, s.checkRules())

	first, checked := context.WithTimeout(ctx, checkTimeout)
	defer checked()
	p.tasks.Go(func() error {
		wait.UntilWithContext(ctx, func(ctx context.Context) { s.check(ctx); checked() }, every)
		return nil
	})
	<-first.Done()
	return s, nil
}

// Distrusts implements intercept.FailOpen.
func (s *supervisor) Distrusts(id arm.ID) bool { return s.open.Load() || s.missed.has(id) }

// Miss implements intercept.FailOpen. If the process ends before the record is void, the Lease that it leaves behind says so.
func (s *supervisor) Miss(id arm.ID) func(drift.Unanswered) {
	s.missed.add(id, 1, drift.Unanswered{})
	return func(unanswered drift.Unanswered) { s.missed.add(id, -1, unanswered) }
}

func (s *supervisor) check(running context.Context) {
	ctx, cancel := context.WithTimeout(running, checkTimeout)
	defer cancel()
	rulesErr := s.checkRules()
	key, storeErr := s.checkStore(ctx)
	if running.Err() != nil {
		return // The calls in flight keep what they have.
	}
	s.use(key, rulesErr)
	if !s.MemoryStore && storeErr == nil {
		storeErr = s.catchUp(ctx)
	}
	if running.Err() == nil {
		s.report(cmp.Or(storeErr, rulesErr))
	}
}

// checkRules fails only until the rules have been loaded once. After a bad edit the old ones stay in force.
func (s *supervisor) checkRules() (err error) {
	if s.catalog == nil {
		s.catalog, err = s.loadRules()
	}
	return because(metrics.OpenRules, err)
}

// checkStore returns the key once the Baselines can be used, and nil with MemoryStore.
func (s *supervisor) checkStore(ctx context.Context) (*fingerprint.Key, error) {
	if s.MemoryStore {
		return nil, nil
	}
	b := s.baselines.Load()
	err := checkCluster(ctx, s.api, &s.Config)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return nil, ctx.Err()
	case err != nil && b != nil:
		// The watch may have lost its place, and would take up to a minute to find it. A new one starts from a list.
		s.open.Store(true)
		if b.informer.HasSynced() {
			s.last.remember(b)
		}
		s.baselines.Swap(nil).stop()
		return nil, err
	case err != nil:
		// Without the CRD there are no Baselines. Otherwise their settings are unknown, and only a flag can say that this matters.
		if reasonOf(err) == metrics.OpenCRD || !s.ReportOnly && !s.Carry {
			s.last.assumeNone()
		}
		return nil, err
	}
	if err := s.watchBaselines(ctx, s.api); err != nil {
		return nil, err
	}
	s.last.remember(s.baselines.Load())
	return loadKey(ctx, s.api, s.Namespace)
}

// use replaces the interceptor if it has another key, other Baselines or other rules. Without a key, it gets no Baselines.
func (s *supervisor) use(key *fingerprint.Key, rulesErr error) {
	opts := s.options
	if opts.FailOpen, opts.Rules = s, s.catalog; s.catalog == nil {
		opts.Rules, opts.RulesError = rules.Builtin(), rulesErr
	}
	if key != nil {
		opts.Key, opts.Records = key, s.baselines.Load()
	} else if !s.MemoryStore {
		opts.Records = &s.last
	}
	old := s.interceptor.Load()
	if old != nil && old.Rules == opts.Rules && (s.MemoryStore || old.Records == opts.Records) && old.Key.Digest("identity") == opts.Key.Digest("identity") {
		return
	}
	s.interceptor.Store(intercept.New(opts))
}

// catchUp voids the records that may have missed a write: one of this proxy's, or of one that is gone.
func (s *supervisor) catchUp(ctx context.Context) error {
	live, silent, leaseErr := s.lease.survey(ctx)
	if len(silent) > 0 {
		s.inherit()
	}
	voiding, cancel := context.WithTimeout(ctx, voidTimeout)
	defer cancel()
	if err := s.missed.clear(voiding, s.interceptor.Load().Void); err != nil && voiding.Err() == nil {
		return kubernetesError(fmt.Errorf("cannot mark a Baseline as out of date, after a write was forwarded without being recorded: %w", err))
	}

	// Our own Lease must stand for whatever is left to void before the others' go.
	leaseErr = cmp.Or(leaseErr, s.lease.renew(ctx))
	for i := 0; leaseErr == nil && i < len(silent); i++ {
		leaseErr = s.lease.remove(ctx, &silent[i])
	}
	if leaseErr != nil {
		return kubernetesError(fmt.Errorf("cannot use Leases: %w", leaseErr))
	}
	if i := slices.IndexFunc(live, hasMissedWrites); i >= 0 {
		return because(metrics.OpenReplica, fmt.Errorf("another replica (Lease %s) forwarded writes without recording them, and has not marked their Baselines as out of date yet", live[i].Name))
	}
	return nil
}

// inherit takes over from a proxy that left its Lease behind. Nobody knows which writes that one missed, so it may be any.
func (s *supervisor) inherit() {
	all := s.baselines.Load().informer.GetStore().List()
	for _, item := range all {
		object := item.(*v1alpha1.Baseline)
		var unanswered drift.Unanswered
		if record := state.Unverified(object.Annotations); record.HasBlindSpot() || record.Write != nil {
			unanswered.Time = s.Now() // The proxy may have died with a write on its way, which no GET would show.
		}
		if id, err := arm.ParseID(object.Spec.ID); err == nil {
			s.missed.add(id, 0, unanswered)
		}
	}
	s.log.Warn("A proxy stopped without releasing its Lease, and may not have recorded its last writes. Every record is marked as out of date", "records", len(all))
}

// report opens or closes the proxy, and logs only when the reason changes.
func (s *supervisor) report(err error) {
	reason := reasonOf(err)
	s.open.Store(err != nil)
	switch {
	case reason == s.reason:
	case err != nil:
		s.log.Error("Failing open: no record is used, and PUTs are forwarded unless a setting may hold them back", "reason", string(reason), "error", err)
	default:
		s.log.Info("Recovered: PUTs are checked again")
	}
	s.reason = reason
	s.options.Metrics.ProxyOpen(reason)
}

func (s *supervisor) release() {
	if s.lease == nil {
		return
	}
	if err := s.lease.release(s.lifetime); err != nil {
		s.log.Warn("Cannot release the Lease, so the next proxy will assume a crash and mark every record as out of date", "error", err)
	}
}
