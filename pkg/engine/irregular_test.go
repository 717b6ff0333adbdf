package engine_test

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/rules"
)

const providers = groupID + "/providers/"

// realRig is a rig for one of Azure's types, under the built-in rules.
type realRig struct {
	*rig
	id string
}

func newRealRig(t *testing.T, id string, parents ...string) realRig {
	r := realRig{newRig(t), id}
	r.target.ID = orExit(arm.ParseID(id))
	for _, parent := range parents {
		r.must(r.azure.Put(parent, `{"location": "westus2"}`))
	}
	return r
}

func (r realRig) declare(body, ruleText string) {
	set := orExit(rules.Builtin().For(r.target.ID.Type(), r.target.APIVersion).With("test", []byte(ruleText)))
	r.goal.Request = orExit(drift.NewRequest(r.engine.Key, set, drift.Desired{ID: r.id, APIVersion: r.target.APIVersion, Body: []byte(body)}))
}

func (r realRig) counts() armtest.Counts { return r.azure.CountsFor(r.id) }

func (r realRig) wantValue(path, want string) {
	r.Helper()
	if got := r.azure.Value(r.id, path); got != want {
		r.Errorf("Azure has %q at %s, want %q", got, path, want)
	}
}

func (r realRig) wantRest(writes int) {
	r.Helper()
	r.rig.wantRest(0)
	if counts := r.counts(); counts.Puts+counts.Patches != writes {
		r.Errorf("Azure had %+v, want %d writes", counts, writes)
	}
}

func (r realRig) wantCure(result engine.Result, cure string) {
	r.Helper()
	if azure, ok := errors.AsType[*arm.Error](result.Err); !ok || azure.Class != arm.Permanent || !strings.Contains(azure.Message, cure) {
		r.Errorf("got %v, want a permanent error that says %q", result.Err, cure)
	}
}

func server(mode, tier string) string {
	return `{"location": "westus2", "sku": {"name": "` + tier + `"}, "properties": {"createMode": "` + mode + `"}}`
}

func TestCreateOnlyValueIsSentWheneverTheResourceIsAbsent(t *testing.T) {
	r := newRealRig(t, providers+"Microsoft.DBforPostgreSQL/flexibleServers/s")
	r.declare(server("Replica", "small"), "")
	if known := r.settle().Record.Known; len(known) > 0 {
		t.Errorf("%v count as unmet", known)
	}
	r.wantValue("/properties/createMode", "Replica")
	r.declare(server("Replica", "large"), "")
	r.settle()
	r.wantValue("/sku/name", "large")
	r.wantRest(2)

	r.must(r.azure.Delete(r.id))
	r.settle()
	r.wantValue("/properties/createMode", "Replica")

	r.declare(server("Update", "large"), "")
	r.settle()
	r.wantValue("/properties/createMode", "Update")
}

func TestCreateOnlyValueWaitsForARead(t *testing.T) {
	r := newRig(t)
	r.declare(widget(1, ""), "createOnly: /properties/size")
	r.inject(armtest.Fault{Method: http.MethodGet, Status: http.StatusInternalServerError, Code: "InternalError", Count: 3})
	for range 3 {
		r.sync()
	}
	r.wantPuts(0)
	r.settle()
	r.wantValue("/properties/size", "1")
}

func TestProtocolRulesCostNoPut(t *testing.T) {
	r := newRig(t)
	r.declare(widget(1, "first"), "ignore: /a")
	before := r.settle().Record.Rules
	r.declare(widget(1, "first"), `{ignore: /a, createOnly: /properties/size, etagInBody: /etag, writeWith: PATCH, delete: {ifMatch: true, query: {a: b}},
		absentOn: {status: 204}, permanentErrors: {code: A, cure: b}, recover: {code: A, send: {a: b}}}`)
	if r.goal.Request.Rules().Digest() != before {
		t.Error("the digest of the rules has changed")
	}
	r.wantRest(1)

	r.must(r.azure.Edit(widgetID, `{"tags": {"team": "b"}}`))
	r.settle()
	r.wantValue("/tags/team", "a")
}

func TestUpdateCarriesTheETagInItsBody(t *testing.T) {
	r := newRealRig(t, providers+"Microsoft.SecurityInsights/settings/ueba")
	for _, size := range []int{1, 2} {
		r.declare(widget(size, ""), "")
		r.settle()
	}
	r.wantValue("/properties/size", "2")
	r.wantRest(2)
}

func TestPatchedResourceIsRepairedAndNeverDeleted(t *testing.T) {
	r := newRig(t, func(b *armtest.Behavior) { b.NoPut = true })
	r.must(r.azure.Put(widgetID, widget(0, "")))
	r.declare(widget(1, ""), "writeWith: PATCH")
	r.settle()
	r.wantRest(0)
	r.must(r.azure.Edit(widgetID, `{"properties": {"size": 7}}`))
	r.settle()
	r.wantValue("/properties/size", "1")

	// The record remembers the PATCH even if the rule is gone.
	r.declare(widget(1, ""), "")
	if result := r.remove(); result.Phase != engine.Abandoned || result.Decision.Reason != drift.ReasonConfigured {
		t.Errorf("the deletion ended in %d for %s", result.Phase, result.Decision.Reason)
	}
	r.wantExists(true)
}

func TestDeletingAWebAppLeavesItsPlan(t *testing.T) {
	const plan = providers + "Microsoft.Web/serverfarms/plan"
	for name, c := range map[string]struct {
		remove func(realRig) engine.Result
		stays  bool
	}{
		"with the built-in rules": {realRig.remove, true},
		"with no built-in rules": {func(r realRig) engine.Result {
			return r.engine.Remove(r.Context(), r.target, engine.Removal{Rules: new(rules.Set)})
		}, true},
		"with another parameter": {func(r realRig) engine.Result {
			r.declare("{}", "delete: {query: {deleteMetrics: true}}")
			return r.remove()
		}, true},
		"unless the object asks": {func(r realRig) engine.Result {
			r.declare("{}", "delete: {query: {DeleteEmptyServerFarm: true}}")
			return r.remove()
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRealRig(t, providers+"Microsoft.Web/sites/app", plan)
			r.declare(`{"location": "westus2", "properties": {"serverFarmId": "`+plan+`"}}`, "")
			r.settle()
			r.until(func() engine.Result { return c.remove(r) }, engine.Deleted)
			if r.azure.Exists(r.id) || r.azure.Exists(plan) != c.stays {
				t.Errorf("Azure has %q", r.azure.IDs())
			}
		})
	}
}

func TestQueryOfADeleteIsEscaped(t *testing.T) {
	const value = "a b&api-version=1999-01-01#/../x?"
	r := restingRig(t)
	r.declare(widget(1, "first"), `delete: {query: {note: "`+value+`"}}`)
	var sent *url.URL
	r.rewrite = func(request *http.Request, _ *http.Response) {
		if request.Method == http.MethodDelete {
			sent = request.URL
		}
	}
	r.until(r.remove, engine.Deleted)
	if want := (url.Values{"api-version": {r.target.APIVersion}, "note": {value}}); sent.Path != widgetID || sent.Query().Encode() != want.Encode() {
		t.Errorf("the DELETE went to %s", sent)
	}

	_, err := r.target.Client.Delete(t.Context(), r.target.ID, r.target.APIVersion, arm.DeleteOptions{Query: map[string]string{"API-Version": "x"}})
	if deletes := r.azure.CountsFor(widgetID).Deletes; err == nil || deletes != 1 {
		t.Errorf("with an api-version of its own: %v, and %d DELETEs in all", err, deletes)
	}
}

func TestProductTakesItsSubscriptionsOnlyIfAsked(t *testing.T) {
	const service = providers + "Microsoft.ApiManagement/service/api"
	r := newRealRig(t, service+"/products/gold", service)
	r.declare(widget(1, ""), "")
	r.settle()
	r.must(r.azure.Put(service+"/subscriptions/s", `{"properties": {"scope": "/products/gold"}}`))
	r.wantCure(r.remove(), "deleteSubscriptions: true")

	r.declare(widget(1, ""), "delete: {query: {deleteSubscriptions: true}}")
	r.until(r.remove, engine.Deleted)
	if r.azure.Exists(r.id) || r.azure.Exists(service+"/subscriptions/s") {
		t.Errorf("Azure has %q", r.azure.IDs())
	}
}

func TestDeleteCarriesTheLiveETag(t *testing.T) {
	r := restingRig(t, func(b *armtest.Behavior) { b.ETag, b.DeleteNeedsIfMatch = armtest.StrongETag, true })
	r.declare(widget(1, "first"), "delete: {ifMatch: true}")
	r.inject(armtest.Fault{Method: http.MethodDelete, Before: func() { r.must(r.azure.Edit(widgetID, `{"tags": {"team": "b"}}`)) }})
	if result := r.remove(); result.Phase != engine.WriteRefused {
		t.Errorf("after an edit behind the read, the step ended in %d", result.Phase)
	}
	r.until(r.remove, engine.Deleted)
	r.wantExists(false)
}

const managementGroup = "/providers/Microsoft.Management/managementGroups/m"

func (r realRig) forbidAbsentGroups() {
	r.azure.Define("Microsoft.Management/managementGroups", func(b *armtest.Behavior) {
		b.AbsentStatus, b.AbsentCode = http.StatusForbidden, "AuthorizationFailed"
	})
}

func TestAbsenceThatIsNoNotFound(t *testing.T) {
	const namespace = providers + "Microsoft.Relay/namespaces/n"
	for _, id := range []string{managementGroup, namespace + "/wcfRelays/w"} {
		r := newRealRig(t, id, namespace)
		r.forbidAbsentGroups()
		r.declare(widget(1, ""), "")
		r.settle()
		r.wantRest(1)
		r.must(r.azure.Delete(id))
		if sent := r.settle().Sent; sent == nil || sent.Reason != drift.ReasonNotFound {
			t.Errorf("%s: after an outside deletion, sent %+v", id, sent)
		}
		if r.until(r.remove, engine.Deleted); r.azure.Exists(id) {
			t.Errorf("%s is still there", id)
		}
	}
}

func TestLostPermissionIsNoDeletion(t *testing.T) {
	r := newRealRig(t, managementGroup)
	r.declare(widget(1, ""), "")
	r.settle()
	forbidden := armtest.Fault{ID: r.id, Method: http.MethodDelete, Status: http.StatusForbidden, Code: "AuthorizationFailed", Count: 1000}
	r.azure.Inject(forbidden)
	if result := r.remove(); result.Phase != engine.WriteRefused {
		t.Errorf("while the group can be read, the step ended in %d", result.Phase)
	}

	forbidden.Method = http.MethodGet
	r.azure.Inject(forbidden)
	began := r.now
	if reason := r.until(r.remove, engine.Abandoned).Decision.Reason; reason != drift.ReasonForbidden || r.now.Sub(began) < 2*time.Minute {
		t.Errorf("gave up for %s after %s", reason, r.now.Sub(began))
	}
}

const (
	assignments = providers + "Microsoft.Authorization/roleAssignments/"
	grant       = `{"properties": {"principalId": "p", "roleDefinitionId": "reader"}}`
)

func TestPermanentConflictIsRetriedOnceAPeriod(t *testing.T) {
	r := newRealRig(t, assignments+"ours")
	r.must(r.azure.Put(assignments+"theirs", grant))
	r.declare(grant, "")
	r.wantCure(r.sync(), "under another name")
	r.pass(period - time.Second)
	r.sync()
	r.must(r.azure.Delete(assignments + "theirs"))
	r.settle()
	r.wantRest(2)
}

func TestPermanentConflictWithOurOwnLostPut(t *testing.T) {
	r := newRealRig(t, assignments+"ours")
	r.declare(grant, "")
	r.azure.Inject(armtest.Fault{ID: r.id, Method: http.MethodPut, Status: http.StatusGatewayTimeout, Applied: true})
	r.sync()
	r.azure.Inject(armtest.Fault{ID: r.id, Method: http.MethodGet, Stale: true, Count: 2})
	r.azure.Inject(armtest.Fault{ID: r.id, Method: http.MethodPut, Status: http.StatusConflict, Code: "RoleAssignmentExists", Count: 1000})
	began := r.now
	if r.settle(); r.now.Sub(began) > time.Minute {
		t.Errorf("took %s to see that the PUT had been applied", r.now.Sub(began))
	}
}

const recoverRule = "recover: {code: ConflictError, message: deleted, send: {properties: {createMode: recover}}}"

func softDeletedVault(t *testing.T, ruleText string) realRig {
	r := newRealRig(t, providers+"Microsoft.KeyVault/vaults/v")
	r.must(r.azure.Put(r.id, `{"properties": {"enableSoftDelete": true, "undeclared": "old"}}`))
	r.must(r.azure.Delete(r.id))
	r.declare(`{"properties": {"enableSoftDelete": true, "size": 2}}`, ruleText)
	return r
}

func TestSoftDeletedVaultStaysSoUnlessAsked(t *testing.T) {
	r := softDeletedVault(t, "")
	for range 3 {
		result := r.sync()
		r.wantCure(result, "add the rule recover")
		r.pass(result.After)
	}
	if counts := r.azure.Counts(); r.azure.Exists(r.id) || counts.Puts != 3 || counts.Posts+counts.Deletes > 0 {
		t.Errorf("Azure had %+v, and has %q", counts, r.azure.IDs())
	}
}

func TestRecoveryIsFollowedByAnOrdinaryPut(t *testing.T) {
	r := softDeletedVault(t, recoverRule)
	r.goal.Adopt = true
	r.until(func() engine.Result { r.restart(); return r.sync() }, engine.Settled)
	r.wantValue("/properties/size", "2")
	r.wantValue("/properties/undeclared", "old") // A recovery is an adoption, which keeps what the body leaves out.
	r.wantRest(3)
}

func TestRecoveryIsAnAdoption(t *testing.T) {
	r := softDeletedVault(t, recoverRule)
	for range 3 {
		r.pass(2 * period)
		if result := r.sync(); result.Decision.Reason != drift.ReasonAlreadyExists || r.azure.Exists(r.id) {
			t.Fatalf("with no consent, a step ended for %s, and Azure has %q", result.Decision.Reason, r.azure.IDs())
		}
	}
	r.goal.Adopt = true
	if result := r.sync(); result.Sent == nil || result.Sent.Reason != drift.ReasonRecover {
		t.Errorf("right after the consent, a step sent %+v", result.Sent)
	}
	r.wantOwned(r.settle(), ownership.Adopted)
}

func TestOwnSoftDeletedVaultIsRecoveredWithNoConsent(t *testing.T) {
	r := newRealRig(t, providers+"Microsoft.KeyVault/vaults/v")
	r.declare(`{"properties": {"enableSoftDelete": true}}`, recoverRule)
	r.settle()
	r.pass(period)
	r.must(r.azure.Delete(r.id))
	r.wantOwned(r.settle(), ownership.Adopted)
}

func TestRefusedRecoveryWaitsAPeriod(t *testing.T) {
	r := softDeletedVault(t, recoverRule)
	r.azure.Inject(armtest.Fault{ID: r.id, Method: http.MethodPut, Status: http.StatusConflict, Code: "ConflictError", Message: "deleted", Count: 1000})
	r.goal.Adopt = true
	r.pass(r.sync().After)
	if result := r.sync(); result.Sent == nil || result.Sent.Reason != drift.ReasonRecover || result.After < period {
		t.Errorf("sent %+v, and the next PUT is due in %s", result.Sent, result.After)
	}
}

func TestOtherConflictsOfAVaultPass(t *testing.T) {
	r := newRealRig(t, providers+"Microsoft.KeyVault/vaults/v")
	r.declare(widget(1, ""), recoverRule)
	r.azure.Inject(armtest.Fault{ID: r.id, Method: http.MethodPut, Status: http.StatusConflict, Code: "ConflictError", Message: "parallel operations"})
	r.pass(r.sync().After)
	if result := r.sync(); result.Sent.Reason != drift.ReasonNotFound || r.now.Hour() > 0 {
		t.Errorf("sent a PUT for %s at %s", result.Sent.Reason, r.now)
	}
}
