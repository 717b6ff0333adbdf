package state

import (
	"crypto/hmac"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/ownership"
)

// The annotations that hold a record.
const (
	HashAnnotation     = "putless.dev/status-hash"
	RecordAnnotation   = "putless.dev/record"
	SnapshotAnnotation = "putless.dev/snapshot"
)

const (
	formatVersion = 1
	// maxRecordBytes is more than any record that we write.
	maxRecordBytes = 192 << 10
)

// envelope is the value of RecordAnnotation.
type envelope struct {
	Version int `json:"v"`
	// Record is kept as written, so that its MAC holds for a release that knows other fields.
	Record json.RawMessage `json:"record"`
	// Snapshot is the digest of the snapshot that belongs to this record.
	Snapshot string `json:"snapshot,omitempty"`
	// MAC binds all of this, and the hash, to the key and the owner.
	MAC string `json:"mac"`
	// NameMAC binds the same to the holder's name in place of the owner.
	NameMAC string `json:"nameMac,omitempty"`
}

func (e *envelope) mac(key *fingerprint.Key, owner, hash string) string {
	return key.Digest("record", owner, hash, string(e.Record), e.Snapshot)
}

// stamp is the values of the three annotations, "" where absent.
type stamp struct{ hash, record, snapshot string }

func stampOf(annotations map[string]string) stamp {
	return stamp{annotations[HashAnnotation], annotations[RecordAnnotation], annotations[SnapshotAnnotation]}
}

func (s stamp) annotations() map[string]string {
	return map[string]string{HashAnnotation: s.hash, RecordAnnotation: s.record, SnapshotAnnotation: s.snapshot}
}

func encode(key *fingerprint.Key, holder Holder, record *drift.Record) (stamp, error) {
	payload, err := formatRecord(record)
	if err != nil {
		return stamp{}, err
	}
	e := envelope{Version: formatVersion, Record: payload}
	if record.Snapshot != "" {
		e.Snapshot = key.Digest("snapshot", record.Snapshot)
	}
	e.MAC = e.mac(key, holder.Owner(), record.Hash)
	if named, ok := holder.(Named); ok {
		e.NameMAC = e.nameMAC(key, named.Name(), record.Hash)
	}
	text, err := json.Marshal(e)
	return stamp{hash: record.Hash, record: string(text), snapshot: record.Snapshot}, err
}

// Read returns the record in an owner's annotations, and the zero record if there is none.
// The error says why an existing record cannot be used, and so counts as none.
func Read(key *fingerprint.Key, owner string, annotations map[string]string) (drift.Record, error) {
	return stampOf(annotations).decode(key, owner)
}

// Unverified returns what the annotations say of their record, without the key, and the zero record if they cannot be parsed.
// Anybody who can edit the object can forge it, so it must never justify a skipped PUT or a DELETE. It has no hash and no snapshot.
func Unverified(annotations map[string]string) drift.Record {
	var record drift.Record
	if e, ok := parseEnvelope(annotations[RecordAnnotation]); !ok || json.Unmarshal(e.Record, &record) != nil {
		return drift.Record{}
	}
	return record
}

// AfterUnknownWrites notes in a record that PUTs may have been sent under another, which is lost or cannot be verified.
// If the unverified record tells of a PUT that may still land, that is believed: a forgery can cost only a wait and an extra PUT.
func AfterUnknownWrites(record drift.Record, annotations map[string]string) drift.Record {
	other := Unverified(annotations)
	since, creating := other.UnsureSince(), record.Owned.Reason == ownership.Creating
	if other.Write != nil && other.Write.Since.After(since) {
		since = other.Write.Since // GETs may deny the resource until that PUT's operation has ended.
	}
	if creating && other.Owned.Owns() && other.LastPut != nil && since.IsZero() {
		since = other.LastPut.Time // Azure accepted it, and the process stopped before the condition said so.
	}
	//safeguard:late-put-under-another-key
	knowsOfLaterPut := since.After(record.UnsureSince())
	// With no time, it says only that nobody knows what became of the PUTs.
	if forgotten := creating && record.Unanswered == nil && other.Sequence == 0; knowsOfLaterPut || forgotten {
		record.Unanswered = &drift.Unanswered{Time: since}
	}
	return record
}

// UnverifiedWrite returns the Write of Unverified. It parses nothing for a record at rest, so it suits a check on every request.
func UnverifiedWrite(annotations map[string]string) *drift.Write {
	if !strings.Contains(annotations[RecordAnnotation], `"write":`) {
		return nil
	}
	return Unverified(annotations).Write
}

func parseEnvelope(text string) (e envelope, ok bool) {
	ok = len(text) <= maxRecordBytes && json.Unmarshal([]byte(text), &e) == nil
	return e, ok
}

func (s stamp) decode(key *fingerprint.Key, owner string) (drift.Record, error) {
	if s.record == "" {
		return drift.Record{}, nil
	}
	e, ok := parseEnvelope(s.record)
	if !ok {
		return drift.Record{}, errors.New("the record is unreadable")
	}
	if e.Version != formatVersion {
		return drift.Record{}, fmt.Errorf("the record has format %d, and this release reads format %d", e.Version, formatVersion)
	}
	if !hmac.Equal([]byte(e.MAC), []byte(e.mac(key, owner, s.hash))) {
		return drift.Record{}, errors.New("the record cannot be verified: it was edited, copied from another object or signed with another key")
	}
	return s.open(key, e)
}

// open returns the record of an envelope that has been verified.
func (s stamp) open(key *fingerprint.Key, e envelope) (drift.Record, error) {
	record, err := parseRecord(e.Record)
	if err != nil {
		return drift.Record{}, fmt.Errorf("the record is unreadable: %w", err)
	}
	record.Hash = s.hash
	if e.Snapshot != "" && e.Snapshot == key.Digest("snapshot", s.snapshot) {
		record.Snapshot = s.snapshot
	}
	return record, nil
}
