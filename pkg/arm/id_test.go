package arm_test

import (
	"strings"
	"testing"

	"github.com/putless/putless/pkg/arm"
)

const managementGroup = "/providers/Microsoft.Management/managementGroups/mg"

func TestIDsAtEveryScope(t *testing.T) {
	const connection = group + "/providers/Microsoft.Network/connections/c"
	for _, tt := range []struct{ parent, resourceType, name, want, subscription string }{
		{"/subscriptions/s", "Microsoft.Resources/resourceGroups", "rg", group, "s"},
		{group, "Microsoft.Network/virtualNetworks", "net", vnet, "s"},
		{vnet, "Microsoft.Network/virtualNetworks/subnets", "a", vnet + "/subnets/a", "s"},
		{vnet, "Microsoft.Authorization/locks", "a", vnet + "/providers/Microsoft.Authorization/locks/a", "s"},
		{"/subscriptions/s", "Microsoft.Security/pricings", "a", "/subscriptions/s/providers/Microsoft.Security/pricings/a", "s"},
		{"", "Microsoft.Management/managementGroups", "mg", managementGroup, ""},
		{managementGroup, "Microsoft.Management/managementGroups/subscriptions", "s", managementGroup + "/subscriptions/s", ""},
		{connection, "Microsoft.Network/connections/sharedkey", "sharedkey", connection + "/sharedkey", "s"},
		{group, "Microsoft.Web/sites", "providers", group + "/providers/Microsoft.Web/sites/providers", "s"},
		{"/SUBSCRIPTIONS/S/resourcegroups/RG", "microsoft.web/sites", "a", "/SUBSCRIPTIONS/S/resourcegroups/RG/providers/microsoft.web/sites/a", "S"},
	} {
		var parent arm.ID
		if tt.parent != "" {
			parent = mustID(t, tt.parent)
		}
		id, err := arm.NewID(parent, tt.resourceType, tt.name)
		if err != nil {
			t.Fatal(err)
		}
		provider, _, _ := strings.Cut(tt.resourceType, "/")
		got := [...]string{id.String(), id.Key(), id.Type(), id.Provider(), id.Name(), id.Subscription()}
		want := [...]string{tt.want, strings.ToLower(tt.want), tt.resourceType, provider, tt.name, tt.subscription}
		if got != want || id != mustID(t, tt.want) || id.IsZero() {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestParseIDNamesTheCause(t *testing.T) {
	for id, cause := range map[string]string{
		"":                                 "must start with",
		"https://arm.example" + group:      "must start with",
		"/":                                "is empty",
		group + "/":                        "is empty",
		"/" + group:                        "is empty",
		"/subscriptions":                   "not followed by a name",
		vnet + "/subnets":                  `"subnets" is not followed by a name`,
		group + "/providers/Microsoft.Web": "not followed by a type",
		group + "/sites/a":                 `found "sites"`,
		"/resourceGroups/rg":               `found "resourceGroups"`,
		"/ſubscriptions/s":                 "found",
		group + "/providers/a b/c/d":       `"a b" is not a provider namespace`,
		vnet + "/../other":                 `contains ".."`,
		vnet + "?api-version=1":            `contains "?"`,
		vnet + strings.Repeat("a", 1<<20):  "longer than 4096 bytes",
	} {
		_, err := arm.ParseID(id)
		wantMention(t, err, cause)
		if err != nil && len(err.Error()) > 1000 {
			t.Errorf("the error has %d bytes", len(err.Error()))
		}
	}
}

func TestNewIDNamesTheCause(t *testing.T) {
	for name, cause := range map[string]string{
		"": "is empty", ".": "lone dot", "..": `".."`, "a..b": `".."`, "a/b/c": `"/"`, `a\b`: `"\\"`,
		"a?b": `"?"`, "a#b": `"#"`, "a\r\nb": "U+000D", "a\x00": "U+0000", "a\u202e": "U+202E",
		"%2e%2e": `escape "%2e"`, "a%252F": `escape "%25"`, "%u002e": "escape", "a\u00a0": "space", "\xff": "UTF-8",
	} {
		_, err := arm.NewID(mustID(t, group), "Microsoft.Web/sites", name)
		wantMention(t, err, cause)
	}
	for resourceType, cause := range map[string]string{
		"sites":                              "a namespace and a type",
		"Microsoft.Web/":                     `"" is not`,
		"Microsoft.Web/..":                   `".." is not`,
		"Microsoft.Web/sites@2024-01-01":     "is not a provider namespace or a type",
		"Microsoft.Web/providers":            "is not",
		"Microsoft.Web/sites/slots":          "parent of type Microsoft.Web/sites, not Microsoft.Resources/resourceGroups",
		"Microsoft.Resources/resourceGroups": "parent of type Microsoft.Resources/subscriptions",
		"Microsoft.Resources/subscriptions":  "is a scope",
	} {
		_, err := arm.NewID(mustID(t, group), resourceType, "a")
		wantMention(t, err, cause)
	}
	_, err := arm.NewID(arm.ID{}, "Microsoft.Web/sites/slots", "a")
	wantMention(t, err, "has none")
}

func TestOddNamesAreEscaped(t *testing.T) {
	s := newServer(t)
	for name, escaped := range map[string]string{
		"*": "%2A", "@": "@", "$Default": "$Default", "a b": "a%20b", "Updates(ws)": "Updates%28ws%29",
		"100%": "100%25", "a;b": "a%3Bb", "é": "%C3%A9", "a~2Fb$c": "a~2Fb$c",
	} {
		s.serve(answer{status: 200})
		if _, err := s.client.Get(t.Context(), mustID(t, vnet+"/things/"+name), version); err != nil {
			t.Fatal(err)
		}
		if got, want := s.expect(t, 1)[0].line, "GET "+vnet+"/things/"+escaped+"?api-version="+version; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCheckAPIVersion(t *testing.T) {
	for v, valid := range map[string]bool{
		"2024-08-01": true, "2024-08-01-preview": true, "2015-05-01.1": true, "1.0": true,
		"": false, "latest": false, "2024-08": false, "2024-08-01&x=1": false, "2024-08-01#": false,
		"2024-08-01\n": false, "2024-08-01..1": false, "2024-08-01%20": false, "2024-08-01T00:00:00Z": false,
	} {
		if err := arm.CheckAPIVersion(v); (err == nil) != valid {
			t.Errorf("CheckAPIVersion(%q) = %v", v, err)
		}
	}
}
