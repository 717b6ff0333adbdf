package changefeed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resourcegraph/armresourcegraph"
	"golang.org/x/time/rate"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/arm/armwire"
)

const (
	// The newest rows come first. A row that arrives between two pages then makes the next repeat one, and never skip one.
	queryFormat = `%s | extend t = todatetime(properties.changeAttributes.timestamp) | where t > datetime(%s) ` +
		`| project id, t, properties | order by t desc, id asc`

	maxPageRows = 1000
	// maxPages bounds one query. What lies beyond is left to the periodic syncs.
	maxPages = 20
	// maxSubscriptions is how many one query names.
	maxSubscriptions = 300

	// Resource Graph allows a principal 15 queries in 5 seconds. These rates keep us to 9, and we pause when 3 are left.
	queriesPerSecond, queryBurst = 1, 4
	queriesLeftToOthers          = 3
)

var (
	errNotRows  = errors.New("the reply holds no rows, and is not Resource Graph's")
	errTooLarge = errors.New("a page of rows is larger than Resource Graph allows")
)

// quota is one principal's share of Resource Graph, whichever clients use it.
type quota struct {
	users   int // guarded by Feed.mu
	limiter *rate.Limiter
	// resumes is the end of a pause that Resource Graph has asked for, in Unix nanoseconds.
	resumes atomic.Int64
}

func (q *quota) wait(ctx context.Context) error {
	for {
		if err := q.limiter.Wait(ctx); err != nil {
			return err
		}
		// A pause may have begun during the wait. Those that it holds up queue again, or they would all go at its end.
		paused := time.Until(time.Unix(0, q.resumes.Load()))
		if paused <= 0 {
			return nil
		}
		if err := sleep(ctx, paused); err != nil {
			return err
		}
	}
}

func (q *quota) follow(header http.Header) {
	left, err := strconv.Atoi(header.Get("X-Ms-User-Quota-Remaining"))
	if err != nil || left > queriesLeftToOthers {
		return
	}
	if clock, err := time.Parse(time.TimeOnly, header.Get("X-Ms-User-Quota-Resets-After")); err == nil {
		q.pause(clock.Sub(clock.Truncate(24 * time.Hour)))
	}
}

func (q *quota) pause(wait time.Duration) {
	q.resumes.Store(max(q.resumes.Load(), time.Now().Add(min(wait, maxBackoff)).UnixNano()))
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// read acts on a table's rows since a time, a page at a time. It reports whether it got to the end.
func (s *source) read(ctx context.Context, table string, subscriptions []string, since time.Time) (whole bool, err error) {
	sdk, err := armresourcegraph.NewClient(nil, s.client.SDKOptions())
	if err != nil {
		return false, err
	}
	options := &armresourcegraph.QueryRequestOptions{Top: new(int32(maxPageRows)), ResultFormat: new(armresourcegraph.ResultFormatObjectArray)}
	request := armresourcegraph.QueryRequest{
		Query: new(fmt.Sprintf(queryFormat, table, since.UTC().Format(time.RFC3339))), Subscriptions: to.SliceOfPtrs(subscriptions...), Options: options,
	}
	for range maxPages {
		page, rows, err := s.page(ctx, sdk, request)
		if errors.Is(err, errTooLarge) && *options.Top > 1 {
			*options.Top /= 2
			continue
		} else if err != nil {
			return false, err
		}
		for _, r := range slices.Backward(rows) { // oldest first
			s.take(r)
		}
		if options.SkipToken = page.SkipToken; page.SkipToken == nil || *page.SkipToken == "" {
			return page.ResultTruncated == nil || *page.ResultTruncated != armresourcegraph.ResultTruncatedTrue, nil
		}
	}
	return false, nil
}

func (s *source) page(ctx context.Context, sdk *armresourcegraph.Client, request armresourcegraph.QueryRequest) (page armresourcegraph.QueryResponse, rows []wireRow, err error) {
	if err := s.quota.wait(ctx); err != nil {
		return page, nil, err
	}
	var raw *http.Response
	reply, err := sdk.Resources(policy.WithCaptureResponse(s.metrics.FeedQuery(ctx), &raw), request, nil)
	if raw != nil {
		s.quota.follow(raw.Header)
	}
	if refused, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return page, nil, s.failure(refused.RawResponse)
	} else if err != nil {
		return page, nil, err
	}
	data, ok := reply.Data.([]any)
	if !ok || reply.TotalRecords == nil {
		return page, nil, errNotRows
	}
	for _, row := range data {
		rows = append(rows, wireRow{row})
	}
	return reply.QueryResponse, rows, nil
}

// failure words a refusal in one line. The SDK's own error quotes the whole reply.
func (s *source) failure(resp *http.Response) error {
	body, _ := runtime.Payload(resp) // The pipeline has read it.
	type detail struct{ Code string }
	var reply struct{ Error struct{ Details []detail } }
	if json.Unmarshal(body, &reply) == nil && slices.Contains(reply.Error.Details, detail{"ResponsePayloadTooLarge"}) {
		return errTooLarge
	}
	failure := armwire.NewResponse(resp.Request, resp, body).Failure()
	if failure == nil {
		return errNotRows
	}
	if resp.StatusCode == http.StatusTooManyRequests {
		s.quota.pause(failure.RetryAfter)
	}
	return &arm.Error{Status: failure.Status, Code: failure.Code, Message: failure.Message}
}
