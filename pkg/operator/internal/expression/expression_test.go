package expression

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/internal/jsonutil"
)

func evaluate(text string) (string, error) {
	p, err := new(Budget).Compile(text)
	if err != nil {
		return "", err
	}
	resource, _ := jsonutil.Decode([]byte(`{"big": 9007199254740993, "half": 0.5, "none": null, "tags": {"d": 1, "b": 2, "e": 3, "a": 4, "c": 5}}`))
	resource.(map[string]any)["login"] = Withheld
	value, err := p.Eval(Values{Self: Address{ID: "/x"}, Resource: resource, Inputs: map[string]any{
		"count": "3", "on": "true", "secret": "canary p@ss/+", "long": strings.Repeat("a", 200<<10),
		"many": slices.Repeat([]any{json.Number("1")}, 20_000),
	}}, &Budget{})
	if err != nil {
		return "", err
	}
	encoded, err := jsonutil.Encode(value)
	return string(encoded), err
}

func TestResults(t *testing.T) {
	for text, want := range map[string]string{
		`{self.id: {}}`: `{"/x":{}}`,
		`[int(inputs.count), bool(inputs.on), null]`:                                  `[3,true,null]`,
		`[resource.big + 1, resource.half, resource.none]`:                            `[9007199254740994,0.5,null]`,
		`'%s:%d'.format([self.id, resource.tags.a])`:                                  `"/x:4"`,
		`urlEncode(inputs.secret)`:                                                    `"canary%20p%40ss%2F%2B"`,
		`resource.?absent.orValue('x').replace('x', 'yy')`:                            `"yy"`,
		`base64.encode(bytes('a,b'.split(',').join()))`:                               `"YWI="`,
		`[size(inputs.long + 'b'), 'abc'.indexOf('c')]`:                               `[204801,2]`,
		`resource.tags.map(key, key).join('')`:                                        `"abcde"`,
		`{'z': 1, 'y': 2, 3: 3, 'x': 4}.filter(key, true)`:                            `[3,"x","y","z"]`,
		`['a' in resource.tags, 2 in [1], resource.none == null, resource.half != 1]`: `[true,false,true,true]`,
		`'%s'.format([resource.tags])`:                                                `"{a: 4, b: 2, c: 5, d: 1, e: 3}"`,
		`has(resource.tags) && [1, 2].exists_one(n, n > 1.5)`:                         `true`,
		`[timestamp(7200).getHours(), duration('3h').getHours()]`:                     `[2,3]`,
		// Python's uuid.uuid5 gives this for "a-b-c" in the namespace of ARM's guid().
		`guid('a', 'b', 'c')`: `"a98fa280-e03f-5afa-8d8e-92d0a9c201e8"`,
	} {
		for range 20 { // The order of a map would differ from one run to the next.
			if got, err := evaluate(text); got != want || err != nil {
				t.Fatalf("%s gives %s, %v, want %s", text, got, err, want)
			}
		}
	}
}

func TestErrorsNameTheCauseAndNoValue(t *testing.T) {
	for text, want := range map[string]string{
		`1 +`:                                 "does not compile: Syntax error",
		`1 + nobody`:                          "undeclared reference to 'nobody' (line 1, column 5)",
		`self.id + 1`:                         "no matching overload",
		`self.id == 1`:                        "no matching overload for '_==_'",
		`self.ID`:                             "self has no field ID",
		`inputs['sec' + 'ret']`:               "only be read as inputs.NAME",
		`[inputs].map(i, i.secret)`:           "only be read as inputs.NAME",
		`[1].map(inputs, .inputs)`:            "only be read as inputs.NAME",
		`self.id.matches('a')`:                "undeclared reference to 'matches'",
		`resource.tags.f`:                     "not there: no such key: f",
		`self.name`:                           "not there: no such key: name",
		`{'a': 1}[inputs.secret]`:             "not there (line 1",
		`'a' + resource.login`:                "derives from a secret",
		`[resource]`:                          "derives from a secret",
		`'%s'.format([resource])`:             "fails: ",
		`int(inputs.secret)`:                  "fails: type conversion error",
		`inputs.secret + 1`:                   "fails: no such overload",
		`timestamp(inputs.secret)`:            "fails: type conversion error",
		`{'a': 1}[?inputs.secret].value()`:    "fails: a function refuses its argument",
		`timestamp(0).getHours('Local')`:      "does not compile: found no matching overload",
		`timestamp(0).getDate('Europe/Rome')`: "does not compile: found no matching overload",
		`bytes(inputs.secret)`:                "wrong type: bytes",
		`{1: inputs.secret}`:                  "wrong type: a map with a key of type int",
		`[1.0 / 0.0]`:                         "wrong type: a number that is not finite",

		`inputs.many.map(a, inputs.many.map(b, 1))`:                 "cost limit",
		`inputs.many.all(a, a in inputs.many)`:                      "cost limit",
		`size(` + strings.Repeat("inputs.long + ", 9) + `'')`:       "cost limit",
		`inputs.long + inputs.long`:                                 "size limit",
		`inputs.long.replace('', inputs.long)`:                      "size limit",
		`inputs.long.split('').join(inputs.long)`:                   "too costly",
		`inputs.long.indexOf(inputs.long.substring(99999))`:         "too costly",
		`'%s'.format([[inputs.long, inputs.long]]) == ''`:           "size limit",
		`1 in [[2]]` + strings.Repeat(".map(a, a + a)", 30) + `[0]`: "too costly",
		// A list can hold another many times over at next to no cost.
		`[inputs.many].map(a, size(` + strings.Repeat("a + ", 30) + `a))`: "cost limit",
		`[inputs.many].map(a, [a, a, a, a] == [a, a, a, a])`:              "size limit",
		`[inputs.many].map(a, [a, a, a, a] != [a, a, a, a])`:              "size limit",
		`[inputs.many].map(a, a in [a, a, a, a])`:                         "size limit",

		// Each of these would keep the type checker busy for seconds or for years.
		`[1]` + strings.Repeat(".map(a, {a: a})", 30):       "too costly",
		strings.Repeat("[", 200) + strings.Repeat("]", 200): "recursion limit",
		`[` + strings.Repeat("[]+[],", 600) + `]`:           "more than 1000 values",
	} {
		_, err := evaluate(text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "canary") {
			t.Errorf("%.80s fails with %v, want %q and no secret", text, err, want)
		}
		if errors.Is(err, ErrAbsent) != strings.Contains(want, "not there") {
			t.Errorf("%.80s fails with %v, which is ErrAbsent only if a value is not there", text, err)
		}
	}
}

func TestAProgramKnowsWhatItReadsAndIsShared(t *testing.T) {
	const text = `inputs . a + [1].map(n, inputs.b + inputs.a)[0] + 'inputs.c' + reply.d`
	p, err := new(Budget).Compile(text)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(p.Inputs(), []string{"a", "b"}) || !p.Reads(Reply) || p.Reads(Resource) {
		t.Errorf("it reads the inputs %q and the variables %q", p.Inputs(), p.variables)
	}
	if again, _ := new(Budget).Compile(text); again != p {
		t.Error("the same text was compiled again while its program was in use")
	}
}

func BenchmarkEval(b *testing.B) {
	p, err := new(Budget).Compile(`'/subscriptions/' + self.subscriptionId + '/providers/Microsoft.Authorization/roleDefinitions/' + inputs.role`)
	if err != nil {
		b.Fatal(err)
	}
	values := Values{Self: Address{SubscriptionID: "s"}, Inputs: map[string]any{"role": "reader"}}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := p.Eval(values, &Budget{}); err != nil {
			b.Fatal(err)
		}
	}
}
