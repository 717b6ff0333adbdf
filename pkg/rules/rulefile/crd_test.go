package rulefile

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// filesOnly are the keys that an object's own rules know only in order to refuse them.
var filesOnly = []string{"leftovers", "readActions"}

func TestTheCRDHasTheKeysOfTheParser(t *testing.T) {
	compareKeys(t, nil, reflect.TypeFor[v1alpha1.Rules]())
	for _, key := range filesOnly {
		if _, problems := ParseSpec("f", []byte(key+": sharedKeys")); len(problems) != 1 || !strings.Contains(problems[0].Cause, "--rules-dir") {
			t.Errorf("%s is not refused as a key for files only: %v", key, problems)
		}
	}
}

func compareKeys(t *testing.T, path []string, field reflect.Type) {
	t.Helper()
	inCRD, inParser := jsonFields(field), parserKeys(path)
	if len(path) == 0 {
		inParser = slices.DeleteFunc(inParser, func(key string) bool { return slices.Contains(filesOnly, key) })
	}
	if names := slices.Sorted(maps.Keys(inCRD)); !slices.Equal(names, inParser) {
		t.Errorf("in rules/%s, the CRD has the keys\n%q, and the parser\n%q", strings.Join(path, "/"), names, inParser)
	}
	for name, inner := range inCRD {
		compareKeys(t, append(slices.Clone(path), name), inner)
	}
}

// jsonFields returns the members of an object, or of each object in a list. Other types have none.
func jsonFields(of reflect.Type) map[string]reflect.Type {
	for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
		of = of.Elem()
	}
	members := map[string]reflect.Type{}
	if of.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(of) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				members[name] = field.Type
			}
		}
	}
	return members
}

// parserKeys puts an unknown key at the path, and reads the known ones from the parser's complaint.
func parserKeys(path []string) []string {
	text := "{unknown: 1}"
	for _, key := range slices.Backward(path) {
		text = fmt.Sprintf("{%s: %s}", key, text)
	}
	_, problems := ParseSpec("f", []byte(text))
	for _, problem := range problems {
		if _, keys, found := strings.Cut(problem.Cause, "expected one of: "); found {
			return strings.Split(keys, ", ")
		}
	}
	return nil
}
