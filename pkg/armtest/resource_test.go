package armtest_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/armtest"
)

func TestAnyTypeAtAnyScope(t *testing.T) {
	for _, c := range []struct{ id, resourceType string }{
		{group + "/providers/A.B/cs/c", "A.B/cs"},
		{widget + "/parts/providers", widgetType + "/parts"},
		{widget + "/providers/A.B/extensions/e", "A.B/extensions"},
		{subscription + "/providers/A.B/cs/c", "A.B/cs"},
		{"/providers/Microsoft.Management/managementGroups/m", "Microsoft.Management/managementGroups"},
	} {
		t.Run(c.id, func(t *testing.T) {
			w := newWorld(t)
			must(t, w.Put(widget, `{}`))
			w.get(c.id).want(404, `"ResourceNotFound"`)
			w.put(c.id, `{"properties":{"n":9007199254740993}}`).want(201)
			equal(t, w.get(strings.ToUpper(c.id)).want(200, "9007199254740993", c.id).field("type"), c.resourceType)
			w.send("HEAD", c.id, "").want(204)
			w.get(c.id[:strings.LastIndex(c.id, "/")]).want(200, c.id)
			w.send("DELETE", c.id, "").want(200)
			w.send("DELETE", c.id, "").want(204)
			w.send("HEAD", c.id, "").want(404)
		})
	}
}

func TestBadRequestsWriteNothing(t *testing.T) {
	w := newWorld(t)
	w.put(widget, `{}`, "Authorization", "").want(401, "AuthenticationFailed")
	w.put(widget, `{}`, "Authorization", "Bearer other").want(401, "InvalidAuthenticationToken")
	w.put(w.URL()+widget, `{}`).want(400, "MissingApiVersionParameter")
	for _, body := range []string{``, `null`, `[]`, `{} {}`, `{"properties":1}`} {
		w.put(widget, body).want(400, "InvalidRequestContent")
	}
	w.put(widget, strings.Repeat(" ", 4<<20)+`{}`).want(413)
	w.put(widget+"/../x", `{}`).want(400, "InvalidRequestUri")
	w.put(vnet, `{}`).want(400, "LocationRequired")
	w.put(vnet, `{"location":"x","properties":{"subnets":[{"name":"a"},{"name":"A"}]}}`).want(400, "InvalidResourceName")
	w.put(vnet, `{"location":"x","properties":{"subnets":[1]}}`).want(400, "InvalidResourceName")
	w.put(group, `{"location":"eastus"}`).want(409, "InvalidResourceLocation")
	w.put(widget+"/parts/p", `{}`).want(404, "ParentResourceNotFound")
	w.put(group+"2/providers/A.B/cs/c", `{}`).want(404, "ResourceGroupNotFound")
	w.send("PATCH", widget, `{}`).want(404)
	equal(t, fmt.Sprint(w.IDs()), "["+group+"]")
}

func TestProviderFillsInAndHidesValues(t *testing.T) {
	const server = group + "/providers/Microsoft.DBforPostgreSQL/flexibleServers/db"
	const body = `{"location":"westus2","properties":{"administratorLoginPassword":"hunter2","state":"Mine"}}`
	w := newWorld(t)
	w.SetPolicyTags(map[string]string{"team": "core"})
	w.apply(server, body)
	first := w.get(server).want(200, `"West US 2"`, `"backupRetentionDays":7`, `"state":"Ready"`, `"team":"core"`, "db.postgres")
	first.without("hunter2")
	moving := []string{"properties", "backup", "earliestRestoreDate"}
	differ(t, first.field(moving...), w.get(server).field(moving...))

	w.apply(server, `{"location":"West US 2"}`)
	equal(t, w.Value(server, "/properties/administratorLoginPassword"), "hunter2")
	equal(t, w.Value(server, "/systemData/createdAt"), first.field("systemData", "createdAt"))

	must(t, w.Delete(server))
	must(t, w.Put(server, body))
	differ(t, w.Value(server, "/systemData/createdAt"), first.field("systemData", "createdAt"))
}

func TestDefineAffectsOneServer(t *testing.T) {
	w, other := newWorld(t), newWorld(t)
	w.Define("microsoft.network/VIRTUALNETWORKS", func(b *armtest.Behavior) {
		b.Defaults["/properties/owner"] = "{group}/{name}"
		b.LowercaseGroup = true
		b.Normalize = func(body map[string]any) { body["kind"] = "normal" }
	})
	w.apply(vnet, located)
	other.apply(vnet, located)
	w.get(vnet).want(200, `"owner":"RG/net"`, "/resourcegroups/rg/", `"kind":"normal"`, "resourceGuid")
	other.get(vnet).want(200).without("owner")
}

func TestPutStylesAndPatch(t *testing.T) {
	for _, c := range []struct {
		method string
		style  armtest.PutStyle
		want   string
	}{
		{"PUT", armtest.Replace, `{"c":3}`},
		{"PUT", armtest.Merge, `{"a":1,"c":3}`},
		{"PUT", armtest.MergeIgnoringNull, `{"a":1,"b":2,"c":3}`},
		{"PATCH", armtest.Replace, `{"a":1,"c":3}`},
	} {
		w := newWorld(t)
		w.Define(widgetType, func(b *armtest.Behavior) { b.Put, b.NoState = c.style, true })
		w.apply(widget, `{"tags":{"old":"1"},"properties":{"a":1,"b":2}}`)
		w.send(c.method, widget, `{"tags":{"new":"2"},"properties":{"b":null,"c":3}}`).want(200)
		equal(t, w.Value(widget, "/properties"), c.want)
		equal(t, w.Value(widget, "/tags"), `{"new":"2"}`)
	}
}

func TestETagStyles(t *testing.T) {
	for style, c := range map[armtest.ETagStyle]struct {
		field  []string
		header bool
	}{
		armtest.WeakETag:       {[]string{"etag"}, true},
		armtest.StrongETag:     {[]string{"etag"}, true},
		armtest.BodyETag:       {[]string{"etag"}, false},
		armtest.CamelCaseETag:  {[]string{"eTag"}, false},
		armtest.PropertiesETag: {[]string{"properties", "eTag"}, false},
		armtest.HeaderETag:     {nil, true},
	} {
		w := newWorld(t)
		w.Define(widgetType, func(b *armtest.Behavior) { b.ETag = style })
		w.put(widget, `{}`, "If-Match", "*").want(412)
		w.put(widget, `{}`, "If-None-Match", "*").want(201)
		w.put(widget, `{}`, "If-None-Match", "*").want(412)
		read := w.get(widget)
		etag := read.header.Get("ETag")
		equal(t, etag != "", c.header)
		if c.field != nil {
			etag = read.field(c.field...)
		}
		equal(t, strings.HasPrefix(etag, "W/"), style == armtest.WeakETag)
		w.put(widget, `{}`, "If-Match", etag).want(200)
		w.put(widget, `{}`, "If-Match", etag).want(412)
		w.send("DELETE", widget, "", "If-Match", etag).want(412)
		w.Define(widgetType, func(b *armtest.Behavior) { b.IgnoreConditions = true })
		w.put(widget, `{}`, "If-Match", etag).want(200)
	}
}

func TestMovingETagStillAllowsConditionalPut(t *testing.T) {
	w := newWorld(t)
	w.Define(widgetType, func(b *armtest.Behavior) { b.ETag, b.MovingETag = armtest.WeakETag, true })
	w.apply(widget, `{}`)
	first, second := w.get(widget).field("etag"), w.get(widget).field("etag")
	w.put(widget, `{}`, "If-Match", first).want(412)
	w.put(widget, `{}`, "If-Match", second).want(200)
}

func TestSubnetsArePartOfTheirNetwork(t *testing.T) {
	const a, b, peering = vnet + "/subnets/a", vnet + "/subnets/b", vnet + "/virtualNetworkPeerings/p"
	w := newWorld(t)
	w.apply(vnet, `{"location":"westus2","properties":{"subnets":[{"name":"a"}]}}`)
	before := w.get(vnet).field("etag")
	w.put(b, `{}`).want(201)
	w.put(vnet, located).want(409, "AnotherOperationInProgress")
	w.put(a, `{}`).want(409)
	w.wait()
	w.apply(peering, `{}`)
	equal(t, w.get(vnet).want(200, a, b).field("etag"), w.get(a).want(200).field("etag"))
	w.put(vnet, located, "If-Match", before).want(412)

	const nic = group + "/providers/Microsoft.Network/networkInterfaces/nic"
	must(t, w.Put(nic, `{"location":"westus2","properties":{"ipConfigurations":[{"subnet":{"id":"`+b+`"}}]}}`))
	w.put(vnet, located).want(400, "InUseSubnetCannotBeDeleted")
	w.send("DELETE", b, "").want(400, "InUseSubnetCannotBeDeleted")
	w.send("DELETE", vnet, "").want(400, "InUseSubnetCannotBeDeleted")
	must(t, w.Delete(nic))

	must(t, w.Edit(vnet, `{"tags":{"a":"b"}}`))
	w.get(vnet).want(200, a, b)
	w.apply(vnet, located)
	equal(t, fmt.Sprint(w.IDs()), fmt.Sprint([]string{group, vnet, peering}))
}

func TestDeleteCascades(t *testing.T) {
	w := newWorld(t)
	w.apply(widget, `{}`)
	w.apply(widget+"/parts/p", `{}`)
	location := w.send("DELETE", group, "").want(202).header.Get("Location")
	equal(t, w.send("DELETE", group, "").want(202).header.Get("Location"), location)
	w.get(group).want(200, "Deleting")
	w.put(widget, `{}`).want(409, "ResourceGroupBeingDeleted")
	w.wait()
	w.get(location).want(200)
	w.get(widget).want(404, "ResourceGroupNotFound")
	equal(t, len(w.IDs()), 0)
}

func TestLocks(t *testing.T) {
	const lock = widget + "/providers/Microsoft.Authorization/locks/l"
	w := newWorld(t)
	w.apply(widget, `{}`)
	w.apply(lock, `{"properties":{"level":"CanNotDelete"}}`)
	w.put(widget, `{}`).want(200)
	w.send("DELETE", widget, "").want(409, "ScopeLocked")
	w.send("DELETE", group, "").want(409, "ScopeLocked")
	w.apply(lock, `{"properties":{"level":"ReadOnly"}}`)
	w.put(widget+"/parts/p", `{}`).want(409, "ScopeLocked")
	w.send("POST", widget+"/listKeys", "").want(409, "ScopeLocked")
	w.get(widget).want(200)
	w.send("DELETE", lock, "").want(200)
	w.send("DELETE", widget, "").want(200)
}

func TestTypeWithoutGet(t *testing.T) {
	w := newWorld(t)
	w.Define(widgetType, func(b *armtest.Behavior) { b.NoGet = true })
	w.apply(widget, `{}`)
	w.get(widget).want(405)
	w.send("HEAD", widget, "").want(204)
}

func TestKeysAreEmptyUntilCreatedAndRotate(t *testing.T) {
	const account = group + "/providers/Microsoft.DocumentDB/databaseAccounts/c"
	w := newWorld(t)
	w.put(account, located).want(201)
	equal(t, w.send("POST", account+"/listKeys", "").want(200).body, "{}")
	w.wait()
	key := func() string { return w.send("POST", account+"/listKeys", "").want(200).field("primaryMasterKey") }
	first, shown := key(), w.get(account).body
	differ(t, first, "")
	w.apply(account, located)
	equal(t, key(), first)
	must(t, w.RotateKeys(account))
	differ(t, key(), first)
	equal(t, w.get(account).body, shown)
	w.send("POST", account+"/explode", "").want(404)
}

func TestProviderRegistration(t *testing.T) {
	const provider = subscription + "/providers/Example.Things"
	w := newWorld(t)
	w.Unregister("example.things")
	w.put(widget, `{}`).want(409, "MissingSubscriptionRegistration")
	w.send("POST", provider+"/register", "").want(200, `"Registering"`)
	w.put(widget, `{}`).want(409)
	w.wait()
	w.get(provider).want(200, `"Registered"`)
	w.put(widget, `{}`).want(201)
}

func TestAKSRewritesItsLoadBalancer(t *testing.T) {
	const cluster = group + "/providers/Microsoft.ContainerService/managedClusters/k"
	const balancer = subscription + "/resourceGroups/MC_RG_k_westus2/providers/Microsoft.Network/loadBalancers/kubernetes"
	w := newWorld(t)
	w.apply(cluster, located)
	must(t, w.Put(balancer+"/outboundRules/mine", `{}`))
	must(t, w.Put(balancer+"/probes/service", `{}`))
	read := w.get(balancer).want(200, "aksOutboundRule", "mine")

	w.apply(cluster, located)
	w.get(balancer).want(200, "aksOutboundRule", "probes/service").without("mine")
	w.put(balancer, read.body, "If-Match", read.field("etag")).want(412, "PreconditionFailedEtagMismatch")
	must(t, w.Delete(cluster))
	equal(t, w.Exists(balancer), false)
}

func TestOutsideChangesNameTheirProblem(t *testing.T) {
	w := newWorld(t)
	for want, err := range map[string]error{
		"does not exist":         w.Edit(widget, `{}`),
		"not a JSON object":      w.Edit(group, `{`),
		"not the ID":             w.Put(subscription, `{}`),
		"ParentResourceNotFound": w.Put(widget+"/parts/p", `{}`),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func BenchmarkShortHistory(b *testing.B) {
	for b.Loop() {
		w := newWorld(b)
		w.apply(vnet, located)
		w.get(vnet).want(http.StatusOK)
	}
}

func BenchmarkGetAtRest(b *testing.B) {
	for _, size := range []int{100, 50_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			w := newWorld(b)
			for i := range size {
				must(b, w.Put(fmt.Sprint(vnet, i), located))
				w.get(fmt.Sprint(vnet, i))
			}
			for i := 0; b.Loop(); i++ {
				w.get(fmt.Sprint(vnet, i%size)).want(http.StatusOK)
			}
		})
	}
}
