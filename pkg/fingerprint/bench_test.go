package fingerprint

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/corpus"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/internal/membername"
	"github.com/putless/putless/pkg/rules"
)

// BenchmarkHashRecordedBodies hashes every recorded GET under the built-in rules of its type.
func BenchmarkHashRecordedBodies(b *testing.B) {
	type recorded struct {
		ID, APIVersion    string
		Desired, Observed json.RawMessage
	}
	cases, key := corpus.Read[recorded](b, "cases.jsonl.gz"), keyOf(b, 1)
	masks, size := make([]*Mask, len(cases)), 0
	for i, c := range cases {
		id := must(arm.ParseID(c.ID))(b)
		masks[i] = must(NewMask(rules.Builtin().For(id.Type(), c.APIVersion), c.Desired))(b)
		size += len(c.Observed)
	}

	timed := func(hash func(i int)) time.Duration {
		began := time.Now()
		for i := range cases {
			hash(i)
		}
		return time.Since(began)
	}
	// The two take turns, so that a busy machine slows both alike.
	var streaming, decoding time.Duration
	for b.Loop() {
		streaming += timed(func(i int) { key.Hash(must(masks[i].Normalize(cases[i].Observed))(b)) })
		decoding += timed(func(i int) {
			tree := must(jsonutil.Decode(cases[i].Observed))(b)
			prune(tree, masks[i].root.cursor)
			xxhash.Sum64(must(json.Marshal(tree))(b))
		})
	}
	megabytes := float64(size*b.N) / 1e6
	b.ReportMetric(megabytes/streaming.Seconds(), "streaming-MB/s")
	b.ReportMetric(megabytes/decoding.Seconds(), "encoding-json-MB/s")
	b.ReportMetric(decoding.Seconds()/streaming.Seconds(), "times-as-fast")
}

// prune does less than the normalizer, which favours the yardstick: it folds no case, and does not look at the request.
func prune(tree any, cursor rules.Cursor) {
	step := func(name string) rules.Cursor {
		if cursor.Empty() {
			return cursor
		}
		return cursor.Step(name)
	}
	switch v := tree.(type) {
	case map[string]any:
		for name, member := range v {
			if next := step(name); member == nil || membername.Of([]byte(name)).IsBookkeeping() || next.Has(rules.Ignore) || next.Has(rules.Preserve) {
				delete(v, name)
			} else {
				prune(member, next)
			}
		}
	case []any:
		for _, element := range v {
			prune(element, step("0"))
		}
	}
}

// BenchmarkHashBySize shows linear cost as a throughput, and bytes allocated per byte, that do not change with the size.
func BenchmarkHashBySize(b *testing.B) {
	mask := maskOf(b, `{unordered: [/set], preserve: [/named/foreign-*], ignore: [/wide/x*]}`, `{"named": []}`)
	for _, shape := range []struct{ name, open, item, end string }{
		{"wide-object", `{"wide": {`, `"%08x": "a value of some length"`, "}}"},
		{"unordered-array", `{"set": [`, `{"ip": "%08x", "action": "Allow"}`, "]}"},
		{"preserved-array", `{"named": [`, `{"name": "%08x", "action": "Allow"}`, "]}"},
	} {
		for _, size := range []int{64 << 10, 1 << 20, 15 << 20} {
			items := make([]string, size/(len(shape.item)+5))
			for i := range items {
				items[i] = fmt.Sprintf(shape.item, uint32(i)*2654435761) // scattered, so that they need sorting
			}
			body := []byte(shape.open + strings.Join(items, ",") + shape.end)
			b.Run(fmt.Sprintf("%s/%dKiB", shape.name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(len(body)))
				b.ReportAllocs()
				for b.Loop() {
					must(mask.Normalize(body))(b)
				}
			})
		}
	}
}
