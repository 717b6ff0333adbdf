package engine

import (
	"context"
	"errors"
	"time"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/gate"
)

// ErrRestrained is the cause of a step that is Held because a restraint was set while it ran. The next step will say which.
var ErrRestrained = errors.New("nothing was sent to Azure, because a restraint was set during the sync")

// askGate returns nil if the write may be sent.
func (s *step) askGate(ctx context.Context, write gate.Write, afresh bool) error {
	if s.InForce == nil {
		return nil
	}
	restraints, err := s.InForce(ctx, afresh)
	if err == nil && gate.Ask(restraints, write) != "" {
		return ErrRestrained
	}
	return err
}

// fenceLifetime is shorter than a leader's lease, so a process that was frozen for less is still the leader.
const fenceLifetime = 10 * time.Second

var errFenceExpired = errors.New("nothing was sent to Azure, because storing the record took so long that another replica may be the leader now")

// fence is the last thing before a PUT or a DELETE, and returns nil if that may leave.
//
// It stores the step's record, which the write depends on, on condition that the object is as this step saw it. So a former leader,
// or one with a stale cache, sends nothing. The condition does not cover the Namespace, so the gate is asked once more.
// If anything stops the write, the step ends with the record that it had before.
func (s *step) fence(ctx context.Context, before drift.Record, write gate.Write) *Result {
	began := s.now()
	stored, err := s.Store.Commit(ctx, s.Holder, s.result.Record)
	if err != nil {
		s.result.Record = before
		return new(s.end(ctx, StoreFailed, 0, err))
	}
	s.result.Record, s.unsaved = stored, false
	before.Sequence, before.ID, before.APIVersion = stored.Sequence, stored.ID, stored.APIVersion
	//safeguard:gate-after-the-read
	if err := s.askGate(ctx, write, true); err != nil {
		s.update(before)
		return new(s.end(ctx, Held, 0, err))
	}
	if wait := s.waitInLine(s.lines.Take); wait > 0 { // A sibling has been refused meanwhile.
		s.update(before)
		return new(s.end(ctx, Paced, wait, nil))
	}
	//safeguard:lifetime-of-a-fence
	if s.now().Sub(began) >= fenceLifetime {
		return new(s.end(ctx, StoreFailed, 0, errFenceExpired))
	}
	return nil
}
