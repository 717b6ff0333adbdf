package state

import (
	"crypto/hmac"
	"strings"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
)

// Named is a Holder whose records outlast a backup and restore, which keeps an object's name and changes its UID.
type Named interface {
	// Name is the object's namespace and name.
	Name() string
}

func (e *envelope) nameMAC(key *fingerprint.Key, name, hash string) string {
	return key.Digest("named record", name, hash, string(e.Record), e.Snapshot)
}

// Recall is Read for a Named holder. If the record was made for an earlier object of the same name,
// it returns what [drift.Record.AfterRestore] leaves of it.
func Recall(key *fingerprint.Key, owner, name string, annotations map[string]string) (drift.Record, error) {
	record, err := Read(key, owner, annotations)
	if err == nil {
		return record, nil
	}
	s := stampOf(annotations)
	e, ok := parseEnvelope(s.record)
	if !ok || e.Version != formatVersion || !hmac.Equal([]byte(e.NameMAC), []byte(e.nameMAC(key, name, s.hash))) {
		return drift.Record{}, err
	}
	if record, unreadable := s.open(key, e); unreadable == nil && record.Bound() {
		return record.AfterRestore(), nil
	}
	return drift.Record{}, err
}

// BoundToName reports whether the record in the annotations could be recalled after a restore. It verifies and parses nothing.
func BoundToName(annotations map[string]string) bool {
	return strings.Contains(annotations[RecordAnnotation], `"nameMac":`)
}
