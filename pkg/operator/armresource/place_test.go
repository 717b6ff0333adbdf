package armresource_test

import (
	"strings"
	"testing"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/operator/armresource"
)

func decode(t *testing.T, text string) any {
	t.Helper()
	tree, err := jsonutil.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// fill sets each path to "new", and returns the body or the error as text.
func fill(body any, paths []string) string {
	var values []v1alpha1.ValueFrom
	for _, path := range paths {
		values = append(values, v1alpha1.ValueFrom{Path: v1alpha1.Pointer(path)})
	}
	places, err := armresource.CheckPlaces(body, values)
	for i := 0; i < len(places) && err == nil; i++ {
		body, err = armresource.Set(body, places[i], "new")
	}
	if err != nil {
		return err.Error()
	}
	text, _ := jsonutil.Encode(body)
	return string(text)
}

func TestAValueLandsOnlyInTheElementThatWasMeant(t *testing.T) {
	const (
		inserted = `{"l":[{"name":"MODE","v":"prod"},{"name":"DB"}]}`
		filled   = `{"l":[{"name":"MODE","v":"prod"},{"name":"DB","v":"new"}]}`
		refused  = "Choose the element by name, as in /l/name=NAME"
	)
	for name, c := range map[string]struct{ body, paths, want string }{
		"a setting is inserted above":   {inserted, "/l/0/v", refused},
		"the index is corrected":        {inserted, "/l/1/v", filled},
		"by name":                       {inserted, "/l/name=DB/v", filled},
		"by name in another case":       {inserted, "/l/Name=db/v", filled},
		"the exact case wins":           {`{"l":[{"name":"db"},{"name":"DB"}]}`, "/l/name=DB/v", `{"l":[{"name":"db"},{"name":"DB","v":"new"}]}`},
		"by another member":             {`{"l":[{"lun":0},{"lun":1}]}`, "/l/lun=1/v", `{"l":[{"lun":0},{"lun":1,"v":"new"}]}`},
		"a name with a slash":           {`{"l":[{"name":"a/b=c"}]}`, "/l/name=a~1b=c/v", `{"l":[{"name":"a/b=c","v":"new"}]}`},
		"by name over a placeholder":    {`{"l":[{"name":"A"},{"name":"DB","v":"todo"}]}`, "/l/name=DB/v", `{"l":[{"name":"A"},{"name":"DB","v":"new"}]}`},
		"an empty placeholder":          {`{"l":[{"v":""},{"v":null},{"v":{}}]}`, "/l/0/v /l/1/v /l/2/v", `{"l":[{"v":"new"},{"v":"new"},{"v":"new"}]}`},
		"the only element":              {`{"l":[{"v":1}]}`, "/l/0/v", `{"l":[{"v":"new"}]}`},
		"a member of an object":         {`{"a":"todo","t":{}}`, "/a /t/x=y", `{"a":"new","t":{"x=y":"new"}}`},
		"a zero is a value":             {`{"l":[{"v":0},{}]}`, "/l/0/v", refused},
		"a whole element":               {inserted, "/l/0", refused},
		"an outer index":                {`{"l":[{"m":["x"]},{"m":[""]}]}`, "/l/0/m/0", refused},
		"scalars as import prints them": {`{"l":["","x",""]}`, "/l/0 /l/2", `{"l":["new","x","new"]}`},
		"a scalar is inserted above":    {`{"l":["x",""]}`, "/l/0", refused},
		"scalars with placeholders":     {`{"l":["todo","x",""]}`, "/l/0 /l/2", `{"l":["new","x","new"]}`},
		"no such name":                  {inserted, "/l/name=X/v", `with no element "name=X"`},
		"two of that name":              {`{"l":[{"name":"a"},{"name":"a"}]}`, "/l/name=a/v", `with 2 elements "name=a"`},
		"no such array":                 {`{}`, "/l/name=a/v", "nothing at /l"},
		"one place by two paths":        {inserted, "/l/1/v /l/name=DB/v", "set each place once"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := fill(decode(t, c.body), strings.Fields(c.paths)); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestLookupChoosesAnElementByName(t *testing.T) {
	reply := decode(t, `{"keys":[{"keyName":"key2","value":"b"},{"keyName":"key1","value":"a"},{"keyName":"twin"},{"keyName":"twin"}]}`)
	for path, want := range map[v1alpha1.Pointer]any{"/keys/keyName=key1/value": "a", "/keys/0/value": "b", "/keys/keyName=key3/value": nil, "/keys/keyName=twin": nil} {
		if got := armresource.Lookup(reply, path); got != want {
			t.Errorf("%s is %v, want %v", path, got, want)
		}
	}
}
