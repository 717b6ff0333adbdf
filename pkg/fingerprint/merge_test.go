package fingerprint

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/rules"
)

func hidesStars(_ string, value any) bool { return value == nil || value == "***" }

func placesOf(t *testing.T, ruleText, request string) Places {
	if request == "" {
		return nil
	}
	values, _ := maskOf(t, ruleText, request).Places()
	return values
}

func TestThreeWayMerge(t *testing.T) {
	const identity = group + "g/providers/Microsoft.ManagedIdentity/userAssignedIdentities/i"
	for name, c := range map[string]struct {
		reset                               bool
		rules, earlier, request, live, want string
	}{
		"undeclared members, at any depth": {
			request: `{"tags":{"a":"1"},"properties":{"x":1}}`,
			live:    `{"location":"w","tags":{"a":"2","b":""},"properties":{"X":2,"acls":{"rules":[],"deny":false}}}`,
			want:    `{"location":"w","properties":{"acls":{"deny":false,"rules":[]},"x":1},"tags":{"a":"1","b":""}}`,
		},
		"not the envelope, nulls, empty objects or masks": {
			request: `{}`,
			live: `{"id":"i","name":"n","type":"t","etag":"e","systemData":{"createdBy":"c"},"tags":{},
				"properties":{"provisioningState":"Succeeded","a":null,"protocolSettings":{"smb":{}},"key":"***","name":"mine"}}`,
			want: `{"properties":{"name":"mine"}}`,
		},
		"an identity, without what Azure assigns": {
			request: `{}`,
			live:    `{"identity":{"type":"UserAssigned","principalId":"p","userAssignedIdentities":{"` + identity + `":{"clientId":"c"}}},"properties":{"principalId":"q"}}`,
			want:    `{"identity":{"type":"UserAssigned","userAssignedIdentities":{"` + identity + `":{}}},"properties":{"principalId":"q"}}`,
		},
		"user data as it is": {
			request: `{}`,
			live:    `{"tags":{"etag":"1"},"properties":{"definition":{"triggers":{},"a":null}}}`,
			want:    `{"properties":{"definition":{"a":null,"triggers":{}}},"tags":{"etag":"1"}}`,
		},
		"what a user ignores, but not what is read-only": {
			rules: `{ignore: [/tags/scanned], readOnly: [/made]}`, request: `{}`, live: `{"tags":{"scanned":"1"},"made":"then"}`, want: `{"tags":{"scanned":"1"}}`,
		},
		"inside a named element, and a stranger's element in its place": {
			request: `{"env":[{"name":"DB_PASSWORD"}]}`,
			live:    `{"env":[{"name":"other","type":"t","etag":"e","emptyDir":{}},{"name":"db_password","value":"v"}]}`,
			want:    `{"env":[{"emptyDir":{},"name":"other","type":"t"},{"name":"DB_PASSWORD","value":"v"}]}`,
		},
		"inside a nameless element that has drifted": {
			request: `{"list":[{"a":1,"b":2}]}`, live: `{"list":[{"a":5,"b":5,"c":4},{"a":1,"b":9,"c":3}]}`, want: `{"list":[{"a":1,"b":2,"c":3}]}`,
		},
		"nothing into a list of scalars, an empty list or a null": {
			request: `{"keys":["get"],"none":[],"gone":null}`, live: `{"keys":["get","purge"],"none":[{"name":"a"}],"gone":{"a":1}}`,
		},
		"not a list that holds only masks": {
			rules: `preserve: [/more]`, request: `{}`, live: `{"keys":["***","***"],"more":["***"]}`,
		},
		"a preserved element into a null, as into an empty list": {
			reset: true, rules: `preserve: [/rules/b]`, request: `{"rules":null}`, live: `{"rules":[{"name":"a"},{"name":"b"}]}`, want: `{"rules":[{"name":"b"}]}`,
		},
		"not what has left, leaf by leaf": {
			earlier: `{"tags":{"Ours":"1"},"properties":{"acls":{"ips":["a"]}}}`, request: `{}`,
			live: `{"tags":{"ours":"1","theirs":"2"},"properties":{"acls":{"ips":["a"]}}}`, want: `{"tags":{"theirs":"2"}}`,
		},
		"not an element that has left, nor a member of one": {
			earlier: `{"list":[{"name":"a","x":1},{"name":"b"}]}`, request: `{"list":[{"name":"a"}]}`,
			live: `{"list":[{"name":"a","x":1,"y":2},{"name":"b"},{"name":"c","x":3}]}`, want: `{"list":[{"name":"a","y":2},{"name":"c","x":3}]}`,
		},
		"what an empty object or list has never declared": {
			earlier: `{"tags":{},"list":[]}`, request: `{}`, live: `{"tags":{"a":"1"},"list":[{"name":"a"}]}`, want: `{"list":[{"name":"a"}],"tags":{"a":"1"}}`,
		},
		"a member that only another nameless element declares": {
			earlier: `{"list":[{"a":1,"v":1},{"a":2}]}`, request: `{"list":[{"a":1,"v":1},{"a":2}]}`,
			live: `{"list":[{"a":1,"v":1},{"a":2,"v":2}]}`, want: `{"list":[{"a":1,"v":1},{"a":2,"v":2}]}`,
		},
		"of a preserved list, only the elements of others": {
			reset: true, rules: `preserve: [/rules]`, earlier: `{"rules":[{"name":"a"}]}`, request: `{}`,
			live: `{"x":1,"rules":[{"name":"a"},{"name":"b"}]}`, want: `{"rules":[{"name":"b"}]}`,
		},
		"a preserved list that has lost its last element": {
			reset: true, rules: `preserve: [/rules]`, earlier: `{"rules":[{"name":"a"}]}`, request: `{}`, live: `{"rules":[{"name":"a"}]}`, want: `{"rules":[]}`,
		},
		"not a preserved element or value that has left": {
			reset: true, rules: `preserve: [/rules/*, /count]`, earlier: `{"count":1,"rules":[{"name":"a"},{"name":"b"}]}`, request: `{"rules":[{"name":"a"}]}`,
			live: `{"count":1,"rules":[{"name":"a"},{"name":"b"}]}`,
		},
		"what has left from under an override": {
			reset: true, rules: `preserve: [{path: /count, override: true}]`, earlier: `{"count":1}`, request: `{}`, live: `{"count":5}`, want: `{"count":5}`,
		},
	} {
		merge := Merge{Keep: !c.reset, Written: placesOf(t, c.rules, c.earlier), Hides: hidesStars}
		if got := must(maskOf(t, c.rules, c.request).Carry([]byte(c.live), merge))(t); string(got) != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestKeepCarriesNothingThatABuiltInRuleIgnores(t *testing.T) {
	mask := must(NewMask(rules.Builtin().For("Microsoft.Network/networkInterfaces", "2024-05-01"), []byte(`{}`)))(t)
	got := must(mask.Carry([]byte(`{"properties":{"virtualMachine":{"id":"vm"},"enableIPForwarding":true}}`), Merge{Keep: true}))(t)
	if want := `{"properties":{"enableIPForwarding":true}}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestManaged(t *testing.T) {
	mask := maskOf(t, "", `{"tags":{},"a":{"B":1},"gone":null,"named":[{"name":"x"}],"plain":["p"]}`)
	got := must(mask.Managed([]byte(`{"tags":{"t":"1"},"a":{"b":2,"c":3},"gone":4,"named":[{"name":"y"},{"name":"x","v":1}],"plain":["p","q"],"z":5}`)))(t)
	if want := `{"a":{"b":2},"gone":4,"named":[{"name":"x"}],"plain":["p","q"]}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRemnants(t *testing.T) {
	for name, c := range map[string]struct{ rules, earlier, request, live, want string }{
		"members that stay":      {"", `{"a":{"x":1,"y":false,"z":1}}`, `{}`, `{"a":{"x":1,"y":false,"z":"","other":1}}`, "/a/x /a/y"},
		"elements that stay":     {"", `{"l":[{"name":"a"},{"name":"b"}],"m":["p"]}`, `{"l":[{"name":"a"}]}`, `{"l":[{"name":"a"},{"name":"b"},{"name":"c"}],"m":["p"]}`, "/l/- /m"},
		"a nameless list":        {"", `{"l":[{"v":1}]}`, `{}`, `{"l":[{"v":1}]}`, "/l"},
		"nulls that are ignored": {"", `{}`, `{"a":null,"b":null,"c":null}`, `{"a":{"x":1},"b":{"x":[]}}`, "/a"},
		"what Azure or a rule has a claim to": {
			`{ignore: [/a], preserve: [{path: /b, override: true}]}`, `{"name":"n","a":1,"b":1}`, `{}`, `{"name":"n","a":1,"b":1}`, "",
		},
	} {
		var paths []string
		for _, remnant := range must(maskOf(t, c.rules, c.request).Remnants([]byte(c.live), placesOf(t, c.rules, c.earlier)))(t) {
			paths = append(paths, remnant.Path)
		}
		if got := strings.Join(paths, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPlacesThatAreCutOffHaveNotLeft(t *testing.T) {
	written := placesOf(t, "", `{"top":1,"deep":{"er":{"x":1}},"l":[{"name":"a","v":{"x":1}}]}`).Upto(2)
	got := must(maskOf(t, "", `{}`).Carry([]byte(`{"top":1,"deep":{"er":{"x":1}},"l":[{"name":"a"}]}`), Merge{Keep: true, Written: written}))(t)
	if want := `{"deep":{"er":{"x":1}}}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWithheld(t *testing.T) {
	mask := maskOf(t, `{sensitive: [/p/shown, /p/declared, /p/list/*/value, /absent/key], writeOnly: [/p/settings]}`, `{"p":{"declared":"d"}}`)
	got := mask.Withheld([]byte(`{"p":{"Shown":"s","masked":"***","list":[{"name":"a"}]}}`), hidesStars)
	if want := []string{"/p/list/0/value", "/p/masked", "/p/settings"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNear(t *testing.T) {
	live := must(maskOf(t, "", `{}`).Tree([]byte(`{"kind":"k","properties":{"publicNetworkAccess":"Enabled","tier":"t","acls":{"deny":true},"l":[{"name":"z"},{"name":"a","priority":1}]}}`)))(t)
	for _, c := range []struct{ request, path, want string }{
		{`{"properties":{"publicNetworkAcess":1}}`, "/properties/publicNetworkAcess", "/properties/publicNetworkAccess"},
		{`{"properties":{"acl":{"deny":1}}}`, "/properties/acl/deny", "/properties/acls/deny"},
		{`{"properties":{"l":[{"name":"a","priorty":1}]}}`, "/properties/l/0/priorty", "/properties/l/0/priority"},
		{`{"tier":1}`, "/tier", "/properties/tier"},
		{`{"properties":{"kind":1}}`, "/properties/kind", "/kind"},
		{`{"properties":{"tiers":1,"tier":1}}`, "/properties/tiers", ""},
		{`{"properties":{"size":1}}`, "/properties/size", ""},
	} {
		if got := maskOf(t, "", c.request).Near(live, c.path); got != c.want {
			t.Errorf("%s: got %q, want %q", c.path, got, c.want)
		}
	}
}

func TestAReferenceIsShownByItsID(t *testing.T) {
	mask := maskOf(t, "", `{"pool":{"id":"`+group+`a","name":"a"}}`)
	for live, want := range map[string][]string{`{"id":"` + group + `a"}`: nil, `{"id":"` + group + `b"}`: {"/pool/id"}, `{"id":"` + group + `a","x":1}`: {"/pool/name"}} {
		if got := pathsOf(must(mask.Unmet([]byte(`{"pool":` + live + `}`)))(t)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", live, got, want)
		}
	}
}

func TestLargeBodyIsWalkedInLinearTime(t *testing.T) {
	many := func(format string) string {
		parts := make([]string, 20_000)
		for i := range parts {
			parts[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(parts, ",")
	}
	wide := maskOf(t, "", `{"map":{`+many(`"ours%d":1`)+`}}`)
	live := []byte(`{"map":{` + many(`"theirs%d":1`) + `}}`)
	nested := maskOf(t, "", `{"list":[`+many(`{"ips":["%d"]}`)+`]}`)
	for name, walk := range map[string]func(){
		"Places":   func() { nested.Places() },
		"Strays":   func() { wide.Strays(live, nil) },
		"Withheld": func() { wide.Withheld(live, hidesStars) },
	} {
		began := time.Now()
		if walk(); time.Since(began) > 3*time.Second {
			t.Errorf("%s took %s", name, time.Since(began))
		}
	}
}
