package reconciler

import (
	"context"
	"fmt"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/observe"
)

func (p *pass[T]) export(ctx context.Context, request *drift.Request) error {
	exporter, ok := p.adapter.(Exporter[T])
	if !ok {
		return nil
	}
	source := &exportSource{Target: p.target(), request: request, record: p.result.Record, body: p.result.Live, urgency: arm.Urgent}
	source.listed = p.result.Live == nil && p.result.Decision.Reason == drift.ReasonUnchanged
	if p.refreshing() {
		source.urgency = arm.Routine
	}
	p.beforeExport = p.obj.DeepCopyObject().(T)
	err := exporter.Export(ctx, p.obj, Live{ID: p.address.ID, Drifted: p.foundDrift(), Get: source.get, List: source.list})
	p.memory.exportsReadBody = source.askedForBody || err != nil && p.memory.exportsReadBody
	return err
}

// foundDrift reports whether this pass leaves a settled resource with the condition Drifted.
func (s *step) foundDrift() bool {
	decision := s.result.Decision
	return decision.Drifted || s.policy == Skip && decision.Action == drift.Put && decision.Reason == drift.ReasonDrift
}

// refreshing reports whether this is a periodic sync of a settled resource whose exports already exist.
func (p *pass[T]) refreshing() bool {
	return p.result.Routine && p.result.Phase == engine.Settled && p.period > 0 && p.wasReady()
}

// exportSource makes the requests of one Export.
type exportSource struct {
	engine.Target
	request *drift.Request
	record  drift.Record
	body    []byte
	urgency arm.Urgency
	// listed says that a list has stood in for the GET.
	listed bool

	askedForBody bool
}

// admit lets only the first request wait for quota. If a later one could, the export might never get through them all.
func (s *exportSource) admit(traffic arm.Traffic) error {
	if wait := s.Client.Admit(s.ID, traffic, s.urgency); wait > 0 {
		return Paced(wait)
	}
	s.urgency = arm.Immediate
	return nil
}

func (s *exportSource) get(ctx context.Context) ([]byte, error) {
	if s.askedForBody = true; s.body != nil {
		return s.body, nil
	}
	if s.listed {
		return nil, Paced(time.Millisecond) // A GET made here could show drift that no decision has seen.
	}
	if err := s.admit(arm.Reads); err != nil {
		return nil, err
	}
	reading := observe.Get(ctx, s.Client, s.ID, s.APIVersion, s.request.Rules())
	s.body = reading.Body
	return s.body, engine.Scrub(reading.Err, s.request, s.record, nil)
}

func (s *exportSource) list(ctx context.Context, action string) ([]byte, error) {
	if !s.request.Rules().OnlyReads(action) {
		return nil, Invalid("InvalidAction", fmt.Errorf("the action %.128q may change something: "+
			"its name does not start with list, and the operator's rules for the type do not have it under readActions", action))
	}
	if err := s.admit(arm.Writes); err != nil {
		return nil, err
	}
	reply, err := s.Client.Ask(ctx, s.ID, s.APIVersion, action)
	return reply, engine.Scrub(err, s.request, s.record, s.body)
}
