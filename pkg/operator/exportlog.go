package operator

import (
	"crypto/sha256"
	"maps"
	"sync"
)

// exported is a Secret or ConfigMap as we last left it.
type exported struct {
	resourceVersion string
	digest          [sha256.Size]byte
}

// exportLog lets the watch tell one object's own writes to its targets from someone else's.
type exportLog struct {
	mu   sync.Mutex
	last map[dataRef]exported
	// The watch may report a write before its reply arrives. seen is the last version of the target being written that it reported.
	writing dataRef
	seen    string
}

func (l *exportLog) lastLeft(ref dataRef) exported {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.last[ref]
}

// accountsFor reports whether this version of a target is ours, or will be judged when the write under way ends.
func (l *exportLog) accountsFor(ref dataRef, resourceVersion string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.writing == ref {
		l.seen = resourceVersion
		return true
	}
	return l.last[ref].resourceVersion == resourceVersion
}

func (l *exportLog) beginWrite(ref dataRef) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.writing, l.seen = ref, ""
}

// endWrite takes the zero value for a write that failed. It reports whether the watch saw someone else's meanwhile.
func (l *exportLog) endWrite(left exported) (disturbed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == nil {
		l.last = map[dataRef]exported{}
	}
	l.last[l.writing], l.writing = left, dataRef{}
	return l.seen != "" && l.seen != left.resourceVersion
}

// leave notes a target that needed no write.
func (l *exportLog) leave(ref dataRef, left exported) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == nil {
		l.last = map[dataRef]exported{}
	}
	l.last[ref] = left
}

func (l *exportLog) forget(dropped func(dataRef) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.last, func(ref dataRef, _ exported) bool { return dropped(ref) })
}
