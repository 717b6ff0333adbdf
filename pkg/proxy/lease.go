package proxy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	applyv1 "k8s.io/client-go/applyconfigurations/coordination/v1"
	leasev1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// missedLabel is on every proxy's Lease. It is "true" while that proxy knows of records that have missed a write.
	missedLabel = "putless.dev/missed-writes"
	// silentAfter is how long a Lease is watched for a renewal. To take a live proxy for dead voids records, and hides nothing.
	silentAfter = 5 * time.Second
)

var errReleased = errors.New("the proxy is stopping")

// lease is what outlives a proxy that fails open. It is renewed while the proxy runs, and deleted only if the proxy
// stops with no record left to void. So one that is left behind tells the others that records may be wrong.
//
// It is a Lease because an operator's account may write those for its leader election, even without putless's role or CRD.
type lease struct {
	api             leasev1.LeaseInterface
	name, namespace string
	missed          *missedWrites

	// turn keeps a renewal from overtaking a later one or the release, and guards released.
	turn     *semaphore.Weighted
	released bool
}

func newLease(cfg *Config, missed *missedWrites) (*lease, error) {
	api, err := leasev1.NewForConfig(unpaced(cfg.Kubernetes))
	if err != nil {
		return nil, fmt.Errorf("invalid Kubernetes configuration: %w", err)
	}
	// Each process has its own, since a container that is restarted keeps its pod's name and forgets what it has missed.
	name := "putless-proxy-" + strings.ToLower(rand.Text()[:10])
	return &lease{api: api.Leases(cfg.Namespace), name: name, namespace: cfg.Namespace, missed: missed, turn: semaphore.NewWeighted(1)}, nil
}

func (l *lease) inTurn(ctx context.Context, limit time.Duration, write func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := l.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer l.turn.Release(1)
	if l.released {
		return errReleased
	}
	return write(ctx)
}

func (l *lease) apply(ctx context.Context) error {
	host, _ := os.Hostname() // It only tells people which pod this is.
	_, err := l.api.Apply(ctx, applyv1.Lease(l.name, l.namespace).
		WithLabels(map[string]string{missedLabel: strconv.FormatBool(l.missed.count() > 0)}).
		WithSpec(applyv1.LeaseSpec().WithHolderIdentity(host).WithRenewTime(metav1.NowMicro())),
		metav1.ApplyOptions{FieldManager: "putless", Force: true})
	return err
}

func (l *lease) renew(ctx context.Context) error { return l.inTurn(ctx, silentAfter, l.apply) }

// release deletes the Lease, unless a successor has records to void.
func (l *lease) release(ctx context.Context) error {
	return l.inTurn(ctx, releaseTimeout, func(ctx context.Context) error {
		if l.released = true; l.missed.count() > 0 {
			return l.apply(ctx)
		}
		return client.IgnoreNotFound(l.api.Delete(ctx, l.name, metav1.DeleteOptions{}))
	})
}

// survey watches the others' Leases until each has been renewed or deleted, or has been silent for too long. It needs no clock but its own.
func (l *lease) survey(ctx context.Context) (live, silent []coordinationv1.Lease, err error) {
	first := map[string]string{}
	for start := time.Now(); ; {
		overdue := time.Since(start) > silentAfter
		list, err := l.api.List(ctx, metav1.ListOptions{LabelSelector: missedLabel, FieldSelector: "metadata.name!=" + l.name})
		if err != nil {
			return nil, nil, err
		}
		if len(first) == 0 {
			for _, other := range list.Items {
				first[other.Name] = other.ResourceVersion
			}
		}
		live, silent = nil, nil
		for _, other := range list.Items {
			if first[other.Name] == other.ResourceVersion {
				silent = append(silent, other)
			} else {
				live = append(live, other)
			}
		}
		if len(silent) == 0 || overdue {
			return live, silent, nil
		}
		select {
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		case <-time.After(silentAfter / 10):
		}
	}
}

// remove deletes another's Lease, unless its proxy has come back.
func (l *lease) remove(ctx context.Context, other *coordinationv1.Lease) error {
	err := l.api.Delete(ctx, other.Name, *metav1.NewRVDeletionPrecondition(other.ResourceVersion))
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

func hasMissedWrites(other coordinationv1.Lease) bool { return other.Labels[missedLabel] != "false" }
