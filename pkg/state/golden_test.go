package state

import (
	"cmp"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/rules"
)

// The files in testdata/v1 are what clusters hold, and nothing regenerates them. If a test here fails, an upgrade
// would PUT every resource or forget a write in flight: change the code, or add a format version beside this one.
const (
	goldenSecret    = "golden key of format version one"
	goldenOwner     = "6f1d2c3b-0a49-4e57-8b66-7c8d9e0f1a2b"
	goldenID        = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/RG/providers/Microsoft.DBforPostgreSQL/flexibleServers/orders"
	goldenVersion   = "2024-08-01"
	goldenOperation = "status https://management.azure.com/operations/1?api-version=2024-08-01&sig=a%2Bb"
	goldenRules     = `{ignore: [/properties/volatile]}`
	goldenForce     = "once"

	goldenBody = `{"location": "West US 2", "tags": {"team": "shop"}, "properties": {"password": "hunter2", "size": 3, "tier": "basic"}}`
	goldenLive = `{"name": "orders", "location": "westus2", "etag": "1", "tags": {"team": "shop"},
		"properties": {"provisioningState": "Succeeded", "size": 4, "tier": "Basic", "volatile": 1}}`
)

var goldenTime = time.Date(2026, 1, 2, 3, 4, 5, 678e6, time.UTC)

func orFail[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func readGolden[T any](t *testing.T, name string) (golden T) {
	t.Helper()
	if err := json.Unmarshal(orFail(os.ReadFile("testdata/v1/"+name))(t), &golden); err != nil {
		t.Fatal(err)
	}
	return golden
}

func goldenKey(t *testing.T) *fingerprint.Key {
	t.Helper()
	return orFail(fingerprint.NewKey([]byte(goldenSecret)))(t)
}

// ownRules has none of the built-in rules, which change from release to release.
func ownRules(t *testing.T, text string) *rules.Set {
	t.Helper()
	return orFail(new(rules.Set).With("golden", []byte(text)))(t)
}

func goldenRequest(t *testing.T, set *rules.Set, body string) *drift.Request {
	t.Helper()
	return orFail(drift.NewRequest(goldenKey(t), set, drift.Desired{ID: goldenID, APIVersion: goldenVersion, Body: []byte(body)}))(t)
}

type goldenForm struct {
	Name, Rules, Request, Live string
	Want                       forms
}

type forms struct {
	Request, RequestDigest, Normalized, Hash string
	Differences                              []string
}

func formsOf(t *testing.T, c goldenForm) forms {
	t.Helper()
	set := ownRules(t, c.Rules)
	mask, request := orFail(fingerprint.NewMask(set, []byte(c.Request)))(t), goldenRequest(t, set, c.Request)
	baseline := orFail(request.Baseline([]byte(c.Live)))(t)
	return forms{
		Request: string(mask.Request()), RequestDigest: baseline.Request,
		Normalized: string(orFail(mask.Normalize([]byte(c.Live)))(t)), Hash: baseline.Hash,
		Differences: request.Accepted(drift.Record{}, []byte(c.Live), "", goldenTime).Write.Shown,
	}
}

func TestGoldenFormsAndDigests(t *testing.T) {
	for _, c := range readGolden[[]goldenForm](t, "forms.json") {
		if diff := gocmp.Diff(c.Want, formsOf(t, c)); diff != "" {
			t.Errorf("%s (-golden +now):\n%s", c.Name, diff)
		}
	}
}

func goldenRecord(t *testing.T, name string) drift.Record {
	t.Helper()
	annotations := readGolden[map[string]map[string]string](t, "records.json")[name]
	loaded := NewStore(goldenKey(t), true).Load(&object{uid: goldenOwner, annotations: annotations})
	if loaded.Source != Annotation || loaded.Behind {
		_, err := Read(goldenKey(t), goldenOwner, annotations)
		t.Fatalf("the record %q does not open: %v", name, err)
	}
	return loaded.Record
}

func decideOnGolden(t *testing.T, record drift.Record, set *rules.Set, live string) drift.Decision {
	t.Helper()
	return orFail(drift.Decide(drift.Input{
		Request: goldenRequest(t, set, goldenBody), Record: record, Observed: drift.Observation{Outcome: drift.Found, Body: []byte(live)},
		Now: goldenTime.Add(time.Minute), Period: time.Minute, MaxAge: time.Hour, ForcePut: goldenForce,
	}))(t)
}

func TestGoldenRecordsDecideAsTheyDid(t *testing.T) {
	moved := strings.Replace(goldenLive, `"volatile": 1`, `"volatile": 2`, 1)
	inState := func(state string) string { return strings.Replace(goldenLive, "Succeeded", state, 1) }
	for _, c := range []struct {
		record, live string
		action       drift.Action
		reason       drift.Reason
		paths        []string
	}{
		{record: "baseline", live: moved, action: drift.Skip, reason: drift.ReasonUnchanged},
		{record: "baseline", live: strings.Replace(moved, "shop", "other", 1), action: drift.Put, reason: drift.ReasonDrift, paths: []string{"/tags/team"}},
		{record: "no snapshot", live: moved, action: drift.Skip, reason: drift.ReasonUnchanged},
		{record: "resting", live: inState("Parked"), action: drift.Skip, reason: drift.ReasonUnchanged},
		{record: "busy", live: inState("Updating"), action: drift.Put, reason: drift.ReasonStuck},
		{record: "sent", action: drift.Put, reason: drift.ReasonDrift},
		{record: "running", action: drift.Poll, reason: drift.ReasonProvisioning},
		{record: "intercepted", action: drift.Poll, reason: drift.ReasonProvisioning},
		{record: "timed out", action: drift.Put, reason: drift.ReasonNoRecord, paths: []string{"/properties/password", "/properties/size"}},
		{record: "succeeded, known", action: drift.Skip, reason: drift.ReasonRecorded},
		{record: "succeeded, shown", action: drift.Skip, reason: drift.ReasonRecorded},
		{record: "succeeded, suspect", action: drift.Skip, reason: drift.ReasonRecorded},
		{record: "values", action: drift.Put, reason: drift.ReasonRequestChanged, paths: []string{"/properties/password", "/properties/size", "/properties/extra"},
			live: strings.Replace(goldenLive, `"size"`, `"extra": 1, "size"`, 1)},
		{record: "backing off", action: drift.Wait, reason: drift.ReasonBackingOff},
	} {
		got := decideOnGolden(t, goldenRecord(t, c.record), ownRules(t, goldenRules), cmp.Or(c.live, goldenLive))
		if got.Action != c.action || got.Reason != c.reason || !gocmp.Equal(got.Paths, c.paths) {
			t.Errorf("%s: got %s for %s at %q, want %s for %s at %q", c.record, got.Action, got.Reason, got.Paths, c.action, c.reason, c.paths)
		}
	}
}

func TestGoldenOperationsCanBePolled(t *testing.T) {
	for name, stage := range map[string]drift.Stage{"running": drift.StageRunning, "deleting": drift.StageDeleting} {
		record := goldenRecord(t, name)
		if operation, ok := record.Operation(goldenKey(t)); !ok || operation != goldenOperation || !record.At(stage) {
			t.Errorf("%s: the write is %+v, with the operation %q", name, record.Write, operation)
		}
	}
}

func TestGoldenRecordMadeUnderOtherRulesCostsNoPut(t *testing.T) {
	// The built-in rules do not ignore what the record's did, so its hash cannot match.
	record := goldenRecord(t, "baseline")
	got := decideOnGolden(t, record, rules.Builtin().For("Microsoft.DBforPostgreSQL/flexibleServers", goldenVersion), goldenLive)
	if got.Action != drift.Skip || got.Record == nil || got.Record.Hash == record.Hash {
		t.Errorf("got %+v, want a skip with a new hash", got)
	}
}

// A field that is renamed or dropped would be lost between reading and writing.
func TestGoldenRecordsAreWrittenAsTheyWere(t *testing.T) {
	for name, annotations := range readGolden[map[string]map[string]string](t, "records.json") {
		record, golden := goldenRecord(t, name), stampOf(annotations)
		now := orFail(encode(goldenKey(t), &object{uid: goldenOwner}, &record))(t)
		if !strings.Contains(golden.record, `"owned":`) {
			golden.record, now.record = withoutOwnership(t, golden.record), withoutOwnership(t, now.record)
		}
		if diff := gocmp.Diff(golden.annotations(), now.annotations()); diff != "" {
			t.Errorf("%s (-golden +now):\n%s", name, diff)
		}
	}
}

// withoutOwnership leaves out what the migration replaces, and the MAC over it.
func withoutOwnership(t *testing.T, text string) string {
	t.Helper()
	var stored map[string]any
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		t.Fatal(err)
	}
	record := stored["record"].(map[string]any)
	write, _ := record["write"].(map[string]any)
	delete(stored, "mac")
	delete(write, "mayHaveExisted")
	for _, field := range []string{"owned", "written", "presumed", "wasOurs", "patched"} {
		delete(record, field)
	}
	return string(orFail(json.Marshal(stored))(t))
}

func TestGoldenRecordsCoverEveryField(t *testing.T) {
	set := map[string]bool{}
	var visit func(path string, value reflect.Value)
	visit = func(path string, value reflect.Value) {
		set[path] = set[path] || !value.IsZero()
		if value.Kind() == reflect.Slice && value.Len() > 0 {
			value = value.Index(0)
		}
		if value = reflect.Indirect(value); value.Kind() == reflect.Struct && value.Type() != reflect.TypeFor[time.Time]() {
			for i := range value.NumField() {
				visit(path+"."+value.Type().Field(i).Name, value.Field(i))
			}
		}
	}
	for name := range readGolden[map[string]map[string]string](t, "records.json") {
		visit("Record", reflect.ValueOf(goldenRecord(t, name)))
	}
	for path, covered := range set {
		if !covered {
			t.Errorf("no golden record sets %s: Save one under goldenKey for goldenOwner, and add its annotations to records.json", path)
		}
	}
}

func TestGoldenTracesStillRecognizeTheirSecret(t *testing.T) {
	request := goldenRequest(t, ownRules(t, goldenRules), `{}`)
	if got := request.Scrub("not hunter2, nor a-former-password-of-some-length", goldenRecord(t, "secrets"), nil); got != "not [redacted], nor [redacted]" {
		t.Errorf("got %s", got)
	}
}
