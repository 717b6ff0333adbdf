package engine_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/rules"
)

const job = providers + "Microsoft.StreamAnalytics/streamingjobs/j"

// expanding shows a job's children only to a GET that asks for them.
type expanding struct{ *rig }

func (e expanding) Do(request *http.Request) (*http.Response, error) {
	resp, err := e.rig.Do(request)
	if err != nil || request.Method != http.MethodGet || resp.StatusCode != http.StatusOK {
		return resp, err
	}
	defer resp.Body.Close()
	var body map[string]any
	if err := json.NewDecoder(resp.Body).Decode(&body); err != nil {
		return nil, err
	}
	properties, _ := body["properties"].(map[string]any)
	for _, name := range []string{"inputs", "transformation"} {
		if !strings.Contains(request.URL.Query().Get("$expand"), name) {
			delete(properties, name)
		}
	}
	text, err := json.Marshal(body)
	resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(text)), int64(len(text))
	return resp, err
}

func jobRig(t *testing.T) realRig {
	r := newRealRig(t, job)
	r.target.Client = orExit(arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: r.azure.URL(), Transport: expanding{r.rig}, Unpaced: true}))
	return r
}

func TestPutOfAStreamingJobCarriesItsChildren(t *testing.T) {
	r := jobRig(t)
	r.declare(`{"properties": {"size": 1}}`, "")
	r.settle()
	r.must(r.azure.Edit(job, `{"properties": {"inputs": [{"name": "hub"}], "transformation": {"name": "query"}}}`))
	r.wantRest(1)

	r.declare(`{"properties": {"size": 2}}`, "")
	r.settle()
	r.wantValue("/properties/size", "2")
	r.wantValue("/properties/inputs/0/name", "hub")
	r.wantValue("/properties/transformation/name", "query")
}

func TestStreamingJobGainsItsSecondReadWithoutAPut(t *testing.T) {
	const body = `{"properties": {"transformation": {"name": "query"}}}`
	r := jobRig(t)
	r.goal.Request = orExit(drift.NewRequest(r.engine.Key, new(rules.Set), drift.Desired{ID: job, APIVersion: r.target.APIVersion, Body: []byte(body)}))
	r.settle()
	puts := r.counts().Puts

	r.declare(body, "")
	r.period()
	r.wantRest(puts)
	r.must(r.azure.Edit(job, `{"properties": {"transformation": {"name": "other"}}}`))
	r.period()
	r.wantValue("/properties/transformation/name", "query")
}
