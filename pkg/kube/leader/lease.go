// Package leader keeps a former leader from writing beside its successor.
//
// It is not part of the library that the manual describes, and may change in any release.
package leader

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/leaderelection"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/recorder"
)

// These are controller-runtime's defaults.
const (
	defaultLeaseDuration = 15 * time.Second
	defaultRenewDeadline = 10 * time.Second
)

var errLeaseLapsed = errors.New("this replica has not renewed its lease in time, so another one may be the leader now")

// Fence is reconciler.FenceLeader.
func Fence(config *rest.Config, opts *manager.Options) *rest.Config {
	lock, err := lockFor(cmp.Or(opts.LeaderElectionConfig, config), opts)
	if lock == nil || err != nil {
		return config // Given the same options, manager.New reports the same error.
	}
	watched := &watchedLock{Interface: lock, duration: *cmp.Or(opts.LeaseDuration, new(defaultLeaseDuration))}
	opts.LeaderElectionResourceLockInterface = watched
	fenced := rest.CopyConfig(config)
	fenced.Wrap(func(next http.RoundTripper) http.RoundTripper { return fencedTransport{next, watched} })
	return fenced
}

// lockFor returns the lock that a manager would use, which is nil without leader election.
func lockFor(config *rest.Config, opts *manager.Options) (resourcelock.Interface, error) {
	if opts.LeaderElectionResourceLockInterface != nil {
		return opts.LeaderElectionResourceLockInterface, nil
	}
	return leaderelection.NewResourceLock(rest.CopyConfig(config), electionEvents{config: config}, leaderelection.Options{
		LeaderElection: opts.LeaderElection, LeaderElectionResourceLock: opts.LeaderElectionResourceLock,
		LeaderElectionID: opts.LeaderElectionID, LeaderElectionNamespace: opts.LeaderElectionNamespace,
		RenewDeadline: *cmp.Or(opts.RenewDeadline, new(defaultRenewDeadline)), LeaderLabels: opts.LeaderElectionLabels,
	})
}

// electionEvents records who became the leader. The manager's own recorder does not exist yet when the lock is made.
type electionEvents struct {
	recorder.Provider // The lock calls only the method below.
	config            *rest.Config
}

func (e electionEvents) GetEventRecorderFor(replica string) record.EventRecorder {
	api := typedcorev1.NewForConfigOrDie(e.config) // The lock has just made the same client.
	broadcaster := record.NewBroadcaster()
	broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: api.Events("")})
	return broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: replica})
}

// watchedLock is a lock that remembers when this replica last renewed it.
type watchedLock struct {
	resourcelock.Interface
	duration time.Duration
	renewed  atomic.Pointer[time.Time] // nil until this replica has led
}

func (l *watchedLock) Create(ctx context.Context, lease resourcelock.LeaderElectionRecord) error {
	return l.noteRenewal(time.Now(), l.Interface.Create(ctx, lease))
}

func (l *watchedLock) Update(ctx context.Context, lease resourcelock.LeaderElectionRecord) error {
	return l.noteRenewal(time.Now(), l.Interface.Update(ctx, lease))
}

// noteRenewal goes by the time of sending, since a standby may start to count before the reply arrives.
func (l *watchedLock) noteRenewal(sent time.Time, err error) error {
	if err == nil {
		l.renewed.Store(&sent)
	}
	return err
}

func (l *watchedLock) lapsed() bool {
	renewed := l.renewed.Load()
	return renewed != nil && elapsed(*renewed, time.Now()) >= l.duration
}

// fencedTransport refuses writes while the lease has lapsed.
type fencedTransport struct {
	next http.RoundTripper
	lock *watchedLock
}

func (t fencedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method != http.MethodGet && t.lock.lapsed() {
		return nil, errLeaseLapsed
	}
	return t.next.RoundTrip(req)
}

// WrappedRoundTripper lets client-go reach the connections underneath, to cancel or close them.
func (t fencedTransport) WrappedRoundTripper() http.RoundTripper { return t.next }
