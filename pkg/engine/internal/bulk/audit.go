package bulk

import (
	"context"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/slot"
)

const (
	// auditEvery is how many syncs of a resource include at least one GET.
	auditEvery = 20
	// maxMismatches is how many items of a type may differ from their GETs before any has saved one.
	maxMismatches = 20
)

// Fault is what is wrong with the lists of a type.
type Fault string

// The faults.
const (
	// Hid means that a list went on showing a resource as unchanged after a GET had found a change.
	Hid Fault = "hid"
	// Thin means that items lack what their GETs have.
	Thin Fault = "thin"
)

// trust is what is known of the lists of a type, in every subscription.
type trust struct {
	// lost is why the type has gone back to single GETs, until the process ends.
	lost Fault
	// borneOut says that an item has matched a baseline.
	borneOut   bool
	mismatches int
}

// isAudited gives each resource a slot in a cycle of auditEvery periods, which a restart does not move.
// The count covers a member that changes its list, and so may step over that slot.
// A sync that is ahead leaves the audit to the next, which is in the same period.
func (m *member) isAudited(res Resource) bool {
	//safeguard:audit
	return m.sinceGet >= auditEvery-1 || !m.ahead && slot.Until(res.ID.Key(), m.slot, auditEvery*res.Period) < res.Period
}

// Finding is the outcome of a comparison.
type Finding struct {
	// Fault is set if the list has shown one, and First if that has sent the type back to single GETs.
	Fault Fault
	First bool
	// Pages is how many were read to tell.
	Pages int
}

// Compare compares the item that Look returned with the GET that followed. The body is nil if the resource is gone.
// unchanged says that the item matched the baseline. Call it before any write, which would undo what the list hides.
func (r *Reader) Compare(ctx context.Context, res Resource, item drift.Item, unchanged bool, body []byte) (finding Finding) {
	hasher := res.Request.ItemHasher(nil)
	var live drift.Item
	if body != nil {
		live = hasher.Hash(body)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.members[res.Owner]
	if m == nil || m.page == nil || item.Shows(live) {
		return Finding{}
	}
	trust := m.home.trust
	switch {
	case item.LacksStateOf(live):
		finding.Fault = Thin
	case unchanged:
		if finding.Pages = 1; r.stillShows(ctx, m, hasher, item) {
			finding.Fault = Hid
		}
	case body != nil && !trust.borneOut:
		if trust.mismatches++; trust.mismatches >= maxMismatches {
			finding.Fault = Thin
		}
	}
	if finding.Fault != "" && trust.lost == "" {
		finding.First = true
		//safeguard:distrust
		trust.lost = finding.Fault
	}
	return finding
}

// stillShows reads the member's page again, since the change may have come after it. If that fails, the list stays under suspicion.
func (r *Reader) stillShows(ctx context.Context, m *member, hasher *drift.ItemHasher, item drift.Item) bool {
	m.home.account.client.AdmitPage(m.page.round.list.collection, arm.Immediate)
	read, err := r.fetch(ctx, m.page)
	if err != nil {
		return true
	}
	at := slices.IndexFunc(read.IDs, func(id string) bool { return keyOf(strings.ToLower(id)) == m.key })
	return at >= 0 && hasher.Hash(read.Items[at]).Shows(item)
}
