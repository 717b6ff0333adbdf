package export

import (
	"crypto/sha256"
	"maps"
	"sync"

	"github.com/putless/putless/pkg/operator/armresource"
)

// exported is a Secret or ConfigMap as we last left it.
type exported struct {
	resourceVersion string
	digest          [sha256.Size]byte
}

// Log lets the watch tell one object's own writes to its targets from someone else's.
type Log struct {
	mu   sync.Mutex
	last map[armresource.DataRef]exported
	// The watch may report a write before its reply arrives. seen is the last version of the target being written that it reported.
	writing armresource.DataRef
	seen    string
}

func (l *Log) lastLeft(ref armresource.DataRef) exported {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.last[ref]
}

// AccountsFor reports whether this version of a target is ours, or will be judged when the write under way ends.
func (l *Log) AccountsFor(ref armresource.DataRef, resourceVersion string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.writing == ref {
		l.seen = resourceVersion
		return true
	}
	return l.last[ref].resourceVersion == resourceVersion
}

func (l *Log) beginWrite(ref armresource.DataRef) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.writing, l.seen = ref, ""
}

// endWrite takes the zero value for a write that failed. It reports whether the watch saw someone else's meanwhile.
func (l *Log) endWrite(ref armresource.DataRef, left exported) (disturbed bool) {
	l.leave(ref, left)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.writing = armresource.DataRef{}
	return l.seen != "" && l.seen != left.resourceVersion
}

// leave notes how a target stands.
func (l *Log) leave(ref armresource.DataRef, left exported) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == nil {
		l.last = map[armresource.DataRef]exported{}
	}
	l.last[ref] = left
}

func (l *Log) forget(dropped func(armresource.DataRef) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.last, func(ref armresource.DataRef, _ exported) bool { return dropped(ref) })
}
