package bench

import (
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/testenv"
)

// largeKeyBytes fills a Secret, and four times over nearly fills a body.
const largeKeyBytes = 1<<20 - 4<<10

type limitCase struct {
	name string
	// secrets is how many there are, from s0 on. Each has the keys large and small.
	secrets  int
	subjects []subject
}

type subject struct {
	object *v1alpha1.ARMResource
	// inAzure is the body of a resource that is there beforehand.
	inAzure string
	drifts  bool
	// refusal is part of the message of an object that is past a limit.
	refusal string
}

// widget takes the JSON of its properties, and further members of its spec.
func widget(name, properties string, fields ...string) *v1alpha1.ARMResource {
	obj := &v1alpha1.ARMResource{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if err := json.Unmarshal([]byte("{"+strings.Join(append(fields, `"body": `+body(properties)), ",")+"}"), &obj.Spec); err != nil {
		panic(err)
	}
	obj.Spec.Type, obj.Spec.APIVersion, obj.Spec.Parent = widgets, "2024-01-01", &v1alpha1.Parent{ID: testenv.Group}
	return obj
}

func body(properties string) string {
	return `{"location":"westus2","tags":{"team":"shop"},"properties":` + properties + "}"
}

// items joins so many, in each of which # stands for its number.
func items(count int, item string) string {
	all := make([]string, count)
	for i := range all {
		all[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
	}
	return strings.Join(all, ",")
}

func field(name string, lists ...string) string {
	return fmt.Sprintf("%q: [%s]", name, strings.Join(lists, ","))
}

// rulesOf has so many segments in each of 2,048 paths, which fill every list that a path can be in.
func rulesOf(segments int, more ...string) string {
	path := func(list string) string { return `"/` + list + "#*" + strings.Repeat("/a", segments-1) + `"` }
	more = append(more, field("preserve", items(256, `{"path":`+path("preserve")+`}`)), field("keyed", items(256, `{"by":["name"],"path":`+path("keyed")+`}`)))
	for _, list := range []string{"ignore", "unordered", "instants", "sensitive", "readOnly", "writeOnly"} {
		more = append(more, field(list, items(256, path(list))))
	}
	return `"rules": {` + strings.Join(more, ",") + "}"
}

func limitCases() []limitCase {
	const (
		mostValues = 250_000
		// frame is what a body has besides the elements of its one list.
		frame    = 18
		ofSecret = `{"path":"/properties/large#","secretKeyRef":{"name":"s#","key":"large"}}`
	)
	var (
		smallKeys = func(count int) string {
			return items(count, `{"path":"/properties/small#","secretKeyRef":{"name":"s#","key":"small"}}`)
		}
		largeInputs = func(count int) string {
			return items(count, `{"name":"large#","secretKeyRef":{"name":"s#","key":"large"}}`)
		}
		// Each has 1,000 values and operations, in 4,096 characters.
		longExpressions = func(count int) string {
			return items(count, `{"path":"/properties/long#","expression":"[#`+strings.Repeat(",  1", 998)+strings.Repeat(" ", 98)+`]"}`)
		}
		exports = func(count int, path string) string {
			return items(count, `{"secretName":"out-`+path+`-#","key":"k","path":"/properties/`+path+`"}`)
		}
		nested  = func(levels int) string { return strings.Repeat(`{"a":`, levels) + "1" + strings.Repeat("}", levels) }
		numbers = func(count int) string { return `{"list":[` + items(count, "0") + "]}" }
		// An object of one member is the costliest value for its weight.
		objects   = func(count int) string { return `{"list":[` + items(count/6, `{"a":1}`) + "]}" }
		longPaths = func(count int) string {
			return `{"` + strings.Repeat("k", 1<<10-len("/properties//0")) + `":[` + items(count, `"#"`) + "]}"
		}
		text = func(bytes int) string { return `{"text":"` + strings.Repeat("x", bytes) + `"}` }
	)

	lists := []subject{{drifts: true, object: widget("lists", nested(255), rulesOf(4),
		field("dependsOn", items(64, `{"name":"d#"}`)),
		field("inputs", items(64, `{"name":"i#","resourceRef":{"name":"d#","path":"/properties/n"}}`)),
		field("exports", exports(64, "r0")),
		field("valuesFrom", longExpressions(10), items(246, `{"path":"/properties/r#","resourceRef":{"name":"d0","path":"/properties"}}`)))}}
	for n := range 64 {
		lists = append(lists, subject{object: widget(fmt.Sprint("d", n), `{"n":1}`)})
	}

	return []limitCase{
		{name: "lists", subjects: lists},
		{name: "bytes", secrets: 8, subjects: []subject{{drifts: true, object: widget("bytes", text(16<<10-400),
			field("inputs", largeInputs(8)), field("valuesFrom", items(4, ofSecret), smallKeys(8)), field("exports", exports(8, "large0")))}}},
		{name: "values", subjects: []subject{{drifts: true, object: widget("values", objects(mostValues-frame))}}},
		{name: "paths", subjects: []subject{{drifts: true, object: widget("paths", longPaths(32<<10-2))}}},
		{name: "reply-bytes", subjects: []subject{{drifts: true, object: widget("reply", "{}"), inAzure: body(text(16<<20 - 1<<10))}}},
		{name: "reply-values", subjects: []subject{{drifts: true, object: widget("reply", "{}"), inAzure: body(objects(2*mostValues - 100))}}},
		{name: "past", secrets: 9, subjects: []subject{
			{refusal: "larger than the limit of 4 MiB", object: widget("one-secret", "{}", field("valuesFrom", items(256, strings.Replace(ofSecret, "s#", "s0", 1))))},
			{refusal: "at most 4 MiB", object: widget("bytes", text(16<<10), field("valuesFrom", items(4, ofSecret)))},
			{refusal: "limit of 8 MiB", object: widget("keys", "{}", field("inputs", largeInputs(9)), field("valuesFrom", smallKeys(9)))},
			{refusal: "limit of 8 MiB", object: widget("exports", "{}", field("valuesFrom", items(1, ofSecret)), field("exports", exports(9, "large0")))},
			{refusal: "limit of 250000 values", object: widget("values", numbers(mostValues-frame+1))},
			{refusal: "limit of 32 MiB", object: widget("paths", longPaths(32<<10))},
			{refusal: "256 levels", object: widget("levels", nested(256))},
			{refusal: "limit of 8192 path segments", object: widget("rules", "{}", rulesOf(4, `"alwaysPut":true`))},
			{refusal: "limit of 8192 path segments", object: widget("long-rules", "{}", rulesOf(200))},
			{refusal: "more than 10000 values", object: widget("expressions", "{}", field("inputs", largeInputs(1)), field("valuesFrom", longExpressions(256)))},
			{refusal: "is not Ready", object: widget("waiting", "{}", field("dependsOn", `{"name":"expressions"}`))},
			{refusal: "limit of 16 MiB", object: widget("reply-bytes", "{}"), inAzure: body(text(16 << 20))},
			{refusal: "limit of 500000 values", object: widget("reply-values", "{}"), inAzure: body(numbers(2 * mostValues))},
		}},
	}
}
