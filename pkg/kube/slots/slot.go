// Package slots keeps the records of several resources on one object, each in three annotations of its own.
// The policy and the Syncer share it, so that a record of one serves the other.
//
// It is not part of the library that the manual describes, and may change in any release.
package slots

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/state"
)

var recordNames = []string{state.HashAnnotation, state.RecordAnnotation, state.SnapshotAnnotation}

// slot is the suffix of the three annotations of one record. That of an object's first resource is "".
type slot string

func slotOf(annotations map[string]string, id arm.ID) slot {
	sum := sha256.Sum256([]byte(id.Key()))
	own := slot("." + hex.EncodeToString(sum[:8]))
	first := state.Unverified(annotations).ID
	if strings.EqualFold(first, id.String()) || first == "" && own.record(annotations) == "" {
		return ""
	}
	return own
}

// all yields the object's records, without verifying them.
func all(annotations map[string]string) iter.Seq2[slot, drift.Record] {
	return func(yield func(slot, drift.Record) bool) {
		for name, value := range annotations {
			suffix, ok := strings.CutPrefix(name, state.RecordAnnotation)
			if ok && holdsRecord(name) && !yield(slot(suffix), state.Unverified(map[string]string{state.RecordAnnotation: value})) {
				return
			}
		}
	}
}

func (s slot) record(annotations map[string]string) string {
	return annotations[state.RecordAnnotation+string(s)]
}

// changes is the patch that gives the slot these values, and removes those that are "".
func (s slot) changes(values map[string]string) map[string]*string {
	changes := map[string]*string{}
	for _, name := range recordNames {
		changes[name+string(s)] = nil
		if value := values[name]; value != "" {
			changes[name+string(s)] = &value
		}
	}
	return changes
}

func holdsRecord(name string) bool {
	return slices.ContainsFunc(recordNames, func(ours string) bool { return name == ours || strings.HasPrefix(name, ours+".") })
}

// Without returns the annotations that hold no record.
func Without(annotations map[string]string) map[string]string {
	others := map[string]string{}
	for name, value := range annotations {
		if !holdsRecord(name) {
			others[name] = value
		}
	}
	return others
}
