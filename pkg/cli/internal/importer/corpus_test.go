package importer

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/big"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/internal/corpus"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/observe/browse"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/state"
)

// recording is a PUT, and a later GET of the same resource.
type recording struct {
	Name, ID, APIVersion string
	Desired, Baseline    json.RawMessage
}

func recordings(t *testing.T) []recording {
	t.Helper()
	all := corpus.Read[recording](t, "cases.jsonl.gz")
	for _, operation := range corpus.Read[corpus.Operation](t, "operations.jsonl.gz") {
		put, last := operation.Exchanges[0], operation.Exchanges[len(operation.Exchanges)-1]
		written, read := must(url.Parse(put.URL)), must(url.Parse(last.URL))
		if last.Method == http.MethodGet && last.Status == http.StatusOK && strings.EqualFold(read.Path, written.Path) {
			all = append(all, recording{operation.Name, written.Path, written.Query().Get("api-version"), put.Request, []byte(last.Body)})
		}
	}
	return slices.DeleteFunc(all, func(r recording) bool { return !bytes.HasPrefix(r.Desired, []byte("{")) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recorded is an Azure that holds one resource with no children, and the object that holds its record.
type recorded struct {
	id          arm.ID
	shown, sent []byte
	annotations map[string]string
}

func (a *recorded) Do(r *http.Request) (*http.Response, error) {
	body := a.shown
	switch below := strings.Count(strings.TrimPrefix(strings.ToLower(r.URL.Path), a.id.Key()), "/"); {
	case r.Method != http.MethodGet:
		a.sent = must(io.ReadAll(r.Body))
	case below == 1:
		body = []byte(`{"value": []}`)
	case below > 1:
		body = fmt.Appendf(nil, `{"id": %q, "properties": {}}`, r.URL.Path)
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(body)), Request: r}, nil
}

func (a *recorded) client() *arm.Client {
	return must(arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: "https://127.0.0.1", Transport: a}))
}

func (a *recorded) Owner() string                  { return "uid" }
func (a *recorded) Annotations() map[string]string { return a.annotations }

func (a *recorded) Annotate(_ context.Context, annotations map[string]string, _ bool) error {
	a.annotations = annotations
	return nil
}

// putAfterAdoption returns the first PUT of an object that has adopted the resource: a forced one, or the repair of a tag.
func putAfterAdoption(t *testing.T, r recording, body []byte, repair bool) []byte {
	t.Helper()
	azure, now := &recorded{id: must(arm.ParseID(r.ID)), shown: r.Baseline}, time.Now()
	e := &engine.Engine{Key: replay.Key(), Store: state.NewStore(replay.Key(), true), Now: func() time.Time { return now }}
	target := engine.Target{Client: azure.client(), ID: azure.id, APIVersion: r.APIVersion, Holder: azure}
	object := goal.Object{ID: azure.id, APIVersion: r.APIVersion, Body: body, Adopt: true, Undeclared: drift.Keep, Period: time.Hour}
	sync := func() engine.Result {
		now = now.Add(2 * time.Hour)
		return e.Sync(t.Context(), target, must(goal.New(e.Key, rules.Builtin(), object)).Goal)
	}
	if repair {
		object.Body, azure.shown = tagged(body, "ours"), tagged(r.Baseline, "ours")
	}
	if result := sync(); result.Decision.Reason != drift.ReasonAdopted || azure.sent != nil {
		t.Errorf("%s was not adopted: %s %q %v", r.Name, result.Decision.Reason, result.Decision.Paths, result.Err)
	}
	if repair {
		azure.shown = tagged(r.Baseline, "stranger")
	} else {
		object.Annotations = map[string]string{annotation.ForcePut: "1"}
	}
	if result := sync(); azure.sent == nil {
		t.Errorf("%s was not PUT: %s %v", r.Name, result.Decision.Reason, result.Err)
	} else if repair && !leaves(azure.sent)["/tags/stranger=x"] {
		t.Errorf("%s: the repair erases a stranger's tag", r.Name)
	}
	return azure.sent
}

func tagged(body []byte, name string) []byte {
	tree := must(jsonutil.Decode(body)).(map[string]any)
	tags := map[string]any{name: "x"}
	others, _ := tree["tags"].(map[string]any)
	maps.Copy(tags, others)
	tree["tags"] = tags
	return must(jsonutil.Encode(tree))
}

// leaves lists a body's values as path=value in lower case, with * for an index. It shares no code with the merge.
func leaves(body []byte) map[string]bool {
	found := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case nil:
		case json.Number:
			exact, _ := new(big.Rat).SetString(value.String()) // So that 4.0 is 4.
			walk(path, exact.RatString())
		case map[string]any:
			for name, member := range value {
				if walk(path+"/"+name, member); strings.HasPrefix(name, "/") {
					walk(path, name)
				}
			}
		case []any:
			for _, element := range value {
				walk(path+"/*", element)
			}
		default:
			found[strings.ToLower(fmt.Sprint(path, "=", value))] = true
		}
	}
	tree, _ := jsonutil.Decode(body) // A PUT that was not sent has no values.
	walk("", tree)
	return found
}

var (
	// assigned matches what only Azure sets, and a client has sent back from a GET: the envelope, an identity's principals,
	// and the two read-only members of a private endpoint connection.
	assigned = regexp.MustCompile(`^/(id|name|type)=|/(etag|provisioningstate)=|/systemdata/|^/identity/(.*/)?(principal|tenant|client)id=|` +
		`^/properties/(privateendpoint/id|linkidentifier)=`)
	// replaced finds what the recorder took for a secret. It went by name, and a volume's creationToken is only its path.
	replaced = regexp.MustCompile(`(\w+)"?: "?SECRET-`)
)

func TestCorpusAPutAfterImportLosesNothing(t *testing.T) {
	types, tally := map[string]bool{}, map[string]int{}
	for _, r := range recordings(t) {
		azure := &recorded{id: must(arm.ParseID(r.ID)), shown: r.Baseline}
		im := newImporter(browse.Reader{Azure: azure.client()}, rules.Builtin(), []arm.ID{azure.id}, Versions{ByType: map[string]string{strings.ToLower(azure.id.Type()): r.APIVersion}})
		im.visit(t.Context(), azure.id, "")
		found, ok := im.found[azure.id.Key()]
		if !ok {
			t.Errorf("%s is not imported: %q %q", r.Name, im.Failures, im.Notes)
			continue
		}
		shown := leaves(r.Baseline)
		if shown["/properties/provisioningstate=failed"] {
			tally["failed in Azure"]++
			continue
		}
		// This stops short of link, whose references only an operator can resolve.
		object, err := im.declare(found, func(string) bool { return false })
		if err != nil {
			t.Errorf("%s: %v", r.Name, err)
			continue
		}
		im.Objects = append(im.Objects, *object)
		for _, match := range replaced.FindAllStringSubmatch(must(im.YAML()), -1) {
			if match[1] != "creationToken" {
				t.Errorf("%s: the secret %s is printed", r.Name, match[1])
			}
		}
		types[strings.ToLower(azure.id.Type())] = true
		tally["resources"]++
		for how, body := range map[string][]byte{"imported": object.Spec.Body.Raw, "empty": []byte("{}")} {
			for _, repair := range []bool{false, true} {
				sent := leaves(putAfterAdoption(t, r, body, repair))
				for value := range leaves(r.Desired) {
					if !shown[value] || assigned.MatchString(value) {
						continue
					}
					if tally["values"]++; !sent[value] {
						t.Errorf("%s, %s body: lost %.150s (%s, repair: %t)", azure.id.Type(), how, value, r.Name, repair)
					}
				}
			}
		}
	}
	t.Logf("%d types, four PUTs each: %v", len(types), tally)
}
