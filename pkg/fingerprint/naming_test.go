package fingerprint

import (
	"slices"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/rules"
)

func TestAChangeIsNamedByTheKeyOfItsElement(t *testing.T) {
	const keyed = "keyed: [{path: /list, by: [name]}]"
	for name, c := range map[string]struct{ rules, before, after, want string }{
		"an edit":               {"", `[{"name": "a", "v": 1}, {"name": "b/c", "v": 1}]`, `[{"name": "a", "v": 1}, {"name": "b/c", "v": 2}]`, "/list/name=b~1c/v"},
		"an addition":           {keyed, `[{"name": "b"}]`, `[{"name": "b"}, {"name": "a"}]`, "/list/name=a/name"},
		"a removal":             {keyed, `[{"name": "a"}, {"name": "b"}]`, `[{"name": "b"}]`, "/list/name=a/name"},
		"a key of two members":  {"keyed: [{path: /list, by: [a, b]}]", `[{"a": 1, "b": 2, "v": 1}]`, `[{"a": 1, "b": 2, "v": 2}]`, "/list/a=1,b=2/v"},
		"another in its place":  {"", `[{"name": "a"}]`, `[{"name": "b"}]`, "/list/0/name"},
		"namesakes":             {"", `[{"name": "a", "v": 1}, {"name": "a"}]`, `[{"name": "a", "v": 2}, {"name": "a"}]`, "/list/0/v"},
		"no key":                {"", `[{"v": 1}]`, `[{"v": 2}]`, "/list/0/v"},
		"a key that is secret":  {"", `[{"name": "hunter2", "v": 1}]`, `[{"name": "hunter2", "v": 2}]`, "/list/0/v"},
		"a list within another": {"", `[{"name": "a", "in": [{"name": "b", "v": 1}]}]`, `[{"name": "a", "in": [{"name": "b", "v": 2}]}]`, "/list/name=a/in/name=b/v"},
	} {
		set, err := new(rules.Set).With("rules", []byte(c.rules))
		if err != nil {
			t.Fatal(err)
		}
		before, after := []byte(`{"list": `+c.before+`}`), []byte(`{"list": `+c.after+`}`)
		mask, _ := NewMask(set, before)
		changes, err := mask.Diff(before, after)
		old, _ := mask.Tree(before)
		current, _ := mask.Tree(after)
		var got []string
		for _, change := range changes {
			got = append(got, mask.NameChanged(old, current, change.Path, func(_, text string) bool { return !strings.Contains(text, "hunter") }))
		}
		if err != nil || !slices.Equal(got, []string{c.want}) {
			t.Errorf("%s: got %q, %v, want %s", name, got, err, c.want)
		}
	}
}
