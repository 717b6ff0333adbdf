package armtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ResourceGraph is the path of Resource Graph's queries, and their ID in a [Fault] and in [Server.CountsFor].
const ResourceGraph = "/providers/Microsoft.ResourceGraph/resources"

const (
	graphQueries = 15
	graphWindow  = 5 * time.Second

	defaultGraphPage, maxGraphPage = 100, 1000
	maxGraphReplyBytes             = 16 << 20
)

// graphQuota is one principal's. It refills whole, and not by degrees.
type graphQuota struct {
	used   int
	resets time.Time
}

type graphRequest struct {
	Subscriptions []string `json:"subscriptions"`
	Query         string   `json:"query"`
	Options       struct {
		Top          int    `json:"$top"`
		SkipToken    string `json:"$skipToken"`
		ResultFormat string `json:"resultFormat"`
	} `json:"options"`
}

func (req *request) isQuery() bool {
	return req.Method == http.MethodPost && strings.EqualFold(req.URL.Path, ResourceGraph)
}

func (s *Server) query(req *request) response {
	quota := s.graphQuotas[req.principal]
	if !s.now.Before(quota.resets) {
		quota = graphQuota{resets: s.now.Add(graphWindow)}
	}
	left := quota.resets.Sub(s.now)
	var reply response
	if quota.used < graphQueries {
		quota.used++
		reply = s.answerQuery(req)
	} else {
		problem := refuse(http.StatusTooManyRequests, "RateLimiting", "Too many queries. Try again after x-ms-user-quota-resets-after.")
		problem.retryAfter = left
		reply = problem.response()
	}
	s.graphQuotas[req.principal] = quota
	reply.header.Set("x-ms-user-quota-remaining", strconv.Itoa(graphQueries-quota.used))
	reply.header.Set("x-ms-user-quota-resets-after", fmt.Sprintf("00:00:%02d", int((left+time.Second-1)/time.Second)))
	return reply
}

func badQuery(detailCode, format string, args ...any) response {
	problem := refuse(http.StatusBadRequest, "BadRequest", format, args...)
	problem.detailCode = detailCode
	return problem.response()
}

func (s *Server) answerQuery(req *request) response {
	var asked graphRequest
	if err := json.Unmarshal(req.body, &asked); err != nil {
		return badQuery("InvalidRequestContent", "The request content is invalid: %v.", err)
	}
	q, err := parseQuery(asked.Query)
	if err != nil {
		return badQuery("InvalidQuery", "The query is invalid: %v.", err)
	}
	top := cmp.Or(asked.Options.Top, defaultGraphPage)
	skip, err := strconv.Atoi(cmp.Or(asked.Options.SkipToken, "0"))
	if err != nil || skip < 0 || top < 0 || top > maxGraphPage || cmp.Or(asked.Options.ResultFormat, "objectArray") != "objectArray" {
		return badQuery("InvalidQueryOptions", "The $top is at most %d, the $skipToken one from a reply, and the resultFormat objectArray.", maxGraphPage)
	}
	log := cmp.Or(s.changes, &changeLog{})
	readable, refused := log.scope(req.caller(), asked.Subscriptions)
	if refused {
		return refuse(http.StatusForbidden, "AccessDenied", "The caller may read none of the subscriptions.").response()
	}

	rows := q.run(log.rows, func(row *changeRow) bool {
		return !row.shows.After(s.now) && readable(row.subscription) && s.hasRole(req, Reader, keyOf(row.id))
	})
	page := rows[min(skip, len(rows)):]
	more := len(page) > top
	page = page[:min(top, len(page))]
	data := make([]object, len(page))
	for i, row := range page {
		data[i] = q.project(row)
	}
	body := object{
		"totalRecords": len(rows), "count": len(page), "data": data, "facets": []any{},
		"resultTruncated": strconv.FormatBool(more && q.limited),
	}
	if more && !q.limited {
		body["$skipToken"] = strconv.Itoa(skip + top)
	}
	reply := jsonResponse(http.StatusOK, body)
	if limit := cmp.Or(log.MaxReplyBytes, maxGraphReplyBytes); len(reply.body) > limit {
		return badQuery("ResponsePayloadTooLarge", "The response has %d bytes, and the limit is %d.", len(reply.body), limit)
	}
	return reply
}

// scope says which subscriptions a query covers. One that lists none covers all that the caller may read.
func (l *changeLog) scope(caller Credential, subscriptions []string) (covers func(subscription string) bool, refused bool) {
	mayRead := func(subscription string) bool { return l.Unreadable == nil || !l.Unreadable(caller, subscription) }
	if len(subscriptions) == 0 {
		return mayRead, false
	}
	covered := map[string]bool{}
	for _, subscription := range subscriptions {
		subscription = strings.ToLower(subscription)
		covered[subscription] = mayRead(subscription)
	}
	return func(subscription string) bool { return covered[subscription] }, !slices.Contains(slices.Collect(maps.Values(covered)), true)
}
