package proxy_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/corpus"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/rules"
)

const recordedARM = "https://management.azure.com"

// tape is an upstream that answers as it was last told to.
type tape struct {
	mu sync.Mutex
	// put answers every PUT, read every other request for the PUT's path, and poll the rest.
	put, read, poll corpus.Exchange
	// readAfterPut replaces read at a PUT.
	readAfterPut    corpus.Exchange
	path            string
	puts            int
	lastPut, polled string
}

func (p *tape) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	p.mu.Lock()
	defer p.mu.Unlock()
	answer := p.poll
	switch {
	case r.Method == http.MethodPut:
		answer, p.read, p.lastPut = p.put, p.readAfterPut, string(body)
		p.puts++
	case r.Method == http.MethodDelete:
		answer = corpus.Exchange{Status: http.StatusNoContent}
	case strings.EqualFold(r.RequestURI, p.path):
		answer = p.read
	default:
		p.polled = r.RequestURI
	}
	for name, value := range answer.Headers {
		if strings.HasPrefix(value, recordedARM) {
			value = "https://" + r.Host + uriOf(value)
		}
		w.Header().Set(name, value)
	}
	w.WriteHeader(answer.Status)
	fmt.Fprint(w, answer.Body)
}

func (p *tape) with(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

// player sends one resource's requests through a proxy to a tape.
type player struct {
	*replica
	tape *tape
}

func newPlayer(t *testing.T) player {
	t.Helper()
	upstream := &tape{}
	return player{behind(t, upstream.ServeHTTP), upstream}
}

// load starts on a resource of which the proxy knows nothing.
func (p player) load(t *testing.T, uri string) {
	t.Helper()
	p.tape.with(func() {
		// Where the recording's client believed the reply and never polled, the operation is taken to have succeeded.
		p.tape.poll = corpus.Exchange{Status: http.StatusOK, Body: `{"status": "Succeeded"}`}
		p.tape.path, p.tape.read = uri, corpus.Exchange{Status: http.StatusNotFound}
	})
	p.request(t, http.MethodDelete, nil)
}

func (p player) request(t *testing.T, method string, body []byte) reply {
	t.Helper()
	return send(t, p.client, newRequest(t, method, endpoint+p.tape.path, string(body)))
}

// put reports whether a PUT, a period after the last, reached the upstream.
func (p player) put(t *testing.T, body []byte) (got reply, forwarded bool) {
	t.Helper()
	p.pass(syncPeriod)
	p.tape.with(func() { p.tape.puts = 0 })
	got = p.request(t, http.MethodPut, body)
	p.tape.with(func() {
		if forwarded = p.tape.puts > 0; forwarded && (p.tape.puts > 1 || p.tape.lastPut != string(body)) {
			t.Errorf("the upstream had %d PUTs, the last with %.200q", p.tape.puts, p.tape.lastPut)
		}
	})
	return got, forwarded
}

func TestCorpusCases(t *testing.T) {
	cases := corpus.Read[struct {
		Name, ID, APIVersion        string
		Desired, Baseline, Observed json.RawMessage
	}](t, "cases.jsonl.gz")
	p, tally := newPlayer(t), map[string]int{}
	for _, c := range cases {
		if string(c.Desired) == "null" || c.Desired == nil {
			c.Desired = json.RawMessage("{}")
		}
		want, err := replay.Run(rules.Builtin().For(replay.TypeOf(c.ID), c.APIVersion), replay.Bodies{Desired: c.Desired, Baseline: c.Baseline, Observed: c.Observed})
		must(t, err)

		p.load(t, (&url.URL{Path: c.ID}).EscapedPath()+"?api-version="+c.APIVersion)
		baseline := corpus.Exchange{Status: http.StatusOK, Body: string(c.Baseline)}
		p.tape.with(func() { p.tape.put, p.tape.readAfterPut = baseline, baseline })
		p.put(t, c.Desired)
		p.tape.with(func() { p.tape.read.Body = string(c.Observed) })
		_, forwarded := p.put(t, c.Desired)

		got := map[bool]drift.Action{true: drift.Put, false: drift.Skip}[forwarded]
		if tally[string(got)]++; got != want.Action {
			t.Errorf("%s: the proxy decides to %s, and rules test to %s (busy: %t)", c.Name, got, want, want.Busy)
		}
	}
	t.Logf("%d cases: %v", len(cases), tally)
}

func TestCorpusOperations(t *testing.T) {
	operations := corpus.Read[corpus.Operation](t, "operations.jsonl.gz")
	p, tally := newPlayer(t), map[string]int{}
	for _, recorded := range operations {
		t.Run(recorded.Name, func(t *testing.T) {
			put := recorded.Exchanges[0]
			p.load(t, uriOf(put.URL))
			if !p.play(t, recorded.Exchanges) {
				t.Fatal("the first PUT was skipped")
			}
			// A difference that Azure's reply did not show takes one more PUT to be believed.
			more := 0
			for more < 2 && p.play(t, recorded.Exchanges) {
				more++
			}
			outcome := outcomeOf(recorded.Exchanges)
			if tally[fmt.Sprintf("%s, %d of 2 more PUTs", outcome, more)]++; (more < 2) != (outcome == "succeeded") {
				t.Errorf("the operation %s, and %d of 2 more PUTs were forwarded", outcome, more)
			}
		})
	}
	t.Logf("%d operations: %v", len(operations), tally)
}

func uriOf(recorded string) string {
	return strings.TrimPrefix(strings.TrimPrefix(recorded, recordedARM), ":443")
}

// outcomeOf reads how an operation ended from the last thing that was recorded of it.
func outcomeOf(exchanges []corpus.Exchange) string {
	put, last := exchanges[0], exchanges[len(exchanges)-1]
	var body struct {
		Status     any
		Properties struct{ ProvisioningState string }
	}
	_ = json.Unmarshal([]byte(last.Body), &body) // Some are empty.
	target, _ := url.Parse(put.URL)
	switch {
	case body.Status == "Failed", body.Properties.ProvisioningState == "Failed", last.Status == http.StatusNotFound:
		return "failed"
	case !strings.EqualFold(last.URL, put.URL), last.Status != http.StatusOK:
		return "cannot be read"
	case rules.Builtin().For(replay.TypeOf(target.Path), target.Query().Get("api-version")).AlwaysPut():
		return "is an action"
	}
	return "succeeded"
}

// play sends a recorded PUT and, if that is forwarded, all that followed it. The caller must get what was recorded.
func (p player) play(t *testing.T, exchanges []corpus.Exchange) (forwarded bool) {
	t.Helper()
	put, rest := exchanges[0], exchanges[1:]
	isRead := func(e corpus.Exchange) bool { return strings.EqualFold(e.URL, put.URL) }
	// The proxy's own GET gets what the caller's next one will.
	nextRead := func(from int) corpus.Exchange {
		if i := slices.IndexFunc(rest[from:], isRead); i >= 0 {
			return rest[from+i]
		}
		return corpus.Exchange{Status: http.StatusNotFound}
	}
	p.tape.with(func() { p.tape.put, p.tape.readAfterPut = put, nextRead(0) })
	got, forwarded := p.put(t, put.Request)
	if !forwarded {
		if got.status != http.StatusOK || got.header.Get("Azure-AsyncOperation")+got.header.Get("Location") != "" {
			t.Errorf("a skip is answered with %d and %v", got.status, got.header)
		}
		return false
	}
	wantRecorded(t, got, put)

	for i, e := range rest {
		p.tape.with(func() { p.tape.read = nextRead(i) })
		if !isRead(e) {
			p.pass(10 * time.Second)
			p.tape.with(func() { p.tape.poll = e })
		}
		wantRecorded(t, send(t, p.client, newRequest(t, e.Method, endpoint+uriOf(e.URL), "")), e)
		p.tape.with(func() {
			if !isRead(e) && p.tape.polled != uriOf(e.URL) {
				t.Errorf("the poll arrived as %.300s, want %.300s", p.tape.polled, uriOf(e.URL))
			}
		})
	}
	return true
}

func wantRecorded(t *testing.T, got reply, want corpus.Exchange) {
	t.Helper()
	if got.status != want.Status || got.body != want.Body {
		t.Errorf("%s got %d %.200q, want %d %.200q", want.Method, got.status, got.body, want.Status, want.Body)
	}
	for name, value := range want.Headers {
		if strings.HasPrefix(value, recordedARM) {
			value = endpoint + uriOf(value)
		}
		if got.header.Get(name) != value {
			t.Errorf("%s is %.300q, want %.300q", name, got.header.Get(name), value)
		}
	}
}
