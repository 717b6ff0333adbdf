package rulegen

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/putless/putless/pkg/rules/biceptypes"
	"github.com/putless/putless/pkg/rules/rulefile"
)

func TestIrregularTypes(t *testing.T) {
	const (
		once     = `{"type": "string", "x-ms-mutability": ["create"]}`
		readBack = `{"type": "string", "x-ms-mutability": ["create", "read"]}`
	)
	remove := func(required string) string {
		return `"delete": {"parameters": [{"in": "header", "name": "If-Match", "required": ` + required + `}]}`
	}
	empty := func(meaning string) string {
		return `"get": {"responses": {"204": {"description": "` + meaning + `"}}}`
	}
	put := send("put", "W")
	got := entriesOf(t, directory(spec(list(
		route("Test.A/patched/{n}", get("W"), send("patch", "W")),
		route("Test.A/regular/{n}", get("W"), put, send("patch", "W"), remove("false")),
		route("Test.A/guarded/{n}", get("W"), put, remove("true")),
		route("Test.A/missing/{n}", empty("Relay not found"), put),
		route("Test.A/quiet/{n}", empty("The link exists."), put),
		crud("Test.A/copies/{n}", "Copy"),
		crud("Test.A/modes/{n}", "Mode"),
	), list(
		body("W", ""),
		body("Copy", list(`"createMode": `+once, `"sourceId": `+once, `"sourceRegion": `+readBack, `"script": `+once)),
		body("Mode", list(`"createMode": `+readBack, `"sourceId": `+once)),
	))))

	for _, want := range []entry{
		{Type: "Test.A/patched", WriteWith: "PATCH"},
		{Type: "Test.A/regular"},
		{Type: "Test.A/guarded", Delete: &rulefile.Delete{IfMatch: true}},
		{Type: "Test.A/missing", AbsentOn: []rulefile.Absence{{Status: 204}}},
		{Type: "Test.A/quiet"},
		{Type: "Test.A/copies", CreateOnly: underProperties("createMode sourceId"), WriteOnly: underProperties("script")},
		{Type: "Test.A/modes", WriteOnly: underProperties("createMode sourceId")},
	} {
		if diff := cmp.Diff(want, got[want.Type]); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestPatchOnlyUntilAPutIsAdded(t *testing.T) {
	var f typesFile
	f.scoped("Test.A/widgets@2020-01-01", f.object("Old"), 0)
	f.widgets("2024-01-01")
	swagger := spec(route("Test.A/widgets/{w}", get("W"), send("patch", "W")), body("W", ""))
	got := entriesOfBoth(t, Source{"swagger", directory(swagger)}, f.source())

	want := entry{Type: "Test.A/widgets", APIVersion: []string{"2020-*"}, WriteWith: "PATCH"}
	if diff := cmp.Diff(want, got["Test.A/widgets@"]); diff != "" || got["Test.A/widgets"].WriteWith != "" {
		t.Errorf("for all versions: %+v; for some (-want +got):\n%s", got["Test.A/widgets"], diff)
	}
}

func TestTypesThatComeWithTheirParent(t *testing.T) {
	const remove = `"delete": {}`
	read, put := get("W"), send("put", "W")
	oneOf := func(names string) string {
		return `"parameters": [{"in": "path", "name": "n", "enum": [` + names + `]}]`
	}
	swagger := spec(list(
		route("Test.A/p/{p}/literal/default", read, put),
		route("Test.A/p/{p}/enum/{n}", oneOf(`"ftp", "scm"`), read, put),
		route("Test.A/p/{p}/secrets/{n}", read, put),
		route("Test.A/p/{p}/unreadable/default", put),
		route("Test.A/p/{p}/policy/{n}", oneOf(`"default"`), read, put, remove),
		route("Test.A/p/{p}/channels/{n}", oneOf(`"mail", "sms"`), read, put, remove),
		route("Test.A/p/{p}/config/web", read, put),
		route("Test.A/p/{p}/config/backup", put, remove),
		route("Test.A/p/{p}/backups/discover", put),
		route("Test.A/p/{p}/backups/{n}", read, remove),
		route("Test.A/p/{p}/freedLater/service", read, put),
		route("Test.A/top/default", read, put, remove),
	), body("W", ""))

	var f typesFile
	named := func(resourceType, name string, scopes int) {
		body := f.object(resourceType, member("name", name, biceptypes.Required))
		f.add(`{"$type": "ResourceType", "name": "%s@2025-01-01", "body": %s, "readableScopes": 8, "writableScopes": %d}`, resourceType, body, scopes)
	}
	fixed, free := f.add(`{"$type": "StringLiteralType", "value": "default"}`), f.add(`{"$type": "StringType"}`)
	named("Test.A/p/freedLater", free, 8)
	named("Test.B/p/literal", fixed, 8)
	named("Test.B/p/openEnum", f.add(`{"$type": "UnionType", "elements": [%s, %s]}`, fixed, free), 8)
	named("Test.B/p/free", free, 8)
	named("Test.B/top", fixed, 8)
	named("Test.B/extension", fixed, int(biceptypes.Extension))

	got := map[string]string{}
	for name, e := range entriesOfBoth(t, Source{"swagger", directory(swagger)}, f.source()) {
		if e.NoDelete {
			got[name] += "noDelete"
		}
		if e.ComesWithParent {
			got[name] += "comesWithParent"
		}
	}
	want := map[string]string{
		"Test.A/p/literal": "noDelete", "Test.A/p/enum": "noDelete", "Test.A/p/policy": "comesWithParent",
		"Test.B/p/literal": "comesWithParent", "Test.B/p/openEnum": "comesWithParent", "Test.B/extension": "comesWithParent",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
