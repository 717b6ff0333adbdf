package fingerprint

import "testing"

func TestWithoutBookkeeping(t *testing.T) {
	for name, c := range map[string]struct{ body, want string }{
		"a network with its subnets": {
			`{"id": "/n", "etag": "1", "systemData": {}, "properties": {"provisioningState": "Succeeded", "subnets": [{"name": "a", "eTag": "1", "properties": {"n": 1.0}}]}}`,
			`{"id":"/n","properties":{"subnets":[{"name":"a","properties":{"n":1.0}}]}}`,
		},
		"keys that users choose":     {body: `{"tags": {"etag": "mine"}, "properties": {"appSettings": [{"provisioningState": "x"}]}}`},
		"systemData of no resource":  {body: `{"properties": {"systemData": 1}}`},
		"a value that has such name": {body: `{"properties": {"field": "etag"}}`},
		"not JSON":                   {body: `{"etag": "1"`},
		"two values":                 {body: `{"etag": "1"} {}`},
	} {
		got, hadAny := WithoutBookkeeping([]byte(c.body))
		if hadAny != (c.want != "") || hadAny && string(got) != c.want || !hadAny && string(got) != c.body {
			t.Errorf("%s: got %s and %t", name, got, hadAny)
		}
	}
}
