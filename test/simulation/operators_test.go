package simulation

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/state"
)

func backoff(failures int) time.Duration { return min(time.Second<<min(failures-1, 10), 5*time.Minute) }

// putless is the real engine, store and decision.
type putless struct {
	*world
	engine   *engine.Engine
	rules    *rules.Set
	failures int
}

func startPutless(w *world) operator {
	key, err := fingerprint.NewKey(bytes.Repeat([]byte{7}, fingerprint.KeySize))
	w.check(err)
	set, err := new(rules.Set).With("rules", []byte(`{ignore: [/properties/seenAt], preserve: [/tags/support]}`))
	w.check(err)
	return &putless{world: w, rules: set, engine: &engine.Engine{Key: key, Store: state.NewStore(key, true), Now: func() time.Time { return w.now }}}
}

func (p *putless) reconcile(ctx context.Context) time.Duration {
	obj := &view{object: p.informed, world: p.world}
	request, err := drift.NewRequest(p.engine.Key, p.rules, drift.Desired{ID: widgetID, APIVersion: apiVersion, Body: obj.body()})
	p.check(err)
	target := engine.Target{Client: p.client, ID: p.id, APIVersion: apiVersion, Holder: obj}
	result := p.engine.Sync(ctx, target, engine.Goal{Request: request, Period: period})
	if result.Err != nil {
		p.failures++
		return max(result.After, backoff(p.failures))
	}
	p.failures, p.unsettled = 0, p.unsettled && result.Phase != engine.Settled
	return cmp.Or(result.After, period)
}

// alwaysPut is the yardstick: on every sync a PUT, its polls, and a GET for the status.
type alwaysPut struct {
	*world
	sent      []byte
	operation arm.Operation
	failures  int
}

func startAlwaysPut(w *world) operator { return &alwaysPut{world: w} }

func (a *alwaysPut) reconcile(ctx context.Context) time.Duration {
	const poll = 5 * time.Second
	if a.operation == "" {
		a.sent = a.informed.body()
		reply, err := a.client.Put(ctx, a.id, apiVersion, a.sent, arm.Precondition{})
		if err != nil {
			return a.fail()
		}
		if a.operation = reply.Operation; a.operation != "" {
			return poll
		}
	} else {
		progress, err := a.client.Poll(ctx, a.operation)
		if err != nil || progress.State == arm.Running {
			return poll
		}
		if a.operation = ""; progress.State != arm.Succeeded {
			return a.fail()
		}
	}
	if _, err := a.client.Get(ctx, a.id, apiVersion); err != nil {
		return a.fail()
	}
	if a.failures = 0; !bytes.Equal(a.sent, a.informed.body()) {
		return time.Second
	}
	return period
}

func (a *alwaysPut) fail() time.Duration {
	a.failures++
	return backoff(a.failures)
}
