// Package armtest is a stateful emulator of Azure Resource Manager (ARM), for
// testing code that manages Azure resources.
//
// Any resource type works at any scope. What sets one type apart from another
// is data: see [Behavior]. A [Server] answers in memory, as an SDK transport or
// an [net/http.Handler], and over TLS once it listens. It runs nothing in the
// background: operations finish when its clock says so.
//
// The emulator follows Azure's documentation and recorded traffic. It has not
// been compared with live Azure, and it does not validate bodies against schemas.
package armtest

import (
	"cmp"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Subscription is a subscription ID for tests that need just one. Every other
// subscription exists too.
const Subscription = "00000000-0000-0000-0000-000000000000"

// Options configure a [Server]. The zero value is ready to use.
type Options struct {
	// Now is the clock. The default is [time.Now]. It must not call the Server.
	Now func() time.Time
	// OperationTime is how long a long-running operation takes. The default is
	// one second. If it is negative, operations are over by the next request.
	OperationTime time.Duration
	// RetryAfter is the polling interval that replies ask for, rounded up to
	// seconds. The default is one second. If it is negative, none is sent.
	RetryAfter time.Duration
	// ShortPollURLs leaves out the signing certificate, which makes up most of
	// a polling URL's 2 KB. That speeds up tests that poll very often.
	ShortPollURLs bool
	// Limits turn throttling on: see [FrontDoorLimits], [ProviderLimits] and [ListLimits].
	Limits []Limit
	// PageSize is the number of resources on a page of a list. The default is 100.
	// [ListBehavior.PageSizes] overrides it.
	PageSize int
	// AnyToken accepts every bearer token, each as a principal of its own, and
	// not only those that the emulator issues.
	AnyToken bool
}

// Server is an emulated ARM. Its methods are safe for concurrent use, and take
// resource IDs in any letter case.
type Server struct {
	options Options

	mu            sync.Mutex
	now           time.Time // as read when mu was taken
	serial        uint64    // source of etags, GUIDs and keys, so that runs repeat
	receipts      uint64    // source of request IDs, which count down so that they meet no serial
	lastTimestamp time.Time
	listener      *listener
	behaviors     map[string]*Behavior

	resources    map[string]*resource
	softDeleted  map[string]object
	referrers    map[string]map[*resource]struct{}
	policyTags   map[string]string
	unregistered map[string]map[string]time.Time // namespace, subscription: when registration ends

	operations map[string]*operation
	running    []*operation
	finished   []*operation
	holds      map[string]*hold

	freezes      map[string][]*freeze // by type key, oldest first
	blindSpots   []*blindSpot
	groupListLag GroupListLag

	// actor makes the changes that are under way, as of actedAt. That is earlier than now for an operation that has ended meanwhile.
	actor   Actor
	actedAt time.Time
	// signs has systemData name the last writer. It is off until asked for, since it makes every PUT change the body.
	signs       bool
	changes     *changeLog // nil until changes are recorded
	graphQuotas map[string]graphQuota

	assignments map[string][]assignment // by token

	faults  []*activeFault
	buckets map[bucketKey]*rate.Limiter
	counts  Counts
	traces  map[string]*trace
}

// New returns an empty emulator that answers in memory. It is cheap to make,
// and needs no closing unless it listens.
func New(options Options) *Server {
	if options.Now == nil {
		options.Now = time.Now
	}
	options.OperationTime = cmp.Or(options.OperationTime, time.Second)
	options.RetryAfter = cmp.Or(options.RetryAfter, time.Second)
	if options.PageSize <= 0 {
		options.PageSize = 100
	}
	return &Server{
		options:      options,
		softDeleted:  map[string]object{},
		behaviors:    map[string]*Behavior{},
		resources:    map[string]*resource{},
		referrers:    map[string]map[*resource]struct{}{},
		unregistered: map[string]map[string]time.Time{},
		operations:   map[string]*operation{},
		holds:        map[string]*hold{},
		freezes:      map[string][]*freeze{},
		graphQuotas:  map[string]graphQuota{},
		buckets:      map[bucketKey]*rate.Limiter{},
		assignments:  map[string][]assignment{},
		traces:       map[string]*trace{},
	}
}

// TB is the part of [testing.TB] that [Start] uses.
type TB interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// Start returns an emulator that listens on a free loopback port until the test ends.
func Start(tb TB, options Options) *Server {
	tb.Helper()
	s := New(options)
	if err := s.Listen("127.0.0.1:0"); err != nil {
		tb.Fatalf("starting the ARM emulator: %v", err)
	}
	tb.Cleanup(s.Close)
	return s
}

// lock takes the mutex and catches up with the clock.
func (s *Server) lock() {
	s.mu.Lock()
	s.now = s.options.Now()
	s.finishDueOperations()
}

func (s *Server) nextSerial() uint64 {
	s.serial++
	return s.serial
}
