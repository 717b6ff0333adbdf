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
	last map[holder]exported
	// The watch may report a write before its reply arrives. seen is the last version of the target being written that it reported.
	writing holder
	seen    string
}

func (l *exportLog) lastLeft(h holder) exported {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.last[h]
}

// accountsFor reports whether this version of a target is ours, or will be judged when the write under way ends.
func (l *exportLog) accountsFor(h holder, resourceVersion string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.writing == h {
		l.seen = resourceVersion
		return true
	}
	return l.last[h].resourceVersion == resourceVersion
}

func (l *exportLog) beginWrite(h holder) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.writing, l.seen = h, ""
}

// endWrite takes the zero value for a write that failed. It reports whether the watch saw someone else's meanwhile.
func (l *exportLog) endWrite(left exported) (disturbed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == nil {
		l.last = map[holder]exported{}
	}
	l.last[l.writing], l.writing = left, holder{}
	return l.seen != "" && l.seen != left.resourceVersion
}

func (l *exportLog) forget(dropped func(holder) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.last, func(h holder, _ exported) bool { return dropped(h) })
}
