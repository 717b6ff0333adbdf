// Package state keeps records: in annotations, with a memory cache in front.
//
// It is not part of the library that the manual describes, and may change in any release.
package state

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/textutil"
)

// Holder is the object in whose annotations a record lives.
type Holder interface {
	// Owner is the object's UID, or whatever else tells it from its copies and successors.
	Owner() string
	// Annotations are the ones last seen, which may be stale. The caller does not change them.
	Annotations() map[string]string
	// Annotate durably sets the annotations in one write, and removes those given as "".
	// If exclusive, it must fail unless the object is still as last seen.
	Annotate(ctx context.Context, annotations map[string]string, exclusive bool) error
}

// ErrConflict is the error of a Holder whose record has changed since it was seen.
var ErrConflict = errors.New("the record was changed by another writer")

// Source says where a record was found.
type Source string

// The sources of a record.
const (
	Memory     Source = "memory"
	Annotation Source = "annotation"
	Nowhere    Source = "nowhere"
)

// Store loads and saves records. It is safe for concurrent use on different holders.
type Store struct {
	key       *fingerprint.Key
	snapshots bool

	mu     sync.Mutex
	memory map[string]*entry
}

// entry shares the memory of its stamp and snapshot with the holder's annotations. The store's lock guards it.
type entry struct {
	record drift.Record
	stamp  stamp
	// unreadable is the last record annotation that could not be read. Seeing it again, as from a stale cache, does not void the record again.
	unreadable string
}

// NewStore returns an empty store, which keeps snapshots or leaves them out.
func NewStore(key *fingerprint.Key, snapshots bool) *Store {
	return &Store{key: key, snapshots: snapshots, memory: map[string]*entry{}}
}

// Loaded is a record, where it was found, and whether the annotations agree with it.
type Loaded struct {
	Record drift.Record
	Source Source
	// Behind means that the annotations do not hold this record: they are stale, stripped or rolled back. Storing it again puts them right.
	Behind bool
	// Unconfirmed means that the holder has an older record or none. Either the holder is stale, or a record was removed.
	// If several processes write, the removed record may have been newer than this one.
	Unconfirmed bool
}

// Load returns the newer of the records in memory and in the annotations.
// If the annotations hold one that cannot be read, the record from memory is void.
func (s *Store) Load(holder Holder) Loaded {
	owner, seen := holder.Owner(), stampOf(holder.Annotations())
	if record, ok := s.confirm(owner, seen); ok {
		return Loaded{Record: record, Source: Memory}
	}

	cached := s.cached(owner)
	stored, err := seen.decode(s.key, owner)
	switch {
	case cached != nil && (cached.stamp.record == seen.record || err != nil):
		loaded := Loaded{Record: cached.record, Source: Memory, Behind: true}
		//safeguard:memory-yields-to-another-key
		if cached.stamp.record != seen.record {
			loaded.Record, loaded.Unconfirmed = s.doubt(holder, cached, seen), true
		}
		return loaded
	case cached != nil && cached.record.Sequence > stored.Sequence:
		return Loaded{Record: cached.record, Source: Memory, Behind: true, Unconfirmed: true}
	case cached != nil && cached.record.Sequence == stored.Sequence:
		// Two writers stored different records, and neither knows what the other sent.
		return Loaded{Record: stored.Doubted(), Source: Annotation, Behind: true}
	case stored.Sequence == 0:
		return Loaded{Source: Nowhere}
	}
	trusted := stamp{hash: seen.hash, record: seen.record, snapshot: stored.Snapshot}
	if trusted.snapshot != "" && !canGrow(holder, 0) {
		trusted.snapshot = "" // The record keeps it until it is stored again.
	}
	s.remember(owner, &entry{record: stored, stamp: trusted})
	return Loaded{Record: stored, Source: Annotation, Behind: trusted != seen}
}

// doubt voids the record in memory, once for each unreadable record in the annotations.
// Somebody else may have written to Azure, under another key or in a later format.
func (s *Store) doubt(holder Holder, cached *entry, seen stamp) drift.Record {
	if cached.unreadable != seen.record {
		cached.record, cached.unreadable = AfterUnknownWrites(withoutBaseline(cached.record), holder.Annotations()), seen.record
		s.remember(holder.Owner(), cached)
	}
	return cached.record
}

// withoutBaseline keeps what shows that the resource is ours, and the writes that a deletion has to wait for.
func withoutBaseline(record drift.Record) drift.Record {
	doubted := record.Doubted()
	if record.At(drift.StageSent) || record.At(drift.StageDeleting) {
		doubted.Write, doubted.Unanswered = record.Write, record.Unanswered // It leads to no baseline.
	}
	return doubted
}

// Save stores the record under its next sequence number, and returns it as stored.
// If the holder cannot be written, memory still has the record, and the next Load says that the holder is behind.
// A holder's first record is the exception: it takes effect only if the holder stores it, as with Commit.
func (s *Store) Save(ctx context.Context, holder Holder, record drift.Record) (drift.Record, error) {
	// A first record is numbered by the clock. Kept in memory, it would outrank one that another process has stored meanwhile.
	exclusive := record.Sequence == 0
	return s.write(ctx, holder, record, exclusive)
}

// Commit is Save for a record that a write to Azure depends on. It takes effect only if the holder,
// unchanged since it was last seen, has stored it.
func (s *Store) Commit(ctx context.Context, holder Holder, record drift.Record) (drift.Record, error) {
	return s.write(ctx, holder, record, true)
}

func (s *Store) write(ctx context.Context, holder Holder, record drift.Record, exclusive bool) (drift.Record, error) {
	next, err := s.next(holder, record)
	if err != nil {
		return record, err
	}
	if !exclusive {
		s.remember(holder.Owner(), next)
	}
	switch err := holder.Annotate(ctx, next.stamp.annotations(), exclusive); {
	case tooLarge(err) && (next.record.Snapshot != "" || next.record.Overwritten != nil):
		// The holder could not tell its size, or this etcd has a lower limit.
		record.Snapshot, record.Overwritten = "", nil
		return s.write(ctx, holder, record, exclusive)
	case err != nil && exclusive:
		return record, fmt.Errorf("storing the record: %w", err)
	case err != nil:
		return next.record, fmt.Errorf("storing the record: %w", err)
	}
	s.remember(holder.Owner(), next)
	return next.record, nil
}

// Forget drops an owner's record from memory.
func (s *Store) Forget(owner string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.memory, owner)
}

func (s *Store) next(holder Holder, record drift.Record) (*entry, error) {
	if record.Sequence == 0 {
		// Sequence numbers start from the current time, so that an old record that someone restores is lower than any made since.
		record.Sequence = uint64(time.Now().UnixMilli())
	}
	record.Sequence++
	if !s.snapshots {
		record.Snapshot, record.Overwritten = "", nil
	}
	encoded, err := encode(s.key, holder, &record)
	if last := record.Overwritten; err == nil && last != nil && last.Sealed != "" && !encoded.fits(holder) {
		record.Overwritten = &drift.Overwritten{Time: last.Time, By: last.By} // No decision needs it, so it goes before the snapshot.
		encoded, err = encode(s.key, holder, &record)
	}
	if err == nil && record.Snapshot != "" && !encoded.fits(holder) {
		record.Snapshot = ""
		encoded, err = encode(s.key, holder, &record)
	}
	next := &entry{record: record, stamp: encoded}
	if cached := s.cached(holder.Owner()); cached != nil {
		next.unreadable = cached.unreadable
	} else if _, err := Read(s.key, holder.Owner(), holder.Annotations()); err != nil {
		next.unreadable = holder.Annotations()[RecordAnnotation]
	}
	return next, err
}

// confirm returns the record in memory if it has this stamp. To save memory, it points the record's strings into the annotations.
func (s *Store) confirm(owner string, seen stamp) (drift.Record, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cached := s.memory[owner]
	if cached == nil || cached.stamp != seen {
		return drift.Record{}, false
	}
	if cached.stamp = seen; cached.record.Snapshot != "" {
		cached.record.Snapshot = seen.snapshot
	}
	for _, text := range []*string{&cached.record.ID, &cached.record.APIVersion, &cached.record.Request, &cached.record.Rules} {
		*text = textutil.Within(seen.record, *text)
	}
	cached.record.Hash = textutil.Within(seen.hash, cached.record.Hash)
	return cached.record, true
}

// cached returns a copy of the owner's entry, or nil.
func (s *Store) cached(owner string) *entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cached := s.memory[owner]; cached != nil {
		return new(*cached)
	}
	return nil
}

func (s *Store) remember(owner string, e *entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.memory[owner] = new(*e)
}
