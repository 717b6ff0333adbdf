package rulegen

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/putless/putless/pkg/rules/biceptypes"
)

// typesFile builds a types.json. Its methods return the reference to what they add.
type typesFile struct{ members []string }

func (f *typesFile) add(format string, args ...any) string {
	f.members = append(f.members, fmt.Sprintf(format, args...))
	return fmt.Sprintf(`{"$ref": "#/%d"}`, len(f.members)-1)
}

func member(name, ref string, flags int) string {
	return fmt.Sprintf(`%q: {"type": %s, "flags": %d}`, name, ref, flags)
}

func (f *typesFile) text(name string, flags int) string {
	return member(name, f.add(`{"$type": "StringType"}`), flags)
}

func (f *typesFile) object(name string, members ...string) string {
	return f.add(`{"$type": "ObjectType", "name": %q, "properties": {%s}}`, name, list(members...))
}

func (f *typesFile) array(item string) string {
	return f.add(`{"$type": "ArrayType", "itemType": %s}`, item)
}

// embedded is a resource as it shows in another's body.
func (f *typesFile) embedded(name, properties string) string {
	return f.object(name, f.text("id", 0), member("properties", properties, 0))
}

func (f *typesFile) scoped(name, properties string, writable int) {
	resourceType, _, _ := strings.Cut(name, "@")
	body := f.object(resourceType, f.text("id", biceptypes.ReadOnly), f.text("apiVersion", biceptypes.ReadOnly), member("properties", properties, 0))
	f.add(`{"$type": "ResourceType", "name": %q, "body": %s, "readableScopes": 8, "writableScopes": %d}`, name, body, writable)
}

func (f *typesFile) resource(name, properties string) { f.scoped(name, properties, 8) }

// widgets adds a version of Test.A/widgets, with a read-only state beside the members.
func (f *typesFile) widgets(version string, members ...string) {
	f.resource("Test.A/widgets@"+version, f.object("WidgetProperties", append(members, f.text("state", biceptypes.ReadOnly))...))
}

func bicepSource(text string) Source {
	return Source{"bicep", fstest.MapFS{"a/types.json": {Data: []byte(text)}, "index.json": {Data: []byte("{}")}}}
}

func (f *typesFile) source() Source { return bicepSource("[" + list(f.members...) + "]") }

func underProperties(names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, "/properties/"+name)
	}
	return paths
}

func TestBicep(t *testing.T) {
	const version = "2024-01-01"
	for name, test := range map[string]struct {
		build                       func(*typesFile)
		ignore, preserve, sensitive string
		readOnly, writeOnly         string
	}{
		"arrays and maps": {ignore: "byZone/*/load ports/*/load state", build: func(f *typesFile) {
			port := f.object("Port", f.text("load", biceptypes.ReadOnly), f.text("number", 0))
			byZone := f.add(`{"$type": "ObjectType", "name": "ByZone", "properties": {}, "additionalProperties": %s}`, port)
			f.widgets(version, member("ports", f.array(port), 0), member("byZone", byZone, 0))
		}},
		"writable in one variant": {ignore: "pet/age pet/mood state", build: func(f *typesFile) {
			cat := f.object("Cat", f.text("mood", biceptypes.ReadOnly), f.text("fleas", biceptypes.ReadOnly))
			dog := f.object("Dog", f.text("fleas", 0))
			f.widgets(version, member("pet", f.add(`{"$type": "DiscriminatedObjectType", "name": "Pet", "discriminator": "kind",
				"baseProperties": {%s}, "elements": {"cat": %s, "dog": %s}}`, f.text("age", biceptypes.ReadOnly), cat, dog), 0))
		}},
		"writable at one api-version": {ignore: "state", build: func(f *typesFile) {
			f.widgets("2019-01-01", f.text("size", 0))
			f.widgets(version, f.text("size", biceptypes.ReadOnly))
		}},
		"an api-version with no PUT": {ignore: "state", build: func(f *typesFile) {
			f.scoped("Test.A/widgets@2019-01-01", f.object("Old", f.text("size", biceptypes.ReadOnly)), 0)
			f.widgets(version)
		}},
		"incarnations, switches and masters": {ignore: "state", readOnly: "createdAt masterServerId", build: func(f *typesFile) {
			f.widgets(version, f.text("createdAt", biceptypes.ReadOnly), f.text("tlsEnabled", biceptypes.ReadOnly), f.text("masterServerId", biceptypes.ReadOnly))
		}},
		"stamps beside what a GET withholds": {ignore: "c/updatedAt state", sensitive: "d", readOnly: "a/updatedAt b/updatedAt", writeOnly: "a/script b/adminPassword", build: func(f *typesFile) {
			stamp := f.text("updatedAt", biceptypes.ReadOnly)
			f.widgets(version,
				member("a", f.object("A", stamp, f.text("script", biceptypes.WriteOnly)), 0),
				member("b", f.object("B", stamp, f.text("adminPassword", 0)), 0),
				member("c", f.object("C", stamp, f.text("size", 0)), 0),
				member("d", f.add(`{"$type": "StringType", "sensitive": true}`), 0))
		}},
		"children and references": {ignore: "links/*/properties/load state usedBy", preserve: "links", writeOnly: "stores/*/properties/password", build: func(f *typesFile) {
			link, store := f.object("LinkProperties", f.text("load", biceptypes.ReadOnly)), f.object("StoreProperties", f.text("password", 0))
			gadget := f.object("GadgetProperties", f.text("wear", biceptypes.ReadOnly))
			f.resource("Test.A/widgets/widgetLinks@"+version, link)
			f.resource("Test.A/widgets/stores@"+version, store)
			f.resource("Test.A/gadgets@"+version, gadget)
			f.widgets(version,
				member("links", f.array(f.embedded("Link", link)), 0),
				member("stores", f.array(f.embedded("Store", store)), 0),
				member("gadget", f.embedded("Gadget", gadget), 0),
				member("usedBy", f.array(f.embedded("Gadget", gadget)), biceptypes.ReadOnly))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			var f typesFile
			test.build(&f)
			want := entry{Type: "Test.A/widgets", Ignore: underProperties(test.ignore), Preserve: underProperties(test.preserve), Sensitive: underProperties(test.sensitive)}
			want.ReadOnly, want.WriteOnly = underProperties(test.readOnly), underProperties(test.writeOnly)
			if diff := cmp.Diff(want, entriesOfBoth(t, Source{}, f.source())[want.Type]); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestBothSources(t *testing.T) {
	var f typesFile
	f.widgets("2013-01-01", f.text("count", 0), f.text("size", 0))
	f.widgets("2015-01-01", f.text("count", biceptypes.ReadOnly), f.text("size", 0))
	f.widgets("2017-03-01", f.text("count", 0), f.text("size", 0))
	f.widgets("2017-09-01", f.text("count", biceptypes.ReadOnly), f.text("size", 0), f.text("patched", biceptypes.ReadOnly), f.text("health", biceptypes.ReadOnly))
	swagger := spec(route("Test.A/widgets/{w}", get("Widget"), send("put", "Create"), send("patch", "Update")), list(
		body("Widget", list(`"count": `+flagged, `"size": `+flagged, `"health": `+plain, `"patched": `+plain, `"load": `+flagged)),
		body("Create", `"colour": `+plain), body("Update", `"patched": `+plain)))

	want := map[string]entry{
		"Test.A/widgets": {Type: "Test.A/widgets", Ignore: underProperties("health load state")},
		"Test.A/widgets@": {
			Type: "Test.A/widgets", Ignore: underProperties("count"),
			APIVersion: []string{"2015-*", "2017-09-01", "2018-*", "2019-*", "202*", "203*"},
		},
	}
	if diff := cmp.Diff(want, entriesOfBoth(t, Source{"swagger", directory(swagger)}, f.source())); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTypeList(t *testing.T) {
	var f typesFile
	for _, version := range []string{"2023-01-01", "2024-01-01", "2025-01-01-preview"} {
		f.widgets(version)
	}
	f.scoped("Test.A/usages@2020-01-01-preview", f.object("Usage"), 0)
	result, err := Generate(Source{"swagger", directory(spec(crud("Test.B/things/{t}", "Thing"), body("Thing", "")))}, f.source())
	if err != nil {
		t.Fatal(err)
	}
	want := credit + "Test.A/usages 2020-01-01-preview\nTest.A/widgets 2024-01-01\nTest.B/things\n"
	if diff := cmp.Diff(want, string(result.Lists[0].Text)); diff != "" || result.Types != 2 {
		t.Errorf("%d types have an entry, want 2; the list (-want +got):\n%s", result.Types, diff)
	}
}

func TestBadBicep(t *testing.T) {
	const scopes = `"readableScopes": 8, "writableScopes": 8`
	resource := func(name, ref, scopes string) string {
		return fmt.Sprintf(`[{"$type": "ResourceType", "name": %q, "body": {"$ref": %q}, %s}]`, name, ref, scopes)
	}
	for want, text := range map[string]string{
		"bicep: a/types.json: not valid JSON":        `[{`,
		"definitions: the document has the wrong ty": `{}`,
		`/0: unknown $type "NewType"`:                `[{"$type": "NewType"}]`,
		`"../x@2024-01-01" is not TYPE@VERSION`:      resource("../x@2024-01-01", "#/0", scopes),
		`$ref "#/7" names no member`:                 resource("Test.A/w@2024-01-01", "#/7", scopes),
		"lacks readableScopes":                       resource("Test.A/w@2024-01-01", "#/0", `"scopeType": 8`),
		"no resource type that has a PUT":            `[]`,
	} {
		if _, err := Generate(Source{}, bicepSource(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}
