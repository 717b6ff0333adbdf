package intercept

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/arm/armwire"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/state"
)

// get forwards a GET, and learns from it how a write of the caller's has gone.
func (x *exchange) get(ctx context.Context, id arm.ID, isResource bool) (*http.Response, error) {
	if polled, ok := x.records.Polled(ctx, x.pollDigest(x.Request.URL.String())); ok {
		return x.follow(ctx, polled, x.sawPoll)
	}
	if _, plain := apiVersionOf(x.Request.URL); !isResource || !plain || isConditional(x.Request.Header) {
		return x.forward()
	}
	if shared := x.takeShared(byCheck); shared != nil {
		return shared.response(x.Request), nil
	}
	return x.follow(ctx, id, x.sawResource)
}

// follow forwards a GET. If the resource has a write in flight, learn says what the response makes of its record.
func (x *exchange) follow(ctx context.Context, id arm.ID, learn func(*resource, drift.Record, *read) (drift.Record, bool)) (*http.Response, error) {
	// Loaded first: a response says nothing about a write that came after the request.
	var record drift.Record
	if holder, _ := x.records.Peek(ctx, id); holder != nil && state.UnverifiedWrite(holder.Annotations()) != nil {
		record = x.store.Load(holder).Record
	}
	awaited := record.At(drift.StageRunning) || record.At(drift.StageSucceeded)
	if !awaited && !x.ShareReads {
		return x.forward()
	}

	began := x.begin(x.Request.URL)
	resp, err := x.forward()
	if err != nil {
		return nil, err
	}
	seen, err := buffer(x.Request, resp)
	if err != nil || seen.conditional {
		return resp, nil // The caller meets the same error when it reads the body.
	}
	seen.moment = began
	if x.ShareReads && seen.found(id) {
		x.offerShared(byCaller, x.Request.URL, seen)
	}
	if !awaited {
		return resp, nil
	}

	// The response is ready and takes up memory, so it does not wait long for a write to the same resource.
	waiting, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if r, err := x.tracker.lock(waiting, id, x.now()); err == nil {
		defer r.unlock()
		if next, learnt := learn(r, record, seen); learnt {
			x.advance(ctx, r, record, &next)
		}
	}
	return resp, nil
}

func (x *exchange) sawPoll(r *resource, record drift.Record, seen *read) (drift.Record, bool) {
	encoded, _ := record.Operation(x.Key)
	if !record.At(drift.StageRunning) || record.Write.Poll != x.pollDigest(x.Request.URL.String()) {
		return record, false
	}
	switch progress, _ := seen.Progress(armwire.DecodeOperation(encoded).Style); progress {
	case armwire.Succeeded:
		record.Snapshot = "" // Any body saved so far was read too early.
		return x.settle(r, record.Succeeded(x.now())), true
	case armwire.Failed:
		return record.NotAccepted(drift.FailedLater, x.now()), true
	case armwire.Lost:
		return record.NotAccepted(drift.Unknown, x.now()), true
	case armwire.Running:
		return record.StillRunning(x.now())
	default:
		return record, false
	}
}

func (x *exchange) sawResource(r *resource, record drift.Record, seen *read) (drift.Record, bool) {
	if apiVersion, _ := apiVersionOf(x.Request.URL); !seen.found(r.id) || apiVersion != record.APIVersion {
		return record, false
	}
	next, learnt := x.baseline(r, record, seen.observe(r.id, nil))
	// The caller may have taken the reply's word and never poll, and by its next PUT the URL may have expired.
	if witnessed := learnt && next.Snapshot != "" && next.At(drift.StageRunning); witnessed && x.pollOnce(next) == armwire.Succeeded {
		return next.Succeeded(x.now()), true
	}
	return next, learnt
}

// settle reads the resource as soon as its write has succeeded, which leaves the least time for anybody's edit.
func (x *exchange) settle(r *resource, record drift.Record) drift.Record {
	target := x.onARM(&url.URL{Path: record.ID, RawQuery: url.Values{"api-version": {record.APIVersion}}.Encode()})
	if x.Request.Method == http.MethodPut {
		target = x.Request.URL
	}
	live, err := x.fetch(target)
	if err != nil || !live.found(r.id) {
		return record
	}
	x.offerShared(byCheck, target, live)
	record, _ = x.baseline(r, record, x.withParts(r.id, x.Rules.For(r.id.Type(), record.APIVersion), live))
	return record
}

// baseline takes one if the request is at hand, and otherwise keeps the body until it is.
func (x *exchange) baseline(r *resource, record drift.Record, observed drift.Observation) (drift.Record, bool) {
	body := observed.Body
	if record.Spoiled(body) {
		return record.Voided(), true
	}
	if settled, ok := x.settlePending(r, record, observed); ok {
		return settled, true
	}
	if x.NoSnapshots {
		return record, false
	}
	return record.Witnessed(x.Key, x.Rules.For(r.id.Type(), record.APIVersion), body, x.now())
}

// pollOnce asks after the record's operation.
func (x *exchange) pollOnce(record drift.Record) armwire.State {
	encoded, _ := record.Operation(x.Key)
	operation := armwire.DecodeOperation(encoded)
	target, err := url.Parse(operation.URL)
	if err != nil || operation.URL == "" {
		return armwire.Lost
	}
	seen, err := x.fetch(x.onARM(target))
	if err != nil {
		return armwire.Unread
	}
	progress, _ := seen.Progress(operation.Style)
	return progress
}

// onARM takes a URL's path and query alone, so that the caller's token goes only where its own request does.
func (x *exchange) onARM(target *url.URL) *url.URL {
	return &url.URL{Scheme: x.Request.URL.Scheme, Host: x.Request.URL.Host, Path: target.Path, RawPath: target.RawPath, RawQuery: target.RawQuery}
}

// pollDigest identifies an operation by its URL, less the host and the signature, which may be renewed on the way.
func (x *exchange) pollDigest(operation string) string {
	target, err := url.Parse(operation)
	if err != nil {
		return ""
	}
	query := target.Query()
	for _, signature := range []string{"t", "c", "s", "h"} {
		query.Del(signature)
	}
	return x.Key.Digest("poll", strings.ToLower(target.Path), query.Encode())
}
