package rulegen

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/putless/putless/pkg/internal/membername"
)

// Every case has a field named state that is ignored, so that a rule that ignores nothing fails too.
const state = `"state": ` + flagged

func TestIgnore(t *testing.T) {
	size := func(schema string) string { return list(state, `"size": `+schema) }
	var otherProviders []string
	for i := range minProvidersOfSetting {
		otherProviders = append(otherProviders, crud(fmt.Sprintf("Test.P%d/things/{t}", i), "Thing"))
	}

	tests := map[string]struct {
		files []string
		also  []string // ignored beside state, under /properties
	}{
		"flags in each spelling": {
			[]string{widget(list(state,
				`"a": {"type": "string", "x-ms-mutability": ["read"]}`,
				`"b": {"$ref": "#/definitions/Plain", "readOnly": true}`,
				`"c": `+ref("Flagged"),
				`"d/e": `+flagged), `"Plain": `+plain, `"Flagged": `+flagged)},
			[]string{"a", "b", "c", "d~1e"},
		},
		"flags that are contradicted": {
			[]string{widget(list(state,
				`"a": {"type": "string", "readOnly": true, "x-ms-mutability": ["read", "create"]}`,
				`"b": {"$ref": "#/definitions/Flagged", "readOnly": false}`,
				`"c": {"required": ["size"], "properties": {"size": `+flagged+`}}`), `"Flagged": `+flagged)},
			nil,
		},
		"writable in the PUT model": {
			[]string{spec(route("Test.A/widgets/{w}", get("Widget"), send("put", "Create")),
				list(body("Widget", size(flagged)), body("Create", `"size": `+plain)))},
			nil,
		},
		"writable at the top of the PATCH model": {
			[]string{spec(route("Test.A/widgets/{w}", get("Widget"), send("put", "Widget"), send("patch", "Update")),
				list(body("Widget", size(flagged)), `"Update": `+object(`"size": `+plain)))},
			nil,
		},
		"writable in another api-version, in other letter case": {
			[]string{widget(size(flagged)), spec(crud("test.a/Widgets/{name}", "Old"), body("Old", `"Size": `+plain))},
			nil,
		},
		"writable in a definition of the same name": {
			[]string{
				widget(list(state, `"disk": `+ref("Disk")), `"Disk": `+object(`"size": `+flagged)),
				spec(crud("Test.A/gadgets/{g}", "Gadget"), list(body("Gadget", `"volume": `+ref("Disk")), `"Disk": `+object(`"size": `+plain))),
			},
			nil,
		},
		"writable in an object of the same name at another provider": {
			[]string{
				widget(list(state, `"approval": `+object(`"status": `+flagged))),
				spec(crud("Test.B/gadgets/{g}", "Gadget"), body("Gadget", `"approval": `+object(`"status": `+plain))),
			},
			nil,
		},
		"writable where another type embeds this one": {
			[]string{widget(size(flagged)), spec(crud("Test.A/gadgets/{g}", "Gadget"), body("Gadget", `"widgets": `+object(`"size": `+plain)))},
			nil,
		},
		"a name that is a setting nearly everywhere": {
			[]string{widget(size(flagged)), spec(list(otherProviders...), body("Thing", `"size": `+plain))},
			nil,
		},
		"a name that is a setting at a few providers": {
			[]string{widget(size(flagged)), spec(list(otherProviders[1:]...), body("Thing", `"size": `+plain))},
			[]string{"size"},
		},
		"switches": {
			[]string{widget(list(state, `"enableTLS": `+flagged, `"httpEnabled": `+flagged, `"enabledTime": `+flagged))},
			[]string{"enabledTime"},
		},
		"bases and subtypes": {
			[]string{widget(list(state, `"pet": `+ref("Pet"), `"cat": `+ref("Cat")),
				`"Pet": {"discriminator": "kind", "properties": {"kind": `+flagged+`, "age": `+flagged+`}}`,
				`"Cat": {"allOf": [`+ref("Pet")+`], "properties": {"mood": `+flagged+`, "lives": `+flagged+`}}`,
				`"Dog": {"allOf": [`+ref("Pet")+`], "properties": {"fleas": `+flagged+`}}`,
				`"Pug": {"allOf": [`+ref("Dog")+`], "properties": {"fleas": `+plain+`}}`)},
			[]string{"cat/age", "cat/lives", "cat/mood", "pet/age", "pet/lives", "pet/mood"},
		},
		"cycles": {
			[]string{widget(list(state, `"tree": `+ref("Tree"), `"loop": `+ref("Loop")),
				`"Tree": `+object(`"weight": `+flagged+`, "branches": `+array(ref("Tree"))),
				`"Loop": {"$ref": "#/definitions/Loop", "allOf": [`+ref("Loop")+`]}`)},
			[]string{"tree/weight"},
		},
		"maps keep their keys": {
			[]string{widget(list(state, `"byZone": {"additionalProperties": `+object(`"load": `+flagged)+`}`,
				`"labels": {"additionalProperties": `+flagged+`}`, `"open": {"additionalProperties": true}`))},
			[]string{"byZone/*/load"},
		},
		"a bag of settings": {
			[]string{widget(list(state, `"config": {"additionalProperties": `+plain+`, "properties": {"size": `+flagged+`}}`))},
			nil,
		},
		"a PUT model that takes anything": {
			[]string{spec(route("Test.A/widgets/{w}", get("Widget"), send("put", "Create")),
				list(body("Widget", list(state, `"config": `+object(`"size": `+flagged))), body("Create", `"config": {"type": "object"}`)))},
			nil,
		},
		"identifiers of elements and references": {
			[]string{widget(list(state, `"ports": `+array(object(list(`"id": `+flagged, `"name": `+flagged, `"type": `+flagged, `"load": `+flagged)))))},
			[]string{"ports/*/load"},
		},
		"a read-only container with writable content": {
			[]string{widget(list(state,
				`"a": {"readOnly": true, "properties": {"size": {"type": "string", "x-ms-mutability": ["update"]}, "load": `+flagged+`}}`,
				`"b": {"readOnly": true, "properties": {"size": `+plain+`}}`))},
			[]string{"a/load", "b"},
		},
		"references to other resources": {
			[]string{spec(list(crud("Test.A/widgets/{w}", "Widget"), crud("Test.A/gadgets/{g}", "Gadget")), list(
				body("Widget", list(state, `"gadget": `+ref("Gadget"), `"usedBy": {"readOnly": true, "items": `+ref("Gadget")+`}`)),
				body("Gadget", list(`"load": `+flagged, `"resourceGuid": `+flagged))))},
			[]string{"usedBy"},
		},
		"only the resource's own incarnation stays": {
			[]string{widget(list(state, `"resourceGuid": `+flagged, `"widgetId": `+flagged, `"keyCreationTime": `+flagged,
				`"detail": `+object(`"createdAt": `+flagged), `"peers": `+array(object(`"resourceGuid": `+flagged))))},
			[]string{"keyCreationTime", "peers/*/resourceGuid"},
		},
		"digests of what a GET withholds": {
			[]string{widget(list(state, `"secretUriWithVersion": `+flagged, `"tls": `+object(`"thumbprint": `+flagged+`, "issuer": `+flagged)))},
			[]string{"tls/issuer"},
		},
		"a stamp beside a secret": {
			[]string{widget(list(state, `"updatedAt": `+flagged,
				`"login": `+object(`"updatedAt": `+flagged+`, "password": {"type": "string", "x-ms-secret": true}`)))},
			[]string{"updatedAt"},
		},
		"the envelope and bookkeeping": {
			[]string{spec(crud("Test.A/widgets/{w}", "Widget"), `"Widget": `+object(list(
				`"etag": `+flagged, `"sku": `+flagged, `"systemData": `+flagged, `"identity": `+object(`"tenantId": `+flagged),
				`"properties": {"readOnly": true, "properties": {`+list(state, `"provisioningState": `+flagged, `"a*": `+flagged)+`}}`)))},
			nil,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			want := []string{"/properties/state"}
			for _, path := range test.also {
				want = append(want, "/properties/"+path)
			}
			got := entriesOf(t, directory(test.files...))["Test.A/widgets"].Ignore
			if diff := cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare)); diff != "" {
				t.Errorf("ignored paths (-want +got):\n%s", diff)
			}
		})
	}
}

func TestChildCollections(t *testing.T) {
	paths := list(
		crud("Test.A/widgets/{w}", "Widget"),
		crud("Test.A/widgets/{w}/rules/{r}", "Rule"),
		crud("Test.A/widgets/{w}/widgetLinks/{l}", "Link"),
		crud("Test.A/widgets/{w}/origins/{o}", "Origin"),
		crud("Test.A/widgets/{w}/policies/{p}", "Policy"),
		crud("Test.A/widgets/{w}/privateEndpointConnections/{c}", "Connection"),
		crud("Test.A/gadgets/{g}/privateEndpointConnections/{c}", "Connection"),
		route("Test.A/widgets/{w}/probes/{p}", get("Probe")),
	)
	definitions := list(
		body("Widget", list(
			`"rules": `+array(ref("Rule")),
			`"defaultRules": `+array(ref("Rule")),
			`"links": `+array(ref("Link")),
			`"origins": `+array(ref("InlineOrigin")),
			`"policies": `+array(object(`"objectId": `+plain)),
			`"privateEndpointConnections": `+array(ref("Connection")),
			`"probes": `+array(ref("Probe")),
		)),
		body("Rule", ""), body("Link", `"load": `+flagged), body("Origin", ""), body("InlineOrigin", ""),
		body("Policy", ""), body("Connection", ""), body("Probe", ""),
	)
	got := entriesOf(t, directory(spec(paths, definitions)))

	const connections = "/properties/privateEndpointConnections"
	for _, want := range []entry{
		{
			Type:     "Test.A/widgets",
			Ignore:   []string{connections, "/properties/links/*/properties/load"},
			Preserve: []string{"/properties/links", "/properties/origins", "/properties/rules"},
		},
		{Type: "Test.A/gadgets", Ignore: []string{connections}},
	} {
		if diff := cmp.Diff(want, got[want.Type]); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestStampsOfSecretsStay(t *testing.T) {
	got := entriesOf(t, directory(spec(
		list(crud("Test.A/widgets/{w}", "Item"), crud("Test.A/widgets/{w}/secrets/{s}", "Item")),
		body("Item", list(state, `"updated": `+flagged)))))

	for name, want := range map[string][]string{
		"Test.A/widgets":         {"/properties/state", "/properties/updated"},
		"Test.A/widgets/secrets": {"/properties/state"},
	} {
		if diff := cmp.Diff(want, got[name].Ignore); diff != "" {
			t.Errorf("%s: ignored paths (-want +got):\n%s", name, diff)
		}
	}
}

func TestChildrenThatCannotBeSentBack(t *testing.T) {
	got := entriesOf(t, directory(spec(
		list(route("Test.A/widgets/{w}", get("Widget"), send("put", "Create")), crud("Test.A/widgets/{w}/stores/{s}", "Store")),
		list(body("Widget", `"stores": `+array(ref("Store"))), body("Store", ""), body("Create", `"stores": `+array(ref("NewStore"))),
			`"NewStore": `+object(`"properties": {"required": ["accessKey"], "properties": {"accessKey": `+plain+`}}`)))))

	want := entry{Type: "Test.A/widgets", Ignore: []string{"/properties/stores"}, WriteOnly: underProperties("stores/*/properties/accessKey")}
	if diff := cmp.Diff(want, got[want.Type]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSecrets(t *testing.T) {
	const secret = `{"type": "string", "x-ms-secret": true}`
	got := entriesOf(t, directory(widget(list(
		`"a": `+secret,
		`"b": {"type": "string", "format": "password"}`,
		`"c": `+array(ref("Secret")),
		`"d": {"readOnly": true, "properties": {"value": `+secret+`, "label": `+plain+`}}`,
	), `"Secret": `+secret)))

	want := []string{"/properties/a", "/properties/b", "/properties/c/*", "/properties/d/value"}
	if diff := cmp.Diff(want, got["Test.A/widgets"].Sensitive); diff != "" {
		t.Errorf("sensitive paths (-want +got):\n%s", diff)
	}
}

func TestMarksIncarnation(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "created createdAt createdOn creationTime creationTimeUTC serverCreateTime timeCreated dateCreated vmId uniqueId resourceUID immutableId principalId _rid policyId",
		false: "keyCreationTime lastCreatedAt updatedAt createMode failoverGroupId masterServerId valid state",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := membername.MarksIncarnation("policies", strings.ToLower(name)); got != want {
				t.Errorf("membername.MarksIncarnation(%q) = %v", name, got)
			}
		}
	}
}
