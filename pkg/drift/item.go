package drift

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/rules"
)

// Listable reports whether a list's item could stand in for the next GET: the rules allow it, and a GET
// that matched the baseline would end in a skip with nothing to store.
func (in *Input) Listable() bool {
	set, record := in.Request.rules, &in.Record
	if set.ThinList() || set.AlwaysPut() || len(set.SecondReads()) > 0 || !in.AtRest() || in.newRules() {
		return false
	}
	// A learned field, or one that is kept and restless, has moved the resource away from its hash.
	moved := slices.ContainsFunc(record.Fields, func(field Field) bool { return field.Learned }) ||
		slices.ContainsFunc(record.LastKept.repeats(in.Now), func(repeats int) bool { return repeats+1 >= reportsInARow })
	// The hash leaves out an etag in a header, and may leave out a value that lingers.
	unhashed := orZero(record.Sign).InHeader || record.Lingering != nil || record.Declared == ""
	return !moved && !unhashed && len(record.Unsteady) == 0 && !record.Unrepaired() && !(&facts{Input: *in}).awaitsQuietSync()
}

// DecideByItem is Decide for an item of a list that began at the given time. A list may only say "unchanged", so this
// skips where Decide would skip the same body with nothing to store, and asks for a GET everywhere else.
func DecideByItem(in Input, item Item, began time.Time) Decision {
	record := &in.Record
	//safeguard:hash-of-an-item
	sameHash := item.hash == record.Hash
	matches := item.hasher.fits(in.Request) && item.hash != "" && sameHash && (record.Sign == nil || record.Sign.ETag == in.Request.etagDigest(item.etag))
	recent := began.After(record.Recorded) && in.Now.Sub(began) < in.Period
	settled := record.restsIn(in.Request.rules, item.state) && !isFailure(item.state) && (record.Resting == "" || !isSuccess(item.state))
	if !matches || !recent || !settled || !in.Listable() {
		return Decision{Action: Read}
	}
	return *in.skip()
}

// ItemHasher hashes list items as the syncs of one request hash a GET. Unlike the Request, it is safe for concurrent use.
type ItemHasher struct {
	key    *fingerprint.Key
	rules  *rules.Set
	body   []byte
	digest string
}

// ItemHasher returns the request's hasher. That is the earlier one, which may be nil, if it still fits.
func (r *Request) ItemHasher(earlier *ItemHasher) *ItemHasher {
	if earlier.fits(r) {
		return earlier
	}
	return &ItemHasher{key: r.key, rules: r.rules, body: bytes.Clone(r.desired.Body), digest: r.digest}
}

func (h *ItemHasher) fits(r *Request) bool {
	return h != nil && h.digest == r.digest && h.rules == r.rules
}

// Item is all that is kept of what a list has shown of a resource. The zero Item shows nothing.
type Item struct {
	hasher            *ItemHasher
	hash, state, etag string
}

// Hash digests a list's item, or a GET to hold against one. A body that cannot be read matches no record.
func (h *ItemHasher) Hash(body []byte) Item {
	request := Request{key: h.key, rules: h.rules, desired: Desired{Body: h.body}}
	hash, _ := request.hash(body)
	return Item{hasher: h, hash: hash, state: truncate(ProvisioningState(body)), etag: etagIn(body)}
}

// HashedBy reports whether the hasher made the item.
func (i Item) HashedBy(h *ItemHasher) bool { return i.hasher == h }

// Shows reports whether the item has the other's hash and provisioningState, and so would lead to the same decision.
func (i Item) Shows(other Item) bool {
	return i.hash == other.hash && (other.state == "" || strings.EqualFold(i.state, other.state))
}

// LacksStateOf reports whether the other has a provisioningState and the item has none, so that it would hide a failure.
func (i Item) LacksStateOf(other Item) bool { return i.state == "" && other.state != "" }
