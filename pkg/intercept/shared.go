package intercept

import (
	"crypto/sha256"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"
)

const (
	shareWindow = 2 * time.Second
	// maxSharedBytes bounds the bodies that one window holds.
	maxSharedBytes = 4 << 20
)

// origin says who made a read. It stands in once, and only for the other side: a caller that reads twice gets two reads.
type origin bool

const (
	byCaller origin = true
	byCheck  origin = false
)

// sharedReads keeps recent GETs, so that a caller which reads beside each PUT spends no more quota with us than without.
type sharedReads struct {
	// writes counts the writes by resource group, since a write to a child also changes its parent. Groups may share a counter.
	writes [1024]atomic.Uint64

	mu                sync.Mutex
	current, previous map[shareKey]*read
	since             time.Time
	size              int
}

type shareKey struct {
	origin origin
	// request covers the URL and the caller's credentials, so nobody is shown what somebody else read.
	request [sha256.Size]byte
}

// moment is when a read began.
type moment struct {
	time   time.Time
	writes uint64
}

func (s *sharedReads) counter(target *url.URL) *atomic.Uint64 {
	segments := strings.SplitN(strings.ToLower(target.Path), "/", 6)
	return &s.writes[xxhash.Sum64String(strings.Join(segments[:min(len(segments), 5)], "/"))%uint64(len(s.writes))]
}

func (s *sharedReads) invalidate(target *url.URL) { s.counter(target).Add(1) }

func (x *exchange) begin(target *url.URL) moment {
	return moment{time: x.Now(), writes: x.shared.counter(target).Load()}
}

func (x *exchange) shareKey(made origin, target *url.URL) (shareKey, bool) {
	header := x.Request.Header
	parts := append([]string{target.Path, target.RawQuery, header.Get("Accept-Language")}, header.Values("Authorization")...)
	parts = append(parts, header.Values("X-Ms-Authorization-Auxiliary")...)
	return shareKey{made, sha256.Sum256([]byte(strings.Join(parts, "\x00")))}, x.ShareReads && header.Get("Authorization") != ""
}

// offerShared takes a read that found the resource.
func (x *exchange) offerShared(made origin, target *url.URL, r *read) {
	key, ok := x.shareKey(made, target)
	if !ok {
		return
	}
	s := &x.shared
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := x.Now(); s.current == nil || now.Sub(s.since) > shareWindow {
		s.previous, s.current, s.since, s.size = s.current, map[shareKey]*read{}, now, 0
	}
	// An older read of either side must not be served after this newer one.
	for _, older := range []shareKey{key, {!made, key.request}} {
		delete(s.current, older)
		delete(s.previous, older)
	}
	if size := s.size + len(r.Body); size <= maxSharedBytes {
		s.current[key], s.size = r, size
	}
}

func (x *exchange) takeShared(made origin) *read {
	key, ok := x.shareKey(made, x.Request.URL)
	if !ok {
		return nil
	}
	s := &x.shared
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.current[key]
	if r == nil {
		r = s.previous[key]
	} else {
		s.size -= len(r.Body)
	}
	delete(s.current, key)
	delete(s.previous, key)
	if now := x.begin(x.Request.URL); r == nil || now.writes != r.writes || now.time.Sub(r.time) > shareWindow {
		return nil
	}
	taken := *r
	taken.shared = true
	return &taken
}
