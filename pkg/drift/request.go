package drift

import (
	"fmt"
	"strings"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/rules"
)

// Desired is a PUT that someone wants Azure to have received.
type Desired struct {
	ID         string
	APIVersion string
	Body       []byte
	// Modify, if set, makes each PUT's body from the live resource. Body is then its Seed.
	Modify Modify
	// Secrets are the values in Body that came from a secret store, by JSON Pointer.
	Secrets map[string]string
	// Undeclared is what the object asks for, if anything.
	Undeclared Undeclared
	// Claimed, if set, reports whether another object manages the child resource that has this ID.
	Claimed func(id string) bool
}

// Request is a Desired made ready for Decide. It is not safe for concurrent use.
type Request struct {
	desired Desired
	digest  string
	key     *fingerprint.Key
	rules   *rules.Set
	memo    *Memo
	built   *fingerprint.Mask
	update  *fingerprint.Mask
	// secretAt is made when Secret is first called, which a resource at rest never does.
	secretAt func(pointer string) bool
}

// NewRequest fails if the body is not a JSON object within the limits.
func NewRequest(key *fingerprint.Key, set *rules.Set, desired Desired) (*Request, error) {
	mask, err := fingerprint.NewMask(set, desired.Body)
	if err != nil {
		return nil, fmt.Errorf("the body is %w", err)
	}
	//safeguard:request-digest
	body := string(mask.Request())
	digest := key.Digest("request", strings.ToLower(desired.ID), desired.APIVersion, body)
	return &Request{desired: desired, digest: digest, key: key, rules: set, built: mask}, nil
}

// NewRequest is like the package's NewRequest, but does not parse a body that the memo has seen. The Memo may be nil.
func (m *Memo) NewRequest(key *fingerprint.Key, set *rules.Set, desired Desired) (*Request, error) {
	if m == nil || desired.Modify != nil {
		return NewRequest(key, set, desired)
	}
	sum := desired.sum()
	if m.rules == set && m.desired == sum {
		return &Request{desired: desired, digest: m.digest, key: key, rules: set, memo: m}, nil
	}
	request, err := NewRequest(key, set, desired)
	if err == nil {
		*m, request.memo = Memo{desired: sum, rules: set, digest: request.digest}, m
	}
	return request, err
}

func (r *Request) mask() *fingerprint.Mask {
	if r.built == nil {
		r.built, _ = fingerprint.NewMask(r.rules, r.desired.Body) // The memo only holds bodies that have been parsed without error.
	}
	return r.built
}

// Baseline returns a record which says that the request led to this body. It takes the body on trust, and as settled.
func (r *Request) Baseline(body []byte) (Record, error) {
	hash, err := r.hash(body)
	if err != nil {
		return Record{}, err
	}
	record := r.baselineOf(Record{})
	record.Hash, record.Snapshot = hash, r.key.Snapshot(body)
	f := &facts{Input: Input{Request: r, Observed: Observation{Outcome: Found, Body: body}}}
	f.account(&record)
	record.ManagedHash = f.managedHash()
	if state := ProvisioningState(body); !isSuccess(state) && !isFailure(state) {
		record.Resting = truncate(state)
	}
	return record, nil
}

// Vouched reports whether the record's baseline was taken for this request.
func (r *Request) Vouched(record Record) bool { return record.Request == r.digest }

// WasSent reports whether the record's last PUT was of this request.
func (r *Request) WasSent(record Record) bool {
	return record.LastPut != nil && record.LastPut.Request == r.digest
}

// baselineOf marks the record as that of this request, and clears the fields that tracked the write.
func (r *Request) baselineOf(record Record) Record {
	record.ID, record.APIVersion = r.desired.ID, r.desired.APIVersion
	record.Request, record.Rules = r.digest, r.rules.Digest()
	if record.Restored = false; record.Owned.Reason == ownership.Creating {
		record.Owned = accepted(record.Owned) // The PUT got no answer, and Azure shows that it was applied.
	}
	record.Write, record.Retry, record.Suspect, record.Unsteady = nil, nil, nil, nil
	record.LastAccepted, record.Unsure, record.HandedOver = "", nil, false
	if record.OperationFailed = false; record.LastPut != nil {
		last := *record.LastPut
		last.Changes, last.Adds, last.Purpose, record.LastPut = nil, nil, "", &last
	}
	if !record.mayBeOvertaken() {
		record.Unanswered = nil
	}
	return record
}

func (r *Request) hash(body []byte) (string, error) {
	normalized, err := r.mask().Normalize(body)
	if err != nil {
		return "", unreadable(err)
	}
	return r.key.Hash(normalized), nil
}

func unreadable(err error) error { return fmt.Errorf("the resource as Azure returns it is %w", err) }

// Rules returns those that the request was made with.
func (r *Request) Rules() *rules.Set { return r.rules }
