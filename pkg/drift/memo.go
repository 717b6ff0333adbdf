package drift

import (
	"hash/maphash"

	"github.com/putless/putless/pkg/rules"
)

// Memo spares a resource at rest from having its request digested and its body parsed on every sync.
// It holds only digests. Keep one for each resource and key; the zero value knows nothing.
type Memo struct {
	desired uint64
	rules   *rules.Set
	digest  string
	// traced stands for the Record.Secrets that is known to have the traces of the request's secrets.
	traced uint64

	// unchanged is the body that was last found to match the record with this sequence number.
	unchanged uint64
	sequence  uint64
	// harmless is that body's lastWrite.
	harmless uint64
}

var memoSeed = maphash.MakeSeed()

func (d *Desired) sum() uint64 {
	return maphash.Comparable(memoSeed, struct {
		id, apiVersion string
		body           uint64
	}{d.ID, d.APIVersion, maphash.Bytes(memoSeed, d.Body)})
}

func (m *Memo) recalls(record Record, body []byte) bool {
	return m != nil && m.sequence != 0 && m.sequence == record.Sequence && m.unchanged == maphash.Bytes(memoSeed, body)
}

func (m *Memo) note(record Record, body []byte) {
	if m != nil {
		m.sequence, m.unchanged, m.harmless = record.Sequence, maphash.Bytes(memoSeed, body), lastWrite(body)
	}
}
