package armresource

import (
	"maps"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

func TestPickedValuesShareTheirMemory(t *testing.T) {
	text := `"<` + strings.Repeat("x", 1000) + `"`
	want := map[v1alpha1.Pointer]string{"/none": "", "/empty": "", "/list/name=A/n": "1.0", "/list/0/N": "1.0"}
	nested := text
	for depth := 20; depth > 0; depth-- {
		want[v1alpha1.Pointer(strings.Repeat("/a", depth))], want[v1alpha1.Pointer(strings.Repeat("/A", depth))] = nested, nested
		nested = `{"a":` + nested + `}`
	}
	reply := []byte(`{"empty": "", "list": [{"name": "a", "n": 1.0}], ` + nested[1:])
	document, err := DecodeReply(reply)
	values := Pick(document, len(reply), maps.Keys(want))
	if err != nil || len(values) != len(want) {
		t.Fatalf("got %d values and %v", len(values), err)
	}
	copies := map[*byte]bool{}
	for path, value := range values {
		if string(value) != want[path] {
			t.Errorf("%s has %s, want %s", path, value, want[path])
		}
		if at := strings.Index(string(value), text); at >= 0 {
			copies[&value[at]] = true
		}
	}
	if len(copies) > 2 {
		t.Errorf("there are %d copies of the text", len(copies))
	}
}
