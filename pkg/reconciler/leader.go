package reconciler

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// defaultLeaseDuration is controller-runtime's.
const defaultLeaseDuration = 15 * time.Second

var errLeaseLapsed = errors.New("this replica has not renewed its lease in time, and another may lead")

// FenceLeader keeps a leader that was frozen from working beside its successor. When such a process wakes,
// client-go takes another ten seconds to give up on the lease, and its controllers run meanwhile.
//
// Make the manager from opts and the returned configuration. Clients with that configuration refuse all but GETs while
// the lease has lapsed. That holds back Azure's writes too, since the reconciler stores a record before each.
// It has no effect without leader election, or with opts.LeaderElectionResourceLockInterface.
func FenceLeader(config *rest.Config, opts *manager.Options) *rest.Config {
	opts.LeaseDuration = cmp.Or(opts.LeaseDuration, new(defaultLeaseDuration))
	l := &lease{duration: *opts.LeaseDuration}
	opts.LeaderElectionConfig = sendingWith(cmp.Or(opts.LeaderElectionConfig, config), l.noteRenewal)
	return sendingWith(config, l.refuseIfLapsed)
}

// lease is what a replica knows of its own lease.
type lease struct {
	duration time.Duration
	renewed  atomic.Pointer[time.Time] // nil until this replica has led
}

// noteRenewal goes by the time of sending, since a standby may start to count before the reply arrives.
func (l *lease) noteRenewal(req *http.Request, next http.RoundTripper) (*http.Response, error) {
	sent := time.Now()
	resp, err := next.RoundTrip(req)
	if err == nil && resp.StatusCode < http.StatusMultipleChoices && req.Method != http.MethodGet &&
		strings.Contains(req.URL.Path, "/apis/coordination.k8s.io/") {
		l.renewed.Store(&sent)
	}
	return resp, err
}

// refuseIfLapsed asks the wall clock too, since the monotonic one may stand still while a virtual machine is paused.
func (l *lease) refuseIfLapsed(req *http.Request, next http.RoundTripper) (*http.Response, error) {
	renewed := l.renewed.Load()
	if renewed != nil && req.Method != http.MethodGet && max(time.Since(*renewed), time.Since(renewed.Round(0))) >= l.duration {
		return nil, errLeaseLapsed
	}
	return next.RoundTrip(req)
}

type sender func(req *http.Request, next http.RoundTripper) (*http.Response, error)

// sendingWith returns a copy of config whose requests go through send.
func sendingWith(config *rest.Config, send sender) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return wrappedTransport{next, send} })
	return config
}

type wrappedTransport struct {
	next http.RoundTripper
	send sender
}

func (t wrappedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	return t.send(req, t.next)
}

// WrappedRoundTripper lets client-go reach the connections underneath, to cancel or close them.
func (t wrappedTransport) WrappedRoundTripper() http.RoundTripper { return t.next }
