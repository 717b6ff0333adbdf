package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/internal/bulk"
)

// BulkReads says where a list stands in for the GETs of resources at rest.
type BulkReads string

// The modes.
const (
	// BulkReadsAuto lists where that is cheaper, and single GETs would take over a quarter of a quota.
	BulkReadsAuto BulkReads = "auto"
	// BulkReadsAlways lists wherever that is cheaper.
	BulkReadsAlways BulkReads = "always"
	// BulkReadsNever keeps to one GET per sync.
	BulkReadsNever BulkReads = "never"
)

// ParseBulkReads returns the mode of that name.
func ParseBulkReads(text string) (BulkReads, error) {
	switch mode := BulkReads(text); mode {
	case BulkReadsAuto, BulkReadsAlways, BulkReadsNever:
		return mode, nil
	}
	return "", fmt.Errorf("%.80q is not valid: use auto, always or never", text)
}

// ReadInBulk sets the mode, which is BulkReadsNever until then. Call it before the first step.
// A list replaces the GET only in a step that is Due, and that comes at the time given by the last step's Result.Next.
func (e *Engine) ReadInBulk(mode BulkReads) error {
	if _, err := ParseBulkReads(string(mode)); err != nil {
		return err
	}
	if e.lists = nil; mode != BulkReadsNever {
		e.lists = bulk.NewReader(mode == BulkReadsAlways, e.now)
	}
	return nil
}

// LeaveLists makes a holder's next step send a GET, and stops counting its resource among those that lists could serve.
func (e *Engine) LeaveLists(owner string) {
	if e.lists != nil {
		e.lists.Forget(owner)
	}
}

// shown is a list's item, and whether it matches the baseline.
type shown struct {
	item      drift.Item
	unchanged bool
}

func (s *syncStep) usesLists() bool { return s.lists != nil && s.goal.Period > 0 }

// listed describes the resource as its record stands now.
func (s *syncStep) listed() bulk.Resource {
	res := bulk.Resource{Owner: s.Holder.Owner(), Client: s.Client, ID: s.ID, APIVersion: s.APIVersion, Period: s.goal.Period}
	// A withheld repair leaves the resource unlike its baseline.
	if in := s.input(); !s.goal.NeedsBody && s.result.Decision.Withheld == "" && s.result.Decision.Reason != drift.ReasonNotDue && in.Listable() {
		res.Request = s.goal.Request
	}
	return res
}

// untilFirstSync returns the wait of a resource at rest after a start.
func (s *syncStep) untilFirstSync() time.Duration {
	if s.usesLists() {
		if wait := s.lists.Count(s.listed()); wait > 0 {
			return wait
		}
	}
	return firstSync(s.ID, s.now(), s.goal.Period)
}

// lookInList ends the step if a list shows the resource unchanged, or is worth waiting for.
func (s *syncStep) lookInList(ctx context.Context) *Result {
	if !s.usesLists() {
		return nil
	}
	if !s.result.Routine || s.goal.Occasion != Due {
		s.lists.Void(s.Holder.Owner()) // If the GET has to wait for quota, no list may answer in its place.
		return nil
	}
	answer := s.lists.Look(ctx, s.listed())
	s.Metrics.PagesRead(s.ID.Type(), answer.Pages)
	switch s.listBroken, s.result.CatchesUp = answer.Broken, answer.CatchesUp && answer.Wait > 0; {
	case answer.Wait > 0 && answer.Paced:
		return new(s.end(ctx, Paced, answer.Wait, nil))
	case answer.Wait > 0:
		return new(s.end(ctx, Postponed, answer.Wait, nil))
	case answer.Began.IsZero():
		return nil
	}
	decision := drift.DecideByItem(s.input(), answer.Item, answer.Began)
	if decision.Action == drift.Skip && !answer.Audit {
		s.result.Decision = decision
		s.Metrics.ReadSaved(s.ID.Type())
		if answer.CatchesUp {
			s.Client.Withdraw(s.ID, arm.Reads) // Its GET may have been queued.
		}
		return new(s.conclude(ctx, decision))
	}
	if s.shown = (&shown{answer.Item, decision.Action == drift.Skip}); !s.shown.unchanged {
		s.urgency = max(s.urgency, arm.Repair)
	}
	return nil
}

// checkList is called after each GET. It discards list items that are older than the GET, and audits the one that this step saw.
func (s *syncStep) checkList(ctx context.Context) {
	if !s.usesLists() {
		return
	}
	s.lists.Void(s.Holder.Owner())
	shown, outcome := s.shown, s.reading.Outcome
	if s.shown = nil; shown == nil || outcome != drift.Found && outcome != drift.Missing {
		return
	}
	res := s.listed()
	res.Request = s.goal.Request
	finding := s.lists.Compare(ctx, res, shown.item, shown.unchanged, s.reading.Body)
	s.Metrics.PagesRead(s.ID.Type(), finding.Pages)
	if shown.unchanged {
		s.Metrics.ListAudited(s.ID.Type(), finding.Fault != "")
	}
	if finding.First {
		s.Metrics.TypeUnlisted(s.ID.Type(), string(finding.Fault))
		s.result.Unlisted = unlistedFor[finding.Fault]
	}
}

var unlistedFor = map[bulk.Fault]string{
	bulk.Hid:  "a list hid a change that a GET found",
	bulk.Thin: "its list items lack fields that a GET returns",
}

// scheduled adds the time of the next periodic sync to the result of a step.
func (s *syncStep) scheduled(result Result) Result {
	failed, paced := result.Phase == ReadFailed, result.Phase == Paced && s.reading.Outcome == drift.Unread
	if s.listBroken && (failed || paced) {
		switch wait := s.lists.CatchUp(s.listed(), failed); {
		case wait > 0 && paced:
			result.After, result.CatchesUp = min(result.After, wait), true
		case wait > 0:
			result.After, result.CatchesUp = max(result.After, wait), true
		}
	}
	if result.Phase != Settled || s.goal.Period <= 0 {
		return result
	}
	if s.usesLists() {
		result.Next = s.lists.Schedule(s.listed(), s.reading.Outcome == drift.Unread)
	}
	if result.Next == 0 {
		result.Next = nextSync(s.ID, s.now(), s.goal.Period)
	}
	return result
}
