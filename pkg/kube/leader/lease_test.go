package leader

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// slowLock takes a second to answer.
type slowLock struct {
	resourcelock.Interface
	answer error
}

func (l *slowLock) Create(context.Context, resourcelock.LeaderElectionRecord) error {
	time.Sleep(time.Second)
	return l.answer
}

func (l *slowLock) Update(ctx context.Context, lease resourcelock.LeaderElectionRecord) error {
	return l.Create(ctx, lease)
}

var errReachedServer = errors.New("the request was sent")

type apiServer struct{}

func (apiServer) RoundTrip(*http.Request) (*http.Response, error) { return nil, errReachedServer }

func TestOnlyALapsedLeaseRefusesWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		own := &slowLock{}
		opts := manager.Options{LeaderElection: true, LeaseDuration: new(time.Minute), LeaderElectionResourceLockInterface: own}
		transport := Fence(&rest.Config{}, &opts).WrapTransport(apiServer{})
		lock := opts.LeaderElectionResourceLockInterface
		send := func(method string) error {
			_, err := transport.RoundTrip(httptest.NewRequest(method, "/", nil)) //nolint:bodyclose // There is never a response.
			return err
		}

		for _, step := range []struct {
			name   string
			write  func(context.Context, resourcelock.LeaderElectionRecord) error
			answer error
			wait   time.Duration
			want   error
		}{
			{"a standby", nil, nil, time.Hour, errReachedServer},
			{"within the lease", lock.Create, nil, time.Minute - 2*time.Second, errReachedServer},
			{"at its end, counted from the sending", nil, nil, time.Second, errLeaseLapsed},
			{"after a refused renewal", lock.Update, errors.New("conflict"), 0, errLeaseLapsed},
			{"after a renewal", lock.Update, nil, 0, errReachedServer},
		} {
			if own.answer = step.answer; step.write != nil && !errors.Is(step.write(t.Context(), resourcelock.LeaderElectionRecord{}), step.answer) {
				t.Fatalf("%s: the election did not get the lock's answer", step.name)
			}
			time.Sleep(step.wait)
			if read, write := send(http.MethodGet), send(http.MethodPatch); !errors.Is(read, errReachedServer) || !errors.Is(write, step.want) {
				t.Errorf("%s: a read gives %v, and a write %v", step.name, read, write)
			}
		}
	})
}
